"""What knowing each product's demand better would be worth, as the forms of an `Explorer`."""

import numpy as np

from pricebench.algorithms.auto.audience import Audience
from pricebench.algorithms.learner import Learner, raise_slopes
from pricebench.arrays import Floats
from pricebench.compiled import copy, entry, once_typed
from pricebench.inference.calls import information_of, inverse, symmetric
from pricebench.inference.priors import SlopeFloor
from pricebench.logit.choice import BETA, expected_margin, fill_chances, fill_utilities
from pricebench.logit.optimum import best_logit_offer
from pricebench.offers.sales import Sales
from pricebench.offers.shop import ON_SALE, Shop, blank_offers

# Quadrature for a standard normal error, less the node at zero, where there is no regret.
ERRORS = np.array([-2.4, -1.2, 1.2, 2.4])
CHANCES = np.array([0.035, 0.2, 0.2, 0.035])


def value_forms(learner: Learner, audience: Audience) -> tuple[Floats, float]:
    """`Explorer.forms`, and the regret that is there to save; both per valued customer."""
    inputs, weights = audience.inputs, audience.shares
    (count, features), products = inputs.shape, learner.shop.cost.size
    covariance = _covariance_after(learner, inputs, audience.free)
    by_product = covariance.reshape((features, 3, products) * 2)
    own = np.einsum("fakgbk->fgkab", by_product)
    pairs = (inputs[:, :, None] * inputs[:, None]).reshape(count, -1)
    local = (pairs @ own.reshape(features**2, -1)).reshape(count, products, 3, 3)

    # A standard deviation of error in beta, or in gamma, with what goes along in the other two.
    variances = local.diagonal(axis1=2, axis2=3)[..., BETA:]
    _, regrets = _respond(learner, inputs, local[:, :, BETA:] / np.sqrt(variances)[..., None])
    # Regret is taken to grow with the squared error, which makes it `trace(stakes @ covariance)`.
    rates = (weights[:, None, None] * regrets / variances).transpose(2, 1, 0)
    stakes = (rates @ pairs).reshape(-1, features, features)
    rows = covariance.reshape(features, 3 * products, -1)[:, products:].transpose(1, 0, 2)
    values = np.tensordot(rows, stakes @ rows, axes=([0, 1], [0, 1])).reshape(by_product.shape)

    parts = values.transpose(0, 3, 2, 5, 1, 4), own[:, :, :, None]
    forms = np.concatenate(parts, axis=3).reshape(features, features, -1)
    # The explorer reads each pair of features once.
    forms += forms.transpose(1, 0, 2) * (1 - np.eye(features))[..., None]
    return forms, float(weights @ regrets.sum(axis=(1, 2)))


def _covariance_after(learner: Learner, inputs: Floats, customers: Floats) -> Floats:
    """The posterior's, once that many more customers with each of `inputs` had greedy offers."""
    posterior = learner.posterior
    offers, regrets = _respond(
        learner, inputs, np.zeros((len(inputs), len(learner.shop.cost), 0, 3))
    )
    counts = np.zeros((len(inputs), regrets.shape[1] + 1))
    counts[:, -1] = customers  # information does not depend on what they choose
    free = posterior.likelihood._replace(
        rows=Sales(inputs, offers, counts, np.array([len(inputs)]))
    )
    precision = symmetric(posterior.summary.precision) + information_of(free, posterior.mode)
    return inverse(precision)


def _respond(learner: Learner, inputs: Floats, errors: Floats) -> tuple[Floats, Floats]:
    """The greedy offers, (C, 3, K), and their expected regrets, (C, K, M).

    Each regret is under a normal error in one product's coefficients, along `errors`, (C, K, M, 3).
    """
    count, products = errors.shape[:2]
    weights = learner.posterior.mode.reshape(inputs.shape[1], -1)
    believed = (inputs @ weights).reshape(count, 3, products)
    offers, regrets = blank_offers(count, products=products), np.zeros(errors.shape[:3])
    offers[:, ON_SALE] = learner.pacer.stock > 0
    _fill_regrets(
        learner.shop, learner.pacer.cost, learner.floor, believed, np.ascontiguousarray(errors),
        offers, regrets, np.zeros((2, 3, products)), np.zeros(products + 1),
    )  # fmt: skip
    return offers, regrets


@once_typed
@entry
def _fill_regrets(
    shop: Shop,
    cost: Floats,
    floor: SlopeFloor,
    believed: Floats,
    errors: Floats,
    offers: Floats,
    regrets: Floats,
    scratch: Floats,
    chances: Floats,
) -> None:
    truth, better = scratch[0], scratch[1]
    for context in range(len(offers)):
        offer = offers[context]
        raise_slopes(believed[context], floor)
        guess = best_logit_offer(believed[context], shop, cost, 0.0, offer)
        copy(offer, better)
        for product in range(cost.size):
            for kind in range(errors.shape[2]):
                for node in range(ERRORS.size):
                    copy(believed[context], truth)
                    for head in range(3):
                        truth[head, product] += ERRORS[node] * errors[context, product, kind, head]
                    raise_slopes(truth, floor)
                    best = best_logit_offer(truth, shop, cost, guess, better)
                    fill_utilities(truth, offer, chances)
                    fill_chances(chances, chances)
                    regret = best - expected_margin(chances, offer, cost)
                    regrets[context, product, kind] += CHANCES[node] * max(regret, 0.0)
