"""Releases each epoch's counts with Laplace noise, and pools the releases for a fit."""

import math

import numpy as np
from numpy.typing import NDArray

from pricebench.arrays import Floats

SENSITIVITY = 2  # another record leaves one cell and enters another
CHOICE_VARIANCE = 0.2  # typical of one customer's share in a count
ROW_DEVIATIONS = 2.0  # a row with fewer customers than this much noise is left out
CELL_DEVIATIONS = 0.5


def release(counts: Floats, epsilon: float | None, rng: np.random.Generator) -> Floats:
    """`counts` with noise on every cell, empty ones too. None adds no noise."""
    return counts + (rng.laplace(0, SENSITIVITY / epsilon, counts.shape) if epsilon else 0)


def noise_deviation(epsilon: float | None) -> float:
    return math.sqrt(2) * SENSITIVITY / epsilon if epsilon else 0.0


class Pool:
    """Released counts by group, offer and outcome, (G, M, K + 1), summed over epochs.

    It holds nothing but releases and public figures, so whatever is made of it is private.
    """

    def __init__(self, shape: tuple[int, ...], epsilon: float | None) -> None:
        self.noise = noise_deviation(epsilon) ** 2
        self.counts = np.zeros(shape)
        self.expected, self.variances = np.zeros((2, *shape[:2]))

    def add(self, released: Floats, expected: Floats) -> None:
        """Weigh each row by its share of signal, given its `expected` customers, (G, M)."""
        signal = CHOICE_VARIANCE * expected
        weights = signal / (signal + self.noise) if self.noise else np.ones_like(signal)
        self.counts += weights[..., None] * released
        self.expected += weights * expected
        self.variances += weights**2 * self.noise

    def usable(self) -> tuple[NDArray[np.bool_], Floats]:
        """The rows, (G, M), that stand clear of their noise, and their counts, (N, K + 1).

        A negative count would let the likelihood grow without bound. Clipping alone would fill
        empty cells with buyers, so small positive counts go too.
        """
        deviations = np.sqrt(self.variances)
        least = ROW_DEVIATIONS * math.sqrt(self.counts.shape[2]) * deviations
        rows = np.minimum(self.expected, self.counts.sum(axis=2)) > least
        counts = self.counts[rows]
        return rows, np.where(counts > CELL_DEVIATIONS * deviations[rows, None], counts, 0)
