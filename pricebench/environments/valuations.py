"""The chance of a sale to a customer who buys when the price is at most their valuation."""

import math

from pricebench.arrays import Floats
from pricebench.compiled import count_below, kernel

# A logit product, against everything else on offer, has a logistic valuation.
LOGIT, UNIFORM, NORMAL, LOG_NORMAL, EMPIRICAL = range(5)
FIRST, SECOND, SHIFT = range(3)


@kernel
def sale_chance(
    family: int, first: float, second: float, shift: float, sample: Floats, price: float
) -> float:
    """`first` and `second` are the family's parameters, in the order of its settings."""
    felt = price - shift
    if family == LOGIT:
        return 1 / (1 + math.exp(second * felt - first))
    if family == UNIFORM:
        return min(max((second - felt) / (second - first), 0.0), 1.0)
    if family == EMPIRICAL:
        # Subtracting a shift can round a price just past the valuation that it equals.
        return 1 - count_below(sample, felt - 1e-14 * (price + abs(shift))) / sample.size
    if family == NORMAL:
        score = (felt - first) / second
    else:
        score = math.log(felt / first) / second if felt > 0 else -math.inf
    return math.erfc(score / math.sqrt(2)) / 2
