"""`pricebench validate`."""

from pricebench.cli.options import ExperimentArgument, Overrides


def command(experiment: ExperimentArgument, overrides: Overrides = None) -> None:
    """Check an experiment without running it."""
    from pricebench.experiment.plan import load_plan

    plan = load_plan(experiment, overrides or ())
    points = [point.experiment for point in plan.points]
    tasks = [point.replications * len(point.algorithms) for point in points]
    customers = sum(count * point.horizon for count, point in zip(tasks, points, strict=True))
    swept = f" at {len(points):,} sweep points" if plan.swept_keys else ""
    print(f"{plan.name} is valid: {sum(tasks):,} replications{swept}, {customers:,} customers.")
