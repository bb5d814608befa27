"""The most profitable private rule.

Chances are private exactly when each lies between a floor that all contexts share and
`exp(epsilon)` times that floor. A linear program finds the floor, and the rest is greedy.
"""

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from pricebench.arrays import Floats, Ints
from pricebench.environments.contexts import Population
from pricebench.environments.partition import k_means
from pricebench.errors import RunError

MAX_EPSILON = 20.0  # a larger one gains less than a part in 1e8, and upsets the solver
MAX_UNKNOWNS = 6000  # past this, contexts with similar profits share a row of the program
MIN_ROWS = 32
RESIDUE = 1e-9


class Floor(NamedTuple):
    offers: Ints  # (J,): the only ones ever quoted
    chances: Floats  # (J,), with a sum from `1 / ratio` to 1
    ratio: float


def pour(floor: Floor, profits: Floats) -> Floats:
    """Log chances, (S, M): the floor, and the rest poured into each context's best offers."""
    order = np.argsort(-profits[:, floor.offers], axis=1, kind="stable")
    least = floor.chances[order]
    room = least * (floor.ratio - 1)
    left = 1 - floor.chances.sum() - (room.cumsum(axis=1) - room)
    log_chances = np.full(profits.shape, -np.inf)
    np.put_along_axis(log_chances, floor.offers[order], np.log(least + left.clip(0, room)), axis=1)
    return log_chances


def best_floor(profits: Floats, weights: Floats, epsilon: float) -> Floor:
    """The floor that earns most from contexts with `profits`, (S, M), and `weights`, (S,)."""
    # Replications of one market all ask for the same floor.
    return _cached_floor(profits.tobytes(), weights.tobytes(), min(epsilon, MAX_EPSILON))


@lru_cache(maxsize=16)
def _cached_floor(profit_bytes: bytes, weight_bytes: bytes, epsilon: float) -> Floor:
    weights, ratio = np.frombuffer(weight_bytes), math.exp(epsilon)
    profits = np.frombuffer(profit_bytes).reshape(len(weights), -1)
    losses = profits.max(axis=1, keepdims=True) - profits
    if not (worst := losses.max(axis=0)).all():
        return Floor(np.array([worst.argmin()]), np.ones(1), ratio)
    rows = max(MAX_UNKNOWNS // profits.shape[1], MIN_ROWS)
    caps = _solve(*k_means(Population(losses / worst.max(), weights), rows), ratio)
    # The solver's answer is feasible only to its tolerance, and privacy must be exact.
    offers = np.flatnonzero(caps > RESIDUE)
    chances = caps[offers] / ratio
    return Floor(offers, chances * np.clip(chances.sum(), 1 / ratio, 1) / chances.sum(), ratio)


def _solve(losses: Floats, weights: Floats, ratio: float) -> Floats:
    """Each offer's cap, (M,): `ratio` times its floor. Caps stay near 1 at any epsilon.

    The other unknowns, (S, M), are each context's chances above the floor.
    """
    from scipy import sparse
    from scipy.optimize import linprog

    contexts, offers = losses.shape
    each_cap = sparse.vstack([sparse.eye_array(offers)] * contexts)
    each_context = sparse.kron(sparse.eye_array(contexts), np.ones((1, offers)))
    solution = linprog(
        np.append(weights @ losses / ratio, weights[:, None] * losses),
        A_ub=sparse.hstack([(1 / ratio - 1) * each_cap, sparse.eye_array(losses.size)]),
        b_ub=np.zeros(losses.size),
        A_eq=sparse.hstack([np.full(losses.shape, 1 / ratio), each_context]),
        b_eq=np.ones(contexts),
        bounds=(0, 1),
    )
    if not solution.success:
        raise RunError(f"the program for the best private rule failed: {solution.message}")
    return solution.x[:offers]
