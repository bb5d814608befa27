"""Runs a user's plain Python class inside the compiled loop, and holds it to the rules."""

import ctypes
import traceback
from collections.abc import Callable, Iterator
from copy import deepcopy
from dataclasses import dataclass
from typing import Any, NamedTuple, NoReturn

import numpy as np

from pricebench.algorithms.protocol import Seller, Supervised
from pricebench.algorithms.settings.plugin import PluginSettings
from pricebench.arrays import Floats, Ints
from pricebench.compiled import copy, kernel_methods
from pricebench.errors import RunError
from pricebench.offers.sales import Sales
from pricebench.offers.shop import PRICE, PROMOTION, Shop
from pricebench.settings import Problem

MAX_REMEMBERED_PROMOTIONS = 10_000

_Callback = ctypes.CFUNCTYPE(ctypes.c_bool)


@dataclass(frozen=True)
class Setup:
    """What a plug-in's constructor is told."""

    products: list[str]
    low: Floats  # (K,)
    high: Floats  # (K,)
    cost: Floats  # (K,)
    lifetime_value: float
    ladder: Floats  # the legal prices; empty where any is
    promotions: dict[str, Any]  # the `promotions:` section
    horizon: int
    batch_size: int
    stock: Floats  # (K,), kept current; infinite where unlimited
    contexts: Floats  # (S, D): a public sample
    context_weights: Floats  # (S,)
    rng: np.random.Generator


class Batch(NamedTuple):
    """What a plug-in's `learn` is told: one row per customer, in order."""

    contexts: Floats  # (N, D)
    prices: Floats  # (N, K)
    promotions: Floats  # (N, K)
    choices: Ints  # (N,): the product bought, from 0, or -1 for none
    profits: Floats  # (N,)


@kernel_methods
class Bridge(NamedTuple):
    """Hands each call to Python through shared arrays. A callback returns False if it failed."""

    on_offer: Callable[[], bool]
    on_learn: Callable[[], bool]
    shop: Shop
    context: Floats  # (D,)
    terms: Floats  # (2, K): prices and promotion
    batch: Batch
    size: Ints  # (1,): the batch's rows in use

    def propose(self, customer: int, context: Floats, offer: Floats) -> int:
        copy(context, self.context)
        if not self.on_offer():
            return customer
        for product in range(self.shop.low.size):
            price = self.terms[PRICE, product]
            is_within = self.shop.low[product] <= price <= self.shop.high[product]
            if not is_within or self.shop.nearest_price(product, price) != price:
                return customer
        copy(self.terms, offer)
        return customer + 1

    def learn(self, sales: Sales, customers: int) -> bool:
        batch, shop = self.batch, self.shop
        self.size[0] = sales.size[0]
        for row in range(sales.size[0]):
            copy(sales.contexts[row], batch.contexts[row])
            copy(sales.offers[row, PRICE], batch.prices[row])
            copy(sales.offers[row, PROMOTION], batch.promotions[row])
            batch.choices[row], batch.profits[row] = -1, 0.0 - shop.lifetime_value
            for product in range(shop.low.size):
                if sales.counts[row, product]:
                    batch.choices[row] = product
                    batch.profits[row] += batch.prices[row, product] - shop.cost[product]
        return not self.on_learn()


class _Host:
    """The Python side of a bridge."""

    def __init__(self, section: PluginSettings, seller: Seller) -> None:
        self.section, self.seller = section, seller
        self.failure: BaseException | None = None
        products, rows = len(seller.products), seller.batch_size
        self.context, self.terms = np.zeros(seller.dimension), np.zeros((2, products))
        self.prices, self.promotion = self.terms
        self.allowed: set[bytes] = set()  # promotions that have passed the check
        offers = np.empty((2, rows, products))
        contexts, choices = np.empty((rows, seller.dimension)), np.empty(rows, np.int64)
        self.batch = Batch(contexts, offers[0], offers[1], choices, np.empty(rows))
        self.size = np.zeros(1, np.int64)
        if not self._guarded(self._construct)():
            self.raise_failure(0)

    def bridge(self) -> Bridge:
        on_offer, on_learn = (_Callback(self._guarded(x)) for x in (self._offer, self._learn))
        shop = self.seller.shop
        return Bridge(on_offer, on_learn, shop, self.context, self.terms, self.batch, self.size)

    def raise_failure(self, customers: int) -> NoReturn:
        failure = self.failure
        if failure is None:  # the bridge has refused a price, and this check words why
            self._check_terms()
        assert failure
        if isinstance(failure, RunError | KeyboardInterrupt):
            raise failure
        frames = traceback.extract_tb(failure.__traceback__)
        own = [frame for frame in frames if frame.filename in self.section.file_names]
        frame = (own or frames)[-1]
        raise RunError(
            f"{type(failure).__name__}: {failure} ({frame.filename}, line {frame.lineno})"
        )

    def _guarded(self, step: Callable[[], None]) -> Callable[[], bool]:
        """An exception cannot pass through compiled code, so it waits in `failure`.

        A generator resumes inside its `try`. A function would meet a pending Ctrl-C before it.
        """

        def steps() -> Iterator[bool]:
            try:
                while True:
                    yield True
                    step()
            except GeneratorExit:
                raise
            except BaseException as failure:
                self.failure = failure
            while True:
                yield False

        next(started := steps())
        return started.__next__

    def _construct(self) -> None:
        arguments = deepcopy(self.section.arguments)
        self.plugin = self.section.load()(describe_seller(self.seller), **arguments)

    def _offer(self) -> None:
        answer, count = self.plugin.offer(self.context.copy()), len(self.prices)
        try:
            prices, promotion = answer
            levels = count if promotion is None or count == 1 else len(promotion)
            if count > 1 and not len(prices) == levels == count:
                raise ValueError  # NumPy would stretch one number over all products
            self.prices[:], self.promotion[:] = prices, 0.0 if promotion is None else promotion
        except (TypeError, ValueError, OverflowError):
            raise RunError(
                f"offer() returned {answer!r:.80}. Return (prices, promotion): each a list of "
                f"length {count}, or None for no promotion"
            ) from None
        if promotion is not None and (key := self.promotion.tobytes()) not in self.allowed:
            self._check_terms()
            if len(self.allowed) < MAX_REMEMBERED_PROMOTIONS:
                self.allowed.add(key)

    def _check_terms(self) -> None:
        try:
            self.seller.check_offer(*self.terms.tolist())
        except Problem as problem:
            raise RunError(f"offer() broke a rule: {str(problem).rstrip('.')}") from None

    def _learn(self) -> None:
        size = self.size.item()
        self.plugin.learn(Batch._make([column[:size].copy() for column in self.batch]))


def describe_seller(seller: Seller) -> Setup:
    """In copies, so that a plug-in cannot change the market."""
    shop, stock = seller.shop, seller.stock.view()
    stock.flags.writeable = False
    return Setup(
        list(seller.products),
        shop.low.copy(),
        shop.high.copy(),
        shop.cost + shop.lifetime_value,
        shop.lifetime_value,
        shop.ladder.copy(),
        seller.promotions.model_dump(),
        seller.horizon,
        seller.batch_size,
        stock,
        seller.population.contexts.copy(),
        seller.population.weights.copy(),
        seller.rng,
    )


def build_plugin(section: PluginSettings, seller: Seller) -> Supervised:
    host = _Host(section, seller)
    return Supervised(host.bridge(), host.raise_failure)
