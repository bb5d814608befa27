"""The choices that `fit` offers."""

from typing import Literal

from pydantic import Field

from pricebench.logs.settings import LogSettings, Names, NumberOrColumn
from pricebench.settings import Label, Word


class FitSettings(LogSettings):
    """The command's help describes each."""

    control: Names = Field([])
    cost: NumberOrColumn | None = None
    cluster: Label | None = None
    common_slopes: bool = False
    pooled_slopes: bool = False
    period_effects: bool = True
    zero_sales: Word[Literal["keep", "drop"]] | None = None
