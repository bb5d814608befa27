"""Draws from the normal approximation at the posterior's mode."""

from typing import NamedTuple

from pricebench.arrays import Floats
from pricebench.compiled import copy, kernel_methods
from pricebench.inference.posterior import Posterior
from pricebench.offers.sales import Sales


@kernel_methods
class Laplace(NamedTuple):
    """At scale 0 every draw is the mode."""

    scale: float

    def observe(self, posterior: Posterior, sales: Sales, customers: int) -> None:
        posterior.absorb(sales, customers)

    def draw(self, posterior: Posterior, theta: Floats) -> None:
        """Fill `theta`, (P,). A network's hidden layers stay as fitted."""
        copy(posterior.mode, theta)
        if self.scale:
            posterior.perturb(theta, self.scale, posterior.likelihood.model.output_weights())
