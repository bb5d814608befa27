"""Explore while that could still pay within the horizon, then exploit for good.

An offer's trigger is the profit at which a seller would as soon keep the leading offer as test
this one against it. Once the leader is past every trigger, it is never questioned again.
"""

import math
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray
from scipy.special import ndtr

from pricebench.algorithms.protocol import Seller, Supervised
from pricebench.algorithms.rotation import Round, keep_for_good, play_rounds
from pricebench.algorithms.settings.bandits import TriggerSettings
from pricebench.algorithms.tally import Tally, menu_tally
from pricebench.arrays import Floats

ROUND_SHARE = 0.2  # a round's length, as a share of the customers before it


def build_trigger(section: TriggerSettings, seller: Seller) -> Supervised:
    return play_rounds(_rounds(menu_tally(section, seller), seller.horizon))


def _rounds(tally: Tally, horizon: int) -> Iterator[Round]:
    arms = np.arange(len(tally.menu))
    while len(arms) > 1:
        yield Round(tally, arms, int(ROUND_SHARE * tally.customers.sum() / len(arms)) + 1)
        wins, losses = np.array([tally.beta_shapes(arm) for arm in range(len(tally.menu))]).T
        weight = wins + losses
        means = tally.least + tally.span * wins / weight
        variances = tally.span**2 * wins * losses / (weight**2 * (weight + 1))
        arms = np.flatnonzero(is_in_play(means, variances, weight, horizon - tally.customers.sum()))
    yield keep_for_good(tally, arms[0])


def is_in_play(
    means: Floats, variances: Floats, weight: Floats, remaining: float
) -> NDArray[np.bool_]:
    """The leader, and each offer for which a test of some length beats keeping the leader.

    Beliefs, (M,), are taken as normal, and as worth `weight` customers. A test gives the offer and
    the leader the same number of customers, and the rest get whichever then looks better.
    """
    leader = np.argmax(means)
    lengths = 2.0 ** np.arange(math.log2(max(remaining / 2, 1)))[:, None]
    resolved = variances * lengths / (lengths + weight)
    gap, swing = means[leader] - means, np.sqrt(resolved + resolved[:, [leader]])
    score = np.divide(gap, swing, np.zeros_like(swing), where=swing > 0)
    gain = swing * (np.exp(-(score**2) / 2) / math.sqrt(2 * math.pi) - score * ndtr(-score))
    pays = ((remaining - 2 * lengths) * gain > lengths * gap).any(axis=0)
    pays[leader] = True
    return pays
