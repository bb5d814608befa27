"""`pricebench recommend`."""

import csv
import json
import sys
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

import typer

from pricebench.cli import log_options as log
from pricebench.cli.console import messages, output, show_log
from pricebench.cli.options import Overrides, Quiet
from pricebench.files import as_csv_text


class Format(StrEnum):
    TABLE = "table"
    CSV = "csv"
    JSON = "json"


def command(
    data: log.Data,
    product: log.Product = None,
    period: log.Period = None,
    quantity: log.Quantity = None,
    choice: log.Choice = None,
    price: log.Price = "price",
    promotion: log.Promotion = None,
    context: log.Context = None,
    cost: log.Cost = None,
    outside_share: log.OutsideShare = None,
    market_size: log.MarketSize = None,
    environment: Annotated[
        Path | None, log.column("Take ranges, costs and promotions from this file.", "FILE")
    ] = None,
    price_range: log.PriceRange = None,
    overrides: Overrides = None,
    max_move: Annotated[
        str | None, log.column("The largest change from the latest prices.", "N|N%")
    ] = None,
    customers: Annotated[
        Path | None, log.column("The contexts to price; those of the log by default.", "FILE")
    ] = None,
    algorithm: Annotated[
        str | None, log.column("As in an experiment; auto by default.", "YAML")
    ] = None,
    horizon: Annotated[int, log.column("The customers still to come.", "N")] = 100_000,
    batch_size: Annotated[
        int | None, log.column("The customers who get this offer; 100, or a period's.", "N")
    ] = None,
    seed: Annotated[int, log.column("With the log's length, decides any draw.", "N")] = 0,
    text_format: Annotated[
        Format, typer.Option("--format", help="How to print it.")
    ] = Format.TABLE,
    quiet: Quiet = False,
) -> None:
    """Print the next batch's offer, from a sales log."""
    from pricebench.api.recommend import offer_rows, recommend_details

    show_log(quiet)
    details = recommend_details(
        data,
        product=product,
        period=period,
        quantity=quantity,
        choice=choice,
        price=price,
        promotion=promotion,
        context=context,
        cost=cost,
        outside_share=outside_share,
        market_size=market_size,
        environment=environment,
        price_range=price_range,
        overrides=overrides or (),
        max_move=max_move,
        customers=customers,
        algorithm=algorithm,
        horizon=horizon,
        batch_size=batch_size,
        seed=seed,
    )
    if text_format is Format.JSON:
        print(json.dumps(details, indent=2))
    elif text_format is Format.CSV:
        rows = offer_rows(details)
        csv.writer(sys.stdout, lineterminator="\n").writerows(
            [as_csv_text(cell) if isinstance(cell, str) else cell for cell in row]
            for row in (rows[0], *map(dict.values, rows))
        )
    else:
        for index, offer in enumerate(details.get("offers", [details])):
            output.print(end="\n" * (index > 0))
            _print_offer(details["products"], offer)
    for note in [] if quiet else details["assumptions"]:
        messages.print(f"Note: {note}", soft_wrap=True)


def _print_offer(products: list[str], offer: dict[str, Any]) -> None:
    from pricebench.cli.fit_view import figure, table

    if offer["context"]:
        values = {k: v if isinstance(v, str) else f"{v:g}" for k, v in offer["context"].items()}
        output.print(", ".join(f"{column} {value}" for column, value in values.items()))
    shown = table(["product"], ["current", "price", "promotion", "share"])
    for place, product in enumerate(products):
        current = offer["current_prices"][place]
        shown.add_row(
            product,
            "" if current is None else figure(current, ".5g"),
            figure(offer["prices"][place], ".5g"),
            f"{offer['promotion'][place]:g}",
            f"{offer['shares'][place]:.1%}",
        )
    output.print(shown)
    output.print(
        f"Expected profit per customer: {offer['profit']:.4g} "
        f"(95% interval {offer['profit_low']:.4g} to {offer['profit_high']:.4g})"
    )
