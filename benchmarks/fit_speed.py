"""Times `fit` beside xlogit on million-row choice logs, then `fit` and `recommend` at two sizes.

Commands and the peer are fresh processes, timed whole, from a CSV file to estimates with errors.
Readings are CPU seconds on one BLAS thread. The gap is the largest relative difference in an
estimate or its error. Needs `pip install -r benchmarks/requirements.txt`.
"""

import compileall
import json
import os
import subprocess
import sys
import time
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from timing import PRICEBENCH, at_least, at_most, print_table, time_call, time_command

os.environ |= {"OPENBLAS_NUM_THREADS": "1", "OMP_NUM_THREADS": "1"}

THIS_SCRIPT = (sys.executable, __file__)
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


def fit_by_xlogit(path, out):
    """Writes its seconds after imports, then the estimates and errors of `fit --common-slopes`."""
    import numpy as np
    import pandas as pd
    from xlogit import MultinomialLogit

    began = time.process_time()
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
    Path(out).write_text(json.dumps([time.process_time() - began, *model.coeff_, *model.stderr]))


def time_in_python(command, path, options):
    """Prints the CPU seconds of a call, once imports and kernels are loaded."""
    import pricebench

    call = partial(getattr(pricebench, command), path, **json.loads(options))
    print(time_call(call, repeats=2).cpu_seconds)


def printed_by(*command):
    process = subprocess.run(list(map(str, command)), capture_output=True, check=True)
    return json.loads(process.stdout or "null")


def command_line(command, path, options):
    flags = [f"--{key.replace('_', '-')}={value}" for key, value in options.items()]
    return (*PRICEBENCH, command, path, *flags, "--format=json")


def shown(reading):
    return f"{reading.cpu_seconds:.2f} s, {reading.megabytes:.0f} MB"


def beside_xlogit(folder):
    for name, options in (("long", LONG), ("wide", WIDE)):
        path, theirs_file = folder / f"{name}.csv", folder / "xlogit.json"
        command = (*command_line("fit", path, options), "--common-slopes")
        rows = printed_by(*command)["estimates"][1:]
        ours = time_command(*command, repeats=2)
        theirs = time_command(*THIS_SCRIPT, "fit_by_xlogit", path, theirs_file, repeats=2)
        found = [row[key] for key in ("estimate", "standard_error") for row in rows]
        their_call, *expected = json.loads(theirs_file.read_text())
        pairs, keywords = zip(found, expected, strict=True), options | {"common_slopes": True}
        our_call = printed_by(*THIS_SCRIPT, "time_in_python", "fit", path, json.dumps(keywords))
        yield (
            name,
            shown(ours),
            shown(theirs),
            *at_least(theirs.cpu_seconds / ours.cpu_seconds, 2),
            f"{their_call / our_call:.1f}",
            *at_most(ours.megabytes / theirs.megabytes, 1),
            f"{max(abs(x / y - 1) for x, y in pairs):.0e}",
        )


def across_inputs(folder):
    for label, name, options in (
        ("1,000 purchases", "small", WIDE | {"outside_share": 0.5}),
        ("A million purchases", "wide", WIDE | {"outside_share": 0.5}),
        ("A million buy-or-not, 5 segments", "test", TEST),
        ("100 products, 1,000 weeks", "weekly", WEEKLY),
    ):
        path = folder / f"{name}.csv"
        floor = time_command(sys.executable, "-c", f"import pandas; pandas.read_csv({str(path)!r})")
        for command in ("fit", "recommend"):
            call = printed_by(*THIS_SCRIPT, "time_in_python", command, path, json.dumps(options))
            whole = time_command(*command_line(command, path, options), repeats=1)
            ratio = whole.cpu_seconds / floor.cpu_seconds
            yield label, f"`{command}`", f"{call:.3f} s", shown(whole), f"{ratio:.1f}"


if __name__ == "__main__":
    if len(sys.argv) > 1:
        globals()[sys.argv[1]](*sys.argv[2:])
    else:
        # As installing does, and did for the peer.
        compileall.compile_dir(Path(__file__).parents[1] / "pricebench", quiet=1)
        with TemporaryDirectory() as scratch:
            # In a child, since a process starts with its parent's peak memory.
            printed_by(*THIS_SCRIPT, "write_logs", scratch)
            header = "A million rows|`fit`|xlogit|Speed-up|Target|After imports|Memory|Target|Gap"
            print_table(header.split("|"), beside_xlogit(Path(scratch)))
            print()
            header = "Log|Command|Python call|Command line|Over a script that only reads it"
            print_table(header.split("|"), across_inputs(Path(scratch)))
