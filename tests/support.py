"""Small markets, and simulation without a results folder."""

from typing import NamedTuple

import numpy as np
import yaml
from threadpoolctl import threadpool_limits

from pricebench.engine.replication import Replication
from pricebench.environments.market import Market, Scenario
from pricebench.environments.settings.environment import Environment
from pricebench.experiment.catalog import FOLDER
from pricebench.experiment.description import Experiment
from pricebench.experiment.validation import validate
from pricebench.results.format import TOTALS

THREE_PRODUCTS = {
    "demand": {
        "type": "logit",
        "alpha": [1, 2, 3],
        "beta": [0.1, 0.2, 0.3],
        "gamma": [0.8, 0.5, 0.3],
    },
    "price_range": [0.25, 30],
    "promotions": "simplex",
}


def experiment_tree(**keys):
    return {
        "horizon": 1000,
        "batch_size": 10,
        "replications": 3,
        "environment": THREE_PRODUCTS,
        "algorithms": ["ts-laplace", "greedy"],
    } | keys


def shipped_market(name):
    return yaml.safe_load((FOLDER / "markets" / f"{name}.yaml").read_text())["environment"]


def market_of(environment, horizon=1000, seed=0, replication=0):
    return Market(Scenario(validate(Environment, environment), horizon, seed), replication)


class Trace(NamedTuple):
    totals: dict  # each of TOTALS, (rows,)
    contexts: np.ndarray  # (rows, D)
    prices: np.ndarray  # (rows, K)
    promotions: np.ndarray  # (rows, K)
    optimal_prices: np.ndarray  # (rows, K)
    facts: dict

    @property
    def regret(self):
        return self.facts["cumulative_regret"]


def simulate(algorithm, environment=THREE_PRODUCTS, replication=0, **keys):
    """One replication of one algorithm; `keys` are top-level experiment keys."""
    tree = experiment_tree(environment=environment, algorithms=[algorithm], **keys)
    experiment = validate(Experiment, tree)
    scenario = Scenario(experiment.environment, experiment.horizon, experiment.seed)
    with threadpool_limits(1):
        market = Market(scenario, replication)
        steps = list(Replication(experiment, experiment.algorithms[0], market).run())
    rows = np.concatenate([step.rows for step in steps], axis=1)
    totals, contexts, offers = np.split(
        rows, [len(TOTALS), len(TOTALS) + experiment.environment.dimension]
    )
    return Trace(
        dict(zip(TOTALS, totals, strict=True)),
        contexts.T,
        *np.split(offers.T, 3, axis=1),
        steps[-1].facts,
    )


def mean_regret(algorithm, environment=THREE_PRODUCTS, replications=10, **keys):
    traces = [simulate(algorithm, environment, number, **keys) for number in range(replications)]
    return np.mean([trace.regret for trace in traces])
