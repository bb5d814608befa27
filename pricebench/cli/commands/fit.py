"""`pricebench fit`."""

import json
from pathlib import Path
from typing import Annotated

import typer

from pricebench.cli import log_options as log
from pricebench.cli.console import messages
from pricebench.cli.options import Overrides, TextFormat, TextFormatOption


def command(
    data: log.Data,
    out: Annotated[Path | None, log.column("The environment file to write.", "FILE")] = None,
    product: log.Product = None,
    period: log.Period = None,
    quantity: log.Quantity = None,
    choice: log.Choice = None,
    price: log.Price = "price",
    promotion: log.Promotion = None,
    control: Annotated[
        list[str] | None, log.column("Shifts demand, by one coefficient for all. Repeatable.")
    ] = None,
    context: log.Context = None,
    cost: log.Cost = None,
    cluster: Annotated[str | None, log.column("Cluster the errors by this column.")] = None,
    outside_share: log.OutsideShare = None,
    market_size: log.MarketSize = None,
    common_slopes: Annotated[
        bool, typer.Option("--common-slopes", help="One price and promotion slope for all.")
    ] = False,
    pooled_slopes: Annotated[
        bool, typer.Option("--pooled-slopes", help="Draw the slopes toward their mean.")
    ] = False,
    period_effects: Annotated[
        bool, typer.Option(help="Let each period of aggregate sales shift all demand.")
    ] = True,
    zero_sales: Annotated[
        str | None, log.column("Fit zeros by likelihood, or take them as sold out.", "keep|drop")
    ] = None,
    price_range: log.PriceRange = None,
    overrides: Overrides = None,
    text_format: TextFormatOption = TextFormat.TABLE,
) -> None:
    """Estimate an environment from sales data."""
    from pricebench.api.fit import fit_details
    from pricebench.cli.fit_view import show_fit

    details = fit_details(
        data,
        out,
        product=product,
        period=period,
        quantity=quantity,
        choice=choice,
        price=price,
        promotion=promotion,
        control=control,
        context=context,
        cost=cost,
        cluster=cluster,
        outside_share=outside_share,
        market_size=market_size,
        common_slopes=common_slopes,
        pooled_slopes=pooled_slopes,
        period_effects=period_effects,
        zero_sales=zero_sales,
        price_range=price_range,
        overrides=overrides or (),
    )
    if text_format is TextFormat.JSON:
        print(json.dumps(details, indent=2))
    else:
        show_fit(details)
    for warning in details["warnings"]:
        messages.print(f"Warning: {warning}", soft_wrap=True)
    if out:
        messages.print(f"Wrote {out}. Next: pricebench run {out}", soft_wrap=True)
