"""What the regret studies share: running an experiment, and figures with 95% intervals."""

from pathlib import Path
from typing import NamedTuple

import numpy as np

import pricebench
from pricebench.analysis.estimates import Estimate
from pricebench.experiment.plan import load_plan

FOLDER = Path("results", "studies")  # the studies extend each other's results here
PAPER_EXPERIMENTS = (
    "three-products", "coffee", "coffee-batch-10",
    "linear-segments", "linear-simplex", "linear-box", "coffee-seasons", "clusters",
)  # fmt: skip


def settings_of(experiment):
    return load_plan(experiment, []).points[0].experiment


def shipped_algorithm(experiment, label):
    """Its entry under `algorithms:`."""
    section = next(each for each in settings_of(experiment).algorithms if each.label == label)
    return section.model_dump(mode="json", exclude_defaults=True)


class Figure(NamedTuple):
    value: float
    low: float
    high: float

    def __format__(self, spec):
        return f"{self.value:{spec}} ({self.low:{spec}} to {self.high:{spec}})"


class Runs:
    """An experiment's results. Each method gives one value per replication."""

    def __init__(self, experiment, folder=None, **overrides):
        self.folder = FOLDER / (folder or experiment)
        self.rows = pricebench.run(experiment, self.folder, overrides=overrides)
        self.horizon = self.rows.t.max()

    def total(self, label, column, t=None):
        rows = self.rows[(self.rows.algorithm == label) & (self.rows.t == (t or self.horizon))]
        assert len(rows), f"{label} has no row at {t}"
        return rows[column].to_numpy()

    def regret(self, label, t=None):
        return self.total(label, "cumulative_regret", t)

    def share(self, label):
        return self.total(label, "expected_profit") / self.total(label, "optimal_profit")

    def regret_between(self, label, start, end):
        return self.regret(label, end) - self.regret(label, start)

    def late_regret(self, label):
        """That of the last tenth of the customers."""
        return self.regret_between(label, self.horizon * 9 // 10, self.horizon)


def jackknife(statistic, *samples):
    """A function of the samples' means, with its error. Equal places in the samples are paired."""
    table = np.array(samples, float)
    count = table.shape[1]
    left_out = statistic(*(table.sum(axis=1, keepdims=True) - table) / (count - 1))
    error = np.sqrt((count - 1) * left_out.var())
    return Estimate(float(statistic(*table.mean(axis=1))), float(error), count - 1)


def figure_of(estimate, transform=float):
    return Figure(*map(transform, (estimate.mean, *estimate.interval())))


def mean(values):
    return figure_of(jackknife(lambda average: average, values))


def log_ratio(first, second):
    return jackknife(lambda one, other: np.log(one / other), first, second)


def ratio(first, second):
    """That of two paired samples' means."""
    return figure_of(log_ratio(first, second), np.exp)
