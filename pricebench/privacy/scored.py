"""The exponential and permute-and-flip mechanisms, on scores whose sensitivity is enforced."""

from functools import cache
from typing import NamedTuple

import numpy as np

from pricebench.arrays import Floats
from pricebench.compiled import entry

# Of the range of profits. Any less, and scores would be large enough for rounding to matter.
MIN_SENSITIVITY = 1e-6


class Scorer(NamedTuple):
    leads: Floats  # (M, M): the most by which any public context prefers offer j to offer i
    sensitivity: float
    epsilon: float

    def scores(self, profits: Floats) -> Floats:
        """Scores, (S, M), whose differences between two contexts span at most epsilon.

        No offer may lead another by more than it does in some public context. That changes
        nothing for those contexts, and holds any other to the same sensitivity.
        """
        capped = np.empty(profits.shape)
        _cap_leads(_below_best(profits), self.leads, capped)
        return _below_best(capped) * (self.epsilon / self.sensitivity)


def build_scorer(profits: Floats, epsilon: float) -> Scorer:
    """With the tightest sensitivity for the public contexts' `profits`, (S, M)."""
    profits = _below_best(profits)
    leads = np.full((profits.shape[1],) * 2, -np.inf)
    _find_leads(profits, leads)
    sensitivity = max((leads + leads.T).max(), -MIN_SENSITIVITY * profits.min())
    return Scorer(leads, sensitivity or 1.0, epsilon)


def exponential(scores: Floats) -> Floats:
    """Log chances, (S, M), in proportion to `exp(scores)`; each row's top score is 0."""
    return scores - np.log(np.exp(scores).sum(axis=1, keepdims=True))


def permute_and_flip(scores: Floats) -> Floats:
    """Log chances, (S, M), of the top score after unit exponential noise; each row's top is 0.

    With `w = exp(scores)`, offer i's chance is `w_i` times the integral from 0 to 1 of the product
    of `1 - t w_j` over the others. That is a polynomial, which Gauss's rule integrates exactly.
    """
    integrals = np.zeros(scores.shape)
    _integrate(np.exp(scores), *_gauss_rule(scores.shape[1] // 2 + 1), integrals)
    return scores + np.log(integrals)


@cache
def _gauss_rule(points: int) -> tuple[Floats, Floats]:
    nodes, weights = np.polynomial.legendre.leggauss(points)
    return (nodes + 1) / 2, weights / 2


def _below_best(values: Floats) -> Floats:
    return np.ascontiguousarray(values - values.max(axis=1, keepdims=True))


@entry
def _find_leads(profits: Floats, leads: Floats) -> None:
    for row in profits:
        for other in range(row.size):
            own, base = leads[other], row[other]
            for offer in range(row.size):
                own[offer] = max(own[offer], row[offer] - base)


@entry
def _cap_leads(profits: Floats, leads: Floats, capped: Floats) -> None:
    for context in range(len(profits)):
        row = capped[context]
        row[:] = np.inf
        for other in range(row.size):
            own, base = leads[other], profits[context, other]
            for offer in range(row.size):
                row[offer] = min(row[offer], base + own[offer])


@entry
def _integrate(odds: Floats, nodes: Floats, weights: Floats, integrals: Floats) -> None:
    for context in range(len(odds)):
        row, totals = odds[context], integrals[context]
        for point in range(nodes.size):
            node, product = nodes[point], weights[point]
            for offer in range(row.size):
                product *= 1 - node * row[offer]
            if product < 1e-30:  # it only falls from here, and each integral is at least 1 / M
                break
            for offer in range(row.size):
                totals[offer] += product / (1 - node * row[offer])
