"""Times `fit` beside xlogit on million-row choice logs, then `fit` and `recommend` at two sizes.

Commands and the peer are fresh processes, timed whole, from a CSV file to estimates with errors.
Each reading is the better of two, in CPU seconds on one BLAS thread. Needs `pip install xlogit`.
"""

import json
import os
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

os.environ |= {"OPENBLAS_NUM_THREADS": "1", "OMP_NUM_THREADS": "1"}

PRODUCTS = ["a", "b", "c", "d"]
LONG = {"product": "product", "period": "visit", "choice": "chosen", "promotion": "promotion"}
WIDE = {"choice": "choice", "promotion": "promotion"}
TEST = {"choice": "bought", "context": "segment"}
WEEKLY = {"product": "product", "period": "week", "quantity": "units"}


def write_logs(folder):
    import numpy as np
    import pandas as pd
    import pyarrow as pa
    import pyarrow.csv

    rng = np.random.default_rng(0)

    def save(name, columns):
        pyarrow.csv.write_csv(pa.Table.from_pandas(pd.DataFrame(columns)), Path(folder, name))

    def choices(count):
        prices = rng.uniform(1, 5, (count, 4)).round(2)
        promoted = (rng.random((count, 4)) < 0.2).astype(int)
        utilities = [0, 0.5, 1, -0.5] - [0.6, 0.8, 1, 0.5] * prices + 0.5 * promoted
        return prices, promoted, (utilities + rng.gumbel(size=prices.shape)).argmax(axis=1)

    prices, promoted, chosen = choices(250_000)
    long = {"visit": np.arange(250_000).repeat(4), "product": PRODUCTS * 250_000}
    long |= {"price": prices.ravel(), "promotion": promoted.ravel()}
    save("long.csv", long | {"chosen": np.eye(4, dtype=int)[chosen].ravel()})
    for name, count in (("wide", 10**6), ("small", 1000)):
        prices, promoted, chosen = choices(count)
        wide = {f"price.{x}": column for x, column in zip(PRODUCTS, prices.T, strict=True)}
        wide |= {f"promotion.{x}": column for x, column in zip(PRODUCTS, promoted.T, strict=True)}
        save(f"{name}.csv", wide | {"choice": np.array(PRODUCTS)[chosen]})
    prices, segments = rng.uniform(1, 5, 10**6).round(2), rng.integers(5, size=10**6)
    bought = (1 + 0.3 * segments - prices + rng.logistic(size=10**6) > 0).astype(int)
    save("test.csv", {"price": prices, "segment": segments, "bought": bought})
    prices = rng.uniform(1, 5, 100 * 1000).round(2)
    weekly = {"week": np.arange(1000).repeat(100), "product": np.tile(np.arange(1, 101), 1000)}
    units = np.exp(9 - prices + rng.normal(0, 0.3, prices.size)).round()
    save("weekly.csv", weekly | {"price": prices, "units": units})


def fit_by_xlogit(path):
    """Prints the estimates and errors of `fit --common-slopes`, in its order."""
    import numpy as np
    import pandas as pd
    from xlogit import MultinomialLogit

    frame = pd.read_csv(path)
    if "visit" in frame:
        prices, promoted, chosen = (frame[x].to_numpy() for x in ("price", "promotion", "chosen"))
    else:
        prices, promoted = (frame.filter(like=x).to_numpy().ravel() for x in ("price", "promotion"))
        chosen = np.column_stack([frame["choice"] == x for x in PRODUCTS]).ravel()
    del frame
    visits, products = np.divmod(np.arange(len(prices)), 4)
    features = np.column_stack([*(products == x for x in (1, 2, 3)), -prices, promoted])
    model = MultinomialLogit()
    model.fit(features, chosen, list("bcdpf"), alts=products, ids=visits, verbose=0)
    print(json.dumps([*model.coeff_, *model.stderr]))


def time_in_python(command, path, options):
    """Prints the CPU seconds of a call, once imports and kernels are loaded."""
    import pricebench

    for _ in range(2):
        start = time.process_time()
        getattr(pricebench, command)(path, **json.loads(options))
    print(time.process_time() - start)


def cost(*arguments, repeats=2):
    """A fresh Python's CPU seconds, peak megabytes and output."""
    readings = []
    for _ in range(repeats):
        command = [sys.executable, *map(str, arguments)]
        with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as child:
            printed = child.stdout.read()
            _, status, usage = os.wait4(child.pid, 0)
        assert status == 0, command
        unit = 2**20 if sys.platform == "darwin" else 2**10
        readings.append((usage.ru_utime + usage.ru_stime, usage.ru_maxrss / unit, printed))
    return min(readings)


def through_cli(command, path, options, *more):
    flags = [f"--{key.replace('_', '-')}={value}" for key, value in options.items()]
    return cost("-m", "pricebench", command, path, *flags, *more, "--format=json")


def beside_xlogit(folder):
    print("| A million rows | `fit` | xlogit | Speed-up (target 2) | Memory (target 1) ", end="")
    print("| Largest gap in estimates | in errors |\n|---|---|---|---|---|---|---|")
    for name, options in (("long", LONG), ("wide", WIDE)):
        path = folder / f"{name}.csv"
        ours = through_cli("fit", path, options, "--common-slopes")
        theirs = cost(__file__, "fit_by_xlogit", path)
        rows = json.loads(ours[2])["estimates"][1:]
        found = [row[key] for key in ("estimate", "standard_error") for row in rows]
        gaps = [abs(x / y - 1) for x, y in zip(found, json.loads(theirs[2]), strict=True)]
        print(
            f"| {name} | {ours[0]:.2f} s, {ours[1]:.0f} MB | {theirs[0]:.2f} s, {theirs[1]:.0f} MB "
            f"| {theirs[0] / ours[0]:.2f} | {ours[1] / theirs[1]:.2f} "
            f"| {max(gaps[:5]):.0e} | {max(gaps[5:]):.0e} |",
            flush=True,
        )


def across_inputs(folder):
    print("\n| Log | Command | Command line | Python call | Over `pandas.read_csv` in a process |")
    print("|---|---|---|---|---|")
    for label, name, options in (
        ("1,000 choices", "small", WIDE | {"outside_share": 0.5}),
        ("A million choices", "wide", WIDE | {"outside_share": 0.5}),
        ("A million buy-or-not, 5 segments", "test", TEST),
        ("100 products, 1,000 weeks", "weekly", WEEKLY),
    ):
        path = folder / f"{name}.csv"
        floor = cost("-c", f"import pandas; pandas.read_csv({str(path)!r})")[0]
        for command in ("fit", "recommend"):
            seconds, memory, _ = through_cli(command, path, options)
            call = cost(__file__, "time_in_python", command, path, json.dumps(options), repeats=1)
            print(
                f"| {label} | `{command}` | {seconds:.2f} s, {memory:.0f} MB "
                f"| {float(call[2]):.3f} s | {seconds / floor:.1f} |",
                flush=True,
            )


if __name__ == "__main__":
    if len(sys.argv) > 1:
        globals()[sys.argv[1]](*sys.argv[2:])
    else:
        with TemporaryDirectory() as scratch:
            # In a child, since a process starts with its parent's peak memory.
            cost(__file__, "write_logs", scratch, repeats=1)
            beside_xlogit(Path(scratch))
            across_inputs(Path(scratch))
