"""Teaches a model-based algorithm sales that it did not make, and asks what it then believes."""

from collections.abc import Iterator

import numpy as np
from scipy.linalg import solve_triangular

from pricebench.algorithms.auto.explorer import Explorer
from pricebench.algorithms.learner import Learner
from pricebench.algorithms.protocol import Algorithm, Supervised
from pricebench.arrays import Floats
from pricebench.compiled import entry, specialise
from pricebench.inference.calls import append, fold
from pricebench.inference.exact_langevin import ExactLangevin
from pricebench.inference.posterior import HISTORY_ROWS
from pricebench.offers.sales import Sales

NETWORK_REFITS = 10  # one refit of a network takes only a few steps


def prime(algorithm: Algorithm, sales: Sales) -> Algorithm:
    """The algorithm before its first customer, having learned from a log of any length."""
    learner = _learner_of(algorithm)
    posterior, state = learner.posterior, learner.state
    rows, done = posterior.likelihood.rows, 0
    while done < sales.size[0]:
        if rows.size[0] == HISTORY_ROWS:
            posterior.prior.mean[:], posterior.prior.precision[:] = posterior.summary
            rows.size[0] = 0
        count = min(HISTORY_ROWS, sales.size[0] - done)
        contexts, offers, counts = (
            np.array(part[done : done + count], float) for part in sales[:3]
        )
        append(posterior.likelihood, Sales(contexts, offers, counts, np.array([count])))
        state.head_start += int(np.ceil(counts.sum()))
        for _ in range(NETWORK_REFITS if posterior.likelihood.model.hidden else 1):
            fold(posterior, int(state.head_start), True)
        done += count
    if done:
        state.explore_until = 0
        state.exploit_until *= learner.round_length == 0
        if isinstance(learner.sampler, ExactLangevin):
            learner.sampler.theta[:] = posterior.mode
    if isinstance(algorithm, Supervised):
        return Supervised(algorithm.revise(0), algorithm.revise)
    return algorithm


def belief_draws(
    algorithm: Algorithm, contexts: Floats, count: int, rng: np.random.Generator
) -> Iterator[Floats]:
    """For each of `contexts`, (S, D), logit coefficients, (3, K, count), drawn from the posterior.

    They are from its normal approximation, and the same parameter vectors serve every context.
    """
    learner = _learner_of(algorithm)
    posterior, products = learner.posterior, learner.shop.cost.size
    noise = rng.standard_normal((posterior.mode.size, count))
    shifts = solve_triangular(posterior.factor, noise, check_finite=False)
    slopes = np.empty((3, products, posterior.mode.size))
    linearise = specialise(_linearise, learner, contexts[0], slopes)
    for context in contexts:
        linearise(learner, context, slopes)
        yield posterior.likelihood.model.coefficients[..., None] + np.tensordot(slopes, shifts, 1)


def _learner_of(algorithm: Algorithm) -> Learner:
    policy = algorithm.policy if isinstance(algorithm, Supervised) else algorithm
    learner = policy.learner if isinstance(policy, Explorer) else policy
    assert isinstance(learner, Learner)
    return learner


@entry
def _linearise(learner: Learner, context: Floats, slopes: Floats) -> None:
    """Evaluate the model at the mode, and fill `slopes`, (3, K, P), with its derivatives."""
    model, mode = learner.posterior.likelihood.model, learner.posterior.mode
    learner.posterior.likelihood.encoder.encode(context, learner.inputs)
    model.evaluate(mode, learner.inputs)
    slopes[:] = 0.0
    for head in range(3):
        model.loadings[:] = 0.0
        model.loadings[head] = 1.0
        model.differentiate(mode, learner.inputs)
        for product in range(slopes.shape[1]):
            model.add_derivative(product, 1.0, slopes[head, product])
