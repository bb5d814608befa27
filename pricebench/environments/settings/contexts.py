"""The `contexts:` section: what the seller sees of each customer."""

from functools import cached_property
from typing import TYPE_CHECKING, Annotated, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from pricebench.settings import (
    Count,
    InputFile,
    Label,
    Many,
    NonNegative,
    Number,
    OneOrMany,
    Positive,
    Problem,
    Settings,
    Word,
    by_type,
    require_length,
)

if TYPE_CHECKING:
    from pricebench.arrays import Floats

MAX_DIMENSION = 200


class ContextSettings(Settings):
    type: str
    names: Many[Label] | None = Field(None, description="A label for each dimension.")

    @property
    def width(self) -> int:
        """The number of dimensions."""
        return len(self.labels)

    @property
    def labels(self) -> list[str]:
        """A label for each dimension; empty where the user gave none."""
        return self.names or self._default_labels()

    def _default_labels(self) -> list[str]:
        return []

    @model_validator(mode="after")
    def _check_names(self) -> Self:
        width = len(self._default_labels())
        if width > MAX_DIMENSION:
            raise Problem(f"has {width} dimensions; the limit is {MAX_DIMENSION}.")
        require_length(self.names, width, "dimension", "names")
        return self


def _check_rows(rows: list[list[float]], weights: list[float] | None, key: str) -> None:
    for index, row in enumerate(rows):
        require_length(row, len(rows[0]), "dimension", key, index)
    require_length(weights, len(rows), f"row of '{key}'", "weights")


class Segments(ContextSettings):
    """One-hot contexts, one dimension per segment."""

    type: Literal["segments"]
    weights: Many[Positive] = Field(description="Each segment's relative share.")

    def _default_labels(self) -> list[str]:
        return [""] * len(self.weights)


class Dirichlet(ContextSettings):
    """Points of the simplex: positive, and summing to 1."""

    type: Literal["dirichlet"]
    dimension: Count = Field(le=MAX_DIMENSION, description="The number of dimensions.")
    concentration: Positive = Field(1.0, description="1 is uniform; less favours the corners.")

    def _default_labels(self) -> list[str]:
        return [""] * self.dimension


class BoxContexts(ContextSettings):
    """Uniform on a box."""

    type: Literal["box"]
    dimension: Count = Field(le=MAX_DIMENSION, description="The number of dimensions.")
    low: OneOrMany[Number] = Field(0.0, description="The lower bound, or one per dimension.")
    high: OneOrMany[Number] = Field(1.0, description="The upper bound, or one per dimension.")

    def _default_labels(self) -> list[str]:
        return [""] * self.dimension

    @model_validator(mode="after")
    def _check_bounds(self) -> Self:
        require_length(self.low, self.dimension, "dimension", "low")
        require_length(self.high, self.dimension, "dimension", "high")
        lows, highs = (
            b if isinstance(b, list) else [b] * self.dimension for b in (self.low, self.high)
        )
        if any(high < low for low, high in zip(lows, highs, strict=True)):
            raise Problem("cannot be below 'low'. Swap them.", "high")
        return self


class GaussianMixture(ContextSettings):
    """A centre drawn at random, plus normal noise."""

    type: Literal["gaussian-mixture"]
    centers: Many[Many[Number]] = Field(description="One row per component.")
    sd: OneOrMany[NonNegative] = Field(description="The noise, or one value per dimension.")
    weights: Many[Positive] | None = Field(None, description="Relative shares; equal by default.")

    def _default_labels(self) -> list[str]:
        return [""] * len(self.centers[0])

    @model_validator(mode="after")
    def _check_centers(self) -> Self:
        _check_rows(self.centers, self.weights, "centers")
        require_length(self.sd, self.width, "dimension", "sd")
        return self


class Table(ContextSettings):
    """One of the listed rows, drawn at random."""

    type: Literal["table"]
    rows: Many[Many[Number]] = Field(description="The possible contexts.")
    weights: Many[Positive] | None = Field(None, description="Relative shares; equal by default.")

    def _default_labels(self) -> list[str]:
        return [""] * len(self.rows[0])

    @model_validator(mode="after")
    def _check_table(self) -> Self:
        _check_rows(self.rows, self.weights, "rows")
        return self


class Csv(ContextSettings):
    """Rows of a CSV or Parquet file."""

    type: Literal["csv"]
    path: InputFile = Field(description="The file; one customer per row, under a header.")
    columns: Many[Label] | None = Field(None, description="The columns to use; all by default.")
    mode: Word[Literal["resample", "replay"]] = Field(
        "resample", description="Draw rows at random, or play them in order and start over."
    )

    @cached_property
    def table(self) -> "tuple[list[str], Floats]":
        """The column names and the rows, (N, D)."""
        from pricebench.environments.context_file import read_contexts

        return read_contexts(self.path, tuple(self.columns or ()))

    def _default_labels(self) -> list[str]:
        return self.table[0]


def _row_as_table(typed: object) -> object:
    return {"type": "table", "rows": [typed]} if isinstance(typed, list) else typed


# Inside a schedule or a concatenation, a plain list is a context that never varies.
Part = Annotated["Contexts", BeforeValidator(_row_as_table)]


class Schedule(ContextSettings):
    """Contexts that shift over time: the phases share the horizon, in order."""

    type: Literal["schedule"]
    phases: Many[Part] = Field(max_length=1000, description="Contexts, or fixed rows.")
    lengths: Many[Positive] | None = Field(None, description="Relative lengths; equal by default.")

    def _default_labels(self) -> list[str]:
        return self.phases[0].labels

    @model_validator(mode="after")
    def _check_phases(self) -> Self:
        require_length(self.lengths, len(self.phases), "phase", "lengths")
        for index, phase in enumerate(self.phases):
            require_length(
                phase.labels, self.width, "dimension of the first phase", "phases", index
            )
        return self


class Concat(ContextSettings):
    """Independent contexts side by side, such as quarter with store."""

    type: Literal["concat"]
    parts: Many[Part] = Field(description="Contexts, or fixed rows such as `[1]` for an intercept.")

    def _default_labels(self) -> list[str]:
        return [label for part in self.parts for label in part.labels]


Contexts = Segments | Dirichlet | BoxContexts | GaussianMixture | Table | Csv | Schedule | Concat
if not TYPE_CHECKING:
    Contexts = by_type(Contexts)
