"""Settings of the algorithms that keep a tally for each offer of a menu and ignore contexts."""

from typing import TYPE_CHECKING, Literal

from pydantic import Field

from pricebench.algorithms.settings.menu import MenuSettings
from pricebench.settings import Count, NonNegative, Word

if TYPE_CHECKING:
    from pricebench.algorithms.protocol import Algorithm, Seller


class CommitSettings(MenuSettings):
    """Try every offer equally, then keep the best for good."""

    type: Literal["explore-then-commit"]
    samples: Count | None = Field(
        None, description="Customers per offer; by default `(horizon / offers)^(2/3)`."
    )

    def build(self, seller: "Seller") -> "Algorithm":
        from pricebench.algorithms.explore_then_commit import build_explore_then_commit

        return build_explore_then_commit(self, seller)


class EpsilonGreedySettings(MenuSettings):
    """The best offer so far, or now and then a random one."""

    type: Literal["epsilon-greedy"]
    schedule: Word[Literal["cube-root", "inverse", "constant"]] | None = Field(
        None,
        description="Customer t gets a random one of N offers with chance `epsilon` times "
        "`(N ln t / t)^(1/3)`, `1 / t` or 1. By default `cube-root`, or `constant` where "
        "`epsilon` is given.",
    )
    epsilon: NonNegative | None = Field(
        None, description="Multiplies the schedule; by default 1, or 0.1 for `constant`."
    )

    def build(self, seller: "Seller") -> "Algorithm":
        from pricebench.algorithms.epsilon_greedy import build_epsilon_greedy

        return build_epsilon_greedy(self, seller)


class TriggerSettings(MenuSettings):
    """Explore while it could still pay, then exploit for good."""

    type: Literal["trigger"]

    def build(self, seller: "Seller") -> "Algorithm":
        from pricebench.algorithms.trigger import build_trigger

        return build_trigger(self, seller)


class UcbSettings(MenuSettings):
    """The offer with the highest upper confidence bound."""

    type: Literal["ucb"]
    scale: NonNegative = Field(
        1.0, le=100, description="Multiplies Hoeffding's bound at level 1 / t; 2 gives UCB1."
    )

    def build(self, seller: "Seller") -> "Algorithm":
        from pricebench.algorithms.ucb import build_ucb

        return build_ucb(self, seller)


class GridThompsonSettings(MenuSettings):
    """Thompson sampling with a separate belief for each offer."""

    type: Literal["ts-grid"]

    def build(self, seller: "Seller") -> "Algorithm":
        from pricebench.algorithms.ts_grid import build_ts_grid

        return build_ts_grid(self, seller)
