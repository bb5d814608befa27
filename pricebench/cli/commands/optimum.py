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
    output.print(f"Optimal profit per customer: {best['profit']:.6g}")
    if best.get("is_estimate"):
        output.print("That is the mean over a sample of customers.")
    if "shadow_prices" in best:
        output.print("That is the fluid bound, which sells the stock on average.")
        output.print("Shares hold while stock lasts.")
    if best.get("are_examples"):
        output.print("The best offer varies from customer to customer. Some examples:")
    for offer in best.get("offers", []):
        output.print(f"\n{_title(best, offer)}: profit {offer['profit']:.6g}")
        _print_offer(best["products"], offer)
    if "offers" not in best:
        _print_offer(best["products"], best)
    elif "shadow_prices" in best:
        output.print()
        _print_offer(best["products"], best)
    if single := best.get("single_offer"):
        output.print(f"\nThe best single offer for everyone: profit {single['profit']:.6g}")
        _print_offer(best["products"], single)


def _title(best: dict[str, Any], offer: dict[str, Any]) -> str:
    parts = [f"from customer {offer['from_customer']:,}"] if "from_customer" in offer else []
    if "context" in offer:
        values = zip(best["context_names"], offer["context"], strict=True)
        shown = ", ".join(f"{name}={value:.4g}" for name, value in values if value)
        parts.append(f"context {shown or 'zero'}")
    title = ", ".join(parts)
    share = "" if best["are_examples"] else f" ({offer['weight']:.1%} of customers)"
    return title[0].upper() + title[1:] + share


def _print_offer(products: list[str], offer: dict[str, Any]) -> None:
    from rich.table import Column, Table

    styles = {
        "prices": ("price", ".5g"),
        "promotion": ("promotion", "g"),
        "shares": ("share", ".1%"),
        "shadow_prices": ("shadow price", ".5g"),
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
