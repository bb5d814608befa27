"""Beliefs about a model's parameters before any sale."""

from typing import Any, NamedTuple

import numpy as np

from pricebench.arrays import Floats
from pricebench.inference.model import Model, hidden_parameters
from pricebench.logit.choice import ALPHA, BETA, GAMMA
from pricebench.offers.shop import Shop

RIDGE_SLOPE_FLOOR = 0.01
RIDGE_DROP = 50.0  # in utility: enough to take a product out of the optimiser's choice set

# The relative prior measures slopes in utility per mid-range margin, and promotion effects in
# utility per top level. Were mid-range prices optimal, the slope would be 1 / (1 - purchase rate).
TYPICAL_SLOPE = 1.9
NARROW_SLOPE = 1.1  # in its place, as a range narrows: it then says that its middle is near optimal
TYPICAL_LOG_ODDS = -1.0  # of any purchase, at mid-range
TYPICAL_PROMOTION = 0.3
SLOPE_FLOOR = 0.125  # of the typical slope
# Standard deviations of four independent ways in which demand can differ from the typical: common
# to all products, and each product's own. Slopes are shares of the typical slope.
OVERALL = np.array([
    [2.0, 1.2],  # utility at every price
    [0.1, 0.2],  # the slope, with utility at price 0 held
    [0.6, 0.2],  # the slope, with utility at mid-range held
    [0.1, 0.18],  # the promotion effect
])  # fmt: skip
BY_CONTEXT = np.array([
    [0.5, 0.5],
    [0.18, 0.18],
    [0.25, 0.25],
    [0.09, 0.12],
])  # fmt: skip
HIDDEN_SD = 2.0


class Normal(NamedTuple):
    mean: Floats  # (P,)
    precision: Floats  # (P, P)


class SlopeFloor(NamedTuple):
    """A believed slope below `trigger` becomes `value`; utility at `pivot` falls by `drop`."""

    trigger: Floats  # (K,)
    value: Floats  # (K,)
    pivot: Floats  # (K,)
    drop: float = 0.0


def ridge_prior(model: Model, precision: float, is_contextual: bool) -> tuple[Normal, SlopeFloor]:
    """With the authors' rules for a negative slope.

    With contexts, such a product gets the top price, and the rest are priced without it.
    """
    size, zeros = model.output_weights() + hidden_parameters(model), np.zeros(model.lengths.size)
    floor = SlopeFloor(zeros, zeros + RIDGE_SLOPE_FLOOR, zeros, RIDGE_DROP * is_contextual)
    return Normal(np.zeros(size), precision * np.eye(size)), floor


def relative_prior(model: Model, shop: Shop, scale: float) -> tuple[Normal, SlopeFloor]:
    """The model's first feature is the constant 1; the others carry what varies by context."""
    typical = Typical(shop)
    overall, by_context = (
        np.linalg.inv(typical.covariance((scale * spreads) ** 2))
        for spreads in (OVERALL, BY_CONTEXT)
    )
    blocks: list[Any] = [overall] + [by_context] * (model.features.shape[1] - 1)
    blocks.append(np.eye(hidden_parameters(model)) / (HIDDEN_SD * scale) ** 2)
    return typical.normal(blocks), typical.floor()


class Typical:
    """Demand as a seller's price ranges suggest it, and the ways in which it may differ."""

    def __init__(self, shop: Shop, steepness: float = 1.0, expected: float = 1.0) -> None:
        """Slopes lie near `steepness` times the typical, a factor whose median is `expected`."""
        # A free product borrows the dearest one's scale.
        top = np.where(shop.high > 0, shop.high, shop.high.max())
        self.middle = (shop.low + shop.high) / 2
        # The margin at mid-range, unless cost leaves next to none.
        margins = np.max([self.middle - shop.cost, shop.high - self.middle, top / 20], axis=0)
        width = (shop.high - self.middle) / margins
        self.slopes = steepness * np.interp(width, (0, 1), (NARROW_SLOPE, TYPICAL_SLOPE)) / margins
        # With this mean, the normal prior pulls on those slopes as a log-normal one would.
        self.mean_slopes = self.slopes * (1 + np.log(expected / steepness))
        self.promotion = 1 / (shop.promotions.levels.max(initial=0) or 1)
        # How one unit of each way to differ moves each coefficient, (4, 3K).
        moves = np.zeros((4, 3, top.size))
        moves[0, ALPHA] = 1
        moves[1:3, BETA] = self.slopes
        moves[2, ALPHA] = self.slopes * self.middle
        moves[3, GAMMA] = self.promotion
        self.moves = moves.reshape(4, -1)
        self.same_product = np.tile(np.eye(top.size), (3, 3))

    def covariance(self, variances: Floats) -> Floats:
        """That of one feature's weights, (3K, 3K), for variances shaped as OVERALL is."""
        common, own = ((self.moves.T * column) @ self.moves for column in variances.T)
        return common + own * self.same_product

    def normal(self, precisions: list[Floats]) -> Normal:
        """The prior with these blocks on its diagonal, and its mean on the first feature."""
        ends = np.cumsum([len(block) for block in precisions])
        mean, precision = np.zeros(ends[-1]), np.zeros((ends[-1], ends[-1]))
        for block, end in zip(precisions, ends, strict=True):
            precision[end - len(block) : end, end - len(block) : end] = block
        coefficients = mean[: ends[0]].reshape(3, -1)
        coefficients[ALPHA] = (
            self.mean_slopes * self.middle + TYPICAL_LOG_ODDS - np.log(self.middle.size)
        )
        coefficients[BETA] = self.mean_slopes
        coefficients[GAMMA] = TYPICAL_PROMOTION * self.promotion
        return Normal(mean, precision)

    def floor(self) -> SlopeFloor:
        return SlopeFloor(SLOPE_FLOOR * self.slopes, SLOPE_FLOOR * self.slopes, self.middle)
