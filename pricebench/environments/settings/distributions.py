"""Distributions, for parameters drawn per replication and for customers' valuations."""

from typing import TYPE_CHECKING, Annotated, Literal, Self

from pydantic import Discriminator, Field, Tag, model_validator

from pricebench.settings import Many, Number, Positive, Problem, Settings, by_type

if TYPE_CHECKING:
    from numpy.random import Generator


class Uniform(Settings):
    """Equally likely between two bounds."""

    type: Literal["uniform"]
    low: Number = Field(description="The lower bound.")
    high: Number = Field(description="The upper bound.")

    @model_validator(mode="after")
    def _check_order(self) -> Self:
        if self.high <= self.low:
            raise Problem("must be above 'low'.", "high")
        return self

    def draw(self, rng: "Generator") -> float:
        return rng.uniform(self.low, self.high)


class Normal(Settings):
    """The normal distribution."""

    type: Literal["normal"]
    mean: Number = Field(description="The mean.")
    sd: Positive = Field(description="The standard deviation.")

    def draw(self, rng: "Generator") -> float:
        return rng.normal(self.mean, self.sd)


class LogNormal(Settings):
    """A positive value whose logarithm is normal."""

    type: Literal["log-normal"]
    median: Positive = Field(description="The median.")
    sigma: Positive = Field(le=10, description="The standard deviation of the logarithm.")

    def draw(self, rng: "Generator") -> float:
        return self.median * rng.lognormal(0, self.sigma)


class Empirical(Settings):
    """One of the listed values, each as likely as the next."""

    type: Literal["empirical"]
    values: Many[Number] = Field(description="The sample.")

    def draw(self, rng: "Generator") -> float:
        return self.values[rng.integers(len(self.values))]


Distribution = Uniform | Normal | LogNormal | Empirical
if not TYPE_CHECKING:
    Distribution = by_type(Distribution)


def _fixed_or_drawn(typed: object) -> str:
    return "drawn" if isinstance(typed, dict | Settings) else "fixed"


Value = Annotated[
    Annotated[Number, Tag("fixed")] | Annotated[Distribution, Tag("drawn")],
    Discriminator(_fixed_or_drawn),
]
