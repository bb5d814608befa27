"""Checking an experiment's regret against a baseline."""

import logging
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

from pricebench.analysis import TOLERANCE
from pricebench.analysis.baseline import (
    read_baseline,
    record_baseline,
    require_comparable,
    require_replaceable,
)
from pricebench.analysis.curves import read_study
from pricebench.analysis.gate import Gate, run_gate
from pricebench.analysis.regression import MIN_REPLICATIONS
from pricebench.analysis.study import Study, arrange
from pricebench.api.arguments import Overrides, as_typed, check_jobs
from pricebench.engine.execution import OnProgress, execute
from pricebench.errors import InputError, RunError
from pricebench.experiment.catalog import shipped
from pricebench.experiment.plan import Plan, load_plan
from pricebench.reporting.formats import check_output
from pricebench.results.extension import describe
from pricebench.results.format import MANIFEST
from pricebench.results.manifest import Manifest, read_manifest

if TYPE_CHECKING:
    import pandas as pd

MAX_TOLERANCE = 1.0

log = logging.getLogger("pricebench")


def check(
    experiment: str | Path,
    baseline: str | Path,
    *,
    update: bool = False,
    tolerance: float = TOLERANCE,
    overrides: Overrides = (),
    jobs: int | None = None,
    scheduler: str | None = None,
) -> "pd.DataFrame":
    """Compare an experiment, or a results folder, with a baseline; `update` writes it first.

    One row per algorithm and sweep point. The check passes if `frame.passed.all()`.
    """
    import pandas as pd

    check_jobs(jobs)
    gate = check_details(
        experiment, Path(baseline), update, tolerance, as_typed(overrides), jobs, scheduler
    )
    return pd.DataFrame(map(gate.record, gate.outcomes))


def check_details(
    experiment: str | Path,
    path: Path,
    update: bool,
    tolerance: float,
    overrides: Sequence[str],
    jobs: int | None,
    scheduler: str | None,
    on_progress: OnProgress = lambda served, total: None,
) -> Gate:
    """What the command prints. Whatever can be refused is refused before simulating."""
    if not 0 <= tolerance <= MAX_TOLERANCE:
        raise InputError(f"The tolerance is a share from 0 to {MAX_TOLERANCE:g}: 0.05 is 5%.")
    wanted, results = _source(experiment, overrides, jobs, scheduler, on_progress)
    if update:
        check_output(path)
        require_replaceable(path)
    else:
        baseline = read_baseline(path)
        require_comparable(baseline, wanted, path)
    study = results()
    if study.problems or not study.points:
        raise RunError("\n".join([*study.problems, "A check needs complete results."]))
    if update:
        baseline = record_baseline(study.folders[0].manifest)
        baseline.save(path)
        log.info("Wrote the baseline %s.", path)
        if any(len(entry.regrets) < MIN_REPLICATIONS for entry in study.entries):
            log.warning(
                "With under %d replications, most changes will leave a check undecided.",
                MIN_REPLICATIONS,
            )
    return run_gate(study, baseline, tolerance)


def _source(
    experiment: str | Path,
    overrides: Sequence[str],
    jobs: int | None,
    scheduler: str | None,
    on_progress: OnProgress,
) -> tuple[Manifest, Callable[[], Study]]:
    """What the results are to hold, and the slow step that gets them."""
    path = Path(experiment)
    if (path / MANIFEST).exists() or (path.is_dir() and str(experiment) not in shipped()):
        if overrides:
            raise InputError(f"--set cannot change the results in {path}. Name the experiment.")
        return read_manifest(path), lambda: read_study([path])
    plan = _with_last_rows_only(load_plan(experiment, overrides))

    def simulate() -> Study:
        with TemporaryDirectory(prefix="pricebench-") as scratch:
            try:
                folder = execute(
                    plan, Path(scratch), jobs=jobs, scheduler=scheduler, on_progress=on_progress
                )
            except RunError as error:
                # Advice on resuming would name a folder that is about to go.
                lines = str(error).splitlines()
                raise RunError("\n".join([x for x in lines if scratch not in x] or lines)) from None
        return arrange([folder])

    return describe(plan, "parquet"), simulate


def _with_last_rows_only(plan: Plan) -> Plan:
    points = [
        replace(
            p, experiment=p.experiment.model_copy(update={"record_every": p.experiment.batches})
        )
        for p in plan.points
    ]
    return replace(plan, points=points)
