"""The `promotions:` section: the finite set of promotion vectors. Promoting nothing is in all."""

import itertools
import math
from typing import TYPE_CHECKING, Literal

from pydantic import Field

from pricebench.settings import Many, NonNegative, Positive, Settings, by_type

MAX_SLOTS = 8
MAX_MENU = 10_000


class NoPromotions(Settings):
    """Prices alone."""

    type: Literal["none"]

    @property
    def levels(self) -> list[float]:
        return []


class Simplex(Settings):
    """At most one product is promoted."""

    type: Literal["simplex"]
    budget: Positive = Field(1.0, description="The promoted product's level.")

    @property
    def levels(self) -> list[float]:
        return [self.budget]


class Box(Settings):
    """Any subset of the products is promoted."""

    type: Literal["box"]
    budget: Positive = Field(1.0, description="Each promoted product's level.")


class Slots(Settings):
    """Ranked slots go to different products. A slot may stay empty."""

    type: Literal["slots"]
    levels: Many[Positive] = Field(max_length=MAX_SLOTS, description="Each slot's level.")


class Menu(Settings):
    """One of the listed vectors."""

    type: Literal["menu"]
    vectors: Many[Many[NonNegative]] = Field(
        max_length=MAX_MENU, description="Rows of one level per product."
    )


Promotions = NoPromotions | Simplex | Box | Slots | Menu
if not TYPE_CHECKING:
    Promotions = by_type(Promotions)


def count_vectors(promotions: Promotions, products: int) -> int:
    """The size of the set, or a little more where levels or vectors repeat."""
    if isinstance(promotions, Box):
        return 2**products
    if isinstance(promotions, Menu):
        return len(promotions.vectors) + 1
    slots = len(promotions.levels)
    return sum(math.comb(slots, used) * math.perm(products, used) for used in range(slots + 1))


def allows(promotions: Promotions, vector: list[float]) -> bool:
    used = [level for level in vector if level != 0]
    if isinstance(promotions, Box):
        return all(level == promotions.budget for level in used)
    if isinstance(promotions, Menu):
        return not used or vector in promotions.vectors
    return all(used.count(level) <= promotions.levels.count(level) for level in used)


def list_vectors(promotions: Promotions, products: int) -> list[tuple[float, ...]]:
    """Every vector of a small set, with "promote nothing" first."""
    nothing = (0.0,) * products
    if isinstance(promotions, Box):
        return list(itertools.product((0.0, promotions.budget), repeat=products))
    if isinstance(promotions, Menu):
        return list(dict.fromkeys([nothing, *map(tuple, promotions.vectors)]))
    vectors = [nothing]
    for level in promotions.levels:
        vectors += [
            (*vector[:product], level, *vector[product + 1 :])
            for vector in vectors
            for product in range(products)
            if not vector[product]
        ]
    return list(dict.fromkeys(vectors))
