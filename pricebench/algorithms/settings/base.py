"""What the settings of every algorithm share."""

from abc import abstractmethod
from typing import TYPE_CHECKING

from pydantic import Field

from pricebench.environments.settings.environment import Environment
from pricebench.settings import Label, Settings

if TYPE_CHECKING:
    from pricebench.algorithms.protocol import Algorithm, Seller
    from pricebench.environments.market import Market


class AlgorithmSettings(Settings):
    """One entry under `algorithms:`. A subclass's first docstring line is its `list` entry."""

    type: str
    name: Label | None = Field(None, description="The label in results; the type by default.")

    @property
    def label(self) -> str:
        return self.name or self.type

    @property
    def knows_demand(self) -> bool:
        """Whether the algorithm is handed the true demand."""
        return False

    @property
    def keeps_every_sale(self) -> bool:
        """Whether its memory grows with the horizon."""
        return False

    def check(self, environment: Environment) -> None:
        """Raise `Problem`, with the reason, if the algorithm cannot serve this environment."""

    def facts(self, market: "Market") -> dict[str, float]:
        """Figures for the report that depend on these settings and the market alone."""
        return {}

    @abstractmethod
    def build(self, seller: "Seller") -> "Algorithm":
        """The algorithm at the start of a replication. Import it here, to keep Numba out."""
