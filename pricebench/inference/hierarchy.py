"""Learns the relative prior's variances from the sales: how alike products and contexts are.

This is empirical Bayes under the normal approximation. A variance that the sales do not support
shrinks toward zero, which pools products, or switches a group of features off.
"""

from typing import NamedTuple

import numpy as np

from pricebench.arrays import Floats
from pricebench.inference import priors
from pricebench.inference.calls import fold, inverse, symmetric
from pricebench.inference.changes import Change
from pricebench.inference.inputs import Encoder
from pricebench.inference.posterior import Posterior
from pricebench.inference.priors import Normal, Typical
from pricebench.offers.shop import Shop

LOG_VARIANCE_SD = 2.0  # how far a variance is expected to be from its starting value
MAX_PASSES = 8
SETTLED = 0.3  # the largest step in a log variance
BESIDE_GROUPS = 0.5  # scales the linear features' spreads where there are groups too
MOVE = np.array([[1.0, 1.0], [0.4, 0.3], [0.4, 0.3], [0.2, 0.3]])  # as priors.OVERALL, per size
MOVE_BY_CONTEXT = 0.3


class Evidence(NamedTuple):
    """The log-likelihood `pull'x - x'information x / 2`."""

    information: Floats  # (P, P)
    pull: Floats  # (P,)


class Hierarchy:
    """The constant, the linear features and the groups each have variances shaped as OVERALL."""

    def __init__(self, shop: Shop, encoder: Encoder) -> None:
        groups = len(encoder.centers)
        linear = priors.BY_CONTEXT * (BESIDE_GROUPS if groups else 1)
        kinds = (1, priors.OVERALL), (encoder.columns.size, linear), (groups, priors.BY_CONTEXT)
        self.sizes = [size for size, _ in kinds if size]
        self.start = np.log([spreads**2 for size, spreads in kinds if size])
        self.log_variances = self.start.copy()
        self.typical = Typical(shop)
        self.prior = self._normal()

    def tune(self, posterior: Posterior) -> None:
        """Just after a fold: fit the variances, and put the new prior under the posterior."""
        recent, earlier = (
            self._evidence(normal) for normal in (posterior.summary, posterior.prior)
        )
        for _ in range(MAX_PASSES):
            step = self._step(recent)
            self.log_variances += step
            self.prior = self._normal()
            if np.abs(step).max() < SETTLED:
                break
        self._combine(earlier, posterior.prior)
        self._combine(recent, posterior.summary)
        posterior.mode[:] = posterior.summary.mean
        posterior.factor[:] = np.linalg.cholesky(posterior.summary.precision).T
        posterior.progress.refit_information = 2 * np.log(np.diag(posterior.factor)).sum()

    def forget(self, posterior: Posterior, change: Change, customers: int) -> None:
        """Let the sales before `change` speak only of demand as it was, give or take the move."""
        rows, first = posterior.likelihood.rows, change.mark.row
        total = int(rows.size[0])
        rows.size[0] = change.before.row
        fold(posterior, change.before.customers, True)
        information, pull = self._evidence(posterior.summary)
        spreads = change.size * np.array([1.0] + [MOVE_BY_CONTEXT] * (sum(self.sizes) - 1))
        move = np.kron(np.diag(spreads**2), self.typical.covariance(MOVE**2))
        blur = np.linalg.inv(np.eye(len(move)) + information @ move)
        self._combine(Evidence(blur @ information, blur @ pull), posterior.prior)
        for column in (rows.contexts, rows.offers, rows.counts):
            column[: total - first] = column[first:total]
        rows.size[0] = total - first
        fold(posterior, customers, True)

    def _normal(self) -> Normal:
        kinds = [
            np.linalg.inv(self.typical.covariance(np.exp(logs))) for logs in self.log_variances
        ]
        return self.typical.normal(list(np.repeat(kinds, self.sizes, axis=0)))

    def _evidence(self, belief: Normal) -> Evidence:
        """What `belief` holds beyond the prior."""
        precision, prior = symmetric(belief.precision), self.prior
        pull = precision @ belief.mean - prior.precision @ prior.mean
        return Evidence(precision - prior.precision, pull)

    def _combine(self, evidence: Evidence, belief: Normal) -> None:
        """Make `belief` the prior with `evidence`."""
        prior, precision = self.prior, symmetric(evidence.information + self.prior.precision)
        belief.precision[:] = precision
        belief.mean[:] = np.linalg.solve(precision, evidence.pull + prior.precision @ prior.mean)

    def _step(self, evidence: Evidence) -> Floats:
        """A damped Newton step in the log variances, up their posterior."""
        prior, features = self.prior, sum(self.sizes)
        covariance = inverse(evidence.information + prior.precision)
        offsets = covariance @ (evidence.pull - evidence.information @ prior.mean)
        precisions, remaining = (
            np.einsum("fafb->fab", matrix.reshape((features, len(matrix) // features) * 2))
            for matrix in (prior.precision, covariance)
        )
        pulls = precisions @ offsets.reshape(features, -1, 1)
        # Per variance: the squared deviations seen, and those that it would lead one to expect.
        seen, expected = (
            np.exp(self.log_variances) * self._traces(blocks)
            for blocks in (pulls * pulls.mT, precisions - precisions @ remaining @ precisions)
        )
        restoring = (self.start - self.log_variances) / LOG_VARIANCE_SD**2
        stiffness = np.maximum(seen, expected) / 2 + 1 / LOG_VARIANCE_SD**2
        return ((seen - expected) / 2 + restoring) / stiffness

    def _traces(self, blocks: Floats) -> Floats:
        """Traces, (kinds, 4, 2), of `blocks`, (F, 3K, 3K), times each variance's covariance."""
        moves = self.typical.moves
        totals = np.add.reduceat(blocks, np.cumsum([0, *self.sizes[:-1]]))
        parts = (totals, totals * self.typical.same_product)
        return np.stack([((moves @ part) * moves).sum(axis=2) for part in parts], axis=2)
