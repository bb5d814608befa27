"""The posterior's compiled steps, for Python that runs between batches."""

import numpy as np
from scipy.linalg import cholesky, lapack

from pricebench.arrays import Floats
from pricebench.compiled import entry, once_typed
from pricebench.inference.inputs import Encoder
from pricebench.inference.likelihood import Likelihood
from pricebench.inference.posterior import Posterior
from pricebench.offers.sales import Sales


@entry
def append(likelihood: Likelihood, sales: Sales) -> None:
    likelihood.append(sales)


@once_typed
@entry
def fold(posterior: Posterior, customers: int, refit: bool) -> None:
    """Make the mode and curvature exact. After the prior or the rows were changed, `refit`."""
    posterior.fold(customers, refit)


def inputs_of(encoder: Encoder, contexts: Floats) -> Floats:
    """The model's inputs, (N, I), for `contexts`, (N, D)."""
    inputs = np.empty((len(contexts), encoder.width()))
    _encode(encoder, np.array(contexts, float, order="C"), inputs)
    return inputs


def gradient_of(likelihood: Likelihood, theta: Floats, first: int = 0) -> Floats:
    """That of the negative log-likelihood of the rows from `first` on, (P,)."""
    gradient = np.zeros(theta.size)
    _add_gradient(likelihood, theta, first, gradient)
    return gradient


def information_of(likelihood: Likelihood, theta: Floats) -> Floats:
    information = np.zeros((theta.size, theta.size))
    _add_information(likelihood, theta, information)
    return symmetric(information)


def inverse(precision: Floats) -> Floats:
    """That of a positive definite matrix, at a third of the cost of a general one."""
    return symmetric(lapack.dpotri(cholesky(precision, check_finite=False))[0])


def symmetric(upper: Floats) -> Floats:
    return np.triu(upper) + np.triu(upper, 1).T


@entry
def _encode(encoder: Encoder, contexts: Floats, inputs: Floats) -> None:
    for row in range(len(contexts)):
        encoder.encode(contexts[row], inputs[row])


@once_typed
@entry
def _add_gradient(likelihood: Likelihood, theta: Floats, first: int, gradient: Floats) -> None:
    likelihood.add_gradient(theta, first, gradient)


@once_typed
@entry
def _add_information(likelihood: Likelihood, theta: Floats, information: Floats) -> None:
    likelihood.add_information(theta, 0, information)
