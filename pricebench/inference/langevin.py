"""Langevin dynamics at a cost per step that does not grow with history.

The negative log posterior is the normal approximation's quadratic plus a remainder. In units of
the standard deviation the quadratic's dynamics are solved exactly, so no step size needs tuning.
The remainder's gradient is small, and a fixed number of random rows estimate it.
"""

import math
from typing import NamedTuple

import numpy as np

from pricebench.arrays import Floats
from pricebench.compiled import copy, kernel, kernel_methods
from pricebench.inference.likelihood import Likelihood
from pricebench.inference.linear_algebra import add_scaled, dot
from pricebench.inference.posterior import Posterior
from pricebench.logit.choice import fill_chances
from pricebench.offers.sales import Sales

ROWS_PER_STEP = 32
MEMORY = 0.8  # the correlation of successive steps under the quadratic alone
MAX_STEPS = 20


@kernel_methods
class Langevin(NamedTuple):
    scale: float  # the square root of the temperature
    steps: int
    rows: int
    memory: float
    limit: float
    position: Floats  # (P,): the chain, in tempered standard deviations from the mode
    force: Floats  # (P,) scratch
    changes: Floats  # (K,) scratch
    chances: Floats  # (K + 1,) scratch

    def observe(self, posterior: Posterior, sales: Sales, customers: int) -> None:
        posterior.absorb(sales, customers)

    def draw(self, posterior: Posterior, center: Floats, shift: Floats) -> None:
        position, force, rng = self.position, self.force, posterior.rng
        algebra, noise = posterior.likelihood.algebra, math.sqrt(1 - self.memory**2)
        copy(posterior.mode, center)
        for _ in range(self.steps):
            for index in range(position.size):
                position[index] = self.memory * position[index] + noise * rng.standard_normal()
            self.locate(posterior, shift)
            self.estimate_remainder(posterior, shift)
            algebra.whiten(posterior.factor, force)
            # Where no customer has bought, the likelihood is a wall; a full push would overshoot.
            push = min((1 - self.memory) / self.scale, self.limit / math.sqrt(dot(force, force)))
            add_scaled(position, -push, force)
        self.locate(posterior, shift)

    def locate(self, posterior: Posterior, shift: Floats) -> None:
        """Fill `shift` with the chain's distance from the mode, in the parameters' own units."""
        for index in range(shift.size):
            shift[index] = self.scale * self.position[index]
        posterior.likelihood.algebra.colour(posterior.factor, shift)

    def estimate_remainder(self, posterior: Posterior, shift: Floats) -> None:
        """Fill `force` from one random row in each of equal stretches of the history."""
        total = posterior.likelihood.rows.size[0]
        count = min(total, self.rows)
        self.force[:] = 0.0
        for stretch in range(count):
            row = int((stretch + posterior.rng.random()) * total / count)
            _add_remainder(self, posterior.likelihood, posterior.mode, shift, row, total / count)


@kernel
def _add_remainder(
    chain: Langevin, likelihood: Likelihood, mode: Floats, shift: Floats, row: int, weight: float
) -> None:
    """Add a row's gradient at the shifted point, less what the quadratic already holds of it."""
    model, at_mode, changes, shifted = (
        likelihood.model,
        likelihood.chances,
        chain.changes,
        chain.chances,
    )
    _, customers = likelihood.predict(mode, row)
    mean_change = 0.0
    for product in range(changes.size):
        changes[product] = model.response(product, shift)
        shifted[product] = likelihood.utilities[product] + changes[product]
        mean_change += at_mode[product] * changes[product]
    fill_chances(shifted, shifted)
    for product in range(changes.size):
        linear = at_mode[product] * (1 + changes[product] - mean_change)
        model.add_derivative(product, weight * customers * (shifted[product] - linear), chain.force)


def build_langevin(posterior: Posterior, inverse_temperature: float, batch_size: int) -> Langevin:
    size, products = posterior.mode.size, posterior.likelihood.utilities.size
    return Langevin(
        scale=inverse_temperature**-0.5,
        steps=min(batch_size, MAX_STEPS),
        rows=ROWS_PER_STEP,
        memory=MEMORY,
        limit=3.0,
        position=np.zeros(size),
        force=np.zeros(size),
        changes=np.zeros(products),
        chances=np.zeros(products + 1),
    )
