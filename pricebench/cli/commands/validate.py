"""`pricebench validate`."""

from pricebench.cli.options import ExperimentArgument, Overrides


def command(experiment: ExperimentArgument, overrides: Overrides = None) -> None:
    """Check an experiment without running it."""
    from pricebench.experiment.plan import load_plan

    plan = load_plan(experiment, overrides or ())
    points = [point.experiment for point in plan.points]
    customers = sum(point.replications * len(point.algorithms) * point.horizon for point in points)
    swept = f" at {len(points):,} sweep points" if plan.swept_keys else ""
    print(
        f"{plan.name} is valid: {plan.task_count:,} replications{swept}, {customers:,} customers."
    )
