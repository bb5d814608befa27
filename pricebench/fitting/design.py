"""The linear model of utility, and the sums over occasions that every estimator needs.

Each product has F features on each occasion, and each feature multiplies one of P parameters.
Features are built a chunk at a time, so the full design matrix never exists.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from pricebench.arrays import Floats, Ints
from pricebench.errors import InputError
from pricebench.inference.settings import MAX_PARAMETERS
from pricebench.logs.features import Contexts
from pricebench.logs.log import SalesLog

CHUNK_VALUES = 2**17

Rows = slice | Ints


class Term(NamedTuple):
    """What a parameter is."""

    name: str  # alpha, beta, gamma, or a control's
    product: str | None  # None where all products share it
    context: str | None


class Design:
    def __init__(self, log: SalesLog, contexts: Contexts, common_slopes: bool) -> None:
        self.log, self.contexts = log, contexts.values
        self.dimension = len(contexts.names)
        self.kinds = ["alpha", "beta", "gamma"][: 2 + (log.promotions is not None)]
        self.controls = [x * log.on_sale for control in log.controls for x in control.encoded()]
        self.terms: list[Term] = []
        slots = []
        for kind in self.kinds:
            owners = [None] if common_slopes and kind != "alpha" else log.products
            places = len(self.terms) + np.arange(len(owners) * self.dimension)
            self.terms += [Term(kind, owner, x) for owner in owners for x in contexts.names]
            slots.append(places.reshape(len(owners), -1))
        names = [name for control in log.controls for name in control.names]
        slots.append(len(self.terms) + np.arange(len(names))[None])
        self.first_control = len(self.terms)
        self.terms += [Term(name, None, None) for name in names]
        # (K, F): the parameter that each feature multiplies.
        self.slots = np.hstack([np.broadcast_to(x, (len(log.products), x.shape[1])) for x in slots])
        self.size = len(self.terms)
        if self.size > MAX_PARAMETERS:
            raise InputError(
                f"{log.source}: this model has {self.size:,} parameters; the limit is "
                f"{MAX_PARAMETERS:,}. Use fewer products, contexts or controls."
            )

    def places(self, kind: str) -> Ints:
        """The parameters, (K, D), of alpha, beta or gamma."""
        start = self.kinds.index(kind) * self.dimension
        return self.slots[:, start : start + self.dimension]

    def free(self, has_level: bool) -> np.ndarray:
        """Which parameters, (P,), are estimated. The others are held at zero."""
        log, free = self.log, np.ones(self.size, bool)
        if not has_level:
            free[self.places("alpha")[log.products.index(min(log.products))]] = False
        if log.promotions is not None:
            free[self.places("gamma")] = False
            free[self.places("gamma")[log.promotions.any(axis=1)]] = True
        return free

    def chunks(self, order: Ints | None = None) -> Iterator[tuple[Rows, Floats]]:
        """Runs of occasions, with their features, (K, F, n)."""
        log, step = self.log, max(CHUNK_VALUES // self.slots.size, 256)
        for start in range(0, len(log), step):
            rows: Rows = (
                slice(start, start + step) if order is None else order[start : start + step]
            )
            contexts, prices = self.contexts[:, rows], log.prices[:, rows]
            features = np.empty((*self.slots.shape, prices.shape[1]))
            blocks = np.split(features, self.dimension * np.arange(1, len(self.kinds) + 1), axis=1)
            blocks[0][:] = contexts
            np.multiply(-prices[:, None], contexts, out=blocks[1])
            if log.promotions is not None:
                np.multiply(log.promotions[:, None, rows], contexts, out=blocks[2])
            for index, control in enumerate(self.controls):
                blocks[-1][:, index] = control[:, rows]
            yield rows, features

    def utilities(self, values: Floats, features: Floats) -> Floats:
        """(K, n), under parameters `values`, (P,)."""
        return (values[self.slots][:, None] @ features)[:, 0]

    def all_utilities(self, values: Floats) -> Floats:
        """(K, N); minus infinity where a product is not on sale."""
        utilities = np.empty(self.log.prices.shape)
        for rows, features in self.chunks():
            utilities[:, rows] = self.utilities(values, features)
        utilities[~self.log.on_sale] = -np.inf
        return utilities

    def sums(self, weighted: Floats) -> Floats:
        """Weighted features, (K, F, n), added up by parameter, (P, n)."""
        sums = np.zeros((self.size, weighted.shape[2]))
        for slots, own in zip(self.slots, weighted, strict=True):
            sums[slots] += own
        return sums

    def gradient(self, features: Floats, residuals: Floats) -> Floats:
        """The sum, (P,), of features times `residuals`, (K, n)."""
        return self.sums(features @ residuals[..., None])[:, 0]

    def scatter(self, features: Floats, weights: Floats, totals: Floats | None) -> Floats:
        """The weighted sum of squares, (P, P), about each occasion's mean if `totals` is given.

        `weights` is (K, n). Whatever they lack of `totals`, (n,), is put on features of zero.
        """
        weighted = features * weights[:, None]
        squares = np.zeros((self.size, self.size))
        places = self.slots[:, :, None], self.slots[:, None, :]
        np.add.at(squares, places, weighted @ features.transpose(0, 2, 1))
        if totals is not None:
            means = self.sums(weighted)
            means /= np.sqrt(np.where(totals > 0, totals, 1))
            squares -= means @ means.T
        return squares

    def clustered_squares(self, residuals: Floats, clusters: Ints) -> Floats:
        """The sum over clusters, (P, P), of each one's gradient squared. `residuals` is (K, N)."""
        squares, open_sum, open_cluster = np.zeros((self.size, self.size)), np.zeros(self.size), -1
        for rows, features in self.chunks(np.argsort(clusters, kind="stable")):
            scores = np.column_stack([open_sum, self.sums(features * residuals[:, None, rows])])
            owners = np.append(open_cluster, clusters[rows])
            sums = np.add.reduceat(scores, np.flatnonzero(np.diff(owners, prepend=-2)), axis=1)
            squares += sums[:, :-1] @ sums[:, :-1].T
            open_sum, open_cluster = sums[:, -1], owners[-1]
        return squares + np.outer(open_sum, open_sum)
