"""Reruns sections 5 and 7 of Jain et al. (2023), and sets their claims beside our figures.

Results stay in results/studies, where `pricebench report` reads them. A second call resumes.
"""

import math
import time

import numpy as np
from regrets import PAPER_EXPERIMENTS, Figure, Runs, mean, ratio
from timing import print_table

import pricebench


def about(claimed, figure, spec):
    """The paper states a figure: does our interval hold it?"""
    verdict = "holds" if figure.low <= claimed <= figure.high else "fails"
    if verdict == "fails" and figure.low * claimed > 0:
        verdict = "larger" if figure.value > claimed else "smaller"
    return f"{claimed:{spec}}", f"{figure:{spec}}", verdict


def within(low, high, figure, spec=".2f"):
    """The paper states a bound: does our interval lie inside it?"""
    is_inside = low <= figure.low and figure.high <= high
    is_outside = figure.high < low or high < figure.low
    claimed = f"{low:{spec}} to {high:{spec}}"
    if math.isinf(low) or math.isinf(high):
        claimed = f"over {low:{spec}}" if math.isinf(high) else f"under {high:{spec}}"
    verdict = "holds" if is_inside else "fails" if is_outside else "undecided"
    return claimed, f"{figure:{spec}}", verdict


def exactly(claimed, ours):
    """The paper cuts or rounds to cents."""
    return f"{claimed:.2f}", f"{ours:.3f}", "holds" if abs(ours - claimed) < 0.01 else "fails"


def lead(runs, first, second):
    """In percentage points of the optimal profit."""
    return mean(100 * (runs.share(first) - runs.share(second)))


def more_regret(runs, first, second):
    return within(1, math.inf, ratio(runs.regret(first), runs.regret(second)))


def late_ratio(runs, first, second):
    return ratio(runs.late_regret(first), runs.late_regret(second))


