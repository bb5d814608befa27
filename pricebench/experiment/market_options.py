"""Applies a command's options to the environment that `fit` or `recommend` derived from a log."""

from collections.abc import Sequence
from typing import Any

from pricebench.environments.settings.environment import Environment
from pricebench.experiment.overrides import parse_override, with_value
from pricebench.experiment.validation import validate


def with_options(
    tree: dict[str, Any], price_range: Sequence[float] | None, overrides: Sequence[str]
) -> tuple[dict[str, Any], Environment]:
    """The changed `environment:` section, as typed and validated. Keys may leave out its name."""
    if price_range is not None:
        overrides = [f"price_range=[{', '.join(map(str, price_range))}]", *overrides]
    for override in overrides:
        tree = with_value(tree, *parse_override(override.removeprefix("environment.")))
    environment = validate(Environment, tree)
    return tree | {"products": environment.product_labels}, environment
