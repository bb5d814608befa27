"""Differences in cumulative regret, with Bonferroni's correction for making many."""

import json
import math
from collections import defaultdict
from collections.abc import Sequence
from itertools import combinations
from typing import NamedTuple

import numpy as np

from pricebench.analysis.estimates import SIGNIFICANCE, Estimate, difference_of
from pricebench.analysis.study import Entry, Study
from pricebench.analysis.summary import Record

MAX_ALL_PAIRS = 6  # with more algorithms at a point, each meets the best one alone
ROUNDING = 1e-9  # a difference below this share of optimal profit is no difference


class Difference(NamedTuple):
    """The regret of `entry` minus that of `reference`, whose mean is the lower."""

    entry: Entry
    reference: Entry
    estimate: Estimate
    paired: bool
    comparisons: int  # how many the correction allows for

    @property
    def interval(self) -> tuple[float, float] | tuple[None, None]:
        return self.estimate.interval(SIGNIFICANCE / self.comparisons)

    @property
    def p_value(self) -> float | None:
        if not self.estimate.degrees:
            return None
        return min(self.estimate.p_nonzero() * self.comparisons, 1.0)

    @property
    def verdict(self) -> str:
        low, high = self.interval
        if low is None or high is None:
            return "too few replications"
        return "worse" if low > 0 else "better" if high < 0 else "not distinguishable"

    def record(self) -> Record:
        low, high = self.interval
        return {
            "algorithm": self.entry.label,
            "reference": self.reference.label,
            "difference": self.estimate.mean,
            "difference_low": low,
            "difference_high": high,
            "p_value": self.p_value,
            "paired": self.paired,
            "verdict": self.verdict,
        }


def between_algorithms(study: Study) -> list[Difference]:
    """Within each point. The correction covers every pair at every point."""
    return _compare([point.ranked for point in study.points], MAX_ALL_PAIRS)


def between_settings(study: Study) -> list[Difference]:
    """Each algorithm against its own best point in the same environment and horizon."""
    groups: dict[object, dict[object, Entry]] = defaultdict(dict)
    for entry in study.entries:
        # A key that belongs to another algorithm repeats this one's run: count that once.
        groups[entry.label, entry.arena].setdefault(run_identity(entry), entry)
    ranked = [sorted(group.values(), key=lambda e: e.regret.mean) for group in groups.values()]
    return _compare(ranked, 0)


def run_identity(entry: Entry) -> object:
    """Equal for entries of one environment and horizon that are the very same simulation."""
    experiment = entry.stored.experiment
    settings = json.dumps(entry.series.settings | {"name": None})
    return experiment["seed"], experiment["batch_size"], settings, entry.folder.manifest.source


def _compare(groups: Sequence[list[Entry]], max_all_pairs: int) -> list[Difference]:
    # The data pick the best, so every pair counts in the correction, shown or not.
    comparisons = sum(math.comb(len(group), 2) for group in groups)
    return [
        _difference(entry, reference, comparisons)
        for group in groups
        for reference, entry in (
            combinations(group, 2)
            if len(group) <= max_all_pairs
            else ((group[0], other) for other in group[1:])
        )
    ]


def _difference(entry: Entry, reference: Entry, comparisons: int) -> Difference:
    first, second = entry.regrets, reference.regrets
    paired = entry.stored.experiment["seed"] == reference.stored.experiment["seed"]
    if paired and entry.replications != reference.replications:
        _, own, other = np.intersect1d(
            entry.replications, reference.replications, return_indices=True
        )
        if paired := len(own) > 0:
            first, second = first[own], second[other]
    estimate = difference_of(first, second, paired)
    if abs(estimate.mean) <= ROUNDING * abs(entry.optimal_profit):
        estimate = estimate._replace(mean=0.0)
    return Difference(entry, reference, estimate, paired, comparisons)
