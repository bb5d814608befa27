"""The `warm_start:` key of a model-based algorithm."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

from pydantic import Field, PrivateAttr, model_validator

from pricebench.environments.settings.environment import Environment
from pricebench.logs.settings import LogSettings
from pricebench.settings import InputFile

if TYPE_CHECKING:
    from pricebench.algorithms.protocol import Algorithm
    from pricebench.offers.sales import Sales


class WarmStart(LogSettings):
    """A sales log to learn from before the first customer. A bare path stands for `{path: ...}`.

    Without `choice` or `quantity`, each column is looked for under its key's name, as
    `run --log` writes them.
    """

    path: InputFile = Field(description="The CSV or Parquet file.")
    _labels: tuple[tuple[str, ...], tuple[str, ...]] = PrivateAttr(((), ()))

    @model_validator(mode="before")
    @classmethod
    def _spell_out(cls, typed: Any) -> Any:
        return {"path": typed} if isinstance(typed, str | Path) else typed

    def __hash__(self) -> int:
        return hash(self.path)

    def match(self, environment: Environment) -> None:
        """Tie the log to the environment's products and contexts, or raise `Problem`."""
        self._labels = tuple(environment.product_labels), tuple(environment.context_labels)
        self._sales()

    def teach(self, algorithm: "Algorithm") -> "Algorithm":
        from pricebench.algorithms.priming import prime

        return prime(algorithm, self._sales())

    def _sales(self) -> "Sales":
        from pricebench.algorithms.warm_start import read_sales

        return read_sales(self, *self._labels)
