"""A mechanism turns each context's profits on a menu into the chances of quoting each offer."""

from collections.abc import Callable
from functools import partial

from pricebench.arrays import Floats
from pricebench.privacy.optimal import best_floor, pour
from pricebench.privacy.scored import build_scorer, exponential, permute_and_flip

# From profits, (S, M), to log chances, (S, M).
Mechanism = Callable[[Floats], Floats]


def calibrate(name: str, profits: Floats, weights: Floats, epsilon: float) -> Mechanism:
    """Suit a mechanism to the public contexts' `profits`, (S, M), and `weights`, (S,).

    It keeps to `epsilon` for any profits whatever, also those of contexts that it has not seen.
    """
    epsilon = epsilon * (1 - 1e-7)  # rounding must not carry a ratio past the bound
    if name == "optimal":
        return partial(pour, best_floor(profits, weights, epsilon))
    scorer = build_scorer(profits, epsilon)
    choose = exponential if name == "exponential" else permute_and_flip
    return lambda others: choose(scorer.scores(others))
