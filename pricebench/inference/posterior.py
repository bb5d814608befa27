"""The posterior's mode and curvature, kept current at a cost that does not grow with history.

Three steps, each rarer and dearer than the one before:

- A new batch moves the mode by one Newton step, with the curvature as it was.
- Once those steps add up, the rows since the last *fold* are fitted exactly, against a normal
  summary of all the rest, and join that summary.
- Once the customers or their information have grown by a fixed factor, all rows are *refitted*.
"""

from typing import Any, NamedTuple

import numpy as np

from pricebench.arrays import Floats
from pricebench.compiled import copy, counters, kernel_methods
from pricebench.inference.likelihood import Likelihood
from pricebench.inference.linear_algebra import add_scaled, dot, log_determinant
from pricebench.inference.priors import Normal
from pricebench.offers.sales import Sales

HISTORY_ROWS = 65_536  # past this, the oldest sales live on only in a normal summary
FOLD_GROWTH = 1.1  # in customers
REFIT_GROWTH = 2.0  # in customers
REFIT_INFORMATION = 0.25  # in log-determinant per parameter
TOLERANCE = 1e-4  # squared Newton step, in standard deviations, per parameter
NETWORK_TOLERANCE = 2e-3
STEPS_PER_CURVATURE = 5
MAX_CURVATURES = 50
MAX_NETWORK_CURVATURES = 3
MAX_HALVINGS = 40
SHAKE = 0.2  # standard deviations


