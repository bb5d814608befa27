"""Counts the prices and promotions that were played, by period and segment, in bounded memory."""

from collections import defaultdict
from dataclasses import dataclass, field

import numpy as np

from pricebench.analysis.study import Entry, Point
from pricebench.arrays import Floats
from pricebench.errors import RunError
from pricebench.results.folder import Folder

PERIOD_ENDS = (0.1, 0.5, 1.0)  # as shares of the horizon
PERIODS = len(PERIOD_ENDS)
BINS = 80
MAX_SEGMENTS = 12  # more distinct contexts than this are counted together

Context = tuple[float, ...]


@dataclass
class Prices:
    """One segment's prices for one product."""

    played: dict[str, Floats] = field(default_factory=dict)  # by label, (PERIODS, BINS)
    optimal: Floats = field(default_factory=lambda: np.zeros((PERIODS, BINS)))
    # The lowest and highest optimal price in each period.
    lowest: Floats = field(default_factory=lambda: np.full(PERIODS, np.inf))
    highest: Floats = field(default_factory=lambda: np.full(PERIODS, -np.inf))

    def add(self, label: str, rows: Floats, edges: Floats) -> None:
        """Rows of period, price and optimal price, (3, N)."""
        periods = rows[0].astype(int)
        bins = np.searchsorted(edges[1:-1], rows[1:], side="right") + periods * BINS
        played, optimal = (np.bincount(b, minlength=PERIODS * BINS).reshape(-1, BINS) for b in bins)
        self.played[label] = self.played.get(label, np.zeros(1)) + played
        self.optimal += optimal
        np.minimum.at(self.lowest, periods, rows[2])
        np.maximum.at(self.highest, periods, rows[2])


class Offers:
    """What was offered at one point, to the last customer of each result row."""

    def __init__(self, point: Point, product: str | None) -> None:
        self.point, self.stored = point, point.entries[0].stored
        self.products = self.stored.products
        ranges = np.broadcast_to(
            point.entries[0].environment["price_range"], (len(self.products), 2)
        )
        first_free = int(np.argmax(ranges[:, 0] < ranges[:, 1]))
        index = self.products.index(product) if product in self.products else first_free
        self.product, (low, high) = self.products[index], ranges[index]
        margin = 0 if low < high else 0.05 * (high or 1)
        self.edges = np.linspace(low - margin, high + margin, BINS + 1)
        self.pooled = Prices()
        self.segments: dict[Context, Prices] | None = {} if self.stored.contexts else None
        # By label, (PERIODS, K + 2): offers that promote each product, none, and all offers.
        self.promoted = {
            e.label: np.zeros((PERIODS, len(self.products) + 2)) for e in point.entries
        }
        self.has_promotions = point.entries[0].environment["promotions"]["type"] != "none"

    @property
    def columns(self) -> list[str]:
        return [
            *("t", f"price.{self.product}", f"optimal_price.{self.product}"),
            *(f"context.{name}" for name in self.stored.contexts),
            *(f"promotion.{name}" for name in self.products if self.has_promotions),
        ]

    @property
    def period_ends(self) -> list[int]:
        return [round(share * self.stored.experiment["horizon"]) for share in PERIOD_ENDS]

    @property
    def is_whole(self) -> bool:
        return all(
            self.promoted[entry.label][:, -1].sum() == entry.stored.rows * len(entry.replications)
            for entry in self.point.entries
        )

    def add(self, label: str, rows: Floats) -> None:
        """Rows of `columns`, which are overwritten."""
        rows[0] = np.searchsorted(self.period_ends[:-1], rows[0])
        prices, contexts, promotions = np.split(rows, [3, 3 + len(self.stored.contexts)])
        self.pooled.add(label, prices, self.edges)
        self._add_segments(label, prices, contexts)
        is_promoted = promotions > 0
        for period, counts in enumerate(self.promoted[label]):
            within = is_promoted[:, rows[0] == period]
            counts[: len(within)] += within.sum(axis=1)
            counts[-2:] += (~within.any(axis=0)).sum(), within.shape[1]

    def _add_segments(self, label: str, prices: Floats, contexts: Floats) -> None:
        is_left = np.ones(prices.shape[1], bool)
        while self.segments is not None and is_left.any():
            context = contexts[:, is_left.argmax()]
            is_member = (contexts == context[:, None]).all(axis=0)
            segment = self.segments.setdefault(tuple(context.tolist()), Prices())
            segment.add(label, prices[:, is_member], self.edges)
            is_left &= ~is_member
            if len(self.segments) > MAX_SEGMENTS:
                self.segments = None


def count_offers(points: list[Point], product: str | None) -> list[Offers]:
    """Each point's offers, with the prices of `product` or else of its first freely priced one."""
    counted = [Offers(point, product) for point in points]
    by_folder: dict[Folder, dict[tuple[int, str], tuple[Entry, Offers]]] = defaultdict(dict)
    for offers in counted:
        for entry in offers.point.entries:
            by_folder[entry.folder][entry.place, entry.label] = entry, offers
    for folder, wanted in by_folder.items():
        columns = list(dict.fromkeys(c for _, offers in wanted.values() for c in offers.columns))
        positions = {key: [*map(columns.index, o.columns)] for key, (_, o) in wanted.items()}
        try:
            for task, rows in folder.numbers("offers", columns):
                if (key := task[:2]) in wanted:
                    entry, offers = wanted[key]
                    if task.replication in entry.series.finished:
                        offers.add(task.label, rows[positions[key]])
        except RunError:
            continue  # a damaged table leaves its offers short, which `is_whole` tells
    return counted
