"""The options that describe a sales log, which `fit` and `recommend` share."""

from pathlib import Path
from typing import Annotated, Any

import typer


def column(description: str, metavar: str = "COLUMN") -> Any:
    return typer.Option(metavar=metavar, help=description)


Data = Annotated[Path, typer.Argument(metavar="DATA", help="A CSV or Parquet file of sales.")]
Product = Annotated[str | None, column("In a long file, the product of each row.")]
Period = Annotated[str | None, column("The week or day; in a long choice log, the occasion.")]
Quantity = Annotated[str | None, column("Units sold, for aggregate sales.")]
Choice = Annotated[str | None, column("The product chosen, or 1 and 0 for bought and not.")]
Price = Annotated[str, column("The price; in a wide file, the stem of price.<product>.")]
Promotion = Annotated[str | None, column("The promotion's level.")]
Context = Annotated[list[str] | None, column("A feature of the customer or store. Repeatable.")]
Cost = Annotated[str | None, column("The cost of a sale.", "COLUMN|N")]
OutsideShare = Annotated[
    float | None, column("The share who buy nothing, if the log lacks them.", "SHARE")
]
MarketSize = Annotated[str | None, column("Customers per period, buyers or not.", "COLUMN|N")]
PriceRange = Annotated[
    tuple[float, float] | None,
    column("The prices allowed; near those seen by default.", "LOW HIGH"),
]
