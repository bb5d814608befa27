"""Teaches a model-based algorithm sales that it did not make, and asks what it then believes."""

import numpy as np

from pricebench.algorithms.auto.explorer import Explorer
from pricebench.algorithms.learner import Learner
from pricebench.algorithms.protocol import Algorithm, Supervised
from pricebench.arrays import Floats
from pricebench.compiled import copy, entry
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
    algorithm: Algorithm, context: Floats, count: int, rng: np.random.Generator
) -> Floats:
    """Logit coefficients, (count, 3, K), from the normal approximation of the posterior."""
    learner = _learner_of(algorithm)
    noise = rng.standard_normal((count, learner.center.size))
    draws = np.empty((count, 3, learner.shop.cost.size))
    _fill_draws(learner, np.array(context, float), noise, draws)
    return draws


def _learner_of(algorithm: Algorithm) -> Learner:
    policy = algorithm.policy if isinstance(algorithm, Supervised) else algorithm
    learner = policy.learner if isinstance(policy, Explorer) else policy
    assert isinstance(learner, Learner)
    return learner


@entry
def _fill_draws(learner: Learner, context: Floats, noise: Floats, draws: Floats) -> None:
    posterior, likelihood = learner.posterior, learner.posterior.likelihood
    likelihood.encoder.encode(context, learner.inputs)
    for index in range(len(noise)):
        likelihood.algebra.colour(posterior.factor, noise[index])
        likelihood.model.evaluate_near(posterior.mode, noise[index], learner.inputs)
        copy(likelihood.model.coefficients, draws[index])
