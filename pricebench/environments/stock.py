"""The fluid relaxation of finite stock: sell each product's stock on average, not surely."""

import numpy as np
from numpy.typing import NDArray

from pricebench.arrays import Floats
from pricebench.environments.demand import Demand, best_outcomes
from pricebench.offers.shop import Shop


def fluid_margins(
    demand: Demand, shop: Shop, cost: Floats, limited: NDArray[np.bool_]
) -> tuple[Floats, Floats]:
    """Each state's best margin, (S,), and its sales, (S, K), if `limited` products may be withheld.

    A seller does withhold them, once they are sold out. A logit product is worth withholding
    when even its top margin is below the profit, so they go in the order of their top margins.
    """
    on_sale = np.ones(cost.size)
    _, chances, margins = best_outcomes(demand, shop, cost)
    top_margins = shop.high - cost
    for product in np.argsort(top_margins):
        if limited[product] and top_margins[product] < max(margins.max(), 0):
            on_sale[product] = 0
            _, fewer_chances, fewer_margins = best_outcomes(demand, shop, cost, on_sale)
            better = fewer_margins > margins
            chances[better], margins[better] = fewer_chances[better], fewer_margins[better]
    return margins, chances[:, :-1]


def shadow_prices(demand: Demand, weights: Floats, shop: Shop, pace: Floats) -> Floats:
    """The prices, (K,), that minimise the dual bound; `pace` is stock per customer."""
    from scipy.optimize import minimize

    limited = np.isfinite(pace)
    pace = np.where(limited, pace, 0)
    unit = (shop.high + np.abs(shop.cost)).max()
    # Profit per customer is of this order, however rare sales are.
    size = unit * min(pace.sum(), 1)

    def dual(relative: Floats) -> tuple[float, Floats]:
        margins, sales = fluid_margins(demand, shop, shop.cost + unit * relative, limited)
        bound = weights @ margins + unit * relative @ pace
        return bound / size, unit * (pace - weights @ sales) / size

    ceilings = np.where(limited, (shop.high - shop.cost).clip(0) / unit, 0)
    solution = minimize(
        dual,
        np.zeros_like(pace),
        jac=True,
        method="SLSQP",
        bounds=[(0, ceiling) for ceiling in ceilings],
        options={"ftol": 1e-12, "maxiter": 200},
    )
    return unit * solution.x
