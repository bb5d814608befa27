"""Posteriors over invented sales, outside any simulation."""

import numpy as np

from pricebench.compiled import entry
from pricebench.inference.calls import append, fold
from pricebench.inference.inputs import raw_inputs
from pricebench.inference.likelihood import build_likelihood
from pricebench.inference.model import build_model
from pricebench.inference.posterior import HISTORY_ROWS, build_posterior
from pricebench.inference.priors import ridge_prior
from pricebench.offers.sales import Sales
from pricebench.offers.shop import blank_offers


def sales_of(contexts, prices, counts, promotions=0.0):
    offers = blank_offers(len(prices), products=np.shape(prices)[1])
    offers[:, 0], offers[:, 1] = prices, promotions
    return Sales(
        np.array(contexts, float), offers, np.array(counts, float), np.array([len(prices)])
    )


def random_sales(rng, rows, products, dimension):
    return sales_of(
        rng.normal(size=(rows, dimension)),
        rng.uniform(0, 3, (rows, products)),
        rng.multinomial(5, np.full(products + 1, 1 / (products + 1)), rows),
        rng.integers(2, size=(rows, products)),
    )


def empty_posterior(products, dimension, hidden=0, layers=3, precision=2.0, seed=0):
    model = build_model(products, dimension, hidden, layers)
    prior, _ = ridge_prior(model, precision, False)
    encoder = raw_inputs(dimension, intercept=False)
    likelihood = build_likelihood(model, encoder, prior.mean.size, HISTORY_ROWS + 1000)
    return build_posterior(likelihood, prior, np.random.default_rng(seed))


def fitted(sales, **keys):
    posterior = empty_posterior(sales.offers.shape[2], sales.contexts.shape[1], **keys)
    append(posterior.likelihood, sales)
    fold(posterior, int(sales.counts.sum()), True)
    return posterior


def plain_utilities(theta, sales, hidden=0, layers=3):
    """(N, K), written from the model's description alone."""
    inputs, products = sales.contexts, sales.offers.shape[2]
    features = np.stack([inputs] * 3)
    if hidden:
        inner = theta[3 * products * (hidden + 1) :].reshape(layers, hidden, -1)
        units = 1 / (1 + np.exp(-np.einsum("lhi,ni->lnh", inner, inputs)))
        units = np.broadcast_to(units, (3, len(inputs), hidden))
        features = np.concatenate([np.ones((3, len(inputs), 1)), units], axis=2)
    outer = theta[: 3 * products * features.shape[2]].reshape(-1, 3, products)
    alpha, beta, gamma = np.einsum("hnf,fhk->hnk", features, outer)
    return alpha - beta * sales.offers[:, 0] + gamma * sales.offers[:, 1]


def plain_surprise(theta, sales, **shape):
    """The negative log-likelihood."""
    utilities = plain_utilities(theta, sales, **shape)
    weights = np.exp(utilities) * sales.offers[:, 2]
    explained = (sales.counts[:, :-1] * utilities).sum()
    return sales.counts.sum(axis=1) @ np.log1p(weights.sum(axis=1)) - explained


@entry
def absorb(posterior, sales, batch_rows):
    """Feeds the rows batch by batch, as a learner would."""
    size, customers = sales.size[0], 0
    for first in range(0, size, batch_rows):
        rows = slice(first, first + batch_rows)
        sales.size[0] = min(batch_rows, size - first)
        customers += int(sales.counts[rows].sum())
        batch = Sales(sales.contexts[rows], sales.offers[rows], sales.counts[rows], sales.size)
        posterior.absorb(batch, customers)
    sales.size[0] = size