def growth(runs, label):
    """The b for which regret grows as t^b over the second half."""
    return Figure(*np.log2(ratio(runs.regret(label), runs.regret(label, runs.horizon // 2))))


def mean_offer(runs, column, rows):
    offers = pricebench.read(runs.folder, "offers").query(rows)
    return mean(offers.groupby("replication")[column].mean())


def three_products(runs):
    best, ts = pricebench.optimum("three-products"), "ts-laplace"
    yield "Optimal profit", *exactly(10.5, best.profit[0])
    for product, price in enumerate((20.5, 15.5, 13.83)):
        yield f"Optimal price {product + 1}", *exactly(price, best.price[product])
    yield "TS's lead over Greedy", *about(6, lead(runs, ts, "greedy"), ".1f")
    yield "TS's regret is about constant: exponent", *within(-math.inf, 0.5, growth(runs, ts))
    yield "Greedy's is linear: exponent", *within(0.9, 1.1, growth(runs, "greedy"))
    yield (
        "Simple regret, Greedy over TS",
        *within(10, math.inf, late_ratio(runs, "greedy", ts), ".0f"),
    )
    rows = f"algorithm == '{ts}' and 10000 < t <= 20000"
    promoted = mean_offer(runs, f"promotion.{best['product'][0]}", rows)
    yield (
        "How often TS promotes product 1, customers 10,000 to 20,000",
        *within(0.9, math.inf, promoted),
    )


def coffee(runs):
    yield "Highest optimal price", *exactly(27.28, pricebench.optimum("coffee").price.max())
    yield "TS's lead over Greedy", *about(3, lead(runs, "ts-laplace", "greedy"), ".1f")
    yield "TS's lead over M3P", *about(5, lead(runs, "ts-laplace", "m3p"), ".1f")
    early = ratio(runs.regret("greedy", 1000), runs.regret("ts-laplace", 1000))
    yield "Regret at 1,000, Greedy over TS", *within(-math.inf, 1, early)


def coffee_batch_10(runs):
    for name in ("Laplace", "Langevin"):
        figure = lead(runs, f"ts-{name.lower()}", "greedy")
        yield f"{name}'s lead over Greedy", *within(2.7, math.inf, figure, ".1f")
    alike = ratio(runs.regret("ts-langevin"), runs.regret("ts-laplace"))
    yield "Regret, Langevin over Laplace", *about(1, alike, ".2f")


def linear(runs, least_late_ratio):
    ts = "ts-langevin"
    yield "Regret, context-blind over TS", *more_regret(runs, "context-blind", ts)
    yield "Regret, Greedy over TS", *more_regret(runs, "greedy", ts)
    yield "Regret, M3P over TS", *more_regret(runs, "m3p", ts)
    late = late_ratio(runs, "greedy", ts)
    yield "Simple regret, Greedy over TS", *within(least_late_ratio, math.inf, late, ".1f")


def linear_segments(runs):
    yield from linear(runs, 3)
    yield "Regret, M3P over Greedy", *more_regret(runs, "m3p", "greedy")
    yield "TS's lead over Greedy", *about(15, lead(runs, "ts-langevin", "greedy"), ".1f")
    seventh = pricebench.optimum("linear-segments").iloc[6]
    yield "Product 7's optimal price in segment 1", *exactly(12.94, seventh.price)
    rows = "algorithm == 'ts-langevin' and t >= 19000 and `context.c1` == 1"
    price = mean_offer(runs, f"price.{seventh['product']}", rows)
    yield "TS's mean price for it from customer 19,000", *about(12.94, price, ".2f")


def linear_simplex(runs):
    yield from linear(runs, 3)
    yield "Regret, M3P over Greedy", *more_regret(runs, "m3p", "greedy")
    yield "TS's lead over Greedy", *about(2.23, lead(runs, "ts-langevin", "greedy"), ".2f")


def linear_box(runs):
    yield from linear(runs, 2)


def coffee_seasons(runs):
    ts, quarters = "ts-langevin", (10_000, 20_000, 30_000)
    share = ratio(runs.regret(ts), runs.regret("greedy"))
    saved = Figure(*(100 * (1 - x) for x in (share.value, share.high, share.low)))
    yield "Percent less regret for TS than for Greedy", *about(49.49, saved, ".1f")
    yield "TS's lead over Greedy", *about(4.2, lead(runs, ts, "greedy"), ".1f")
    yield "Regret, M3P over Greedy", *more_regret(runs, "m3p", "greedy")
    after, before = (
        sum(runs.regret_between(ts, t + shift, t + shift + 400) for t in quarters)
        for shift in (0, -400)
    )
    yield (
        "TS's regret just after a new quarter, over just before",
        *within(1, math.inf, ratio(after, before), ".1f"),
    )


def clusters(runs):
    ts = "ts-separate"
    yield "Regret, linear model over network", *more_regret(runs, "ts-linear", ts)
    yield "Regret, shared over separate layers", *more_regret(runs, "ts-shared", ts)
    yield "Simple regret, Greedy over TS", *about(2, late_ratio(runs, "greedy", ts), ".1f")
    yield "TS's lead over Greedy", *about(7.83, lead(runs, ts, "greedy"), ".2f")
    yield "TS's lead over M3P", *about(4.31, lead(runs, ts, "m3p"), ".2f")


CLAIMS = (
    three_products, coffee, coffee_batch_10,
    linear_segments, linear_simplex, linear_box, coffee_seasons, clusters,
)  # fmt: skip


def rows():
    for experiment, claims in zip(PAPER_EXPERIMENTS, CLAIMS, strict=True):
        for place, cells in enumerate(claims(Runs(experiment))):
            yield "" if place else f"`{experiment}`", *cells


if __name__ == "__main__":
    began = time.perf_counter()
    print_table(("Experiment", "Claim", "Paper", "Ours (95% interval)", "Verdict"), rows())
    print(f"\n{time.perf_counter() - began:.0f} s in all")
