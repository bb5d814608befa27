"""Times `pricebench report` on 10 million rows, beside pandas reading the same table.

Each is a fresh process, timed whole: the best of three in CPU seconds, with its peak memory.
"""

import argparse
import os
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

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
    ("parquet", 100, 10**7),
    ("csv", 5000, 10**7),
]


def cost(*arguments):
    """CPU seconds and peak megabytes."""
    process = subprocess.Popen([sys.executable, *map(str, arguments)], stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    assert status == 0
    unit = 2**20 if sys.platform == "darwin" else 2**10
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / unit


def measure(table_format, rows, total, jobs):
    with TemporaryDirectory() as scratch:
        experiment, out = Path(scratch, "speed.yaml"), Path(scratch, "results")
        experiment.write_text(EXPERIMENT.format(rows=rows, replications=total // rows // 2))
        options = ["--out", out, "--format", table_format, "--jobs", jobs, "--quiet"]
        cost("-m", "pricebench", "run", experiment, *options)
        table = str(out / f"regret.{table_format}")
        reading = f"import pandas; pandas.read_{table_format}({table!r})"
        ours = min(cost("-m", "pricebench", "report", out) for _ in range(3))
        theirs = min(cost("-c", reading) for _ in range(3))
    print(
        f"{table_format:8}{total:12,}{total // rows:14,}{ours[0]:8.2f} s{ours[1]:6.0f} MB"
        f"{theirs[0]:8.2f} s{theirs[1]:6.0f} MB{ours[0] / theirs[0]:7.2f}",
        flush=True,
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--jobs", type=int, default=os.cpu_count(), help="for making the rows")
    jobs = parser.parse_args().jobs
    print(f"{'format':8}{'rows':>12}{'replications':>14}{'report':>19}{'pandas':>19}{'ratio':>7}")
    for case in CASES:
        measure(*case, jobs)
