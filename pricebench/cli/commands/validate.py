"""`pricebench validate`."""

from typing import Annotated

import typer

from pricebench.cli.console import output
from pricebench.cli.options import ExperimentArgument, Overrides
from pricebench.errors import RunError


def command(
    experiment: ExperimentArgument,
    overrides: Overrides = None,
    plug_ins: Annotated[
        bool, typer.Option("--plug-ins", help="Also try its plug-ins in short runs.")
    ] = False,
) -> None:
    """Check an experiment without running it."""
    from pricebench.experiment.plan import load_plan

    plan = load_plan(experiment, overrides or ())
    points = [point.experiment for point in plan.points]
    customers = sum(point.replications * len(point.algorithms) * point.horizon for point in points)
    swept = f" at {len(points):,} sweep points" if plan.swept_keys else ""
    print(
        f"{plan.name} is valid: {plan.task_count:,} replications{swept}, {customers:,} customers."
    )
    if plug_ins:
        from pricebench.engine.conformance import try_plugins

        trials = try_plugins(plan)
        for label, name, passed, reason in trials:
            output.print(f"{label} {name}: {'yes' if passed else f'NO, {reason}'}.", soft_wrap=True)
        if failed := sum(not trial.passed for trial in trials):
            raise RunError(f"{failed} of {len(trials)} trials failed.")
