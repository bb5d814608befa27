"""The posterior's compiled steps, for Python that runs between batches."""

import numpy as np

from pricebench.arrays import Floats
from pricebench.compiled import entry
from pricebench.inference.likelihood import Likelihood
from pricebench.inference.posterior import Posterior
from pricebench.offers.sales import Sales


@entry
def append(likelihood: Likelihood, sales: Sales) -> None:
    likelihood.append(sales)


@entry
def refit(posterior: Posterior, customers: int) -> None:
    """Fit all rows afresh, as is needed after the prior or the rows were changed."""
    posterior.fold(customers, True)


def derivatives(likelihood: Likelihood, theta: Floats, first: int) -> tuple[Floats, Floats]:
    """The gradient, (P,), and information, (P, P), of the rows from `first` on."""
    gradient, information = np.zeros(theta.size), np.zeros((theta.size, theta.size))
    _add_derivatives(likelihood, theta, first, gradient, information)
    return gradient, symmetric(information)


def symmetric(upper: Floats) -> Floats:
    return np.triu(upper) + np.triu(upper, 1).T


@entry
def _add_derivatives(
    likelihood: Likelihood, theta: Floats, first: int, gradient: Floats, information: Floats
) -> None:
    likelihood.add_gradient(theta, first, gradient)
    likelihood.add_information(theta, first, information)
