"""Sales data to an environment."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pyarrow as pa
from threadpoolctl import threadpool_limits

from pricebench.api.arguments import Overrides, as_typed
from pricebench.errors import InputError
from pricebench.experiment.document import ENVIRONMENT_FORMAT
from pricebench.experiment.market_options import with_options
from pricebench.experiment.validation import validate
from pricebench.files import replacing
from pricebench.fitting.demand import fit_demand
from pricebench.fitting.environment import as_yaml, describe_rules, environment_tree
from pricebench.fitting.levels import stated_share
from pricebench.fitting.settings import FitSettings
from pricebench.fitting.summary import summarise
from pricebench.logs.reading import read_log
from pricebench.tables.table import read_table

if TYPE_CHECKING:
    import pandas as pd

SIGNATURE = "Fitted by pricebench"


def fit(data: str | Path, out: str | Path | None = None, **options: Any) -> "pd.DataFrame":
    """Estimate demand, write it to `out` as an environment, and return one row per parameter.

    `options` are the command's flags, such as `choice="bought"` or `context=["region"]`, with
    `overrides` for `--set`. The frame's `attrs` hold the rest of what the command prints.
    """
    import pandas as pd

    details = fit_details(data, out, **options)
    frame = pd.DataFrame(details.pop("estimates"))
    frame.attrs.update(details.items())
    return frame


def fit_details(
    data: str | Path,
    out: str | Path | None = None,
    *,
    price_range: Sequence[float] | None = None,
    overrides: Overrides = (),
    **options: Any,
) -> dict[str, Any]:
    """What `fit --format json` prints."""
    settings = validate(FitSettings, options)
    if out:
        _require_replaceable(Path(out))
    log = read_log(
        read_table(Path(data)),
        settings,
        controls=settings.control,
        cost=settings.cost,
        cluster=settings.cluster,
    )
    pa.default_memory_pool().release_unused()  # the file's text, before the arrays of the fit
    with threadpool_limits(1):  # threads only spin on matrices this small
        fitted = fit_demand(log, settings, stated_share(log, settings))
    derived = environment_tree(fitted)
    tree, environment = with_options(derived, price_range, as_typed(overrides))
    notes = fitted.log.assumptions
    notes += describe_rules(fitted.log, derived, tree, "within the range seen")
    details = summarise(fitted, environment)
    if out:
        remarks = [f"{SIGNATURE} to {Path(data).name}: {details['method']}.", *notes]
        remarks += [*details["warnings"], "With `draw: true`, replications draw their parameters."]
        text = as_yaml({"format_version": ENVIRONMENT_FORMAT, "environment": tree}, remarks)
        Path(out).parent.mkdir(parents=True, exist_ok=True)
        with replacing(Path(out)) as draft:
            draft.write_text(text, encoding="utf-8", errors="replace")
    return details


def _require_replaceable(path: Path) -> None:
    if path.is_file():
        with path.open("rb") as file:
            if file.read(len(SIGNATURE) + 2) in (b"", f"# {SIGNATURE}".encode()):
                return
    if path.exists():
        raise InputError(f"{path} exists, and `fit` did not write it. Name another file in --out.")
