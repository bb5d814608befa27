"""The privacy that an experiment's algorithms really give."""

import logging
import sys
import time
from collections.abc import Sequence
from contextlib import redirect_stdout
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pricebench.api.arguments import Overrides, as_typed
from pricebench.errors import InputError
from pricebench.experiment.plan import load_plan

if TYPE_CHECKING:
    import pandas as pd

DEFAULT_QUOTES = 100_000
MIN_QUOTES, MAX_QUOTES = 1000, 10**7
AUDITED_KEYS = {"seed", "horizon", "batch_size", "environment"}
PROGRESS_SECONDS = 10

log = logging.getLogger("pricebench")


def audit(
    experiment: str | Path, *, overrides: Overrides = (), quotes: int = DEFAULT_QUOTES
) -> "pd.DataFrame":
    """One row per algorithm and sweep point: stated and realised epsilons, and `refuted`.

    NaN stands for no guarantee. More `quotes` give sharper black-box bounds.
    """
    import pandas as pd

    frame = pd.DataFrame(audit_rows(experiment, as_typed(overrides), quotes))
    return frame.astype(dict.fromkeys(("epsilon", "learner_epsilon", "exact_epsilon"), float))


def audit_rows(
    experiment: str | Path, overrides: Sequence[str], quotes: int
) -> list[dict[str, Any]]:
    """What `audit --format json` prints."""
    if not MIN_QUOTES <= quotes <= MAX_QUOTES:
        raise InputError(f"quotes must be from {MIN_QUOTES:,} to {MAX_QUOTES:,}, not {quotes:,}.")
    # What a plug-in prints is no part of the data.
    with redirect_stdout(sys.stderr):
        plan = load_plan(experiment, overrides)
        from threadpoolctl import threadpool_limits

        from pricebench.auditing.verdict import audit_algorithm

        rows, found, told = [], {}, time.monotonic()
        with threadpool_limits(1):
            for place, point in enumerate(plan.points):
                if time.monotonic() - told > PROGRESS_SECONDS:
                    log.info("%d of %d sweep points audited.", place, len(plan.points))
                    told = time.monotonic()
                arena = point.experiment.model_dump_json(include=AUDITED_KEYS)
                for section in point.experiment.algorithms:
                    # A sweep over one algorithm's settings repeats all the others.
                    if (key := (arena, section.model_dump_json())) not in found:
                        found[key] = audit_algorithm(point.experiment, section, quotes)
                    rows.append({"algorithm": section.label} | point.values | found[key])
    return rows
