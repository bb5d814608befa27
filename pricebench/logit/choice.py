"""Choice probabilities and the likelihood.

Coefficients are a (3, K) array: each product's alpha, beta and gamma.
"""

import math

from pricebench.arrays import Floats
from pricebench.compiled import kernel
from pricebench.offers.shop import ON_SALE, PRICE, PROMOTION

ALPHA, BETA, GAMMA = range(3)


@kernel
def fill_utilities(coefficients: Floats, offer: Floats, utilities: Floats) -> None:
    """Fill the first K of `utilities`; a product that is not on sale gets minus infinity."""
    for product in range(offer.shape[1]):
        utility = (
            coefficients[ALPHA, product]
            - coefficients[BETA, product] * offer[PRICE, product]
            + coefficients[GAMMA, product] * offer[PROMOTION, product]
        )
        utilities[product] = utility if offer[ON_SALE, product] else -math.inf


@kernel
def fill_chances(utilities: Floats, chances: Floats) -> tuple[float, float]:
    """Fill `chances`, (K + 1,), from the first K `utilities`; the last is that of no purchase.

    The two may be one array. Returns a shift and a sum: the logit's denominator is
    `exp(shift) * sum`.
    """
    products = chances.size - 1
    shift = 0.0
    for product in range(products):
        shift = max(shift, utilities[product])
    total = chances[products] = math.exp(-shift)
    for product in range(products):
        chances[product] = math.exp(utilities[product] - shift)
        total += chances[product]
    inverse = 1 / total
    for option in range(products + 1):
        chances[option] *= inverse
    return shift, total


@kernel
def surprise(utilities: Floats, counts: Floats, chances: Floats) -> tuple[float, float]:
    """The negative log-likelihood of `counts`, (K + 1,), and their sum. Fills `chances`.

    Its derivative in a utility is `customers * chance - count`.
    """
    customers, explained = counts[counts.size - 1], 0.0
    for product in range(counts.size - 1):
        if counts[product]:
            customers += counts[product]
            explained += counts[product] * utilities[product]
    shift, total = fill_chances(utilities, chances)
    return customers * (shift + math.log(total)) - explained, customers


@kernel
def expected_margin(chances: Floats, offer: Floats, cost: Floats) -> float:
    """Expected profit per customer at these costs."""
    total = 0.0
    for product in range(cost.size):
        total += chances[product] * (offer[PRICE, product] - cost[product])
    return total
