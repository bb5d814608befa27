"""Decides which figures a study gets."""

import logging
import re
from typing import NamedTuple

from pricebench.analysis.frontier import privacy_frontiers
from pricebench.analysis.offers import count_offers
from pricebench.analysis.study import Study
from pricebench.reporting.figures.canvas import Drawing, Palette, styled
from pricebench.reporting.figures.offers import prices_played, promotion_shares
from pricebench.reporting.figures.privacy import privacy_frontier
from pricebench.reporting.figures.regret import against_key, over_time
from pricebench.reporting.panels import MAX_LINES, panels_along, panels_over_time, spread
from pricebench.reporting.wording import short_key

MAX_PANELS = 6
MAX_OFFER_POINTS = 3  # each gets figures of its own

log = logging.getLogger("pricebench")


class Gallery(NamedTuple):
    drawings: list[Drawing]
    omissions: list[str]


def draw_all(study: Study, product: str | None) -> Gallery:
    if not study.points:
        return Gallery([], [])
    shared, drawings = Palette(study.labels), []

    def palette() -> Palette:
        """Lines that stand for settings differ from figure to figure."""
        return Palette() if study.only_label else shared

    with styled():
        if frontiers := privacy_frontiers(study):
            drawings.append(privacy_frontier(spread(frontiers, MAX_PANELS)))
        for key in study.keys:
            if panels := panels_along(study, key):
                name = "regret-by-" + re.sub(r"[^\w.-]+", "_", short_key(key))[-100:]
                drawings.append(against_key(name, spread(panels, MAX_PANELS), palette()))
        drawings += over_time(spread(panels_over_time(study), MAX_PANELS), palette())
        drawings += _offer_drawings(study, product, shared)
    return Gallery(drawings, _omissions(study))


def _omissions(study: Study) -> list[str]:
    """What the figures of a large study leave out."""
    notes = []
    if len(study.points) > MAX_OFFER_POINTS:
        notes.append(
            f"Of {len(study.points):,} points, evenly spaced ones are drawn: up to {MAX_PANELS} "
            f"panels of {MAX_LINES} lines in a figure, and the offers at {MAX_OFFER_POINTS}."
        )
    if any(len(point.entries) > MAX_LINES for point in study.points):
        notes.append(f"A panel shows the {MAX_LINES} algorithms of lowest regret.")
    return notes


def _offer_drawings(study: Study, product: str | None, palette: Palette) -> list[Drawing]:
    points = [p for p in study.points if product in (None, *p.entries[0].stored.products)]
    drawings = []
    for number, offers in enumerate(count_offers(spread(points, MAX_OFFER_POINTS), product), 1):
        if not offers.is_whole:
            path = offers.point.entries[0].folder.path
            log.warning(
                "Warning: the offers table of %s is damaged. Run it again to mend it.", path
            )
        if offers.pooled.played:
            suffix = f"-{number}" if len(points) > 1 else ""
            drawings.append(prices_played(f"prices{suffix}", offers, palette))
            if offers.has_promotions:
                drawings.append(promotion_shares(f"promotion-shares{suffix}", offers, palette))
    return drawings
