"""Langevin dynamics at a cost per step that does not grow with history.

The negative log posterior is the normal approximation's quadratic plus a remainder. In units of
the standard deviation the quadratic's dynamics are solved exactly, so no step size needs tuning.
The remainder's gradient is small, and a fixed number of random rows estimate it.
A network's hidden layers stay as fitted.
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
MAX_PUSH = 1.0  # standard deviations
MAX_STEPS = 10  # per batch; they leave a tenth of the last draw in the next


@kernel_methods
class Langevin(NamedTuple):
    scale: float  # the square root of the temperature
    steps: int
    position: Floats  # the chain's output weights, in tempered standard deviations from the mode
    shift: Floats  # (P,): the same in their own units
    force: Floats  # (P,) scratch
    changes: Floats  # (K,) scratch
    chances: Floats  # (K + 1,) scratch

    def observe(self, posterior: Posterior, sales: Sales, customers: int) -> None:
        posterior.absorb(sales, customers)

    def draw(self, posterior: Posterior, theta: Floats) -> None:
        position, force, rng = self.position, self.force, posterior.rng
        algebra, noise = posterior.likelihood.algebra, math.sqrt(1 - MEMORY**2)
        for _ in range(self.steps):
            for index in range(position.size):
                position[index] = MEMORY * position[index] + noise * rng.standard_normal()
            self.locate(posterior)
            self.estimate_remainder(posterior)
            algebra.whiten(posterior.factor, force)
            # Where no customer has bought, the likelihood is a wall; a full push would overshoot.
            strength = math.sqrt(dot(force[: position.size], force))
            add_scaled(position, -min((1 - MEMORY) / self.scale, MAX_PUSH / strength), force)
        self.locate(posterior)
        copy(posterior.mode, theta)
        add_scaled(theta, 1.0, self.shift)

    def locate(self, posterior: Posterior) -> None:
        """Fill `shift` from `position`."""
        self.shift[:] = 0.0
        add_scaled(self.shift[: self.position.size], self.scale, self.position)
        posterior.likelihood.algebra.colour(posterior.factor, self.shift)

    def estimate_remainder(self, posterior: Posterior) -> None:
        """Fill `force` from one random row in each of equal stretches of the history."""
        total = posterior.likelihood.rows.size[0]
        count = min(total, ROWS_PER_STEP)
        self.force[:] = 0.0
        for stretch in range(count):
            row = int((stretch + posterior.rng.random()) * total / count)
            _add_remainder(self, posterior.likelihood, posterior.mode, row, total / count)


@kernel
def _add_remainder(
    chain: Langevin, likelihood: Likelihood, mode: Floats, row: int, weight: float
) -> None:
    """Add a row's gradient at the shifted point, less what the quadratic already holds of it."""
    model, at_mode = likelihood.model, likelihood.chances
    changes, shifted = chain.changes, chain.chances
    _, customers = likelihood.predict(mode, row)
    mean_change = 0.0
    for product in range(changes.size):
        changes[product] = model.response(product, chain.shift)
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
        position=np.zeros(posterior.likelihood.model.output_weights()),
        shift=np.zeros(size),
        force=np.zeros(size),
        changes=np.zeros(products),
        chances=np.zeros(products + 1),
    )
