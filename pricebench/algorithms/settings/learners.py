"""Settings of the algorithms that fit a logit model to their sales."""

from typing import TYPE_CHECKING, Literal, Self

from pydantic import Field, model_validator

from pricebench.algorithms.settings.base import AlgorithmSettings
from pricebench.algorithms.settings.warm_start import WarmStart
from pricebench.environments.settings.environment import Environment
from pricebench.inference.settings import ModelSettings, Prior, RelativePrior, RidgePrior
from pricebench.settings import Count, NonNegative, Positive, Problem, Whole, Word

if TYPE_CHECKING:
    from pricebench.algorithms.protocol import Algorithm, Seller


class ModelBasedSettings(AlgorithmSettings):
    """An algorithm that can begin from a sales log."""

    warm_start: WarmStart | None = Field(
        None, description="A sales log to begin from, in place of any random first offers."
    )

    def check(self, environment: Environment) -> None:
        if self.warm_start:
            self.warm_start.match(environment)

    def taught(self, algorithm: "Algorithm") -> "Algorithm":
        return self.warm_start.teach(algorithm) if self.warm_start else algorithm


class AutoSettings(ModelBasedSettings):
    """Explores where it pays, with nothing to tune. Start here."""

    type: Literal["auto"]

    def check(self, environment: Environment) -> None:
        ModelSettings().check_size(environment)
        super().check(environment)

    def build(self, seller: "Seller") -> "Algorithm":
        from pricebench.algorithms.auto.supervisor import build_auto

        return self.taught(build_auto(seller))


class LearnerSettings(ModelSettings, ModelBasedSettings):
    """What the first paper's algorithms share."""

    prior: Prior = Field(RelativePrior(type="relative"), description="Beliefs before any sale.")
    random_offers: Whole = Field(10, description="Customers who first get a random offer.")

    @property
    def knows_demand(self) -> bool:
        return self.model == "known"

    def check(self, environment: Environment) -> None:
        self.check_size(environment)
        if self.warm_start and self.knows_demand:
            raise Problem("a known model has nothing to learn. Remove this key.", "warm_start")
        super().check(environment)

    def build(self, seller: "Seller") -> "Algorithm":
        from pricebench.algorithms.learner import build_learner
        from pricebench.algorithms.oracle import build_oracle

        if self.knows_demand:
            return build_oracle(seller)
        return self.taught(build_learner(self, seller))


class GreedySettings(LearnerSettings):
    """The best offer for the fitted demand, with no exploration."""

    type: Literal["greedy"]


class M3pSettings(LearnerSettings):
    """Greedy, between rounds of random offers that grow ever rarer."""

    type: Literal["m3p"]


class LaplaceSettings(LearnerSettings):
    """Thompson sampling from a normal approximation of the posterior."""

    type: Literal["ts-laplace"]
    scale: NonNegative = Field(
        0.5, le=100, description="Multiplies the posterior's standard deviation."
    )


class LangevinSettings(LearnerSettings):
    """Thompson sampling by Langevin dynamics."""

    type: Literal["ts-langevin"]
    inverse_temperature: Positive = Field(
        4.0, ge=1e-4, description="1 samples the posterior; 4 halves its standard deviation."
    )
    gradient: Word[Literal["fast", "exact"]] = Field(
        "fast", description="`exact` is the paper's sampler, which rereads every sale each step."
    )
    steps: Count = Field(100, le=100_000, description="With `exact`: steps per customer.")
    step_size: Positive = Field(0.03, description="With `exact`: eta, in steps of size eta / t.")

    @property
    def keeps_every_sale(self) -> bool:
        return self.gradient == "exact"

    @model_validator(mode="after")
    def _check_sampler(self) -> Self:
        if self.gradient == "exact" and not isinstance(self.prior, RidgePrior):
            raise Problem("'exact' steps in raw units. Add 'prior: ridge'.", "gradient")
        return self
