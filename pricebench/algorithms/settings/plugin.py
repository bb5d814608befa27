"""Settings of a user's own algorithm, named `module:Class` or `file.py:Class`."""

import importlib.util
import inspect
import sys
from contextlib import suppress
from functools import cache
from pathlib import Path
from types import ModuleType
from typing import TYPE_CHECKING, Any, Self

from pydantic import ConfigDict, Field, model_validator

from pricebench.algorithms.settings.base import AlgorithmSettings
from pricebench.errors import suggest
from pricebench.located import interpret, place_of
from pricebench.settings import FileContent, InputFile, Problem

if TYPE_CHECKING:
    from pricebench.algorithms.protocol import Algorithm, Seller


class PluginSettings(AlgorithmSettings):
    """Your own Python class. Keys other than `type` and `name` go to its constructor."""

    model_config = ConfigDict(extra="allow")

    type: str = Field(pattern=":", description="`module:Class` or `file.py:Class`.")
    plugin_source: InputFile | None = Field(None, description="Found from `type`; leave it out.")

    @model_validator(mode="before")
    @classmethod
    def _find_source(cls, typed: dict[str, Any]) -> dict[str, Any]:
        module, folder = typed["type"].rpartition(":")[0], place_of(typed["type"]).folder
        path = folder / module if module.endswith(".py") else _module_path(module, folder)
        own = {key: typed[key] for key in ("type", "name") if key in typed}
        return interpret(typed) | own | {"plugin_source": path.absolute()}

    @model_validator(mode="after")
    def _check_class(self) -> Self:
        plugin = self.load()
        for method in ("offer", "learn"):
            if not callable(getattr(plugin, method, None)):
                raise Problem(f"the class needs a method '{method}'. See docs/plug-ins.md.", "type")
        signature = inspect.signature(plugin)
        try:
            signature.bind("seller", **self.arguments)
        except TypeError as error:
            raise Problem(
                f"{plugin.__name__}{signature} cannot take the seller and these keys: {error}."
            ) from None
        return self

    @property
    def arguments(self) -> dict[str, Any]:
        return self.model_extra or {}

    def load(self) -> Any:
        """The user's class. This runs their file."""
        assert self.plugin_source
        module_name, _, class_name = self.type.rpartition(":")
        try:
            module = _execute(module_name, self.plugin_source)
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


def _module_path(module: str, folder: Path) -> Path:
    """A module's file: beside the experiment, in the working folder, or installed."""
    relative = module.replace(".", "/")
    for root in (folder, Path()):
        for path in (root / f"{relative}.py", root / relative / "__init__.py"):
            if path.is_file():
                return path
    with suppress(ImportError, ValueError):
        spec = importlib.util.find_spec(module)
        if spec and spec.origin:
            return Path(spec.origin)
    raise Problem(f"no module '{module}'. Put {relative}.py beside the experiment.", "type")


@cache
def _execute(name: str, source: FileContent) -> ModuleType:
    """Run the text that was fingerprinted, which is also all that a remote worker has."""
    is_package = source.path.name == "__init__.py"
    package = "" if name.endswith(".py") else name if is_package else name.rpartition(".")[0]
    root = source.path.parents[package.count(".") + 1 if package else 0]
    if str(root) not in sys.path:
        sys.path.append(str(root))
    module = ModuleType(f"pricebench_plugin_{source.identity()['sha256'][:12]}")
    module.__file__, module.__package__ = str(source.path), package
    sys.modules[module.__name__] = module
    exec(compile(source.content, source.path, "exec"), vars(module))
    return module
