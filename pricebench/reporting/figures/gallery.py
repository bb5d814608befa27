"""Decides which figures a study gets."""

import logging
import re

from pricebench.analysis.offers import count_offers
from pricebench.analysis.study import Study
from pricebench.analysis.sweeps import cuts_along, privacy_frontiers, spread
from pricebench.reporting.figures.canvas import MAX_LINES, MAX_PANELS, Drawing, Palette, styled
from pricebench.reporting.figures.offers import prices_played, promotion_shares
from pricebench.reporting.figures.privacy import privacy_frontier
from pricebench.reporting.figures.regret import against_key, over_time
from pricebench.reporting.wording import short_key

MAX_OFFER_POINTS = 3  # each gets figures of its own

log = logging.getLogger("pricebench")


def draw_all(study: Study, product: str | None) -> list[Drawing]:
    if not study.points:
        return []
    palette, drawings = Palette(study.labels), []
    with styled():
        if frontiers := privacy_frontiers(study):
            drawings.append(privacy_frontier(spread(frontiers, MAX_PANELS), palette))
        for key in study.keys:
            if cuts := cuts_along(study, key):
                name = "regret-by-" + re.sub(r"[^\w.-]+", "_", short_key(key))[-100:]
                drawings.append(against_key(name, spread(cuts, MAX_PANELS), palette))
        drawings += over_time(spread(study.points, MAX_PANELS), palette)
        drawings += _offer_drawings(study, product, palette)
    if len(study.points) > MAX_OFFER_POINTS:
        log.info(
            "Of %d points, figures over time show up to %d and figures of offers %d.",
            *(len(study.points), MAX_PANELS, MAX_OFFER_POINTS),
        )
    if any(len(point.entries) > MAX_LINES for point in study.points):
        for drawing in drawings:
            note = f"At most the {MAX_LINES} algorithms of lowest regret are drawn."
            drawing.figure.text(0.995, 0.995, note, size="x-small", ha="right", va="top")
    return drawings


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
