"""What a fit found, as plain values: estimates, elasticities and the best offer."""

from typing import Any

import numpy as np

from pricebench.environments.market import Market, Scenario
from pricebench.environments.settings.environment import Environment
from pricebench.fitting.demand import FittedDemand
from pricebench.fitting.estimate import Estimate
from pricebench.fitting.identification import listed
from pricebench.fitting.likelihood import logit_chances
from pricebench.offers.shop import PRICE, PROMOTION

HORIZON = 20_000  # matters only to the sample of contexts and to any stock


def summarise(fitted: FittedDemand, environment: Environment) -> dict[str, Any]:
    """With contexts, each product's figures are averages over customers."""
    log, design, weights = fitted.log, fitted.market.design, fitted.weights
    market = Market(Scenario(environment, HORIZON, seed=0), replication=0)
    demand, shares = market.typical
    offers, _, margins = market.best_outcomes(demand)
    best, shop = offers[:, PRICE], market.shop
    is_at_bound = shares @ ((best <= shop.low) | (best >= shop.high)) > 0.5

    chances, _ = logit_chances(design.all_utilities(fitted.market.values), has_outside=True)
    products = []
    for place, (low, high) in enumerate(log.price_ranges()):
        prices, own = log.prices[place], weights * log.on_sale[place]
        slopes = fitted.market.values[design.places("beta")[place]] @ design.contexts
        products.append({
            "product": environment.product_labels[place],
            "share": weights @ chances[place],
            "elasticity": -own @ (slopes * prices * (1 - chances[place])) / own.sum(),
            "lowest_price": low,
            "mean_price": own @ prices / own.sum(),
            "highest_price": high,
            "optimal_price": shares @ best[:, place],
            "optimal_promotion": shares @ offers[:, PROMOTION, place],
        })  # fmt: skip
    warnings = list(fitted.warnings)
    if is_at_bound.any():
        bound = listed([x for x, is_at in zip(log.products, is_at_bound, strict=True) if is_at])
        warnings.append(
            f"The best price of {bound} lies at an end of its range. A wider --price-range would "
            "extrapolate; a test at such prices would tell."
        )
    earned = np.einsum("kn,kn,n->", chances, log.prices, weights) - shop.cost @ chances @ weights
    return {
        "data": log.source,
        "method": fitted.estimate.method,
        **fitted.estimate.statistics,
        "outside_share": 1 - weights @ chances.sum(axis=0),
        "estimates": _estimates(fitted.estimate),
        "products": products,
        "has_contexts": design.dimension > 1,
        "observed_profit": earned - shop.lifetime_value,
        "optimal_profit": shares @ margins - shop.lifetime_value,
        "assumptions": log.assumptions,
        "warnings": warnings,
    }


def _estimates(estimate: Estimate) -> list[dict[str, Any]]:
    """One row per parameter. One that was held at zero has no error."""
    return [
        {
            "parameter": term.name,
            "product": term.product,
            "context": term.context if estimate.design.dimension > 1 else None,
            "estimate": value,
            "standard_error": error,
            "low": value - estimate.quantile * error,
            "high": value + estimate.quantile * error,
        }
        for term, value, error in zip(
            estimate.design.terms, estimate.values, estimate.errors, strict=True
        )
    ]
