"""How much a customer's own offer tells of their context."""

import math

import numpy as np

from pricebench.algorithms.protocol import Algorithm
from pricebench.algorithms.quotes import Quoting
from pricebench.arrays import Floats
from pricebench.auditing.evidence import (
    Sample,
    epsilon_bound,
    exact_epsilon,
    most_telling,
    offer_features,
)
from pricebench.auditing.stage import Script, Stage
from pricebench.environments.contexts import Population
from pricebench.environments.partition import partition_of, spread_out

MAX_PROBES = 32
MAX_RUNS = 50  # per sample, however short the horizon


def exact_quote_epsilon(stage: Stage, quotes: int) -> float | None:
    """The largest log ratio among the public sample's contexts; None where chances are unknown."""
    contexts, ratios = stage.seller.population.contexts, []
    if not stage.seller.has_contexts:
        return 0.0

    def watch(algorithm: Algorithm) -> None:
        if isinstance(algorithm, Quoting):
            ratios.append(exact_epsilon(algorithm.log_chances()))

    stage.play(Script(contexts, np.zeros(1, np.int64)), stage.fresh_seed(), watch)
    if ratios:
        picks = np.arange(min(stage.seller.horizon, quotes)) % len(contexts)
        stage.play(Script(contexts, picks), stage.fresh_seed(), watch)
        return max(ratios)
    if stage.section.knows_demand:
        # It plays the best offer, so two contexts with different ones are told apart for sure.
        truth = stage.market.truth
        demand = truth.demand(contexts, truth.stages(np.zeros(len(contexts), np.int64)))
        if np.ptp(stage.market.best_outcomes(demand).offers, axis=0).any():
            return math.inf
    return None


def sampled_quote_epsilon(stage: Stage, quotes: int) -> float:
    """Half the quotes find the two contexts and then the event that tell most; half count it."""
    probes = probe_contexts(stage.seller.population)
    if len(probes) == 1:
        return 0.0
    event = most_telling(_sample(stage, probes, quotes // 4))
    # A learner that meets these two alone may make other offers, so the event is chosen again.
    pair = probes[[event.likelier, event.rarer]]
    event = most_telling(_sample(stage, pair, quotes // 4))
    return epsilon_bound(event, _sample(stage, pair, quotes // 2))


def probe_contexts(population: Population) -> Floats:
    """A few contexts that lie far apart."""
    contexts, weights = population
    if len(contexts) <= MAX_PROBES:
        return contexts
    units = partition_of(population, 1).units
    return contexts[spread_out(Population(contexts / units, np.ones_like(weights)), MAX_PROBES)]


def _sample(stage: Stage, probes: Floats, quotes: int) -> Sample:
    """Contexts are drawn by lot, so nothing that the algorithm has learned can depend on them."""
    length = min(stage.seller.horizon, quotes)
    picks = stage.rng.integers(len(probes), size=(min(quotes // length, MAX_RUNS), length))
    offers = [stage.play(Script(probes, run), stage.fresh_seed()) for run in picks]
    return Sample(picks.ravel(), offer_features(np.concatenate(offers)))
