"""The regression gate: complete results against a baseline."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from pricebench.analysis.baseline import Baseline, RecordedPoint, point_key, stored_settings
from pricebench.analysis.regression import NEGLIGIBLE, Samples, Status, judge, replications_needed
from pricebench.analysis.settings import Value
from pricebench.analysis.study import Entry, Study
from pricebench.analysis.summary import Record


class Outcome(NamedTuple):
    """The gate's finding for one algorithm at one point."""

    label: str
    values: dict[str, Value]
    samples: Samples
    status: Status
    changed_settings: list[str]

    @property
    def passed(self) -> bool:
        return self.status not in (Status.REGRESSED, Status.UNDECIDED)


@dataclass
class Gate:
    name: str
    tolerance: float
    outcomes: list[Outcome]

    @property
    def exit_code(self) -> int:
        if self.having(Status.REGRESSED):
            return 1
        return 3 if self.having(Status.UNDECIDED) else 0

    def having(self, status: Status) -> list[Outcome]:
        return [outcome for outcome in self.outcomes if outcome.status is status]

    def record(self, outcome: Outcome) -> Record:
        samples, is_undecided = outcome.samples, outcome.status is Status.UNDECIDED
        before, change = float(samples.old.mean()), samples.change()
        if outcome.status is Status.IDENTICAL:
            change = change._replace(mean=0.0, error=0.0)
        low, high = change.interval()
        return outcome.values | {
            "algorithm": outcome.label,
            "status": outcome.status.value,
            "passed": outcome.passed,
            "baseline_regret": before,
            "cumulative_regret": float(samples.new.mean()),
            "difference": change.mean,
            "difference_low": low,
            "difference_high": high,
            "relative_change": change.mean / abs(before) if abs(before) > samples.noise else None,
            "paired": samples.paired,
            "replications": samples.replications,
            "replications_needed": (
                replications_needed(samples, self.tolerance) if is_undecided else None
            ),
        }


def run_gate(study: Study, baseline: Baseline, tolerance: float) -> Gate:
    """The study is complete, and comparable with the baseline."""
    recorded = {point_key(point.values): point for point in baseline.points}
    pairs = [(entry, recorded[point_key(entry.values)]) for entry in study.entries]
    samples = [_samples(entry, point) for entry, point in pairs]
    tests = sum(not each.is_identical for each in samples)
    outcomes = [
        Outcome(
            entry.label, entry.values, own, judge(own, tolerance, tests), _changed(entry, point)
        )
        for (entry, point), own in zip(pairs, samples, strict=True)
    ]
    return Gate(study.name, tolerance, outcomes)


def _samples(entry: Entry, point: RecordedPoint) -> Samples:
    old, new = np.array(point.algorithms[entry.label].regrets), entry.regrets
    paired = entry.stored.experiment["seed"] == point.seed
    shared = min(len(old), len(new)) if paired else None
    return Samples(old[:shared], new[:shared], paired, NEGLIGIBLE * abs(entry.optimal_profit))


def _changed(entry: Entry, point: RecordedPoint) -> list[str]:
    before, after = point.algorithms[entry.label].settings, stored_settings(entry.series.settings)
    return [key for key in before | after if before.get(key) != after.get(key)]
