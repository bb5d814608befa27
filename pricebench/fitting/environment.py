"""A fitted demand as the settings of an environment, and as a file."""

import json
import textwrap
from typing import Any

import numpy as np
import yaml

from pricebench.arrays import Floats
from pricebench.fitting.demand import FittedDemand
from pricebench.fitting.estimate import Estimate
from pricebench.fitting.identification import listed
from pricebench.located import interpret
from pricebench.logs.features import Contexts
from pricebench.logs.log import SalesLog, combine
from pricebench.settings import MAX_LABEL_LENGTH

DIGITS = 8
MAX_CONTEXT_ROWS = 2000
MAX_CONTEXT_VALUES = 100_000
MAX_UNCERTAIN = 1000  # parameters; their covariance must stay within the limits of a YAML file
PARAMETERS = ("alpha", "beta", "gamma")


def environment_tree(fitted: FittedDemand) -> dict[str, Any]:
    """The `environment:` section. What it takes for granted joins the log's assumptions."""
    log, notes = fitted.log, fitted.log.assumptions
    coefficients, covariance = _coefficients(fitted.market)
    rows = coefficients if len(fitted.contexts.names) > 1 else coefficients[..., 0]
    kinds = PARAMETERS[: 2 + (log.promotions is not None)]
    tree = {
        "products": log.products,
        "demand": {"type": "logit"} | dict(zip(kinds, _rounded(rows), strict=False)),
        "price_range": log.price_ranges().tolist(),
        **shop_rules(log),
        **context_table(log, fitted.contexts, fitted.weights),
    }
    if log.controls:
        notes.append("The environment's intercepts hold each control at its average.")
    untried = [x for x, own in zip(log.products, coefficients[2], strict=True) if not own.any()]
    if untried and "gamma" in kinds:
        notes.append(f"Promoting {listed(untried)} does nothing: the log never tried it.")
    if len(covariance) > MAX_UNCERTAIN:
        notes.append(f"With over {MAX_UNCERTAIN:,} parameters, their uncertainty is not written.")
        return tree
    return tree | {"uncertainty": {"draw": False, "covariance": _rounded(covariance)}}


def shop_rules(log: SalesLog) -> dict[str, Any]:
    """The costs and promotions that a log suggests."""
    rules: dict[str, Any] = {"cost": 0 if log.costs is None else _rounded(log.costs)}
    if log.promotions is not None and (log.promotions.any() or not len(log)):
        rules["promotions"] = {
            "type": "simplex",
            "budget": float(log.promotions.max(initial=0) or 1),
        }
    return rules


def describe_rules(
    log: SalesLog, derived: dict[str, Any], tree: dict[str, Any], reach: str
) -> list[str]:
    """Assumptions to state for the rules still in `tree` as `derived`; `reach` is the range's."""
    notes = []
    if log.costs is None and tree["cost"] is derived["cost"]:
        notes.append("Costs are zero, so profit is revenue: see --cost.")
    if "promotions" in derived and tree["promotions"] is derived["promotions"]:
        notes.append(
            f"One product at a time is promoted, free of charge, at level "
            f"{derived['promotions']['budget']:g}: see --set promotions=box."
        )
    if tree["price_range"] is derived.get("price_range"):
        notes.append(f"Prices stay {reach}: see --price-range.")
    return notes


def context_table(log: SalesLog, contexts: Contexts, weights: Floats) -> dict[str, Any]:
    """The `contexts:` key, if there are any: the distinct ones with their shares, or a sample."""
    if len(contexts.names) == 1:
        return {}
    codes = combine(list(contexts.values[1:]), len(log))
    shares = np.bincount(codes, weights)
    limit = min(MAX_CONTEXT_ROWS, MAX_CONTEXT_VALUES // len(contexts.names))
    if len(shares) > limit:
        log.assumptions.append(f"A sample of {limit:,} customers stands for the contexts.")
        shares = np.random.default_rng(0).multinomial(limit, shares / shares.sum()).astype(float)
    firsts = np.unique(codes, return_index=True)[1][shares > 0]
    names = [name[:MAX_LABEL_LENGTH] for name in contexts.names]
    table = {"type": "table", "names": names, "rows": contexts.values[:, firsts].T.tolist()}
    return {"contexts": table | {"weights": _rounded(shares[shares > 0] / shares.sum())}}


def as_yaml(tree: dict[str, Any], remarks: list[str]) -> str:
    """Text that reads back as `tree`, under comments."""
    lines = [line for x in remarks for line in textwrap.wrap(x, 98, subsequent_indent="  ")]
    comments = "".join(f"# {json.dumps(line, ensure_ascii=False)[1:-1]}\n" for line in lines)
    return comments + yaml.dump(
        interpret(tree),
        Dumper=_Dumper,
        default_flow_style=None,
        sort_keys=False,
        allow_unicode=True,
        width=98,
    )


class _Dumper(getattr(yaml, "CSafeDumper", yaml.SafeDumper)):  # type: ignore[misc]
    """Quotes the labels in lists, so that no reader takes `010` or `1e3` for a number."""

    def represent_list(self, items: list[Any]) -> yaml.Node:
        node = super().represent_list(items)
        for item, child in zip(items, node.value, strict=True):
            if isinstance(item, str):
                child.style = '"'
        return node

    def ignore_aliases(self, data: object) -> bool:
        return True


_Dumper.add_representer(list, _Dumper.represent_list)


def _coefficients(estimate: Estimate) -> tuple[Floats, Floats]:
    """Alpha, beta and gamma, (3, K, D), with controls at their means, and their covariance."""
    design, log = estimate.design, estimate.design.log
    shape = (3, len(log.products), design.dimension)
    means = np.array([log.mean_on_sale(x) for x in design.controls]).reshape(-1, shape[1]).T

    def mapped(values: Floats) -> Floats:
        """From the P parameters along the first axis to the 3KD."""
        result = np.zeros((*shape, *values.shape[1:]))
        for own, kind in zip(result, design.kinds, strict=False):
            own[:] = values[design.places(kind)]
        result[0, :, 0] += means @ values[design.first_control :]
        return result.reshape(-1, *values.shape[1:])

    return mapped(estimate.values).reshape(shape), mapped(mapped(estimate.covariance).T)


def _rounded(values: Floats) -> Any:
    if values.ndim > 1:
        return [_rounded(row) for row in values]
    return [float(f"{value:.{DIGITS}g}") + 0.0 for value in values.tolist()]
