"""Regret at the paper's settings beside that of the authors' code, and of the exact sampler.

The authors' figures were measured once, on commit 5768b40 of
erfanloghmani/adaptive-exploration-prices-promotions, with its own configurations.
"""

import numpy as np
from regrets import Runs, figure_of, mean, shipped_algorithm
from timing import print_table

from pricebench.analysis.estimates import Estimate, mean_of, welch

# Experiment, label, horizon, and their mean regret, its standard error and replications.
AUTHORS = [
    ("three-products", "ts-laplace", 5000, 3563, 480, 6),
    ("coffee", "ts-laplace", 20_000, 6826, 345, 40),
    ("coffee", "greedy", 20_000, 11_798, 1351, 8),
    ("coffee", "m3p", 20_000, 14_458, 1096, 3),
    ("coffee-batch-10", "ts-laplace", 5000, 2619, 272, 6),
    ("linear-segments", "ts-langevin", 2000, 2172, 371, 3),
    ("linear-simplex", "ts-langevin", 2000, 1273, 44, 3),
    ("coffee-seasons", "ts-langevin", 2000, 2016, 86, 3),
    ("clusters", "ts-separate", 2000, 2407, 38, 3),
]
REPLICATIONS = 40
EXACT_REPLICATIONS = 4  # each takes minutes


def regret_of(experiment, label, horizon, replications, **keys):
    name = "-".join([label, *keys.values()])
    algorithm = shipped_algorithm(experiment, label) | keys | {"name": name}
    folder = f"{experiment}-{horizon}-beside-authors"
    runs = Runs(
        experiment, folder, horizon=horizon, replications=replications, algorithms=[algorithm]
    )
    return mean_of(runs.regret(name))


def against(ours, other):
    low, high = welch(ours, other).interval()
    return "worse" if low > 0 else "better" if high < 0 else "level"


def rows():
    for experiment, label, horizon, regret, error, replications in AUTHORS:
        authors = Estimate(regret, error, replications - 1)
        ours = regret_of(experiment, label, horizon, REPLICATIONS)
        cells = [f"{figure_of(authors):,.0f}", f"{figure_of(ours):,.0f}: {against(ours, authors)}"]
        if horizon == 2000:
            exact = regret_of(experiment, label, horizon, EXACT_REPLICATIONS, gradient="exact")
            cells += [f"{figure_of(exact):,.0f}: {against(exact, authors)}", against(ours, exact)]
        yield f"`{experiment}`, {label}", f"{horizon:,}", *cells, *[""] * (4 - len(cells))


def worst_season():
    algorithm = {"type": "ts-langevin", "inverse_temperature": 1, "prior": "ridge"}
    algorithms = [algorithm | {"random_offers": 8}]
    runs = Runs("coffee-seasons", "worst-season", replications=100, algorithms=algorithms)
    regrets = runs.regret("ts-langevin")
    print(
        f"\ncoffee-seasons, 100 replications: mean regret {mean(regrets):,.0f}, median "
        f"{np.median(regrets):,.0f}, worst {regrets.max():,.0f}, which still earns "
        f"{runs.share('ts-langevin').min():.1%} of the optimum."
    )


if __name__ == "__main__":
    header = "Run", "Horizon", "Authors' code", "Ours", "Ours, exact gradient", "Fast against exact"
    print_table(header, rows())
    worst_season()
