"""Notices when demand has moved: the latest choices keep differing from what the fit expects."""

from typing import NamedTuple

import numpy as np
from scipy.special import gammaln

from pricebench.arrays import Floats
from pricebench.inference.calls import gradient_of
from pricebench.inference.posterior import Posterior

EVIDENCE = 7.0  # the log Bayes factor that raises the alarm
SIZES = np.array([0.1, 0.3, 1.0])  # of a move: the relative spread of an option's new sales
WINDOWS = np.unique(np.geomspace(1, 1000, 30).astype(int))  # in checks


class Mark(NamedTuple):
    """Where the history stood at a check."""

    row: int
    customers: int
    chosen: Floats  # (K + 1,): running totals of the choices
    expected: Floats  # (K + 1,): and of what the fit expected, at the check after each


class Change(NamedTuple):
    size: float
    before: Mark  # demand moved between these two
    mark: Mark


class Watch:
    def __init__(self, posterior: Posterior) -> None:
        """The model's first feature must be the constant 1."""
        self.posterior = posterior
        self.marks: list[Mark] = []

    def restart(self, customers: int) -> None:
        rows = self.posterior.likelihood.rows
        nothing = np.zeros(rows.counts.shape[1])
        self.marks = [Mark(int(rows.size[0]), customers, nothing, nothing)]

    def check(self, customers: int) -> Change | None:
        """The likeliest change, if the evidence suffices."""
        likelihood, last = self.posterior.likelihood, self.marks[-1]
        row, products = int(likelihood.rows.size[0]), likelihood.utilities.size
        if row <= last.row:  # the marked rows have left the history
            self.restart(customers)
            return None
        chosen = likelihood.rows.counts[last.row : row].sum(axis=0)
        shortfall = gradient_of(likelihood, self.posterior.mode, last.row)[:products]
        expected = chosen + np.append(shortfall, -shortfall.sum())
        now = Mark(row, customers, last.chosen + chosen, last.expected + expected)
        windows = WINDOWS[len(self.marks) >= WINDOWS]
        self.marks.append(now)
        starts = [self.marks[-1 - window] for window in windows]
        evidence = _evidence(
            now.chosen - np.array([start.chosen for start in starts]),
            now.expected - np.array([start.expected for start in starts]),
        )
        if not evidence.max() > EVIDENCE:
            return None
        size, start = np.unravel_index(evidence.argmax(), evidence.shape)
        return Change(SIZES[size], starts[start], self.marks[-windows[start]])


def _evidence(chosen: Floats, expected: Floats) -> Floats:
    """Log Bayes factors, (sizes, windows), for counts, (windows, K + 1), taken as Poisson.

    Each option's rate has, at even odds, been multiplied by a gamma variable with mean 1.
    """
    shape, expected = SIZES[:, None, None] ** -2, np.maximum(expected, 0)
    moved = gammaln(shape + chosen) - gammaln(shape) + shape * np.log(shape) + expected
    moved -= (shape + chosen) * np.log(shape + expected)
    return (np.logaddexp(moved, 0) - np.log(2)).sum(axis=2)
