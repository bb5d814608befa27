"""The figures that describe one entry."""

import math
import statistics
from typing import Any

from pricebench.analysis.estimates import mean_of
from pricebench.analysis.study import Entry

CHECKPOINTS = (10, 25, 50, 100)  # percent of the horizon
MAX_LATENESS = 1.25  # a row at up to this many times a checkpoint's customers stands for it

# The facts that are reported as their mean over replications, where they exist.
AVERAGED = (
    "price_volatility",
    "cpu_seconds",
    "churned_customers",
    "stock_outs",
    "sold_out_customers",
    "grid_loss",
)
# Each gives two figures against a benchmark's total profit: its name, the fact, and its sign.
BENCHMARKS = (("alpha", "single_offer_profit", 1), ("private_regret", "best_private_profit", -1))

# One row of a table of figures. None is a figure that does not exist.
Record = dict[str, Any]


def summarise(entry: Entry) -> Record:
    regret, optimal, regrets = entry.regret, entry.optimal_profit, entry.regrets
    low, high = regret.interval()
    record: Record = entry.values | {
        "algorithm": entry.label,
        "replications": len(regrets),
        "complete": len(regrets) >= entry.series.replications,
        "horizon": entry.horizon,
        "cumulative_regret": regret.mean,
        "regret_low": low,
        "regret_high": high,
        "median_regret": statistics.median(regrets.tolist()),
        "worst_regret": float(regrets.max()),
        "worst_replication": entry.replications[regrets.argmax()],
        "optimal_profit": optimal,
        "expected_profit": optimal - regret.mean,
        "share_of_optimal": entry.share_of_optimal,
    }
    if curve := entry.curve:
        simple = curve.simple.mean
        for percent in CHECKPOINTS:
            step = curve.step_at(percent / 100)
            is_near = curve.times[step] <= MAX_LATENESS * entry.horizon * percent / 100
            record[f"simple_regret_{percent}"] = float(simple[step]) if is_near else None
        record["growth_exponent"] = curve.growth_exponent()
    for name in filter(entry.has, AVERAGED):
        record[name] = math.fsum(entry.fact(name).tolist()) / len(regrets)
    for name, fact, sign in BENCHMARKS:
        if entry.has(fact):
            gap = mean_of(sign * (entry.profits - entry.fact(fact)))
            record[name] = gap.mean
            record[f"{name}_low"], record[f"{name}_high"] = gap.interval()
    if entry.has("epsilon"):
        record["epsilon"] = _guarantee(entry, "epsilon")
        record["learner_epsilon"] = _guarantee(entry, "learner_epsilon")
    return record


def _guarantee(entry: Entry, name: str) -> float | None:
    """The epsilon that holds in every replication, if any does."""
    weakest = float(entry.fact(name).max())
    return weakest if math.isfinite(weakest) else None
