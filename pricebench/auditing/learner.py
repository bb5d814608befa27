"""How much the offers made to others tell of one customer's record.

Two logs differ in one record. In both, nobody else buys, so that the one purchase stands out.
"""

from collections.abc import Callable
from typing import cast

import numpy as np

from pricebench.algorithms.quotes import CountingQuoter, Releasing
from pricebench.algorithms.settings.fpm import FpmSettings
from pricebench.arrays import Floats
from pricebench.auditing.evidence import Sample, epsilon_bound, most_telling, offer_features
from pricebench.auditing.quotes import probe_contexts
from pricebench.auditing.stage import Script, Stage

RECORD = 31  # the customer whose record differs: late enough to follow a few random first offers
LOG_LENGTHS = (256, 4096, 65_536)  # tried in turn, until the record shows
SCOUTS = 4
WATCHED = 16  # offers, from the first that the record can change
REPLAYS_PER_QUOTE = 0.005
MIN_REPLAYS = 40
REPLAYED_PER_QUOTE = 5  # customers; long logs are replayed less often


def sampled_learner_epsilon(stage: Stage, quotes: int) -> float:
    """Test what the algorithm releases, if it says, and otherwise what it offers next."""
    probes = probe_contexts(stage.seller.population)[[-1, 0]]
    sample = _release_sampler(stage, probes, quotes) or _offer_sampler(stage, probes, quotes)
    return epsilon_bound(most_telling(sample()), sample()) if sample else 0.0


def _log(probes: Floats, length: int, record: int, buys: int) -> Script:
    """The record is a purchase in everyone's context, or none in another."""
    picks, purchases = np.ones(length, np.int64), np.zeros(length, np.int64)
    picks[record] = purchases[record] = buys
    return Script(probes, picks, purchases)


def _release_sampler(stage: Stage, probes: Floats, quotes: int) -> Callable[[], Sample] | None:
    seller, seed = stage.seller, stage.fresh_seed()
    if not isinstance(stage.section, FpmSettings) or stage.section.knows_demand:
        return None
    runs: list[Releasing] = []
    for buys in (0, 1):
        stage.play(_log(probes, seller.batch_size, 0, buys), seed, runs.append)
    # An algorithm's `policy` is its first one, which holds the first epoch's counts.
    tables = np.array([cast(CountingQuoter, run.policy).counts for run in (runs[0], runs[-1])])
    counts = tables[:, tables[0] != tables[1]]

    def sample() -> Sample:
        logs = stage.rng.integers(2, size=quotes // 2)
        released = runs[0].release(counts[logs])
        closer = (np.abs(released - counts[0]) - np.abs(released - counts[1])).sum(axis=1)
        return Sample(logs, np.column_stack([released, closer.round(9)]))

    return sample


def _offer_sampler(stage: Stage, probes: Floats, quotes: int) -> Callable[[], Sample] | None:
    record = min(RECORD, stage.seller.horizon // 2 - 1)
    if record < 0 or (first := _first_changed(stage, probes, record)) is None:
        return None
    length = min(first + WATCHED, stage.seller.horizon)
    replays = max(int(quotes * min(REPLAYS_PER_QUOTE, REPLAYED_PER_QUOTE / length)), MIN_REPLAYS)
    scripts = [_log(probes, length, record, buys) for buys in (0, 1)]

    def sample() -> Sample:
        logs = stage.rng.integers(2, size=replays)
        offers = np.array(
            [stage.play(scripts[log], stage.fresh_seed())[first:].copy() for log in logs]
        )
        return Sample(logs, np.hstack([*map(offer_features, (offers[:, 0], offers.mean(axis=1)))]))

    return sample


def _first_changed(stage: Stage, probes: Floats, record: int) -> int | None:
    """The first later customer whose offer differs between the logs, under the same draws."""
    for length in sorted({min(length, stage.seller.horizon) for length in LOG_LENGTHS}):
        differs = np.zeros(length, bool)
        for _ in range(SCOUTS):
            seed = stage.fresh_seed()
            one, other = (stage.play(_log(probes, length, record, buys), seed) for buys in (0, 1))
            differs |= (one != other).any(axis=(1, 2))
        differs[: record + 1] = False
        if differs.any():
            return int(differs.argmax())
    return None
