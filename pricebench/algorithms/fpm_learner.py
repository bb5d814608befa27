"""The Fair Pricing Model with its private learner.

Each epoch quotes from a table that was fixed before it began. Its counts leave it only through
`release`, and its length depends on the number of customers alone.
"""

import math
from dataclasses import replace

import numpy as np

from pricebench.algorithms.learner import Learner, build_learner, raise_slopes
from pricebench.algorithms.menu import build_menu
from pricebench.algorithms.pacing import build_pacer
from pricebench.algorithms.priming import prime
from pricebench.algorithms.protocol import BATCH_END, Seller
from pricebench.algorithms.quotes import STOCK_REVIEWS, CountingQuoter, Releasing, build_quotes
from pricebench.algorithms.settings.fpm import MAX_GROUPS, FpmSettings
from pricebench.algorithms.settings.learners import GreedySettings
from pricebench.arrays import Floats
from pricebench.compiled import copy, entry
from pricebench.environments.contexts import Population
from pricebench.environments.demand import build_demand
from pricebench.environments.menu_profits import menu_margins
from pricebench.environments.partition import k_means, nearest, partition_of
from pricebench.environments.valuations import LOGIT
from pricebench.offers.sales import Sales
from pricebench.offers.shop import ON_SALE, blank_offers
from pricebench.privacy.counts import Pool, noise_deviation, release
from pricebench.privacy.mechanisms import calibrate

DEFAULT_GROUPS = 16
EPOCH_GROWTH = 1.5  # in customers
# The first epoch gives each group this many customers per test offer, plus some per unit of noise.
FIRST_SAMPLES, SAMPLES_PER_NOISE = 3, 6
LONGEST_FIRST_EPOCH = 0.1  # of the horizon
TEST_SHARE = 0.4  # after the first epoch; it then falls with the root of the customers


class Epochs:
    def __init__(self, section: FpmSettings, seller: Seller) -> None:
        self.section, self.seller = section, seller
        self.has_stock = bool(np.isfinite(seller.stock).any())
        self.epsilon = section.learner_guarantee(self.has_stock)
        self.menu = build_menu(section, seller.shop, seller.promotions)
        self.tests = _test_chances(self.menu)
        distinct = len(seller.population.weights)
        groups = section.groups or (distinct if distinct <= MAX_GROUPS else DEFAULT_GROUPS)
        self.groups = partition_of(seller.population, groups)
        self.shape = (len(self.groups.weights), len(self.menu), len(seller.products) + 1)
        self.pacer = build_pacer(seller)
        self.pools: dict[tuple[float, ...], Pool] = {}  # by what was on sale

        samples = FIRST_SAMPLES + SAMPLES_PER_NOISE * noise_deviation(self.epsilon)
        wanted = samples * self.shape[0] * np.count_nonzero(self.tests)
        self.first_length = max(min(wanted, LONGEST_FIRST_EPOCH * seller.horizon), 2)
        with np.errstate(divide="ignore"):
            self._begin(0, np.tile(np.log(self.tests), (self.shape[0], 1)))

    def release(self, counts: Floats) -> Floats:
        return release(counts, self.epsilon, self.seller.rng)

    def revise(self, customers: int) -> CountingQuoter:
        """End the epoch and begin the next."""
        ended, section = self.quoter, self.section
        expected = (customers - self.began) * self.groups.weights[:, None] * np.exp(self.table)
        pool = self.pools.setdefault(tuple(ended.on_sale), Pool(self.shape, self.epsilon))
        pool.add(self.release(ended.counts), expected)
        self.pacer.pace(customers)

        profits = self._believed_margins()
        mechanism = calibrate(section.mechanism, profits, self.groups.weights, section.epsilon)
        # Test offers ignore the context, so mixing them in keeps every ratio within its bound.
        share = min(section.exploration * TEST_SHARE * math.sqrt(self.first_length / customers), 1)
        with np.errstate(divide="ignore"):
            quoted, tested = np.log(1 - share) + mechanism(profits), np.log(share * self.tests)
        self._begin(customers, np.logaddexp(quoted, tested))
        return self.quoter

    def _begin(self, customers: int, log_chances: Floats) -> None:
        seller, (centers, _, units) = self.seller, self.groups
        until = max(self.first_length, EPOCH_GROWTH * customers)
        if self.has_stock:
            until = min(until, customers + seller.horizon / STOCK_REVIEWS)
        self.began, self.table = customers, log_chances
        self.quoter = CountingQuoter(
            build_quotes(self.menu, log_chances, seller.rng),
            centers / units,
            units,
            on_sale=np.sign(seller.stock),
            until=math.ceil(until) if until <= seller.horizon - 1 else BATCH_END,
            counts=np.zeros(self.shape),
            cells=np.zeros((seller.batch_size, 2), np.int64),
            opened=np.zeros(1, np.int64),
            point=np.zeros(seller.dimension),
        )

    def _believed_margins(self) -> Floats:
        """Each group's profit from each offer, (G, M), under a model fitted to the releases."""
        section, seller, centers = self.section, self.seller, self.groups.centers
        shared = {key: getattr(section, key) for key in ("model", "hidden", "layers", "prior")}
        greedy = GreedySettings.model_construct(type="greedy", **shared)
        learner = build_learner(greedy, replace(seller, batch_size=1))
        prime(learner, self._pooled_sales())
        believed = np.empty((len(centers), 1, 3, len(seller.products)))
        _fill_beliefs(learner, np.ascontiguousarray(centers), believed)
        no_candidates = np.zeros((1, len(seller.products)))
        demand = build_demand(
            LOGIT, np.ones((len(centers), 1)), believed, np.empty(0), no_candidates
        )
        return menu_margins(demand, self.menu, self.pacer.cost, np.sign(seller.stock))

    def _pooled_sales(self) -> Sales:
        parts = []
        for on_sale, pool in self.pools.items():
            rows, counts = pool.usable()
            groups, arms = np.nonzero(rows)
            offers = blank_offers(len(arms), products=len(on_sale))
            offers[:, :ON_SALE], offers[:, ON_SALE] = self.menu[arms], on_sale
            parts.append((self.groups.centers[groups], offers, counts))
        contexts, offers, counts = map(np.concatenate, zip(*parts, strict=True))
        return Sales(contexts, offers, counts, np.array([len(counts)]))


def build_fpm_learner(section: FpmSettings, seller: Seller) -> Releasing:
    epochs = Epochs(section, seller)
    return Releasing(epochs.quoter, epochs.revise, lambda: epochs.table, epochs.release)


def _test_chances(menu: Floats) -> Floats:
    """Equal chances, (M,), for a few offers spread over the menu, since each cell bears noise."""
    terms = menu.reshape(len(menu), -1)
    ranges = np.ptp(terms, axis=0)
    terms = (terms[:, ranges > 0] / ranges[ranges > 0]).round(9)  # so that ties ignore the currency
    centers, _ = k_means(Population(terms, np.ones(len(menu))), 3 * terms.shape[1] + 3)
    is_tested = np.isin(np.arange(len(menu)), nearest(terms, centers))
    return is_tested / is_tested.sum()


@entry
def _fill_beliefs(learner: Learner, contexts: Floats, believed: Floats) -> None:
    likelihood = learner.posterior.likelihood
    for group in range(len(contexts)):
        likelihood.encoder.encode(contexts[group], learner.inputs)
        likelihood.model.evaluate(learner.posterior.mode, learner.inputs)
        raise_slopes(likelihood.model.coefficients, learner.floor)
        copy(likelihood.model.coefficients, believed[group])
