"""Times every algorithm on every kind of market, and every command through both interfaces.

Give any of `markets`, `horizons` and `commands` to run those parts alone. All runs use one core.
"""

import json
import sys
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import yaml
from threadpoolctl import threadpool_limits
from timing import PRICEBENCH, at_most, print_table, time_call, time_command

import pricebench
from pricebench.experiment.catalog import FOLDER

ALGORITHMS = yaml.safe_load((FOLDER / "leaderboard.yaml").read_text())["algorithms"]
SHIPPED = {
    "logit": "three-products",
    "ladder": "price-ladder",
    "stock": "scarce-stock",
    "valuations": "valuations",
    "hidden types": "hidden-types",
    "drift": "drift",
    "segments": "four-segments",
    "simplex": "linear-simplex",
    "clusters": "clusters",
}
DRAWN = {
    "type": "logit",
    "alpha": {"type": "normal", "mean": 0, "sd": 1},
    "beta": {"type": "uniform", "low": 0.1, "high": 0.4},
    "gamma": {"type": "uniform", "low": 0, "high": 0.8},
}
SHOP = {"demand": DRAWN, "price_range": [0, 30], "cost": 2, "promotions": "simplex"}
MANY_PRODUCTS = SHOP | {"products": 200}
MANY_DIMENSIONS = SHOP | {"products": 3, "contexts": {"type": "dirichlet", "dimension": 50}}


def shipped(name):
    return str(FOLDER / "markets" / f"{name}.yaml")


def write(folder, environment, algorithms, **keys):
    tree = {"horizon": 20_000, "batch_size": 50, "replications": 1, "unsuited": "skip"} | keys
    path = Path(folder, "experiment.yaml")
    path.write_text(json.dumps(tree | {"environment": environment, "algorithms": algorithms}))
    return path


def run_seconds(environment, algorithm, **keys):
    """CPU time of a whole `run` from Python, output included; None where it is refused."""
    with TemporaryDirectory() as folder:
        path = write(folder, environment, [algorithm], **keys)
        run = partial(pricebench.run, path, Path(folder, "out"), jobs=1, overwrite=True)
        try:
            run(overrides={"horizon": 100})  # compiles
        except pricebench.InputError:
            return None
        seconds = time_call(run, repeats=1).cpu_seconds
        return seconds if seconds > 1 else min(seconds, time_call(run, repeats=2).cpu_seconds)


def market_table():
    markets = {title: (shipped(name), 100_000) for title, name in SHIPPED.items()} | {
        "200 products": (MANY_PRODUCTS, 100_000),
        "50 dimensions": (MANY_DIMENSIONS, 100_000),
        "10 million": (shipped("three-products"), 10**7),
    }

    def cell(algorithm, environment, horizon):
        seconds = run_seconds(environment, algorithm, horizon=horizon)
        return "" if seconds is None else f"{float(f'{1e6 * seconds / horizon:.2g}'):g}"

    def fixed(environment):
        with TemporaryDirectory() as folder:
            best = pricebench.optimum(write(folder, environment, ["oracle"]))
        return {
            "type": "fixed",
            "prices": best.groupby("product", sort=False).price.first().tolist(),
        }

    def rows():
        yield "`fixed`", *(cell(fixed(market[0]), *market) for market in markets.values())
        for algorithm in ["oracle", *ALGORITHMS]:
            name = algorithm if isinstance(algorithm, str) else algorithm["type"]
            yield f"`{name}`", *(cell(algorithm, *market) for market in markets.values())

    print_table(("CPU µs per customer", *markets), rows())


def horizon_table():
    learners = [
        {"type": kind, "model": model}
        for kind in ("greedy", "m3p", "ts-laplace", "ts-langevin")
        for model in ("constant", "linear", "network")
    ]

    def rows():
        for algorithm in [*learners, {"type": "auto"}]:
            short, long = (
                run_seconds(shipped("linear-simplex"), algorithm, horizon=horizon, batch_size=1)
                for horizon in (10_000, 100_000)
            )
            yield (
                ", ".join(algorithm.values()),
                f"{short:.2f} s",
                f"{long:.2f} s",
                *at_most(long / short, 12),
            )

    print_table(("At batch 1", "10,000 customers", "100,000", "Ratio", "Target"), rows())


def command_rows(environment, horizon, replications):
    """For each command: its name, and its seconds from the shell and from Python."""
    with TemporaryDirectory() as folder:
        out, page, log, base = (Path(folder, x) for x in ("out", "page.html", "log.csv", "b.json"))
        path = write(
            folder, environment, ["ts-laplace"], horizon=horizon, replications=replications
        )
        tester = {"algorithms": ["random"], "replications": 1, "horizon": min(horizon, 50_000)}
        pricebench.run(path, Path(folder, "test"), overrides=tester, log=log, jobs=1)
        pricebench.run(path, out, jobs=1)
        pricebench.check(out, base, update=True)
        data = {"choice": "choice", "promotion": "promotion"}
        flags = [f"--{key}={value}" for key, value in data.items()]
        for name, line, call in [
            ("validate", [path], partial(pricebench.validate, path)),
            ("optimum", [path], partial(pricebench.optimum, path)),
            (
                "run",
                [path, "--out", out, "--overwrite", "--jobs", 1],
                partial(pricebench.run, path, out, overwrite=True, jobs=1),
            ),
            ("report", [out], partial(pricebench.report, out)),
            ("report --format html", [out], partial(pricebench.report, out, output=page)),
            ("check", [out, "--baseline", base], partial(pricebench.check, out, base)),
            (
                "fit --common-slopes",
                [log, *flags],
                partial(pricebench.fit, log, **data, common_slopes=True),
            ),
            ("recommend", [log, *flags], partial(pricebench.recommend, log, **data)),
            ("audit", [path, "--quotes", 2000], partial(pricebench.audit, path, quotes=2000)),
        ]:
            python = time_call(call, repeats=2)
            shell = time_command(*PRICEBENCH, *name.split(), *line, repeats=2)
            yield f"`{name}`", f"{shell.seconds:.2f} / {python.seconds:.2f}"


def command_table():
    sizes = {
        "Small": (shipped("three-products"), 2000, 5),
        "200 products": (MANY_PRODUCTS, 50_000, 2),
        "50 dimensions": (MANY_DIMENSIONS, 50_000, 2),
        "10 million customers": (shipped("three-products"), 10**7, 2),
    }
    columns = [dict(command_rows(*size)) for size in sizes.values()]
    rows = ([name, *(column[name] for column in columns)] for name in columns[0])
    print_table(("Seconds, shell / Python", *sizes), rows)


if __name__ == "__main__":
    parts = {"markets": market_table, "horizons": horizon_table, "commands": command_table}
    with threadpool_limits(1):
        for part in sys.argv[1:] or parts:
            parts[part]()
            print()
