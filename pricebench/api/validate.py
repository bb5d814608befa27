"""Checking an experiment without running it."""

from pathlib import Path

import pandas as pd

from pricebench.api.arguments import Overrides, as_typed
from pricebench.engine.conformance import Trial, try_plugins
from pricebench.experiment.plan import load_plan


def validate(
    experiment: str | Path, *, overrides: Overrides = (), plug_ins: bool = False
) -> pd.DataFrame:
    """Raise `InputError` for an invalid experiment. With `plug_ins`, return a row per trial.

    The plug-ins conform if `frame.passed.all()`.
    """
    plan = load_plan(experiment, as_typed(overrides))
    return pd.DataFrame(try_plugins(plan) if plug_ins else [], columns=Trial._fields)
