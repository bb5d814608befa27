"""One product's best price, whatever the number of peaks in its profit.

Each row of `demand.line` is a type of customer, whose chance to buy is monotone in the price. So
the chances at the ends of an interval bound the profit within it, and most intervals are skipped.
"""

import math
from typing import TYPE_CHECKING

from pricebench.compiled import count_below, kernel
from pricebench.environments.valuations import EMPIRICAL, FIRST, SECOND, SHIFT, sale_chance
from pricebench.offers.shop import Shop

if TYPE_CHECKING:
    from pricebench.environments.demand import Demand

# After a type's parameters: its share of customers, the price at which a sale to it adds nothing,
# and its chances to buy at the price tried last and at the point that a scan has reached.
WEIGHT, BREAK_EVEN, TRIED, REACHED = range(3, 7)
LINE_COLUMNS = 7
MAX_TRIED_RUNGS = 200
SLACK = 0.03  # a scan skips an interval that could gain only this share; refining recovers it
PRECISION = 1e-9  # of the price
MAX_SECTIONS = 100  # a peak at zero has no relative precision
SECTION = (3 - math.sqrt(5)) / 2

Best = tuple[float, float]  # a gain and its price


@kernel
def best_price(demand: "Demand", shop: Shop, product: int, guess: float) -> float:
    """The legal price with the highest gain. A good legal `guess` lets more be skipped."""
    low, high = shop.low[product], shop.high[product]
    first, last = count_below(shop.ladder, low), count_below(shop.ladder, high)
    best = _better(demand, shop, product, high, (_gain(demand, guess), guess))
    if shop.ladder.size and last - first <= MAX_TRIED_RUNGS:
        for price in shop.ladder[first:last]:
            best = _better(demand, shop, product, price, best)
    elif demand.family == EMPIRICAL:
        # Rough passes first, because each skips more, the better the best so far.
        for slack in (0.1, 1e-3, 0.0):
            best = _scan_valuations(demand, shop, product, slack, best)
    else:
        best = _scan_peaks(demand, shop, product, _better(demand, shop, product, low, best))
    return best[1]


@kernel
def _gain(demand: "Demand", price: float) -> float:
    """What the product adds to profit at this price."""
    total = 0.0
    for row in demand.line:
        chance = sale_chance(
            demand.family, row[FIRST], row[SECOND], row[SHIFT], demand.sample, price
        )
        row[TRIED] = chance
        total += row[WEIGHT] * chance * (price - row[BREAK_EVEN])
    return total


@kernel
def _better(demand: "Demand", shop: Shop, product: int, price: float, best: Best) -> Best:
    """The best of `best` and the legal prices beside `price`."""
    below, above = shop.rungs_around(product, price)
    best = _higher(best, (_gain(demand, below), below))
    return best if below == above else _higher(best, (_gain(demand, above), above))


@kernel
def _higher(best: Best, other: Best) -> Best:
    return other if other[0] > best[0] else best


@kernel
def _scan_peaks(demand: "Demand", shop: Shop, product: int, best: Best) -> Best:
    """Walk up the range in steps as long as the bound allows, and refine each peak on the way."""
    before = price = shop.low[product]
    high = shop.high[product]
    step, is_rising, gain = high - price, True, _gain(demand, price)
    while price < high:
        for row in demand.line:
            row[REACHED] = row[TRIED]
        while True:
            after = min(price + step, high)
            after_gain, bound = _gain(demand, after), _bound(demand, after)
            if not bound > max(best[0], gain, after_gain) or step <= PRECISION * price:
                break
            step = (after - price) / 2
        if is_rising and after_gain <= gain:
            best = _better(demand, shop, product, _refine(demand, before, price, after), best)
            _gain(demand, after)  # restores the chances that refining overwrote
        is_rising = after_gain > gain
        before, price, gain, step = price, after, after_gain, 1.5 * step
    if is_rising:
        best = _better(demand, shop, product, _refine(demand, before, high, high), best)
    return best


@kernel
def _bound(demand: "Demand", price: float) -> float:
    """The most gain, less the slack, from the point reached up to `price`, which was tried last."""
    total = 0.0
    for row in demand.line:
        margin = row[WEIGHT] * (price - row[BREAK_EVEN])
        most = max(margin * row[TRIED], margin * row[REACHED])
        total += most - SLACK * abs(most)
    return total


@kernel
def _refine(demand: "Demand", low: float, peak: float, high: float) -> float:
    """Golden-section search around `peak`, which gains at least as much as either end."""
    gain = _gain(demand, peak)
    for _ in range(MAX_SECTIONS):
        if high - low <= PRECISION * high:
            break
        farther = high if high - peak > peak - low else low
        price = peak + SECTION * (farther - peak)
        other = _gain(demand, price)
        if other > gain:
            gain, peak, price = other, price, peak
        if price > peak:
            high = price
        else:
            low = price
    return peak


@kernel
def _scan_valuations(demand: "Demand", shop: Shop, product: int, slack: float, best: Best) -> Best:
    """Profit rises between valuations and drops at each, so only they can be peaks."""
    cost, high, sample = demand.line[0, BREAK_EVEN], shop.high[product], demand.sample
    price = max(shop.low[product], cost)
    while price < high:
        valuation, chance = high, 0.0
        for row in demand.line:
            refusers = count_below(sample, price - row[SHIFT])
            if refusers < sample.size:
                valuation = min(valuation, sample[refusers] + row[SHIFT])
                chance += row[WEIGHT] * (1 - refusers / sample.size)
        if chance == 0:
            break
        best = _better(demand, shop, product, valuation, best)
        price = max(max(price, valuation) + 1e-12 * high, cost + (1 + slack) * best[0] / chance)
    return best
