"""Beliefs about a model's parameters before any sale."""

from typing import NamedTuple

import numpy as np

from pricebench.arrays import Floats
from pricebench.inference.model import Model, hidden_parameters
from pricebench.logit.choice import ALPHA, BETA, GAMMA
from pricebench.offers.shop import Shop

RIDGE_SLOPE_FLOOR = 0.01

# The relative prior. Slopes are in utility per top price, promotions in utility per top level.
MEAN_SLOPE = 5.0
MEAN_PROMOTION = 0.3
SLOPE_FLOOR = 0.5
# Standard deviations of four independent ways in which demand can differ from the mean (rows),
# each common to all, or varying by product, by context, or by both (columns).
SPREADS = np.array([
    [1.5, 0.8, 0.5, 0.4],  # utility at every price
    [1.0, 1.0, 0.7, 1.0],  # the slope, with utility at price 0 held
    [2.0, 1.0, 0.5, 0.5],  # the slope, with utility at mid-range held
    [0.3, 0.25, 0.1, 0.2],  # the promotion effect
])  # fmt: skip
HIDDEN_SD = 2.0


class Normal(NamedTuple):
    mean: Floats  # (P,)
    precision: Floats  # (P, P)


class SlopeFloor(NamedTuple):
    """A believed slope below `trigger` becomes `value`, with utility at `pivot` held; all (K,)."""

    trigger: Floats
    value: Floats
    pivot: Floats


def ridge_prior(model: Model, precision: float) -> tuple[Normal, SlopeFloor]:
    products = model.lengths.size
    size = products * model.features.size + hidden_parameters(model)
    floor = SlopeFloor(np.zeros(products), np.full(products, RIDGE_SLOPE_FLOOR), np.zeros(products))
    return Normal(np.zeros(size), precision * np.eye(size)), floor


def relative_prior(model: Model, shop: Shop, scale: float) -> tuple[Normal, SlopeFloor]:
    """Each product sells about as often as not buying does, in all, at the middle of its range.

    The first feature is the constant 1, and the others carry what varies by context.
    """
    features = model.features.shape[1]
    mean = np.zeros((features, 3, shop.low.size))
    mean[0] = typical_coefficients(shop)
    common, by_context = coefficient_covariances(shop, SPREADS * scale)
    hidden = hidden_parameters(model)
    size = mean.size + hidden
    precision = np.eye(size) / (HIDDEN_SD * scale) ** 2
    for feature in range(features):
        block = slice(feature * len(common), (feature + 1) * len(common))
        precision[block, block] = np.linalg.inv(by_context if feature else common)
    return Normal(np.append(mean, np.zeros(hidden)), precision), relative_floor(shop)


def price_units(shop: Shop) -> Floats:
    """Each product's top price, (K,); a free product borrows the dearest one's."""
    return np.where(shop.high > 0, shop.high, shop.high.max())


def promotion_unit(shop: Shop) -> float:
    return float(shop.promotions.levels.max(initial=0)) or 1.0


def typical_coefficients(shop: Shop) -> Floats:
    """The prior's mean, (3, K)."""
    coefficients = np.empty((3, shop.low.size))
    coefficients[BETA] = MEAN_SLOPE / price_units(shop)
    coefficients[ALPHA] = (
        coefficients[BETA] * (shop.low + shop.high) / 2 - np.log(shop.low.size) - 0.5
    )
    coefficients[GAMMA] = MEAN_PROMOTION / promotion_unit(shop)
    return coefficients


def directions(shop: Shop) -> Floats:
    """How one unit of each row of SPREADS moves each product's coefficients, (4, 3, K)."""
    moves = np.zeros((4, 3, shop.low.size))
    moves[0, ALPHA] = 1
    moves[1:3, BETA] = 1 / price_units(shop)
    moves[2, ALPHA] = moves[2, BETA] * (shop.low + shop.high) / 2
    moves[3, GAMMA] = 1 / promotion_unit(shop)
    return moves


def coefficient_covariances(shop: Shop, spreads: Floats) -> Floats:
    """The covariances, (2, 3K, 3K), of the first feature's weights and of each other's."""
    products = shop.low.size
    moves = directions(shop).reshape(4, -1)
    same_product = np.tile(np.eye(products), (3, 3))
    variances = (spreads**2).reshape(4, 2, 2)
    shared, own = np.einsum("wcs,wi,wj->scij", variances, moves, moves)
    return shared + own * same_product


def relative_floor(shop: Shop) -> SlopeFloor:
    slope = SLOPE_FLOOR / price_units(shop)
    return SlopeFloor(slope, slope, (shop.low + shop.high) / 2)
