"""An environment's best offer, as `optimum` shows it."""

from typing import Any

import numpy as np

from pricebench.environments.market import Market
from pricebench.environments.single_offer import best_single_offer
from pricebench.offers.shop import PRICE, PROMOTION

MAX_LISTED_STATES = 50


def describe_optimum(market: Market) -> dict[str, Any]:
    """Profit per customer, and the best offers: one, one per context, or a sample of those."""
    environment, shop = market.environment, market.shop
    demand, weights = market.typical
    offers, chances, margins = market.best_outcomes(demand)
    profits = margins + chances[:, :-1] @ market.shadow_prices - shop.lifetime_value
    described: dict[str, Any] = {
        "products": environment.product_labels,
        "profit": float(weights @ profits),
    }
    if market.truth.is_drawn:
        described["replication"] = market.replication
    if environment.has_stock:
        described["profit"] = market.fluid_bound / market.horizon
        described["shadow_prices"] = market.shadow_prices.tolist()

    def offer(state: int) -> dict[str, Any]:
        return {
            "prices": offers[state, PRICE].tolist(),
            "promotion": offers[state, PROMOTION].tolist(),
            "shares": chances[state, :-1].tolist(),
        }

    if not environment.contexts and not environment.changes:
        return described | offer(0)
    listed = np.unique(np.linspace(0, len(weights) - 1, 5).astype(int))
    described["is_sample"] = len(weights) > MAX_LISTED_STATES
    described["offers"] = [
        ({"context": market.typical_contexts[state].tolist()} if environment.contexts else {})
        | {"weight": float(weights[state]), "profit": float(profits[state])}
        | offer(state)
        for state in (listed if described["is_sample"] else range(len(weights)))
    ]
    if not environment.has_stock:
        single = best_single_offer(demand, weights, shop)
        described["single_offer"] = {
            "profit": described["profit"] - market.personalisation_gain(),
            "prices": single[PRICE].tolist(),
            "promotion": single[PROMOTION].tolist(),
        }
    return described
