"""The fluid relaxation of finite stock: sell each product's stock on average, not surely.

A *pace* is each product's stock per customer, (K,), and infinite where stock is unlimited.
"""

import numpy as np

from pricebench.arrays import Floats
from pricebench.environments.demand import Demand, best_outcomes
from pricebench.offers.shop import Shop


def fluid_profit(
    demand: Demand, weights: Floats, shop: Shop, pace: Floats, prices: Floats
) -> tuple[float, Floats]:
    """A bound on the margin per customer, from any shadow `prices`, (K,), and its slope in them.

    Products that can sell out may be withheld. A logit product is worth withholding when even its
    top margin is below the profit, so they go in the order of their top margins.
    """
    cost, limited, on_sale = shop.cost + prices, np.isfinite(pace), np.ones(pace.size)
    _, chances, margins = best_outcomes(demand, shop, cost)
    top_margins = shop.high - cost
    # One type of a mixture may earn up to the highest margin, however low the mean.
    highest = top_margins.max() if demand.weights.shape[1] > 1 else margins.max()
    for product in np.argsort(top_margins):
        if limited[product] and top_margins[product] < max(highest, 0):
            on_sale[product] = 0
            _, fewer_chances, fewer_margins = best_outcomes(demand, shop, cost, on_sale)
            better = fewer_margins > margins
            chances[better], margins[better] = fewer_chances[better], fewer_margins[better]
    units = np.where(limited, pace, 0)
    return float(weights @ margins + prices @ units), limited * (units - weights @ chances[:, :-1])


def shadow_prices(demand: Demand, weights: Floats, shop: Shop, pace: Floats) -> Floats:
    """The prices, (K,), that make the bound lowest."""
    from scipy.optimize import minimize

    binds, unit = pace < 1, (shop.high + np.abs(shop.cost)).max()
    ceilings = binds * (shop.high - shop.cost).clip(0) / unit
    if not ceilings.any():
        return ceilings
    # Profit per customer is of this order, however rare sales are.
    size = unit * min(pace[binds].sum(), 1)

    def dual(relative: Floats) -> tuple[float, Floats]:
        bound, slope = fluid_profit(demand, weights, shop, pace, unit * relative)
        return bound / size, unit * slope / size

    solution = minimize(
        dual,
        np.zeros_like(pace),
        jac=True,
        method="SLSQP",
        bounds=[(0, ceiling) for ceiling in ceilings],
        options={"ftol": 1e-12, "maxiter": 200},
    )
    return unit * solution.x
