"""Stored settings as dotted keys, and which of them differ between results folders."""

import json
from collections.abc import Sequence
from typing import Any

from pricebench.results.manifest import Manifest, StoredPoint

# A setting as a table holds it: a number, text (JSON for lists), or nothing.
Value = int | float | str | None


def flatten(tree: Any, path: str = "") -> dict[str, Value]:
    """Each setting by dotted key. Unset ones are left out, so a new optional key changes none."""
    if isinstance(tree, dict):
        parts = (flatten(node, f"{path}.{key}" if path else key) for key, node in tree.items())
        return {key: value for part in parts for key, value in part.items()}
    if tree is None or tree == []:
        return {}
    return {path: json.dumps(tree, ensure_ascii=False) if isinstance(tree, list | bool) else tree}


def steady_settings(manifest: Manifest) -> dict[str, Value]:
    """The settings that are the same at every point."""
    first, *others = map(_settings, manifest.points)
    return {key: v for key, v in first.items() if all(other.get(key) == v for other in others)}


def differing_settings(manifests: Sequence[Manifest]) -> list[dict[str, Value]]:
    """For each folder, the settings that it holds steady and some other folder does not share.

    An algorithm's settings count only among the folders that ran that algorithm.
    """
    if len(manifests) == 1:
        return [{}]
    steady = [steady_settings(manifest) for manifest in manifests]
    sections = [
        ("", *{f"algorithms.{label}" for point in manifest.points for label in point.algorithms})
        for manifest in manifests
    ]
    differing: list[dict[str, Value]] = [{} for _ in manifests]
    for key in dict.fromkeys(key for settings in steady for key in settings):
        values = [
            settings.get(key)
            for settings, own in zip(steady, sections, strict=True)
            if not key.startswith("algorithms.") or any(key.startswith(f"{s}.") for s in own)
        ]
        if len(set(values)) > 1:
            for settings, found in zip(steady, differing, strict=True):
                if key in settings:
                    found[key] = settings[key]
    return differing


def _settings(point: StoredPoint) -> dict[str, Value]:
    algorithms = {label: s.settings | {"name": None} for label, s in point.algorithms.items()}
    # `record_every` selects rows, and changes no result.
    return flatten(point.experiment | {"record_every": None, "algorithms": algorithms})
