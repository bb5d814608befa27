"""How often `check` errs: false alarms on reseeded runs, and misses of a planted doubling.

Each experiment runs under 201 seeds, and each run is checked against a baseline from the one
before, which makes the test unpaired. The doubling is planted by halving one algorithm's
regrets in that baseline.

A harder case follows: twelve algorithms share the chance of a false alarm, and some lock in on
a price. There each check draws its two samples from one pool of replications.
"""

import argparse
from collections import Counter
from dataclasses import replace
from itertools import pairwise
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from timing import print_table

from pricebench.analysis import TOLERANCE
from pricebench.analysis.baseline import record_baseline
from pricebench.analysis.gate import run_gate
from pricebench.analysis.regression import NEGLIGIBLE, Samples, Status, judge
from pricebench.analysis.study import arrange
from pricebench.engine.execution import execute
from pricebench.experiment.plan import load_plan

CASES = {"three-products": 10_000, "coffee": 4000}  # horizons
HARD_CASE, POOL = "classic-rules", 300
REPLICATIONS = 40


def simulate(name, overrides, jobs):
    plan = load_plan(name, [*overrides, "record_every=1e9"])
    with TemporaryDirectory() as scratch:
        return arrange([execute(plan, Path(scratch), jobs=jobs)])


def measure(name, horizon, runs, jobs):
    fixed = [f"horizon={horizon}", f"replications={REPLICATIONS}"]
    study = simulate(name, [*fixed, f"sweep.seed={list(range(runs + 1))}"], jobs)
    every = record_baseline(study.folders[0].manifest)
    codes = {label: Counter() for label in (None, *study.labels)}
    for (_, recorded), (point, _) in pairwise(zip(study.points, every.points, strict=True)):
        for doubled, counts in codes.items():
            before = recorded.model_copy(update={"values": point.values}, deep=True)
            if doubled:
                own = before.algorithms[doubled]
                own.regrets = [regret / 2 for regret in own.regrets]
            baseline = every.model_copy(update={"points": [before]})
            counts[run_gate(replace(study, points=[point]), baseline, TOLERANCE).exit_code] += 1

    for doubled, counts in codes.items():
        fails, undecided, passes = (counts[code] / runs for code in (1, 3, 0))
        target = "at least 95%" if doubled else "at most 2%"
        verdict = "met" if (fails >= 0.95 if doubled else fails <= 0.02) else "MISSED"
        yield (
            f"{name}, {horizon:,} customers",
            f"{doubled} doubled" if doubled else "none",
            *(f"{share:.1%}" for share in (fails, undecided, passes)),
            f"fails {target}: {verdict}",
        )


def resample(runs, jobs):
    entries, rng = (
        simulate(HARD_CASE, [f"replications={POOL}"], jobs).entries,
        np.random.default_rng(0),
    )
    for entry in entries:
        noise, cells = NEGLIGIBLE * entry.optimal_profit, []
        for factor in (1, 2):
            found = Counter(
                judge(Samples(old, factor * new, False, noise), TOLERANCE, len(entries))
                for old, new in rng.choice(entry.regrets, (runs, 2, REPLICATIONS))
            )
            cells += [f"{found[x] / runs:.1%}" for x in (Status.REGRESSED, Status.UNDECIDED)]
        yield entry.label, *cells


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=200)
    parser.add_argument("--jobs", type=int)
    options = parser.parse_args()
    print_table(
        ["experiment", "change", "fails", "undecided", "passes", "target"],
        (row for case in CASES.items() for row in measure(*case, options.runs, options.jobs)),
    )
    print()
    header = [HARD_CASE, "unchanged: fails", "undecided", "doubled: fails", "undecided"]
    print_table(header, resample(options.runs, options.jobs))
