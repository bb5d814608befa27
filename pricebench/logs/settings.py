"""What a sales log's columns hold. Nothing here loads NumPy."""

from typing import Annotated, Self

from pydantic import BeforeValidator, Field, model_validator

from pricebench.settings import Label, Positive, Problem, Settings


def _as_list(typed: object) -> object:
    return [typed] if isinstance(typed, str) else typed or []


def _as_text(typed: object) -> object:
    return str(typed) if isinstance(typed, float) else typed


Names = Annotated[list[Label], BeforeValidator(_as_list, json_schema_input_type=str | list[str])]
NumberOrColumn = Annotated[Label, BeforeValidator(_as_text, json_schema_input_type=str | float)]


class LogSettings(Settings):
    """Without `choice` or `quantity`, every column is looked for under its key's own name."""

    product: Label | None = Field(None, description="In a long file, the product's column.")
    period: Label | None = Field(
        None, description="The week or day; in a long choice log, the choice occasion."
    )
    quantity: Label | None = Field(None, description="Units sold, for aggregate sales.")
    choice: Label | None = Field(None, description="The product chosen, or 1 and 0 for bought.")
    price: Label = Field("price", description="In a wide file, the stem of `price.<product>`.")
    promotion: Label | None = Field(None, description="The promotion's level.")
    context: Names = Field([], description="What is known of the customer.")
    outside_share: Positive | None = Field(
        None, lt=1, description="The share who buy nothing, where the log does not record them."
    )
    market_size: NumberOrColumn | None = Field(
        None, description="Customers per period, buyers or not: a number or a column."
    )

    @property
    def names(self) -> list[str | None]:
        """Of the columns that these settings read."""
        keys = self.product, self.period, self.quantity, self.choice, self.price, self.promotion
        return [*keys, self.market_size, *self.context]

    @model_validator(mode="after")
    def _check_pairs(self) -> Self:
        for first, second in (("choice", "quantity"), ("outside_share", "market_size")):
            if getattr(self, first) and getattr(self, second):
                raise Problem(f"give '{first}' or '{second}', not both.")
        return self
