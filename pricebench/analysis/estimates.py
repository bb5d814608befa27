"""Means and differences of means over replications, with their sampling error."""

import math
from typing import NamedTuple

from pricebench.analysis.student import critical, tail
from pricebench.arrays import Floats

SIGNIFICANCE = 0.05


class Estimate(NamedTuple):
    mean: float
    error: float  # the standard error
    degrees: int  # of freedom; 0 where one replication leaves the error unknown

    def interval(
        self, significance: float = SIGNIFICANCE
    ) -> tuple[float, float] | tuple[None, None]:
        if not self.degrees:
            return None, None
        reach = critical(significance / 2, self.degrees) * self.error
        return self.mean - reach, self.mean + reach

    def p_positive(self) -> float:
        """The one-sided p-value against a true mean of at most zero."""
        if not self.degrees:
            return 1.0
        return tail(self.mean / self.error, self.degrees) if self.error else float(self.mean <= 0)

    def p_nonzero(self) -> float:
        return min(2 * self._replace(mean=abs(self.mean)).p_positive(), 1.0)


def mean_of(values: Floats) -> Estimate:
    count = len(values)
    mean = float(values.sum()) / count
    deviations = values - mean
    variance = float(deviations @ deviations) / max(count - 1, 1)
    return Estimate(mean, math.sqrt(variance / count), count - 1)


def difference_of(first: Floats, second: Floats, paired: bool) -> Estimate:
    """First minus second."""
    return mean_of(first - second) if paired else welch(mean_of(first), mean_of(second))


def welch(one: Estimate, other: Estimate) -> Estimate:
    """The difference of independent means, with its degrees of freedom rounded down."""
    error, degrees = math.hypot(one.error, other.error), min(one.degrees, other.degrees)
    if degrees and error:
        degrees = int(1e-9 + 1 / sum((e.error / error) ** 4 / e.degrees for e in (one, other)))
    return Estimate(one.mean - other.mean, error, degrees)
