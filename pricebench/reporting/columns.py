"""The columns of the tables that have a row per entry."""

from collections.abc import Callable
from typing import Any, NamedTuple

from pricebench.analysis.summary import CHECKPOINTS, Record
from pricebench.reporting.wording import MISSING, interval, number, percent


class Column(NamedTuple):
    header: str
    key: str  # the column is shown where some record has this
    show: Callable[[Record], str]

    def cell(self, record: Record) -> str:
        return self.show(record) if self.key in record else MISSING


def _column(header: str, key: str, show: Callable[[Any], str] = number) -> Column:
    return Column(header, key, lambda record: show(record[key]))


def _interval(name: str) -> Column:
    low, high = f"{name}_low", f"{name}_high"
    return Column("95% interval", low, lambda record: interval(record[low], record[high]))


def _exponent(value: float | None) -> str:
    return MISSING if value is None else f"{value:.2f}"


def _epsilon(value: float | None) -> str:
    return "none" if value is None else f"{value:.10g}"


REGRET = (
    _column("n", "replications", "{:,}".format),
    _column("mean", "cumulative_regret"),
    _interval("regret"),
    _column("median", "median_regret"),
    _column("worst", "worst_regret"),
    _column("share of\noptimum", "share_of_optimal", percent),
)
LEARNING = (
    *(_column(f"at\n{share}%", f"simple_regret_{share}") for share in CHECKPOINTS),
    _column("growth\nexponent", "growth_exponent", _exponent),
    _column("price\nvolatility", "price_volatility", lambda value: f"{number(100 * value)}%"),
    _column("CPU\nseconds", "cpu_seconds"),
)
PROFIT = (_column("alpha", "alpha"), _interval("alpha"), _column("grid\nloss", "grid_loss"))
CUSTOMERS = (
    _column("churned\ncustomers", "churned_customers"),
    _column("products\nsold out", "stock_outs"),
    _column("customers who\nmet a stock-out", "sold_out_customers"),
)
PRIVACY = (
    _column("quote\nepsilon", "epsilon", _epsilon),
    _column("learner\nepsilon", "learner_epsilon", _epsilon),
    Column("against full\npersonalisation", "epsilon", lambda r: number(r["cumulative_regret"])),
    _column("against best\nprivate rule", "private_regret"),
)