@kernel_methods
class Posterior(NamedTuple):
    likelihood: Likelihood
    prior: Normal  # with the rows that have left the history
    summary: Normal  # the prior and the folded rows
    mode: Floats  # (P,)
    factor: Floats  # (P, P): the Cholesky factor of the summary's precision
    curvature: Floats  # (P, P) scratch
    vectors: Floats  # (4, P) scratch
    progress: Any
    rng: np.random.Generator

    def absorb(self, sales: Sales, customers: int) -> None:
        """Take in a batch; `customers` counts all so far."""
        likelihood, progress, step = self.likelihood, self.progress, self.vectors[0]
        first = likelihood.rows.size[0]
        likelihood.append(sales)
        step[:] = 0.0
        likelihood.add_gradient(self.mode, first, step)
        # On average, the squared step is the share by which the batch adds to the curvature.
        progress.moved += self.newton_step(step)
        is_full = likelihood.rows.size[0] >= HISTORY_ROWS
        is_stale = not progress.moved < max(0.5, 0.02 * self.mode.size)
        if not (is_stale or is_full or customers >= FOLD_GROWTH * progress.folded_customers):
            add_scaled(self.mode, -1.0, step)
            return
        self.fold(customers, is_full or self.needs_refit(customers))
        if is_full:
            copy(self.summary.mean, self.prior.mean)
            copy(self.summary.precision, self.prior.precision)
            likelihood.rows.size[0] = progress.folded_rows = 0

    def needs_refit(self, customers: int) -> bool:
        progress, likelihood = self.progress, self.likelihood
        is_nearly_full = REFIT_GROWTH * likelihood.rows.size[0] > HISTORY_ROWS  # that brings one
        if customers >= REFIT_GROWTH * progress.refit_customers and not is_nearly_full:
            return True
        # A network's information swings with its weights, whatever the sales.
        growth = log_determinant(self.factor) - progress.refit_information
        return growth > REFIT_INFORMATION * self.mode.size and not likelihood.model.hidden

    def fold(self, customers: int, refit: bool) -> None:
        """Fit the unfolded rows exactly, or all rows, and make the result the summary."""
        progress = self.progress
        if refit and self.likelihood.model.hidden:
            # Hidden units that the prior drew together would never part by themselves.
            self.perturb(self.mode, SHAKE, self.mode.size)
        self.converge(self.prior if refit else self.summary, 0 if refit else progress.folded_rows)
        copy(self.mode, self.summary.mean)
        copy(self.curvature, self.summary.precision)
        progress.moved = 0.0
        progress.folded_rows, progress.folded_customers = self.likelihood.rows.size[0], customers
        if refit:
            progress.refit_customers = customers
            progress.refit_information = log_determinant(self.factor)

    def converge(self, base: Normal, first: int) -> None:
        """Move `mode` to the minimum of `base` plus the rows from `first` on.

        Curvature costs many times what a gradient does, so several steps share one.
        """
        likelihood, mode = self.likelihood, self.mode
        step, gradient = self.vectors[0], self.vectors[1]
        is_network = likelihood.model.hidden > 0
        tolerance = mode.size * (NETWORK_TOLERANCE if is_network else TOLERANCE)
        value = self.objective(base, first, mode, gradient)
        for _ in range(MAX_NETWORK_CURVATURES if is_network else MAX_CURVATURES):
            for _ in range(STEPS_PER_CURVATURE):
                copy(gradient, step)
                decrement = self.newton_step(step)
                if not decrement > tolerance / 4:
                    break
                value = self.descend(base, first, value, decrement)
            copy(base.precision, self.curvature)
            likelihood.add_information(mode, first, self.curvature)
            likelihood.algebra.factorise(self.curvature, self.factor)
            copy(gradient, step)
            if not self.newton_step(step) > tolerance:
                if not is_network:
                    add_scaled(mode, -1.0, step)
                return

    def descend(self, base: Normal, first: int, value: float, decrement: float) -> float:
        """Take as much of the Newton step as really lowers the objective; return its new value."""
        step, gradient, trial = self.vectors[0], self.vectors[1], self.vectors[2]
        length = 1.0
        for _ in range(MAX_HALVINGS):
            copy(self.mode, trial)
            add_scaled(trial, -length, step)
            lower = self.objective(base, first, trial, gradient)
            if lower <= value - 0.1 * length * decrement:
                copy(trial, self.mode)
                return lower
            # The minimum of the parabola through what is known, within safe limits.
            ratio = length * decrement / (2 * (lower - value + length * decrement))
            length *= min(ratio, 0.5) if ratio > 0.1 else 0.1
        return self.objective(base, first, self.mode, gradient)

    def objective(self, base: Normal, first: int, theta: Floats, gradient: Floats) -> float:
        """The negative log posterior, up to a constant. Fills `gradient`."""
        offset = self.vectors[3]
        copy(theta, offset)
        add_scaled(offset, -1.0, base.mean)
        self.likelihood.algebra.multiply(base.precision, offset, gradient)
        penalty = dot(offset, gradient) / 2
        return penalty + self.likelihood.add_gradient(theta, first, gradient)

    def newton_step(self, gradient: Floats) -> float:
        """Turn a gradient into the step to subtract; return its squared length in deviations."""
        self.likelihood.algebra.whiten(self.factor, gradient)
        decrement = dot(gradient, gradient)
        self.likelihood.algebra.colour(self.factor, gradient)
        return decrement

    def perturb(self, theta: Floats, scale: float, count: int) -> None:
        """Add `scale` times the normal approximation's error in the first `count` parameters.

        The factor is triangular, so that is their error given the rest.
        """
        shift = self.vectors[0]
        for index in range(shift.size):
            shift[index] = self.rng.standard_normal() if index < count else 0.0
        self.likelihood.algebra.colour(self.factor, shift)
        add_scaled(theta, scale, shift)


def build_posterior(likelihood: Likelihood, prior: Normal, rng: np.random.Generator) -> Posterior:
    mean, precision = prior
    factor = np.ascontiguousarray(np.linalg.cholesky(precision).T)
    return Posterior(
        likelihood,
        Normal(mean.copy(), precision.copy()),
        Normal(mean.copy(), precision.copy()),
        mode=mean.copy(),
        factor=factor,
        curvature=np.empty_like(precision),
        vectors=np.zeros((4, mean.size)),
        progress=counters(
            moved=0.0, folded_rows=0, folded_customers=0, refit_customers=0, refit_information=0.0
        ),
        rng=rng,
    )
