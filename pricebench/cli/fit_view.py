"""A fit, as the terminal shows it."""

import textwrap
from typing import Any

from rich.table import Column, Table

from pricebench.cli.console import output

MAX_ESTIMATES = 150


def show_fit(details: dict[str, Any]) -> None:
    name, key = ("R²", "r_squared") if "r_squared" in details else ("pseudo-R²", "pseudo_r_squared")
    output.print(f"{details['data']}: {details['method']}")
    output.print(
        f"{details['observations']:,} observations, log-likelihood "
        f"{details['log_likelihood']:.4f}, {name} {details[key]:.4f}\n"
    )
    _show_estimates(details["estimates"])
    output.print("\nUtility is alpha - beta * price + gamma * promotion; not buying has 0.")
    averaged = ", averaged over contexts" * details["has_contexts"]
    output.print(f"\nAt the prices seen, and the optimal offer{averaged}:")
    _show_products(details["products"])
    output.print(
        f"\nIn this model, the offers seen earn {details['observed_profit']:.5g} per customer, and "
        f"{details['outside_share']:.1%} buy nothing.\n"
        f"The optimal offer earns {details['optimal_profit']:.5g}.\n\nAssumptions:"
    )
    for note in details["assumptions"]:
        output.print(
            textwrap.fill(f"- {note}", output.width, subsequent_indent="  ", break_on_hyphens=False)
        )


def table(labels: list[str], figures: list[str]) -> Table:
    """Labels may wrap; figures are never cut short."""
    return Table(
        *(Column(name, overflow="fold") for name in labels),
        *(Column(name, justify="right", no_wrap=True) for name in figures),
        box=None,
        padding=(0, 1),
        pad_edge=False,
    )


def _show_estimates(rows: list[dict[str, Any]]) -> None:
    labels = [key for key in ("parameter", "product", "context") if any(row[key] for row in rows)]
    if len({row["product"] for row in rows} - {None}) == 1:
        labels.remove("product")
    shown = table(labels, ["estimate", "std. error", "95% interval"])
    for row in rows[:MAX_ESTIMATES]:
        figures = [f"{row['estimate']:#.5g}", f"{row['standard_error']:#.5g}"]
        figures.append(f"{row['low']:.4g} to {row['high']:.4g}")
        shown.add_row(
            *(row[key] or "all" for key in labels),
            *(figures if row["standard_error"] or row["estimate"] else ["0", "", "held at 0"]),
        )
    output.print(shown)
    if len(rows) > MAX_ESTIMATES:
        output.print(f"...and {len(rows) - MAX_ESTIMATES:,} more; --format json lists them all.")


def _show_products(rows: list[dict[str, Any]]) -> None:
    styles = {
        "share": ("share", ".1%"),
        "elasticity": ("elasticity", ".2f"),
        "lowest_price": ("lowest", ".4g"),
        "mean_price": ("mean", ".4g"),
        "highest_price": ("highest", ".4g"),
        "optimal_price": ("optimal", ".4g"),
    }
    if any(row["optimal_promotion"] for row in rows):
        styles["optimal_promotion"] = ("promotion", ".2g")
    shown = table(["product"], [name for name, _ in styles.values()])
    for row in rows:
        shown.add_row(row["product"], *(figure(row[key], x) for key, (_, x) in styles.items()))
    output.print(shown)


def figure(value: float, style: str) -> str:
    """Prices in the tens of thousands keep their digits, in place of an exponent."""
    return format(value, ".0f" if style.endswith("g") and 1000 <= abs(value) < 1e9 else style)
