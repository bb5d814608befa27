"""Learns the relative prior's variances from the sales: how alike products and contexts are.

This is empirical Bayes under the normal approximation. A variance that the sales do not support
shrinks toward zero, which pools products, or switches a group of features off. The slope that all
products share is fitted along with the variances, under a log-normal prior, and sets their scale.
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
from pricebench.logit.choice import BETA
from pricebench.offers.sales import Sales
from pricebench.offers.shop import Shop

LOG_VARIANCE_SD = 2.0  # how far a variance is expected to be from its starting value
MAX_PASSES = 8
SETTLED = 0.3  # the largest step in a log variance
BESIDE_GROUPS = 0.5  # scales the linear features' spreads where there are groups too
MOVE = np.array([[1.0, 1.0], [0.4, 0.3], [0.4, 0.3], [0.2, 0.3]])  # as priors.OVERALL, per size
MOVE_BY_CONTEXT = 0.3
# The more customers buy, the steeper demand must be for the best prices to lie within their range.
TYPICAL_NON_BUYERS = 0.8
STEEPENING = 0.5  # the power of their share; 1 if the prices so far had been optimal
MIN_STEEPNESS = 0.1


class Evidence(NamedTuple):
    """The log-likelihood `pull'x - x'information x / 2`."""

    information: Floats  # (P, P)
    pull: Floats  # (P,)


class Hierarchy:
    """The constant, the linear features and the groups each have variances shaped as OVERALL."""

    def __init__(self, shop: Shop, encoder: Encoder, mean_inputs: Floats) -> None:
        groups = len(encoder.centers)
        linear = priors.BY_CONTEXT * (BESIDE_GROUPS if groups else 1)
        kinds = (1, priors.OVERALL), (encoder.columns.size, linear), (groups, priors.BY_CONTEXT)
        self.sizes = [size for size, _ in kinds if size]
        self.start = np.log([spreads**2 for size, spreads in kinds if size])
        self.log_variances = self.start.copy()
        self.shop, self.mean_inputs, self.steepness = shop, mean_inputs, 1.0
        self.typical = Typical(shop)
        self.prior = self._normal()

    def tune(self, posterior: Posterior) -> None:
        """Just after a fold: fit the variances, and put the new prior under the posterior."""
        recent, earlier = (
            self._evidence(normal) for normal in (posterior.summary, posterior.prior)
        )
        expected = _expected_steepness(posterior.likelihood.rows)
        for _ in range(MAX_PASSES):
            covariance = inverse(recent.information + self.prior.precision)
            offsets = covariance @ (recent.pull - recent.information @ self.prior.mean)
            step, rise = self._step(offsets, covariance), self._rise(self.prior.mean + offsets)
            self.log_variances += step
            self.steepness *= rise
            self.typical = Typical(self.shop, self.steepness, expected)
            self.prior = self._normal()
            if max(np.abs(step).max(), abs(np.log(rise**2))) < SETTLED:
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

    def _rise(self, theta: Floats) -> float:
        """A damped factor for `steepness`, toward the slopes that `theta` gives on average."""
        weights = theta.reshape(self.mean_inputs.size, 3, -1)
        slopes = np.tensordot(self.mean_inputs, weights, 1)[BETA]
        rise = np.clip(np.mean(slopes / self.typical.slopes), 0.6, 2)
        return float(max(rise, MIN_STEEPNESS / self.steepness))

    def _step(self, offsets: Floats, covariance: Floats) -> Floats:
        """A damped Newton step in the log variances, given the posterior about the prior's mean."""
        prior, features = self.prior, sum(self.sizes)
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
        step = ((seen - expected) / 2 + restoring) / stiffness
        # Once these spreads had shrunk, no offer would be tried that could prove them wrong.
        step[0, 2:] = np.maximum(step, self.start - self.log_variances)[0, 2:]
        step[0, 1:3, 0] = 0.0  # the shared slope's spread follows `steepness` alone
        return step

    def _traces(self, blocks: Floats) -> Floats:
        """Traces, (kinds, 4, 2), of `blocks`, (F, 3K, 3K), times each variance's covariance."""
        moves = self.typical.moves
        totals = np.add.reduceat(blocks, np.cumsum([0, *self.sizes[:-1]]))
        parts = (totals, totals * self.typical.same_product)
        return np.stack([((moves @ part) * moves).sum(axis=2) for part in parts], axis=2)


def _expected_steepness(rows: Sales) -> float:
    counts = rows.counts[: rows.size[0]]
    non_buyers = (counts[:, -1].sum() + 10 * TYPICAL_NON_BUYERS) / (counts.sum() + 10)
    return float((TYPICAL_NON_BUYERS / max(non_buyers, 0.1)) ** STEEPENING)
