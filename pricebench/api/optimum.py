"""The best offer of an experiment's environment."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pricebench.api.arguments import Overrides, as_typed
from pricebench.errors import InputError
from pricebench.experiment.plan import load_plan

if TYPE_CHECKING:
    import pandas as pd


def optimum(experiment: str | Path, *, overrides: Overrides = ()) -> "pd.DataFrame":
    """One row per product, context and stage of change, with the whole offer's profit."""
    import pandas as pd

    best = optimum_details(experiment, as_typed(overrides))
    return pd.DataFrame(
        ({"from_customer": offer["from_customer"]} if "from_customer" in offer else {})
        | ({"context": tuple(offer["context"])} if "context" in offer else {})
        | {"product": product, "price": price, "promotion": level, "share": share}
        | {"profit": offer["profit"]}
        for offer in best.get("offers", [best])
        for product, price, level, share in zip(
            best["products"], offer["prices"], offer["promotion"], offer["shares"], strict=True
        )
    )


def optimum_details(experiment: str | Path, overrides: Sequence[str]) -> dict[str, Any]:
    """What `optimum --format json` prints."""
    plan = load_plan(experiment, overrides)
    swept = [key for key in plan.swept_keys if key.lower().startswith("environment")]
    for key in swept:
        if len({point.values[key] for point in plan.points}) > 1:
            raise InputError(f"The sweep varies the environment. Pick one with --set {key}=VALUE.")
    from pricebench.environments.market import Market, Scenario
    from pricebench.environments.optimum import describe_optimum

    first = plan.points[0].experiment
    return describe_optimum(Market(Scenario(first.environment, first.horizon, first.seed), 0))
