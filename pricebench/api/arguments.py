"""Arguments that several functions share."""

import json
from collections.abc import Mapping, Sequence
from typing import Any

from pricebench.errors import InputError

# Values by dotted key, or the `KEY=VALUE` texts that `--set` takes.
Overrides = Mapping[str, Any] | Sequence[str]


def as_typed(overrides: Overrides) -> list[str]:
    """As they would follow `--set`."""
    if isinstance(overrides, Mapping):
        return [f"{key}={_as_yaml(value)}" for key, value in overrides.items()]
    return [overrides] if isinstance(overrides, str) else list(overrides)


def check_jobs(jobs: int | None) -> None:
    if jobs is not None and jobs < 1:
        raise InputError("jobs must be at least 1, or None for all cores.")


def _as_yaml(value: Any) -> str:
    """JSON is YAML. NumPy's values become Python's, and a path becomes text."""
    return json.dumps(
        value, ensure_ascii=False, default=lambda x: x.tolist() if hasattr(x, "tolist") else str(x)
    )
