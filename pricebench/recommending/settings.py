"""The choices that `recommend` offers."""

from typing import Annotated

from pydantic import Field, field_validator

from pricebench.algorithms.settings import AnyAlgorithm
from pricebench.algorithms.settings.learners import ModelBasedSettings
from pricebench.experiment.description import MAX_HORIZON
from pricebench.located import as_number
from pricebench.logs.settings import LogSettings, NumberOrColumn
from pricebench.settings import MAX_MAGNITUDE, Count, Problem, Whole

DEFAULT_ALGORITHM = "auto"
MAX_BATCH = 1_000_000


class RecommendSettings(LogSettings):
    """The command's help describes each."""

    algorithm: AnyAlgorithm = Field(DEFAULT_ALGORITHM, validate_default=True)
    cost: NumberOrColumn | None = None
    max_move: NumberOrColumn | None = None
    horizon: Annotated[Count, Field(le=MAX_HORIZON)] = 100_000
    batch_size: Annotated[Count, Field(le=MAX_BATCH)] | None = None
    seed: Whole = 0

    @field_validator("algorithm")
    @classmethod
    def _check_algorithm(cls, section: AnyAlgorithm) -> AnyAlgorithm:
        # M3P counts rounds, which a log does not record.
        if (
            not isinstance(section, ModelBasedSettings)
            or section.knows_demand
            or section.type == "m3p"
        ):
            raise Problem(
                "cannot carry on from a log. Use auto, ts-laplace, ts-langevin or greedy."
            )
        return section

    @field_validator("max_move")
    @classmethod
    def _check_move(cls, typed: str | None) -> str | None:
        size = as_number((typed or "0").removesuffix("%"))
        if size is None or not 0 <= size <= MAX_MAGNITUDE:
            raise Problem("expected an amount such as 0.5, or a share of the price such as 10%.")
        return typed
