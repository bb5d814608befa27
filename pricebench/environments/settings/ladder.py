"""The `price_ladder:` section: the only prices that may be charged."""

import math
from decimal import Decimal
from typing import Self

from pydantic import Field, model_validator

from pricebench.settings import Many, NonNegative, Positive, Problem, Settings

MAX_RUNGS = 100_000


class Ladder(Settings):
    """The only prices that may be charged, such as `{step: 1, ending: 0.99}`."""

    step: Positive | None = Field(None, description="The distance between rungs.")
    ending: NonNegative = Field(0.0, description="Added to each multiple of the step.")
    prices: Many[NonNegative] | None = Field(
        None, max_length=MAX_RUNGS, description="The rungs themselves, instead of a step."
    )

    @model_validator(mode="after")
    def _check_choice(self) -> Self:
        if (self.step is None) == (self.prices is None) or (self.prices and self.ending):
            raise Problem("give either 'step', with an optional 'ending', or 'prices'.")
        return self

    def rungs(self, low: float, high: float) -> list[float]:
        """The rungs from `low` to `high`, ascending."""
        if self.prices is not None:
            return sorted({price for price in self.prices if low <= price <= high})
        # Decimal arithmetic, so that the rung 19.99 equals the 19.99 that a user types.
        step, ending, start, end = (Decimal(str(x)) for x in (self.step, self.ending, low, high))
        first, last = math.ceil((start - ending) / step), math.floor((end - ending) / step)
        if last - first >= MAX_RUNGS:
            raise Problem(f"has more than {MAX_RUNGS:,} rungs. Use a larger step.", "price_ladder")
        return [float(ending + count * step) for count in range(first, last + 1)]
