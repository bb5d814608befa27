"""Improves on the greedy offer by adding to its profit the worth of what it would teach.

A choice informs on utilities through the covariance of the chosen product's indicator. So with
chances `c` and `v[i, j]`, the regret per customer that information on utilities i and j saves,
an offer saves `sum(c[i] v[i, i]) - sum(c[i] c[j] v[i, j]) / sum(c)`. Chances are discounted where
one batch would teach most of what there is to know.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from pricebench.algorithms.learner import Learner
from pricebench.arrays import Floats, Ints
from pricebench.compiled import counters, kernel, kernel_methods
from pricebench.inference.linear_algebra import add_scaled
from pricebench.logit.choice import ALPHA, BETA, GAMMA, fill_chances, fill_utilities
from pricebench.offers.sales import Sales
from pricebench.offers.shop import ON_SALE, PRICE, PROMOTION

# Price changes to try, in utility. A cut teaches more for its cost than a rise, as more people buy.
STEPS = np.array([0.0, -0.15, -0.35, -0.6, -1.0, -1.5, -2.2, -3.2, 0.2, 0.5, 1.0, 2.0])
MAX_LOG_WEIGHT = 8.0
TINY = 1e-12


class Sums(NamedTuple):
    """Sums over some options. Weights are exp(utility), in units of the greedy offer's total."""

    weight: float
    earned: float
    discounted: float
    own: float  # the formula's first sum
    shared: float  # and its second


@kernel_methods
class Explorer(NamedTuple):
    learner: Learner  # a greedy one
    forms: Floats  # (F, F, 9K(K + 1)): `local` is their sum over pairs of a context's features
    local: Floats  # (K, K + 1, 3, 3): quadratic forms for v[i, j], then for utility i's variance
    flat_local: Floats  # a view of it
    weights: Floats  # (K + 1,) scratch
    discounted: Floats  # (K,) scratch
    options: Floats  # (K, L + 1, 2) scratch: each promotion's best price, and the news it brings
    order: Ints  # (K,): in which products are repriced
    served: Floats  # (D,): the sum of the customers' contexts so far
    state: Any

    def propose(self, customer: int, context: Floats, offer: Floats) -> int:
        learner, state, products = self.learner, self.state, offer.shape[1]
        until = learner.propose(customer, context, offer)
        self.localise(learner.inputs)
        state.stake = min(state.patience * state.customers_left, state.reach)
        sums = self.tally_greedy(offer)
        for product in self.order:
            sums = self.reprice(product, offer, sums)
        promotions, most_news = learner.shop.promotions, 0.0
        promotions.choose_best()
        promotions.write_levels(offer[PROMOTION])
        for product in range(products):
            offer[PRICE, product], news = self.options[product, promotions.chosen[product] + 1]
            most_news = max(most_news, news)
        state.batch_news += most_news
        return until

    def learn(self, sales: Sales, customers: int) -> bool:
        state = self.state
        for row in range(sales.size[0]):
            add_scaled(self.served, sales.counts[row].sum(), sales.contexts[row])
        state.news += state.batch_news / sales.size[0]
        state.batch_news, state.customers_left = 0.0, self.learner.pacer.horizon - customers
        return self.learner.learn(sales, customers) or state.news > state.stale_news

    def localise(self, inputs: Floats) -> None:
        self.flat_local[:] = 0.0
        for first in range(inputs.size):
            for second in range(first + 1):
                weight = inputs[first] * inputs[second]
                if weight:
                    add_scaled(self.flat_local, weight, self.forms[first, second])

    def tally_greedy(self, offer: Floats) -> Sums:
        weights, products = self.weights, offer.shape[1]
        fill_utilities(self.learner.posterior.likelihood.model.coefficients, offer, weights)
        shift, total = fill_chances(weights, weights)
        self.state.log_total = shift + math.log(total)
        self.discounted[:] = 0.0
        no_purchase = max(float(weights[products]), TINY)
        sums = Sums(no_purchase, 0.0, no_purchase, 0.0, 0.0)
        for product in range(products):
            price, level, weight = (
                offer[PRICE, product],
                offer[PROMOTION, product],
                weights[product],
            )
            discounted = weight / (1 + self.news_of(product, price, level, weight))
            overlap = self.overlap_of(product, offer)
            sums = _add(sums, 1.0, self.part(product, price, level, weight, discounted, overlap))
            self.discounted[product] = discounted
        return sums

    def reprice(self, product: int, offer: Floats, sums: Sums) -> Sums:
        """Find the product's best price under each promotion, with the others held as they are."""
        shop, state = self.learner.shop, self.state
        believed, promotions = self.learner.posterior.likelihood.model.coefficients, shop.promotions
        start, level, beta = (
            offer[PRICE, product],
            offer[PROMOTION, product],
            believed[BETA, product],
        )
        discounted, self.discounted[product] = self.discounted[product], 0.0
        overlap, worth = self.overlap_of(product, offer), _worth(sums, state)
        present = self.part(product, start, level, self.weights[product], discounted, overlap)
        others, unpromoted = _add(sums, -1.0, present), 0.0
        for option in range(self.options.shape[1]):
            level = promotions.levels[product, option - 1] if option else 0.0
            appeal = believed[ALPHA, product] + believed[GAMMA, product] * level
            best, best_part, best_worth = sums, present, -math.inf
            for step in STEPS:
                price = shop.nearest_price(product, start + step / beta)
                log_weight = min(appeal - beta * price - self.state.log_total, MAX_LOG_WEIGHT)
                weight = offer[ON_SALE, product] * math.exp(log_weight)
                chance = weight / (others.weight + weight)
                news = self.news_of(product, price, level, chance)
                part = self.part(product, price, level, weight, weight / (1 + news), overlap)
                trial = _add(others, 1.0, part)
                trial_worth = _worth(trial, state)
                if trial_worth > best_worth:
                    best, best_part, best_worth = trial, part, trial_worth
                    self.options[product, option, 0] = price
                    self.options[product, option, 1] = news * (1 - chance)
            # As in the exact optimiser, so that with nothing at stake the greedy offer stands.
            gain = (best_worth - worth) * best.weight
            if option:
                promotions.gains[product, option - 1] = gain - unpromoted
            else:
                unpromoted = gain
            if option == promotions.chosen[product] + 1:
                offer[PRICE, product], sums = self.options[product, option, 0], best
                self.weights[product] = best_part.weight
                self.discounted[product] = best_part.discounted
        return sums

    def news_of(self, product: int, price: float, level: float, chance: float) -> float:
        """A batch's information on the product's utility, over what is known of it."""
        variance = _quadratic(self.local[product, len(self.local)], price, level)
        return self.state.repeats * chance * variance

    def overlap_of(self, product: int, offer: Floats) -> tuple[float, float, float]:
        """`sum(c[j] v[product, j])`, as the terms that 1, -price and level multiply."""
        one = by_price = by_level = 0.0
        for other in range(offer.shape[1]):
            form, weight = self.local[product, other], self.discounted[other]
            price, level = offer[PRICE, other], offer[PROMOTION, other]
            one += weight * _linear(form[ALPHA], price, level)
            by_price += weight * _linear(form[BETA], price, level)
            by_level += weight * _linear(form[GAMMA], price, level)
        return one, by_price, by_level

    def part(
        self,
        product: int,
        price: float,
        level: float,
        weight: float,
        discounted: float,
        overlap: tuple[float, float, float],
    ) -> Sums:
        """What one product adds to the sums of those in `overlap`."""
        own = discounted * _quadratic(self.local[product, product], price, level)
        shared = discounted * (2 * _linear(overlap, price, level) + own)
        earned = weight * (price - self.learner.pacer.cost[product])
        return Sums(weight, earned, discounted, own, shared)


