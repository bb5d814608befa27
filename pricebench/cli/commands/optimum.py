"""`pricebench optimum`."""

import json
from typing import Any

from pricebench.cli.console import output
from pricebench.cli.options import ExperimentArgument, Overrides, TextFormat, TextFormatOption


def command(
    experiment: ExperimentArgument,
    text_format: TextFormatOption = TextFormat.TABLE,
    overrides: Overrides = None,
) -> None:
    """Print the best offer for an experiment's environment."""
    from pricebench.api.optimum import optimum_details

    best = optimum_details(experiment, overrides or ())
    if text_format is TextFormat.JSON:
        print(json.dumps(best, indent=2))
        return
    if "replication" in best:
        output.print("Parameters are drawn per replication; these are replication 0's.")
    bound = " (the fluid bound, given the stock)" if "shadow_prices" in best else ""
    output.print(f"Optimal profit per customer: {best['profit']:.6g}{bound}")
    if best.get("is_sample"):
        output.print("The best offer varies from customer to customer. Some examples:")
    for offer in best.get("offers", [best]):
        if offer is not best:
            context = ", ".join(f"{value:.4g}" for value in offer.get("context", []))
            share = "" if best["is_sample"] else f" ({offer['weight']:.1%} of customers)"
            title = f"Context [{context}]" if context else "Stage"
            output.print(f"\n{title}{share}: profit {offer['profit']:.6g}")
        _print_offer(best["products"], offer)
    if single := best.get("single_offer"):
        output.print(f"\nThe best single offer for everyone: profit {single['profit']:.6g}")
        _print_offer(best["products"], single)


def _print_offer(products: list[str], offer: dict[str, Any]) -> None:
    from rich.table import Column, Table

    styles = {
        "prices": ("price", ".5g"),
        "promotion": ("promotion", "g"),
        "shares": ("share", ".1%"),
    }
    shown = {key: style for key, style in styles.items() if key in offer}
    table = Table(
        "product", *(Column(name, justify="right") for name, _ in shown.values()), box=None
    )
    for index, product in enumerate(products):
        table.add_row(
            product, *(format(offer[key][index], spec) for key, (_, spec) in shown.items())
        )
    output.print(table)
