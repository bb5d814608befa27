"""The finite menu of offers that `grid:` or `offers:` describes."""

import numpy as np

from pricebench.algorithms.settings.menu import MenuSettings, Offer
from pricebench.arrays import Floats
from pricebench.environments.settings.promotions import Promotions, count_vectors, list_vectors
from pricebench.offers.shop import PRICE, PROMOTION, Shop


def build_menu(section: MenuSettings, shop: Shop, promotions: Promotions) -> Floats:
    """The distinct offers, (M, 2, K), as prices and promotions in ascending order."""
    if section.offers:
        return np.unique(_listed(section.offers, shop.low.size), axis=0)
    products = shop.low.size
    free = int((shop.low < shop.high).sum())
    size, is_crossed = section.grid_for(free, count_vectors(promotions, products))
    axes = [_spaced_prices(shop, product, size) for product in range(products)]
    prices = _cross(axes) if is_crossed else np.unique(np.column_stack(axes), axis=0)
    vectors = sorted(list_vectors(promotions, products))
    menu = np.empty((len(prices), len(vectors), 2, products))
    menu[:, :, PRICE], menu[:, :, PROMOTION] = prices[:, None], vectors
    return menu.reshape(-1, 2, products)


def _listed(offers: list[Offer], products: int) -> Floats:
    menu = np.empty((len(offers), 2, products))
    for terms, offer in zip(menu, offers, strict=True):
        terms[PRICE], terms[PROMOTION] = offer.prices, offer.promotion or 0.0
    return menu


def _spaced_prices(shop: Shop, product: int, size: int) -> Floats:
    """`size` legal prices across the product's range. On a ladder, some may repeat."""
    low, high = shop.low[product], shop.high[product]
    rungs = shop.ladder[(low <= shop.ladder) & (shop.ladder <= high)]
    if 0 < len(rungs) <= size:
        return rungs[np.arange(size) * len(rungs) // size]
    return np.array([shop.nearest_price(product, price) for price in np.linspace(low, high, size)])


def _cross(axes: list[Floats]) -> Floats:
    """Every combination of the axes' distinct values, one per row."""
    rows = np.empty((1, 0))
    for values in map(np.unique, axes):
        rows = np.column_stack([rows.repeat(len(values), axis=0), np.tile(values, len(rows))])
    return rows
