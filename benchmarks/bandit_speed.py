"""Customers per second of the menu bandits beside banditlab, mabwiser and vowpalwabbit.

One product, 30 prices, batch size 1. Each peer runs its own choose-and-update loop and is handed
purchase chances and random numbers for free. Ours is a whole `run`, with start-up and files.
Needs `pip install -r benchmarks/requirements.txt`.
"""

import itertools
import math
import random
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import mab_framework as banditlab
import numpy as np
import vowpalwabbit
import yaml
from mabwiser.mab import MAB, LearningPolicy
from timing import at_least, print_table, time_call

from pricebench.api.run import run

ALPHA, BETA, TOP = 3.0, 0.2, 30
ARMS = list(range(TOP))
CHANCES = [1 / (1 + math.exp(BETA * (arm + 1) - ALPHA)) for arm in ARMS]
OUR_CUSTOMERS, PEER_CUSTOMERS = 10_000_000, 5000
TARGET = 20

Loop = Callable[[list[float]], None]


def revenue(arm: int, luck: float) -> float:
    """As a share of the top price."""
    return (arm + 1) / TOP if luck < CHANCES[arm] else 0.0


def banditlab_loop(build: Callable[[], Any], lucks: list[float]) -> None:
    bandit, context = build(), np.ones(1)
    for luck in lucks:
        arm = bandit.select_arm(context)
        bandit.update([{"action": arm, "reward": revenue(arm, luck), "context": context}])


def mabwiser_loop(policy: object, lucks: list[float]) -> None:
    bandit = MAB(ARMS, policy)
    bandit.fit(ARMS, [0.0] * TOP)
    for luck in lucks:
        arm = bandit.predict()
        bandit.partial_fit([arm], [revenue(arm, luck)])


def vowpalwabbit_loop(exploration: str, lucks: list[float]) -> None:
    bandit = vowpalwabbit.Workspace(f"--cb_explore {TOP} {exploration} --quiet")
    for luck in lucks:
        chances = bandit.predict("| c")
        (arm,) = random.choices(ARMS, chances)
        bandit.learn(f"{arm + 1}:{-revenue(arm, luck)}:{chances[arm]} | c")
    bandit.finish()


def peers() -> dict[str, Loop]:
    mean = banditlab.OnlineRidgeRegression(feature_dim=1)
    theirs = {
        "UCB": partial(banditlab.UCBAlgorithm, TOP, mean),
        "epsilon-greedy": partial(banditlab.EpsilonGreedy, TOP, mean),
        "Thompson": partial(banditlab.NonContextualTSBandit, TOP, reward_var=0.05),
    }
    policies = {
        "UCB1": LearningPolicy.UCB1(),
        "epsilon-greedy": LearningPolicy.EpsilonGreedy(),
        "Thompson": LearningPolicy.ThompsonSampling(lambda arm, share: random.random() < share),
    }
    explorations = {"epsilon-greedy": "--epsilon 0.1", "bagging": "--bag 4"}
    return (
        {f"banditlab {name}": partial(banditlab_loop, each) for name, each in theirs.items()}
        | {f"mabwiser {name}": partial(mabwiser_loop, each) for name, each in policies.items()}
        | {
            f"vowpalwabbit {name}": partial(vowpalwabbit_loop, x)
            for name, x in explorations.items()
        }
    )


def our_rate(algorithm: str, folder: Path) -> float:
    demand = {"type": "logit", "alpha": ALPHA, "beta": BETA}
    experiment = {
        "horizon": OUR_CUSTOMERS,
        "batch_size": 1,
        "replications": 1,
        "environment": {"demand": demand, "price_range": [1, TOP]},
        "algorithms": [{"type": algorithm, "grid": TOP}],
    }
    path, attempts = folder / f"{algorithm}.yaml", itertools.count()
    path.write_text(yaml.safe_dump(experiment))
    reading = time_call(
        lambda: run(path, out=folder / f"{algorithm}-{next(attempts)}", jobs=1), repeats=2
    )
    return OUR_CUSTOMERS / reading.cpu_seconds


def rows() -> Iterator[tuple[str, ...]]:
    lucks, fastest = np.random.default_rng(0).random(PEER_CUSTOMERS).tolist(), 0.0
    for name, loop in peers().items():
        rate = PEER_CUSTOMERS / time_call(partial(loop, lucks), repeats=2).cpu_seconds
        fastest = max(fastest, rate)
        yield name, f"{rate:,.0f}", "", ""
    with tempfile.TemporaryDirectory() as folder:
        for algorithm in ("ucb", "epsilon-greedy", "ts-grid"):
            rate = our_rate(algorithm, Path(folder))
            yield f"pricebench {algorithm}", f"{rate:,.0f}", *at_least(rate / fastest, TARGET)


if __name__ == "__main__":
    print_table(("Loop", "Customers per CPU second", "Times the fastest peer", "Target"), rows())
