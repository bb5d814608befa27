"""The cost plus a fixed markup, moved to the nearest legal price."""

import numpy as np

from pricebench.algorithms.fixed import Fixed, build_fixed
from pricebench.algorithms.protocol import Seller
from pricebench.algorithms.settings.rules import CostPlusSettings


def build_cost_plus(section: CostPlusSettings, seller: Seller) -> Fixed:
    shop = seller.shop
    wanted = (shop.cost + shop.lifetime_value) * (1 + np.array(section.markup))
    prices = [shop.nearest_price(product, price) for product, price in enumerate(wanted)]
    return build_fixed(seller, prices, 0.0)
