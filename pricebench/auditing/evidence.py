"""Lower bounds on epsilon from samples: pick an event on one sample, and count it on another.

Each trial gets one of several inputs, all equally likely. If the algorithm is epsilon-private, then
of the trials that show an event under two inputs, the odds for either are at most `exp(epsilon)`.
"""

from typing import NamedTuple

import numpy as np
from scipy.special import betaincinv, logit

from pricebench.arrays import Floats, Ints

FALSE_ALARM = 1e-6  # the chance that a bound is above the truth
CUTS = 33


class Sample(NamedTuple):
    inputs: Ints  # (N,)
    features: Floats  # (N, F): numbers that describe each trial's output


class Event(NamedTuple):
    """A feature lies from `low` to `high`, and more often under one input than another."""

    feature: int
    low: float
    high: float
    likelier: int
    rarer: int


def log_odds_bound(hits: Ints | int, others: Ints | int) -> Floats:
    """The Clopper-Pearson lower bound on the log odds of `hits` against `others`."""
    share = betaincinv(np.maximum(hits, 1), np.add(others, 1), FALSE_ALARM)
    return np.where(np.equal(hits, 0), -np.inf, logit(share))


def most_telling(sample: Sample) -> Event:
    """The event with the highest bound on this sample, which is therefore no bound at all."""
    best, highest = Event(0, -np.inf, np.inf, 0, 1), -np.inf
    kinds = max(sample.inputs.max() + 1, 2)
    for feature, values in enumerate(sample.features.T):
        cuts = np.unique(np.quantile(values, np.linspace(0, 1, CUTS), method="lower"))
        lows, highs = (cuts[ends] for ends in np.triu_indices(len(cuts)))
        lows, highs = (
            np.where(lows > cuts[0], lows, -np.inf),
            np.where(highs < cuts[-1], highs, np.inf),
        )
        counts = np.array(
            [
                np.searchsorted(own, highs, "right") - np.searchsorted(own, lows, "left")
                for own in (np.sort(values[sample.inputs == kind]) for kind in range(kinds))
            ]
        )
        bounds = log_odds_bound(counts.max(axis=0), counts.min(axis=0))
        if bounds[top := bounds.argmax()] > highest:
            rarer, *_, likelier = np.argsort(counts[:, top], kind="stable").tolist()
            best, highest = Event(feature, lows[top], highs[top], likelier, rarer), bounds[top]
    return best


def epsilon_bound(event: Event, fresh: Sample) -> float:
    values = fresh.features[:, event.feature]
    inputs = fresh.inputs[(event.low <= values) & (values <= event.high)]
    hits, others = (int((inputs == kind).sum()) for kind in (event.likelier, event.rarer))
    return max(float(log_odds_bound(hits, others)), 0.0)


def offer_features(offers: Floats) -> Floats:
    """Each price and promotion of `offers`, (N, 2, K), and a blend that tells offers apart."""
    terms = offers.reshape(len(offers), -1)
    return np.column_stack([terms, (terms * np.sqrt(np.arange(terms.shape[1]) + 2)).sum(axis=1)])


def exact_epsilon(log_chances: Floats) -> float:
    """The largest log ratio between two rows of `log_chances`, (S, M), for any offer."""
    quoted = log_chances[:, np.any(log_chances != -np.inf, axis=0)]
    return float(np.ptp(quoted, axis=0).max())
