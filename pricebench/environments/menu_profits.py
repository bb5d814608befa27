"""What each offer of a finite menu earns. A menu is (M, 2, K): prices and promotions."""

import numpy as np

from pricebench.arrays import Floats
from pricebench.compiled import entry
from pricebench.environments.demand import Demand, thin_states
from pricebench.environments.market import Market
from pricebench.offers.shop import ON_SALE, blank_offers

TABLE_VALUES = 2**20  # bounds the size of a table of states by offers


def menu_margins(demand: Demand, menu: Floats, cost: Floats, on_sale: Floats | float = 1) -> Floats:
    """Each state's expected profit from each offer, (S, M), before the constant loss to churn."""
    offers = blank_offers(len(menu), products=cost.size)
    offers[:, :ON_SALE], offers[:, ON_SALE] = menu, on_sale
    margins = np.empty((len(demand.weights), len(menu)))
    _fill_margins(demand, offers, cost, margins)
    return margins


def grid_loss(market: Market, menu: Floats) -> float:
    """The regret, over the horizon, of giving each customer the menu's best offer for them.

    With stock, each sale is charged its shadow price.
    """
    demand, weights = thin_states(*market.typical, TABLE_VALUES // menu[:, 0].size + 1)
    on_menu = menu_margins(demand, menu, market.shop.cost + market.shadow_prices).max(axis=1)
    losses = market.best_outcomes(demand).margins - on_menu
    return market.horizon * float(weights @ losses.clip(0))


@entry
def _fill_margins(demand: Demand, offers: Floats, cost: Floats, margins: Floats) -> None:
    for state in range(len(margins)):
        for offer in range(len(offers)):
            margins[state, offer] = demand.profit_of(state, offers[offer], cost)
