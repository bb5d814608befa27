"""The `--log` option of a run: what it selects, and when its file appears."""

import filecmp
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from pricebench.errors import InputError, RunError, suggest
from pricebench.experiment.plan import Plan
from pricebench.files import replacing


@contextmanager
def exporting_log(plan: Plan, path: Path | None, label: str | None) -> Iterator[None]:
    """Write the first replication of an algorithm, the first by default, if the body succeeds."""
    if path is None:
        if label:
            raise InputError("--log-algorithm needs --log FILE.")
        yield
        return
    if len(plan.points) > 1:
        raise InputError(f"A log holds one sweep point. Pick it: --set {plan.swept_keys[0]}=VALUE.")
    experiment = plan.points[0].experiment
    sections = {section.label: section for section in experiment.algorithms}
    label = label or experiment.algorithms[0].label
    if label not in sections:
        raise InputError(f"--log-algorithm: there is no '{label}'. {suggest(label, sections)}")
    if not path.parent.is_dir():
        raise InputError(f"--log: there is no folder {path.parent}. Create it first.")
    from pricebench.engine.replay import write_log

    with replacing(path) as draft:
        try:
            write_log(experiment, sections[label], draft, is_parquet=path.suffix == ".parquet")
        except RunError as error:
            raise RunError(f"'{label}' failed in replication 0: {error}.") from None
        if path.exists() and not filecmp.cmp(draft, path, shallow=False):
            raise InputError(f"{path} exists and holds other sales. Remove it, or name a new file.")
        yield
