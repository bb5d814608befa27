"""The paper's Langevin sampler to the letter: every step rereads every sale."""

import math
from typing import NamedTuple

import numpy as np

from pricebench.arrays import Floats
from pricebench.compiled import copy, kernel_methods
from pricebench.inference.posterior import Posterior
from pricebench.offers.sales import Sales


@kernel_methods
class ExactLangevin(NamedTuple):
    inverse_temperature: float
    steps: int  # per customer
    step_size: float  # divided by the number of customers so far
    theta: Floats  # (P,)

    def observe(self, posterior: Posterior, sales: Sales, customers: int) -> None:
        posterior.likelihood.append(sales)
        theta, gradient, size = self.theta, posterior.vectors[1], self.step_size / customers
        noise = math.sqrt(2 * size / self.inverse_temperature)
        for _ in range(self.steps * (customers - posterior.progress.folded_customers)):
            posterior.objective(posterior.prior, 0, theta, gradient)
            for index in range(theta.size):
                theta[index] += noise * posterior.rng.standard_normal() - size * gradient[index]
        posterior.progress.folded_customers = customers

    def draw(self, posterior: Posterior, theta: Floats) -> None:
        copy(self.theta, theta)


def starting_point(model: str, posterior: Posterior) -> Floats:
    """Where the authors start: 0 without contexts, 1 for linear weights, small for a network."""
    size = posterior.mode.size
    if model == "network":
        bound = posterior.likelihood.model.hidden**-0.5
        return posterior.rng.uniform(-bound, bound, size)
    return np.full(size, float(model == "linear"))
