"""The rules that a recommendation obeys."""

from typing import Any

import numpy as np

from pricebench.arrays import Floats
from pricebench.environments.settings.environment import Environment
from pricebench.errors import InputError
from pricebench.fitting.environment import context_table, shop_rules
from pricebench.logs.log import SalesLog
from pricebench.offers.shop import Shop
from pricebench.recommending.audience import encode

MARGIN = 0.1  # how far beyond the prices seen the default range reaches
RULES = {"price_range", "cost", "promotions", "price_ladder", "churn"}


def seller_tree(log: SalesLog, given: Environment | None) -> dict[str, Any]:
    """An `environment:` section with all that the seller knows. Its demand is never used."""
    tree = {"products": log.products, "demand": {"type": "logit", "alpha": 0, "beta": 1}}
    tree |= shop_rules(log)
    if len(log):
        tree |= context_table(log, encode(log.contexts, len(log)), np.ones(len(log)))
    if given:
        unused = "demand and stock are" if given.has_stock else "demand is"
        log.assumptions.append(f"The environment's {unused} left out: only the log teaches.")
        tree |= given.model_dump(include=RULES - ({"cost"} if log.costs is not None else set()))
    elif log.on_sale.any(axis=1).all():
        tree["price_range"] = (log.price_ranges() * [1 - MARGIN, 1 + MARGIN]).tolist()
    return tree


def windows(shop: Shop, products: list[str], current: Floats, max_move: str | None) -> Floats:
    """The lowest and highest legal prices, (S, 2, K), within a move of `current`, (S, K)."""
    move: Floats | float = np.inf
    if max_move is not None:
        size = float(max_move.removesuffix("%"))
        move = current * size / 100 if max_move.endswith("%") else size
    low, high = np.fmax(shop.low, current - move), np.fmin(shop.high, current + move)
    is_empty = low > high
    if shop.ladder.size and not is_empty.any():
        # The tolerance keeps a rung that is exactly one move away.
        low = shop.ladder[np.searchsorted(shop.ladder, low * (1 - 1e-12))]
        high = shop.ladder[np.searchsorted(shop.ladder, high * (1 + 1e-12), side="right") - 1]
        is_empty = low > high
    for context, product in np.argwhere(is_empty)[:1]:
        raise InputError(
            f"'{products[product]}' has no legal price within {max_move} of its current "
            f"{current[context, product]:g}. Raise --max-move, or widen the price range."
        )
    return np.stack([low, high], axis=1)
