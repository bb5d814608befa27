"""`auto` beside the paper's Thompson sampling, on the paper's markets and on random ones."""

import json
import math
import sys
from concurrent.futures import ProcessPoolExecutor

import numpy as np
import pandas as pd
from regrets import FOLDER, PAPER_EXPERIMENTS, Runs, figure_of, log_ratio, mean, ratio
from scipy.stats import binomtest
from timing import at_most, print_table

import pricebench
from pricebench.analysis.estimates import Estimate, mean_of
from pricebench.experiment.generator import in_currency, random_experiment

PAPER_LAPLACE = {"type": "ts-laplace", "name": "ts-paper", "prior": "ridge", "scale": 0.5}
LEARNERS = [
    "ts-laplace", "ts-langevin", "greedy", "m3p", "fpm", "ts-grid", "ucb", "epsilon-greedy",
    "trigger", "explore-then-commit", "binary-search", "elasticity",
]  # fmt: skip
FRESH_SEEDS = range(100_000, 100_200)  # no constant was tuned on these
REPLICATIONS = 3  # per random market
NEGLIGIBLE = 1e-4  # of optimal profit, added to each regret: else a near 0 would rule the mean
AUTHORS_COFFEE, BEST_PEER = 6826, 4425


def paper_rows():
    logs = []
    for experiment in PAPER_EXPERIMENTS:
        Runs(experiment)
        # The paper has no Laplace sampler with contexts, but ours can beat its Langevin there.
        extra = [] if experiment in PAPER_EXPERIMENTS[:3] else [PAPER_LAPLACE]
        if experiment == "clusters":
            extra = [PAPER_LAPLACE | {"model": "network"}]
        runs = Runs(experiment, algorithms=["auto", *extra])
        variants = [label for label in runs.rows.algorithm.unique() if label.startswith("ts-")]
        best = min(variants, key=lambda label: runs.regret(label).mean())
        ours, theirs = runs.regret("auto"), runs.regret(best)
        logs.append(log_ratio(ours, theirs))
        cells = f"{mean(ours):,.0f}", f"{theirs.mean():,.0f}, {best}"
        yield f"`{experiment}`", *cells, *judged(ratio(ours, theirs), 0.8)
    means, errors, degrees = np.array(logs).T
    overall = Estimate(means.mean(), math.hypot(*errors) / len(logs), int(degrees.min()))
    yield "Geometric mean", "", "", *judged(figure_of(overall, np.exp), 0.5)


def other_rows():
    for title, runs, theirs, target in [
        ("`coffee`, the authors' code", Runs("coffee", algorithms=["auto"]), AUTHORS_COFFEE, 0.5),
        ("`peer-market`, the best peer", Runs("peer-market"), BEST_PEER, 0.333),
    ]:
        ours = runs.regret("auto")
        yield title, f"{mean(ours):,.0f}", f"{theirs:,}", *judged(mean(ours / theirs), target)
    runs = Runs("leaderboard")
    runs.rows = runs.rows[runs.rows.environment == "markets/abrupt-change.yaml"]
    ours, theirs = (runs.regret_between(x, 10_000, 20_000) for x in ("auto", "ts-laplace"))
    cells = f"{mean(ours):,.0f}", f"{theirs.mean():,.0f}"
    yield "After an abrupt change, ts-laplace", *cells, *judged(ratio(ours, theirs), 0.5)


def judged(figure, target):
    return f"{figure:.2f}", at_most(figure.value, target)[1]


def random_market(seed):
    """Each algorithm's regret. Only the paper's prior cares that the top price is 30."""
    experiment = random_experiment(seed) | {
        "seed": seed,
        "replications": REPLICATIONS,
        "record_every": 20_000,
        "unsuited": "skip",
        "algorithms": ["auto", PAPER_LAPLACE, *LEARNERS],
    }
    experiment["environment"] = in_currency(experiment["environment"], 30)
    path = FOLDER / "random" / f"{seed}.yaml"
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(experiment))
    totals = pricebench.run(path, path.with_suffix(""), jobs=1).groupby("algorithm").mean()
    return totals.cumulative_regret + NEGLIGIBLE * totals.optimal_profit.abs()


def random_rows():
    with ProcessPoolExecutor() as pool:
        regrets = pd.DataFrame(pool.map(random_market, FRESH_SEEDS))
    for label in ["ts-paper", *LEARNERS]:
        ratios = (regrets.auto / regrets[label]).dropna().to_numpy()
        losses = binomtest(int((ratios > 1.5).sum()), len(ratios))
        low, high = losses.proportion_ci()
        yield (
            label,
            len(ratios),
            f"{figure_of(mean_of(np.log(ratios)), np.exp):.2f}",
            f"{np.median(ratios):.2f}",
            f"{losses.statistic:.1%} ({low:.1%} to {high:.1%})",
        )


if __name__ == "__main__":
    parts = sys.argv[1:] or ["paper", "random"]
    if "paper" in parts:
        header = "Market", "`auto`", "Baseline", "Ratio", "Target"
        print_table(header, (row for rows in (paper_rows, other_rows) for row in rows()))
    if "random" in parts:
        header = "`auto` over", "Markets", "Geometric mean", "Median", "Share over 1.5"
        print_table(header, random_rows())
