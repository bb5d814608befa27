"""Times `pricebench report` on 10 million rows, beside pandas reading the same table.

Each is a fresh process, timed whole: the best of three, with its peak memory.
"""

import argparse
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from timing import PRICEBENCH, at_most, print_table, time_command

EXPERIMENT = """
horizon: {rows}
replications: {replications}
environment:
  demand: {{type: logit, alpha: 1, beta: 0.1}}
  price_range: [0, 30]
algorithms: [random, {{type: fixed, prices: 12}}]
"""
# The format, rows per replication, and rows in all.
CASES = [
    ("parquet", 5000, 10**6),
    ("parquet", 5000, 10**7),
    ("parquet", 500, 10**7),
    ("csv", 5000, 10**7),
]


def measure(table_format, rows, total, jobs):
    with TemporaryDirectory() as scratch:
        experiment, out = Path(scratch, "speed.yaml"), Path(scratch, "results")
        experiment.write_text(EXPERIMENT.format(rows=rows, replications=total // rows // 2))
        options = ["--out", out, "--format", table_format, *(["--jobs", jobs] if jobs else [])]
        time_command(*PRICEBENCH, "run", experiment, *options, repeats=1)
        table = str(out / f"regret.{table_format}")
        ours = time_command(*PRICEBENCH, "report", out)
        theirs = time_command(
            sys.executable, "-c", f"import pandas; pandas.read_{table_format}({table!r})"
        )
    costs = (
        f"{x.seconds:.2f} s, {x.cpu_seconds:.2f} CPU s, {x.megabytes:,.0f} MB"
        for x in (ours, theirs)
    )
    ratio = max(ours.seconds / theirs.seconds, ours.cpu_seconds / theirs.cpu_seconds)
    return table_format, f"{total:,}", f"{total // rows:,}", *costs, *at_most(ratio, 3)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--jobs", type=int, help="for making the rows")
    jobs = parser.parse_args().jobs
    header = ["format", "rows", "replications", "report", "pandas", "worse ratio", "target"]
    print_table(header, (measure(*case, jobs) for case in CASES))
