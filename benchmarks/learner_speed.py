"""Times the Thompson samplers beside plain NumPy versions, and beside the authors' own code.

Ours is a whole `pricebench.run` on one core, with its output written and read back. Start-up is
apart: see start_up.py. The authors' times were measured once, halfway through each horizon, on
commit 5768b40 of erfanloghmani/adaptive-exploration-prices-promotions.
"""

from functools import partial
from tempfile import TemporaryDirectory

import numpy as np
import numpy_learners
from regrets import settings_of, shipped_algorithm
from threadpoolctl import threadpool_limits
from timing import at_least, print_table, time_call

import pricebench

# Experiment, label, their milliseconds per customer, and our goal for the ratio.
AUTHORS = [
    ("coffee", "ts-laplace", 19, 10_000),
    ("coffee-batch-10", "ts-laplace", 34, 10_000),
    ("coffee-batch-10", "ts-langevin", 89, 1000),
    ("linear-segments", "ts-langevin", 390, 1000),
    ("coffee-seasons", "ts-langevin", 680, 1000),
    ("clusters", "ts-separate", 1050, 1000),
]


def ours(experiment, label, horizon, replications):
    """CPU microseconds, and realised profit, per customer."""
    algorithms = [shipped_algorithm(experiment, label)]
    overrides = {"horizon": horizon, "replications": replications, "algorithms": algorithms}
    with TemporaryDirectory() as out:
        run = partial(pricebench.run, experiment, out, overrides=overrides, jobs=1, overwrite=True)
        seconds = time_call(run, repeats=2).cpu_seconds
        profit = pricebench.read(out).query(f"t == {horizon}").realized_profit.mean()
    return 1e6 * seconds / (horizon * replications), profit / horizon


def plain(learner, experiment, horizon):
    environment, profits = settings_of(experiment).environment, []
    demand = environment.demand
    truth = np.array(np.broadcast_arrays(demand.alpha, demand.beta, demand.gamma), float)
    truth = np.moveaxis(truth, 2, 0) if environment.contexts else truth
    run = partial(learner, truth, *environment.price_range, horizon)
    seconds = time_call(lambda: profits.append(run()), repeats=1).cpu_seconds
    return 1e6 * seconds / horizon, profits[0]


def numpy_rows():
    for learner, experiment, horizon, replications, target in [
        (numpy_learners.laplace, "three-products", 10_000, 40, 100),
        (numpy_learners.langevin, "linear-segments", 500, 20, None),
        (numpy_learners.langevin, "linear-segments", 2000, 20, 300),
    ]:
        label = f"ts-{learner.__name__}"
        readings = (
            ours(experiment, label, horizon, replications),
            plain(learner, experiment, horizon),
        )
        cells = (f"{micros:,.2f} µs; earns {profit:.2f}" for micros, profit in readings)
        speed_up = readings[1][0] / readings[0][0]
        verdict = at_least(speed_up, target)[1] if target else ""
        yield f"`{experiment}`, {label}", f"{horizon:,}", *cells, f"{speed_up:,.0f}", verdict


def authors_rows():
    for experiment, label, milliseconds, target in AUTHORS:
        settings = settings_of(experiment)
        replications = settings.replications if settings.batch_size > 1 else 2
        micros, _ = ours(experiment, label, settings.horizon, replications)
        speed_up = 1000 * milliseconds / micros
        cells = f"{micros:,.2f} µs", f"{milliseconds:,} ms", f"{speed_up:,.0f}"
        yield f"`{experiment}`, {label}", *cells, at_least(speed_up, target)[1]


if __name__ == "__main__":
    with threadpool_limits(1):
        print_table(("Run", "Horizon", "Ours", "NumPy", "Ratio", "Target"), numpy_rows())
        print()
        print_table(("Run", "Ours", "Authors' code", "Ratio", "Target"), authors_rows())
