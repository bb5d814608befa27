"""Settings of a user's own algorithm, named `module:Class` or `file.py:Class`."""

import inspect
from typing import TYPE_CHECKING, Any, Self

from pydantic import ConfigDict, Field, model_validator
from pydantic.json_schema import SkipJsonSchema

from pricebench.algorithms.settings.base import AlgorithmSettings
from pricebench.algorithms.settings.plugin_files import execute, find_source, local_imports
from pricebench.errors import suggest
from pricebench.located import interpret, place_of
from pricebench.settings import InputFile, Problem

if TYPE_CHECKING:
    from pricebench.algorithms.protocol import Algorithm, Seller


class PluginSettings(AlgorithmSettings):
    """Your own Python class. Keys other than `type` and `name` go to its constructor."""

    model_config = ConfigDict(extra="allow")

    type: str = Field(pattern=":", description="`module:Class` or `file.py:Class`.")
    # Found from `type`. Results record their hashes, so that changed code is noticed.
    plugin_source: SkipJsonSchema[InputFile | None] = None
    plugin_imports: SkipJsonSchema[list[InputFile]] = Field([])

    @model_validator(mode="before")
    @classmethod
    def _find_files(cls, typed: dict[str, Any]) -> dict[str, Any]:
        module = typed["type"].rpartition(":")[0]
        path = find_source(module, place_of(typed["type"]).folder)
        own = {key: typed[key] for key in ("type", "name") if key in typed}
        files = {"plugin_source": path, "plugin_imports": local_imports(module, path)}
        return interpret(typed) | own | files

    @model_validator(mode="after")
    def _check_class(self) -> Self:
        plugin = self.load()
        for method in ("offer", "learn"):
            if not callable(getattr(plugin, method, None)):
                raise Problem(f"the class needs a method '{method}'. See docs/plug-ins.md.", "type")
        signature = inspect.signature(plugin)
        try:
            signature.bind("setup", **self.arguments)
        except TypeError as error:
            raise Problem(
                f"{plugin.__name__}{signature} cannot take the setup and these keys: {error}."
            ) from None
        return self

    @property
    def arguments(self) -> dict[str, Any]:
        return self.model_extra or {}

    @property
    def file_names(self) -> list[str]:
        return [str(file.path) for file in (self.plugin_source, *self.plugin_imports) if file]

    def load(self) -> Any:
        """The user's class. This runs their file."""
        assert self.plugin_source
        module_name, _, class_name = self.type.rpartition(":")
        try:
            module = execute(module_name, self.plugin_source)
        except (Exception, SystemExit) as error:
            failure = f"{type(error).__name__}: {error}"
            raise Problem(f"{self.plugin_source.path} failed to load: {failure}", "type") from None
        classes = {name: value for name, value in vars(module).items() if inspect.isclass(value)}
        if class_name not in classes:
            raise Problem(f"no class '{class_name}' there. {suggest(class_name, classes)}", "type")
        return classes[class_name]

    def build(self, seller: "Seller") -> "Algorithm":
        from pricebench.algorithms.plugin import build_plugin

        return build_plugin(self, seller)
