"""Try every offer equally, then keep the best for good."""

from collections.abc import Iterator

import numpy as np

from pricebench.algorithms.protocol import Seller, Supervised
from pricebench.algorithms.rotation import Round, keep_for_good, play_rounds
from pricebench.algorithms.settings.bandits import CommitSettings
from pricebench.algorithms.tally import menu_tally


def build_explore_then_commit(section: CommitSettings, seller: Seller) -> Supervised:
    return play_rounds(_rounds(section, seller))


def _rounds(section: CommitSettings, seller: Seller) -> Iterator[Round]:
    tally = menu_tally(section, seller)
    offers = len(tally.menu)
    samples = section.samples or max(round((seller.horizon / offers) ** (2 / 3)), 1)
    yield Round(tally, np.arange(offers), samples)
    yield keep_for_good(tally, tally.best_arm())
