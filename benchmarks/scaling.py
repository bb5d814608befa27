"""How `pricebench run` scales with workers, sweep points, the horizon and replications.

Every run is ts-laplace on three products at batch 10, in a fresh process, output included.
Memory is the peak of its largest process. The workers' line needs two idle cores.
"""

from tempfile import TemporaryDirectory

from timing import PRICEBENCH, at_least, at_most, print_table, time_command

POINTS, CUSTOMERS = 1000, 50_000


def run(*overrides, jobs=1, repeats=1):
    settings = [f"--set={each}" for each in ("algorithms=[ts-laplace]", *overrides)]
    with TemporaryDirectory() as out:
        command = [*PRICEBENCH, "run", "three-products", "--out", out, "--overwrite", *settings]
        return time_command(*command, "--jobs", jobs, repeats=repeats)


def times(title, first, second, judge, target):
    ratio = first.seconds / second.seconds
    cells = (f"{each.seconds:.1f} s ({each.cpu_seconds:.1f} s of CPU)" for each in (first, second))
    return title, *cells, *judge(ratio, target)


def rows():
    run("replications=1")  # compiles

    long = ("horizon=2e7", "replications=20")
    yield times("One worker, against two", run(*long), run(*long, jobs=2), at_least, 1.8)

    scales = [round(0.45 + 0.1 * point / POINTS, 6) for point in range(POINTS)]
    sweep = run(f"horizon={CUSTOMERS}", "replications=1", f"sweep.algorithms.0.scale={scales}")
    for title, overrides in {
        "as many replications": (f"horizon={CUSTOMERS}", f"replications={POINTS}"),
        "one replication with as many rows": (
            f"horizon={POINTS * CUSTOMERS}",
            "replications=1",
            "record_every=1",
        ),
    }.items():
        yield times(
            f"{POINTS:,} sweep points, against {title}", sweep, run(*overrides), at_most, 1.5
        )

    for key, size, other in [("horizon", 10**6, "replications=2"), ("replications", 40, "seed=0")]:
        # With one job, the small run would need no worker.
        large, small = (run(f"{key}={each}", other, jobs=2) for each in (10 * size, size))
        title = f"{key.capitalize()} {10 * size:,}, against {size:,}"
        yield times(f"{title}: time", large, small, at_most, 12)
        memory = (f"{each.megabytes:.0f} MB" for each in (large, small))
        yield f"{title}: memory", *memory, *at_most(large.megabytes / small.megabytes, 1.2)


if __name__ == "__main__":
    print_table(("Comparison", "First", "Second", "Ratio", "Target"), rows())