@kernel
def _add(sums: Sums, sign: float, part: Sums) -> Sums:
    return Sums(
        max(sums.weight + sign * part.weight, TINY),
        sums.earned + sign * part.earned,
        max(sums.discounted + sign * part.discounted, TINY),
        sums.own + sign * part.own,
        sums.shared + sign * part.shared,
    )


@kernel
def _worth(sums: Sums, state: Any) -> float:
    """Profit, plus the regret that one customer's choice saves for `stake` later ones."""
    saved = max((sums.own - sums.shared / sums.discounted) / sums.weight, 0.0)
    # Products teach partly the same things, and a batch cannot save more regret than there is.
    return sums.earned / sums.weight + state.stake * saved / (1 + state.crowding * saved)


@kernel
def _linear(terms: Any, price: float, level: float) -> float:
    """Three terms times a utility's derivatives: 1, -price and level."""
    return terms[ALPHA] - terms[BETA] * price + terms[GAMMA] * level


@kernel
def _quadratic(form: Floats, price: float, level: float) -> float:
    rows = (
        _linear(form[ALPHA], price, level),
        _linear(form[BETA], price, level),
        _linear(form[GAMMA], price, level),
    )
    return max(_linear(rows, price, level), 0.0)


def build_explorer(
    learner: Learner, dimension: int, repeats: float, patience: float, stale_news: float
) -> Explorer:
    """Until its `forms` are filled and its `reach` is set, it is greedy."""
    products, levels = learner.shop.lifts.shape
    features, local = learner.inputs.size, np.zeros((products, products + 1, 3, 3))
    return Explorer(
        learner,
        forms=np.zeros((features, features, local.size)),
        local=local,
        flat_local=local.ravel(),
        weights=np.zeros(products + 1),
        discounted=np.zeros(products),
        options=np.zeros((products, levels + 1, 2)),
        order=np.arange(products),
        served=np.zeros(dimension),
        state=counters(
            repeats=float(repeats),  # a batch's customers who teach the same thing
            patience=float(patience),  # the share of those still to come who count as `stake`
            reach=0.0,  # the most who do
            customers_left=learner.pacer.horizon,
            stake=0.0,
            crowding=0.0,  # a batch's customers, over the regret per customer left to save
            news=0.0,  # since the forms were made
            batch_news=0.0,
            stale_news=float(stale_news),
            log_total=0.0,
        ),
    )
