"""Runs a user's plain Python class inside the compiled loop, and holds it to the rules."""

import ctypes
import traceback
from collections.abc import Callable
from copy import deepcopy
from dataclasses import dataclass
from typing import Any, NamedTuple, NoReturn

import numpy as np

from pricebench.algorithms.protocol import Seller, Supervised
from pricebench.algorithms.settings.plugin import PluginSettings
from pricebench.arrays import Floats, Ints
from pricebench.compiled import copy, kernel_methods
from pricebench.errors import RunError
from pricebench.offers.sales import Sales, empty_sales
from pricebench.offers.shop import PRICE, PROMOTION
from pricebench.settings import Problem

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
    context: Floats  # (D,)
    terms: Floats  # (2, K): prices and promotion
    batch: Sales

    def propose(self, customer: int, context: Floats, offer: Floats) -> int:
        copy(context, self.context)
        succeeded = self.on_offer()
        copy(self.terms, offer)
        return customer + 1 if succeeded else customer

    def learn(self, sales: Sales, customers: int) -> bool:
        size = self.batch.size[0] = sales.size[0]
        copy(sales.contexts[:size], self.batch.contexts)
        copy(sales.offers[:size], self.batch.offers)
        copy(sales.counts[:size], self.batch.counts)
        return not self.on_learn()


class _Host:
    def __init__(self, section: PluginSettings, seller: Seller) -> None:
        self.shop, self.check_offer = seller.shop, seller.check_offer
        self.failure: BaseException | None = None
        self.accepted = b""
        products = len(seller.products)
        self.bridge = Bridge(
            _Callback(lambda: self._guard(self._offer)),
            _Callback(lambda: self._guard(self._learn)),
            np.zeros(seller.dimension),
            np.zeros((2, products)),
            empty_sales(seller.batch_size, seller.dimension, products),
        )

        def construct() -> None:
            self.plugin = section.load()(_setup(seller), **deepcopy(section.arguments))

        if not self._guard(construct):
            self.raise_failure(0)

    def raise_failure(self, customers: int) -> NoReturn:
        failure = self.failure
        assert failure
        if isinstance(failure, RunError | KeyboardInterrupt):
            raise failure
        frame = traceback.extract_tb(failure.__traceback__)[-1]
        raise RunError(
            f"{type(failure).__name__}: {failure} ({frame.filename}, line {frame.lineno})"
        )

    def _guard(self, step: Callable[[], None]) -> bool:
        """An exception cannot pass through compiled code, so it waits here."""
        try:
            step()
        except BaseException as failure:
            self.failure = failure
            return False
        return True

    def _offer(self) -> None:
        answer, terms = self.plugin.offer(self.bridge.context.copy()), self.bridge.terms
        try:
            prices, promotion = answer
            terms[PRICE], terms[PROMOTION] = prices, 0 if promotion is None else promotion
        except (TypeError, ValueError):
            raise RunError(
                f"offer() returned {answer!r:.80}. Return (prices, promotion): "
                f"{terms.shape[1]} numbers each, or None for no promotion"
            ) from None
        if (offered := terms.tobytes()) != self.accepted:
            try:
                self.check_offer(*terms.tolist())
            except Problem as problem:
                raise RunError(f"offer() broke a rule: {str(problem).rstrip('.')}") from None
            self.accepted = offered

    def _learn(self) -> None:
        contexts, offers, counts, (size,) = self.bridge.batch
        prices, bought = offers[:size, PRICE].copy(), counts[:size, :-1]
        choices = counts[:size].argmax(axis=1)
        choices[choices == prices.shape[1]] = -1
        profits = ((prices - self.shop.cost) * bought).sum(axis=1) - self.shop.lifetime_value
        promotions = offers[:size, PROMOTION].copy()
        self.plugin.learn(Batch(contexts[:size].copy(), prices, promotions, choices, profits))


def _setup(seller: Seller) -> Setup:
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
    return Supervised(host.bridge, host.raise_failure)
