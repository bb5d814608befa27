"""Settings of demand models and priors. Nothing here loads NumPy or Numba."""

from typing import TYPE_CHECKING, Literal

from pydantic import Field

from pricebench.environments.settings.environment import Environment
from pricebench.settings import Count, Positive, Problem, Settings, Word, by_type

MAX_PARAMETERS = 4000


class RelativePrior(Settings):
    """Stated relative to the price range, and partly shared among products and contexts."""

    type: Literal["relative"]
    scale: Positive = Field(1.0, ge=0.01, le=100, description="Multiplies its standard deviations.")


class RidgePrior(Settings):
    """The paper's prior: independent, centred on zero, in raw units."""

    type: Literal["ridge"]
    precision: Positive = Field(2.0, ge=1e-6, description="One over each parameter's variance.")


Prior = RelativePrior | RidgePrior
if not TYPE_CHECKING:
    Prior = by_type(Prior)


class ModelSettings(Settings):
    """How demand is taken to depend on the context."""

    model: Word[Literal["constant", "linear", "network", "known"]] | None = Field(
        None, description="`linear` where there are contexts, else `constant`, by default."
    )
    hidden: Count = Field(4, description="With `network`: sigmoid units per hidden layer.")
    layers: Word[Literal["separate", "shared"]] = Field(
        "separate",
        description="With `network`: a hidden layer each for alpha, beta and gamma, or one.",
    )

    def model_for(self, has_contexts: bool) -> str:
        return self.model or ("linear" if has_contexts else "constant")

    def check_size(self, environment: Environment) -> None:
        model, inputs = self.model_for(bool(environment.contexts)), environment.dimension + 1
        features = {"linear": inputs, "network": self.hidden + 1}.get(model, 1)
        parameters = 3 * environment.product_count * features
        if model == "network":
            parameters += (1 if self.layers == "shared" else 3) * self.hidden * inputs
        if parameters > MAX_PARAMETERS:
            raise Problem(
                f"a {model} model of this environment has {parameters:,} parameters; the limit "
                f"is {MAX_PARAMETERS:,}. Use fewer products or dimensions, or a smaller model.",
                "model",
            )
