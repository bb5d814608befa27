"""How often `check` errs: false alarms on reseeded runs, and misses of a planted doubling.

Each experiment runs under 201 seeds, and each run is checked against a baseline from the one
before, which makes the test unpaired. The doubling is planted by halving one algorithm's
regrets in that baseline.
"""

import argparse
from collections import Counter
from dataclasses import replace
from itertools import pairwise
from pathlib import Path
from tempfile import TemporaryDirectory

from timing import print_table

from pricebench.analysis import TOLERANCE
from pricebench.analysis.baseline import record_baseline
from pricebench.analysis.gate import run_gate
from pricebench.analysis.study import arrange
from pricebench.engine.execution import execute
from pricebench.experiment.plan import load_plan

CASES = {"three-products": 10_000, "coffee": 4000}  # horizons
REPLICATIONS = 40


def measure(name, horizon, runs, jobs):
    fixed = [f"horizon={horizon}", f"replications={REPLICATIONS}", "record_every=1e9"]
    plan = load_plan(name, [*fixed, f"sweep.seed={list(range(runs + 1))}"])
    with TemporaryDirectory() as scratch:
        study = arrange([execute(plan, Path(scratch), jobs=jobs)])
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


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=200)
    parser.add_argument("--jobs", type=int)
    options = parser.parse_args()
    print_table(
        ["experiment", "change", "fails", "undecided", "passes", "target"],
        (row for case in CASES.items() for row in measure(*case, options.runs, options.jobs)),
    )
