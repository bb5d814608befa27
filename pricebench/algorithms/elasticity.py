"""Measure elasticity at the price, and move toward `(price - cost) / price = 1 / elasticity`."""

from collections.abc import Iterator

from pricebench.algorithms.protocol import Seller, Supervised
from pricebench.algorithms.rotation import Round, compare_prices, play_rounds
from pricebench.algorithms.settings.rules import ElasticitySettings
from pricebench.algorithms.tally import Tally

FIRST_REACH = 0.4  # the longest step, as a share of the price
DAMPING = 0.7  # of the reach, each time that the price turns round
GROWTH = 1.2  # of each round's samples


def build_elasticity(section: ElasticitySettings, seller: Seller) -> Supervised:
    return play_rounds(_rounds(section, seller))


def _rounds(section: ElasticitySettings, seller: Seller) -> Iterator[Round]:
    low, high = seller.shop.low[0], seller.shop.high[0]
    price, reach, pull, growth = (low + high) / 2, FIRST_REACH, 0.0, 1.0
    while True:
        unit = min(price, high - low)
        # Closer test prices cost less, and this rate lets the estimate still grow sharper.
        gap = section.spread * unit / growth**0.25
        trial = compare_prices(seller, price - gap, price + gap, round(section.samples * growth))
        yield trial
        before, pull = pull, _pull(trial.tally)
        if before * pull < 0:
            reach *= DAMPING
        price = min(max(price + reach * pull * unit, low), high)
        growth *= GROWTH


def _pull(tally: Tally) -> float:
    """`1 - elasticity * (price - cost) / price`, kept within 1 of zero: positive to raise."""
    prices, shares = tally.menu[:, 0, 0], tally.buyers / tally.customers
    margin = prices.mean() - tally.cost[0]
    if margin <= 0 or prices[0] == prices[1]:
        return 1.0
    if not shares.any():
        return -1.0
    fall = (shares[0] - shares[1]) / (prices[1] - prices[0]) / shares.mean()
    return min(max(1 - fall * margin, -1.0), 1.0)
