"""An environment's best offer, as `optimum` shows it."""

from typing import Any

import numpy as np

from pricebench.environments.market import Market
from pricebench.environments.stock import fluid_profit
from pricebench.offers.shop import PRICE, PROMOTION

MAX_LISTED_STATES = 50
EXAMPLES = 5


def describe_optimum(market: Market) -> dict[str, Any]:
    """Profit per customer, and the best offers: one, one per state, or a few examples of those."""
    environment, shop, typical = market.environment, market.shop, market.scenario.typical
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
        bound, _ = fluid_profit(demand, weights, shop, market.pace, market.shadow_prices)
        described["profit"] = bound - shop.lifetime_value
        described["shadow_prices"] = market.shadow_prices.tolist()

    def offer(state: int) -> dict[str, Any]:
        return {
            "prices": offers[state, PRICE].tolist(),
            "promotion": offers[state, PROMOTION].tolist(),
            "shares": chances[state, :-1].tolist(),
        }

    if not environment.contexts and not environment.changes:
        return described | offer(0)
    are_examples = len(weights) > MAX_LISTED_STATES
    listed = np.linspace(0, len(weights) - 1, EXAMPLES if are_examples else len(weights))
    described |= {"is_estimate": not typical.is_exact, "are_examples": are_examples}
    if environment.contexts:
        described["context_names"] = environment.context_labels
    described["offers"] = [
        ({"from_customer": int(typical.starts[state])} if environment.changes else {})
        | ({"context": typical.contexts[state].tolist()} if environment.contexts else {})
        | {"weight": float(weights[state]), "profit": float(profits[state])}
        | offer(state)
        for state in np.unique(listed.round().astype(int))
    ]
    if not environment.has_stock:
        single, gain = market.single_offer()
        described["single_offer"] = {
            "profit": described["profit"] - gain,
            "prices": single[PRICE].tolist(),
            "promotion": single[PROMOTION].tolist(),
        }
    return described
