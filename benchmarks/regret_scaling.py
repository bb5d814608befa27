"""How regret grows in the `scaling` experiment, beside the paper's bound of d K sqrt(T)."""

import json

import numpy as np
from regrets import Runs, figure_of, jackknife
from timing import print_table

BOUND = {"Products, K": 1, "Context dimensions, d": 1, "Horizon, T": 0.5}


def exponents(totals):
    """From regressing the logarithm of mean regret on those of K, d and T."""
    keys = ["environment.products", "environment.contexts.weights", "horizon"]
    regrets = totals.pivot(index=keys, columns="replication", values="cumulative_regret")
    sizes = [(k, len(json.loads(weights)), t, np.e) for k, weights, t in regrets.index]
    return [
        figure_of(jackknife(lambda *means, row=row: row @ np.log(means), *regrets.to_numpy()))
        for row in np.linalg.pinv(np.log(sizes))[:3]
    ]


if __name__ == "__main__":
    totals = Runs("scaling").rows.query("t == horizon")
    columns = {label: exponents(rows) for label, rows in totals.groupby("algorithm", sort=False)}
    rows = (
        (name, bound, *(f"{figure:.2f}" for figure in figures))
        for (name, bound), *figures in zip(BOUND.items(), *columns.values(), strict=True)
    )
    print_table(("Exponent of", "Bound", *(f"`{label}`" for label in columns)), rows)
