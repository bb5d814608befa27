"""Decides whether one algorithm's regret has risen.

Regret has a heavy tail: one unlucky replication can outweigh the rest, and then a test of means
sees nothing. So a shift counts if the test of means or the test of ranks finds it.
"""

import math
from enum import StrEnum
from typing import NamedTuple

import numpy as np

from pricebench.analysis.estimates import Estimate, difference_of
from pricebench.analysis.student import critical
from pricebench.arrays import Floats

# Each test's level. The two mostly agree, so together they err about a third more often.
ALARM_LEVEL = 0.015  # shared by a whole check
CLEARING_LEVEL = 0.035  # for ruling out a large rise
NEGLIGIBLE = 1e-7  # as a share of optimal profit
MIN_REPLICATIONS = 5  # fewer can miss the tail altogether, so they cannot clear an algorithm


class Status(StrEnum):
    REGRESSED = "regressed"
    UNDECIDED = "undecided"
    IMPROVED = "improved"
    PASSED = "passed"
    IDENTICAL = "identical"


class Samples(NamedTuple):
    """Cumulative regret by replication."""

    old: Floats
    new: Floats
    paired: bool
    noise: float  # a change in regret that is too small to matter

    @property
    def replications(self) -> int:
        return min(len(self.old), len(self.new))

    @property
    def is_identical(self) -> bool:
        return self.paired and np.allclose(self.new, self.old, rtol=1e-7, atol=self.noise)

    def change(self) -> Estimate:
        return difference_of(self.new, self.old, self.paired)

    def raised(self, regrets: Floats, share: float) -> Floats:
        return regrets + np.maximum(share * np.abs(regrets), self.noise)


def judge(samples: Samples, tolerance: float, tests: int) -> Status:
    """`tests` counts the algorithms and points that share the chance of a false alarm."""
    old, new, paired, _ = samples
    if samples.is_identical:
        return Status.IDENTICAL
    level = ALARM_LEVEL / tests
    if _exceeds(new, samples.raised(old, tolerance), paired, level):
        return Status.REGRESSED
    if _exceeds(old, samples.raised(new, tolerance), paired, level):
        return Status.IMPROVED
    # No sign of a regression is a pass only if a large one would have shown.
    is_constant = samples.replications > 1 and max(np.ptp(old), np.ptp(new)) <= samples.noise
    is_enough = samples.replications >= MIN_REPLICATIONS or is_constant
    if is_enough and _exceeds(
        samples.raised(old, large_rise(tolerance)), new, paired, CLEARING_LEVEL
    ):
        return Status.PASSED
    return Status.UNDECIDED


def large_rise(tolerance: float) -> float:
    """The rise that a pass rules out: a doubling, unless the tolerance is near that."""
    return max(1.0, 2 * tolerance)


def replications_needed(samples: Samples, tolerance: float) -> int:
    """About how many would tell the tolerated rise from a large one, at the spread seen here."""
    risen = samples.raised(samples.old, large_rise(tolerance))
    gap = float((risen - samples.raised(samples.old, tolerance)).mean())
    variance = np.var(risen - samples.new) if samples.paired else risen.var() + samples.new.var()
    # Student's t allows for a spread that is itself estimated from these few.
    degrees = max(samples.replications, MIN_REPLICATIONS) - 1
    reach = 2 * critical(CLEARING_LEVEL, degrees) * math.sqrt(variance)
    needed = min(reach / gap, 100) ** 2 if gap else 0
    return max(math.ceil(needed), 2 * samples.replications, 2 * MIN_REPLICATIONS)


def _exceeds(higher: Floats, lower: Floats, paired: bool, level: float) -> bool:
    """Whether the first mean is the higher, and either test confirms it at this level."""
    gap = difference_of(higher, lower, paired)
    if gap.mean <= 0 or not gap.degrees:
        return False
    if not paired:
        # A small sample that happens to lack the tail understates its own error.
        gap = gap._replace(error=max(gap.error, _pooled_error(higher, lower)))
    return gap.p_positive() < level or _p_of_ranks(higher, lower, paired) < level


def _pooled_error(first: Floats, second: Floats) -> float:
    squares = first.var() * len(first) + second.var() * len(second)
    return math.sqrt(squares / (len(first) + len(second) - 2) * (1 / len(first) + 1 / len(second)))


def _p_of_ranks(higher: Floats, lower: Floats, paired: bool) -> float:
    from scipy import stats  # slow to import, and identical numbers never need it

    if not paired:
        return stats.mannwhitneyu(higher, lower, alternative="greater", method="asymptotic").pvalue
    # Relative gaps, so that the largest regrets do not take the top ranks whatever their sign.
    gaps = (higher - lower) / np.maximum(np.abs(higher) + np.abs(lower), np.finfo(float).tiny)
    return stats.wilcoxon(gaps, alternative="greater", method="approx", correction=True).pvalue
