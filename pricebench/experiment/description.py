"""An experiment at one sweep point, validated and frozen."""

from typing import Literal, Self

from pydantic import Field, model_validator

from pricebench.algorithms.settings import AnyAlgorithm
from pricebench.environments.settings.environment import Environment
from pricebench.settings import Count, Label, Many, Problem, Settings, Whole, Word

DEFAULT_ROWS = 5000
MAX_HORIZON = 10**9
MAX_BATCH = 10**6
MAX_HELD_SALES = 20_000_000  # customers times (products + context dimensions); under 2 GB
MAX_REPLICATIONS = 100_000
MAX_ALGORITHMS = 200


class Experiment(Settings):
    """Algorithms, the environment that they face, and for how long."""

    name: Label | None = Field(None, description="The file's stem by default.")
    seed: Whole = Field(0, description="Decides every random draw.")
    horizon: Count = Field(le=MAX_HORIZON, description="Customers per replication.")
    batch_size: Count = Field(
        1, le=MAX_BATCH, description="Customers served before their choices reach the algorithm."
    )
    replications: Count = Field(10, le=MAX_REPLICATIONS, description="Runs of each algorithm.")
    record_every: Count | None = Field(
        None, description=f"Batches per result row; by default enough for {DEFAULT_ROWS:,} rows."
    )
    environment: Environment = Field(description="The market, or the path of a file that has one.")
    algorithms: Many[AnyAlgorithm] = Field(
        max_length=MAX_ALGORITHMS, description="What to compare."
    )
    unsuited: Word[Literal["refuse", "skip"]] = Field(
        "refuse", description="What to do with an algorithm that cannot serve the environment."
    )

    @property
    def batches(self) -> int:
        return -(-self.horizon // self.batch_size)

    @property
    def batches_per_row(self) -> int:
        return min(self.record_every or -(-self.batches // DEFAULT_ROWS), self.batches)

    @property
    def rows(self) -> int:
        """Result rows per replication."""
        return -(-self.batches // self.batches_per_row)

    def _check_memory(self, customers: int, held: str, *keys: str | int) -> None:
        most = MAX_HELD_SALES // (self.environment.product_count + self.environment.dimension)
        if customers > most:
            raise Problem(
                f"{held} of {customers:,} customers is too large for memory in this environment. "
                f"Use at most {most:,}.",
                *keys,
            )

    @model_validator(mode="after")
    def _check_batch(self) -> Self:
        self._check_memory(min(self.batch_size, self.horizon), "a batch", "batch_size")
        return self

    @model_validator(mode="after")
    def _check_algorithms(self) -> Self:
        labels = [algorithm.label for algorithm in self.algorithms]
        suited: list[AnyAlgorithm] = []
        for index, algorithm in enumerate(self.algorithms):
            if algorithm.label in labels[:index]:
                remedy = "Give this one a 'name' of its own."
                raise Problem(
                    f"the label '{algorithm.label}' is taken. {remedy}", "algorithms", index
                )
            try:
                algorithm.check(self.environment)
            except Problem as problem:
                is_last_hope = not suited and index == len(labels) - 1
                # A log that cannot be read is a mistake, whatever the market.
                if self.unsuited == "refuse" or is_last_hope or "warm_start" in problem.keys:
                    raise Problem(str(problem), "algorithms", index, *problem.keys) from None
                continue
            suited.append(algorithm)
            if algorithm.keeps_every_sale:
                self._check_memory(
                    self.horizon, "it keeps every sale, and a horizon", "algorithms", index
                )
        self.algorithms[:] = suited
        return self
