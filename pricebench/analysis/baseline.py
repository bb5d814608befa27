"""The baseline file: each replication's regret, and the settings that it holds for."""

import hashlib
import json
import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Annotated, Literal

from pydantic import BaseModel, Field, FiniteFloat

from pricebench.analysis.settings import Value, flatten
from pricebench.errors import InputError, unknown_version
from pricebench.files import replacing
from pricebench.results.manifest import Manifest, Series, StoredPoint

BASELINE_VERSION = 1
KIND = "pricebench baseline"
DIGITS = 8  # so that another platform's last bits leave the file as it is
MAX_SETTING_LENGTH = 200  # a longer one is stored as its hash
MAX_BYTES = 2**28
MAX_SHOWN = 8


class Recorded(BaseModel):
    """One algorithm at one point."""

    settings: dict[str, Value]
    mean_regret: FiniteFloat  # for whoever reads a diff
    regrets: Annotated[list[FiniteFloat], Field(min_length=1)]  # by replication


class RecordedPoint(BaseModel):
    values: dict[str, Value]  # by swept key
    seed: int
    settings: dict[str, Value]  # those that must not change
    algorithms: Annotated[dict[str, Recorded], Field(min_length=1)]  # by label


class Baseline(BaseModel):
    kind: Literal["pricebench baseline"]
    format_version: int
    name: str
    points: Annotated[list[RecordedPoint], Field(min_length=1)]

    def save(self, path: Path) -> None:
        text = json.dumps(self.model_dump(), indent=2, ensure_ascii=False)
        # A list of regrets takes one line. Text holds no raw line break, so none can match.
        text = re.sub(r"\[\n[-+\d\s.,e]+\]", lambda x: json.dumps(json.loads(x[0])), text)
        path.parent.mkdir(parents=True, exist_ok=True)
        with replacing(path.resolve()) as draft:
            draft.write_text(f"{text}\n", encoding="utf-8")


def point_key(values: Mapping[str, Value]) -> frozenset[tuple[str, Value]]:
    return frozenset(values.items())


def record_baseline(manifest: Manifest) -> Baseline:
    """From complete results."""
    points = [
        RecordedPoint(
            values=dict(point.values),
            seed=point.experiment["seed"],
            settings=_fixed_settings(point),
            algorithms={label: _record(series) for label, series in point.algorithms.items()},
        )
        for point in manifest.points
        if point.algorithms
    ]
    return Baseline(kind=KIND, format_version=BASELINE_VERSION, name=manifest.name, points=points)


def read_baseline(path: Path) -> Baseline:
    if not path.is_file():
        raise InputError(f"There is no baseline {path}. Write one with --update.")
    try:
        stored = json.loads(_content(path))
        if stored["kind"] == KIND and stored["format_version"] > BASELINE_VERSION:
            raise unknown_version(path, stored["format_version"], BASELINE_VERSION)
        return Baseline.model_validate(stored)
    except (ValueError, KeyError, TypeError, RecursionError):
        raise InputError(
            f"{path} is damaged, or is not a baseline. Restore it, or write one with --update."
        ) from None


def require_replaceable(path: Path) -> None:
    """A mistyped --baseline must not cost the user another file."""
    if path.exists() and (content := _content(path)) and f'"{KIND}"'.encode() not in content[:200]:
        raise InputError(f"{path} is not a baseline, so it stays. Delete it, or name another file.")


def require_comparable(baseline: Baseline, manifest: Manifest, path: Path) -> None:
    if reasons := list(dict.fromkeys(_mismatches(baseline, manifest))):
        more = [f"and {len(reasons) - MAX_SHOWN:,} more"] if len(reasons) > MAX_SHOWN else []
        raise InputError(
            f"{path} is the baseline of another experiment:\n"
            + "".join(f"  {reason}\n" for reason in reasons[:MAX_SHOWN] + more)
            + "If the change is meant, write a new baseline with --update."
        )


def _mismatches(baseline: Baseline, manifest: Manifest) -> Iterator[str]:
    old = {point_key(point.values): point for point in baseline.points}
    new = {point_key(p.values): p for p in manifest.points if p.algorithms}
    for key in [*old, *new]:
        if key not in old or key not in new:
            point = ", ".join(f"{name}={value!r:.60}" for name, value in sorted(key))
            lacking = "run" if key in old else "baseline"
            yield f"the {lacking} lacks the point {point or 'without swept keys'}"
            continue
        before, after = old[key].settings, _fixed_settings(new[key])
        for name in before | after:
            if before.get(name) != after.get(name):
                yield f"{name} was {before.get(name)!s:.60} and is now {after.get(name)!s:.60}"
        for label in sorted(old[key].algorithms.keys() ^ new[key].algorithms.keys()):
            lacking = "run" if label in old[key].algorithms else "baseline"
            yield f"the {lacking} lacks the algorithm {label!r}"


def stored_settings(tree: object) -> dict[str, Value]:
    return {
        key: value if len(str(value)) <= MAX_SETTING_LENGTH else _digest(str(value))
        for key, value in flatten(tree).items()
    }


def _fixed_settings(point: StoredPoint) -> dict[str, Value]:
    names = ("horizon", "batch_size", "environment")
    return stored_settings({name: point.experiment[name] for name in names})


def _record(series: Series) -> Recorded:
    regrets = [series.finished[number]["cumulative_regret"] for number in sorted(series.finished)]
    return Recorded(
        settings=stored_settings(series.settings),
        mean_regret=float(f"{sum(regrets) / len(regrets):.5g}"),
        regrets=[float(f"{regret:.{DIGITS}g}") for regret in regrets],
    )


def _digest(text: str) -> str:
    return f"sha256:{hashlib.sha256(text.encode()).hexdigest()[:16]}"


def _content(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(MAX_BYTES)
