"""The next batch's offer, from a sales log."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from threadpoolctl import threadpool_limits

from pricebench.api.arguments import Overrides, as_typed
from pricebench.errors import InputError
from pricebench.experiment.market_options import with_options
from pricebench.experiment.plan import load_plan
from pricebench.experiment.validation import validate
from pricebench.experiment.yaml_tree import read_text
from pricebench.fitting.environment import describe_rules
from pricebench.fitting.levels import stated_share
from pricebench.located import Place
from pricebench.logs.matching import with_products
from pricebench.logs.reading import read_log
from pricebench.recommending.audience import audience_of, describe_log
from pricebench.recommending.constraints import MARGIN, seller_tree
from pricebench.recommending.offers import next_offers
from pricebench.recommending.settings import RecommendSettings
from pricebench.settings import Problem
from pricebench.tables.table import read_table

if TYPE_CHECKING:
    import pandas as pd


def recommend(data: str | Path, **options: Any) -> "pd.DataFrame":
    """One row per product, and per context where there are any, with the offer's profit.

    `options` are the command's flags, such as `price_range=(0, 40)` or `max_move="10%"`, with
    `overrides` for `--set`. The frame's `attrs` hold the assumptions.
    """
    import pandas as pd

    details = recommend_details(data, **options)
    frame = pd.DataFrame(offer_rows(details))
    frame.attrs["assumptions"] = details["assumptions"]
    return frame


def recommend_details(
    data: str | Path,
    *,
    environment: str | Path | None = None,
    customers: str | Path | None = None,
    price_range: Sequence[float] | None = None,
    overrides: Overrides = (),
    algorithm: str | dict[str, Any] | None = None,
    **options: Any,
) -> dict[str, Any]:
    """What `recommend --format json` prints. Without contexts, the one offer is at its top."""
    if isinstance(algorithm, str):
        algorithm = read_text(algorithm.encode(errors="surrogateescape"), Place("--algorithm"))
    settings = validate(
        RecommendSettings, options | ({"algorithm": algorithm} if algorithm else {})
    )
    log = read_log(read_table(Path(data)), settings, cost=settings.cost)
    share = stated_share(log, settings)
    given = load_plan(environment).points[0].experiment.environment if environment else None
    log = with_products(log, given.product_labels) if given else log
    if log.contexts and not len(log):
        raise InputError(
            f"{data} has no rows, and so no contexts. Serve a first batch at any prices."
        )
    audience = audience_of(log, read_table(Path(customers)) if customers else None)

    derived = seller_tree(log, given)
    if "price_range" not in derived and not (price_range or overrides):
        raise InputError(f"{data} has no price for some product. Give a --price-range.")
    tree, rules = with_options(derived, price_range, as_typed(overrides))
    log.assumptions += describe_log(log, settings.max_move)
    if not given:
        log.assumptions += describe_rules(log, derived, tree, f"within {MARGIN:.0%} of those seen")
    try:
        settings.algorithm.check(rules)
    except Problem as problem:
        raise InputError(f"--algorithm: {problem}") from None
    with threadpool_limits(1):
        offers = next_offers(log, share, rules, audience, settings)
    details = {"algorithm": settings.algorithm.label, "products": log.products}
    return (
        details
        | ({"offers": offers} if log.contexts else offers[0])
        | {"assumptions": log.assumptions}
    )


def offer_rows(details: dict[str, Any]) -> list[dict[str, Any]]:
    """What `recommend --format csv` prints."""
    rows = []
    for offer in details.get("offers", [details]):
        for place, product in enumerate(details["products"]):
            row = {
                "product": product,
                "price": offer["prices"][place],
                "promotion": offer["promotion"][place],
                "current_price": offer["current_prices"][place],
                "share": offer["shares"][place],
                **{key: offer[key] for key in ("profit", "profit_low", "profit_high")},
            }
            context = {f"context.{x}" if x in row else x: y for x, y in offer["context"].items()}
            rows.append(context | row)
    return rows
