"""Settings of the Fair Pricing Model."""

from typing import TYPE_CHECKING, Annotated, Literal

from pydantic import BeforeValidator, Field

from pricebench.algorithms.settings.menu import MenuSettings
from pricebench.environments.settings.environment import Environment
from pricebench.inference.settings import ModelSettings, Prior, RelativePrior
from pricebench.located import as_number, spelling
from pricebench.settings import Count, NonNegative, Positive, Problem, Word

if TYPE_CHECKING:
    from pricebench.algorithms.protocol import Algorithm, Seller
    from pricebench.environments.market import Market

MAX_PRIVATE_OFFERS = 500
MAX_GROUPS = 200
MIN_EPSILON, MAX_EPSILON = 1e-6, 1e6


def _learner_epsilon(typed: object) -> object:
    word = spelling(typed) if isinstance(typed, str) else typed
    if word in (None, "none", "off", "epsilon"):
        return "epsilon" if word == "epsilon" else "none"
    value = as_number(typed) if isinstance(typed, str) else typed
    if type(value) not in (int, float) or not MIN_EPSILON <= value <= MAX_EPSILON:  # type: ignore[operator]
        raise Problem(f"expected a number from {MIN_EPSILON:g} to {MAX_EPSILON:g}, or 'none'.")
    return value


LearnerEpsilon = Annotated[float | Literal["epsilon", "none"], BeforeValidator(_learner_epsilon)]


class FpmSettings(ModelSettings, MenuSettings):
    """Personalised offers with differential privacy."""

    type: Literal["fpm"]
    epsilon: Positive = Field(
        1.0,
        ge=MIN_EPSILON,
        le=MAX_EPSILON,
        description="The largest log ratio between two contexts' chances of any offer.",
    )
    learner_epsilon: LearnerEpsilon = Field(
        "epsilon",
        description="Bounds what one customer's record does to the offers made to all others. "
        "By default `epsilon`; `none` turns it off. With stock there is none.",
    )
    mechanism: Word[Literal["optimal", "exponential", "permute-and-flip"]] = Field(
        "optimal", description="How believed profits become the chances of each offer."
    )
    prior: Prior = Field(RelativePrior(type="relative"), description="Beliefs before any sale.")
    groups: Count | None = Field(
        None,
        le=MAX_GROUPS,
        description="The learner counts and quotes by group of similar contexts. By default each "
        f"of up to {MAX_GROUPS} distinct contexts is a group, and more are split into 16.",
    )
    exploration: NonNegative = Field(
        1.0, le=1000, description="Multiplies the learner's falling chance of a test offer."
    )

    @property
    def knows_demand(self) -> bool:
        return self.model == "known"

    @property
    def max_offers(self) -> int:
        return MAX_PRIVATE_OFFERS

    def learner_guarantee(self, has_stock: bool) -> float | None:
        """The learner epsilon that really holds, if any does."""
        if has_stock:
            return None  # whether a product is sold out shows what others bought
        if self.knows_demand:
            return 0.0  # it reads no record
        if self.learner_epsilon == "none":
            return None
        return self.epsilon if self.learner_epsilon == "epsilon" else self.learner_epsilon

    def check(self, environment: Environment) -> None:
        super().check(environment)
        self.check_size(environment)
        if environment.has_stock and isinstance(self.learner_epsilon, float):
            raise Problem(
                "cannot hold with stock, since running out shows what others bought. "
                "Remove this key or the environment's 'stock'.",
                "learner_epsilon",
            )

    def facts(self, market: "Market") -> dict[str, float]:
        from pricebench.algorithms.fpm_known import best_private_profit

        facts = super().facts(market) | {"epsilon": self.epsilon}
        if (learner := self.learner_guarantee(market.environment.has_stock)) is not None:
            facts["learner_epsilon"] = learner
        if not market.environment.has_stock:
            facts["best_private_profit"] = best_private_profit(self, market)
        return facts

    def build(self, seller: "Seller") -> "Algorithm":
        from pricebench.algorithms.fpm_known import build_known_fpm
        from pricebench.algorithms.fpm_learner import build_fpm_learner

        return (build_known_fpm if self.knows_demand else build_fpm_learner)(self, seller)
