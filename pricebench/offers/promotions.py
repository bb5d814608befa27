"""A finite set of promotion vectors: its best member for given gains, and a random one."""

from typing import NamedTuple

import numpy as np

from pricebench.arrays import Floats, Ints
from pricebench.compiled import kernel, kernel_methods
from pricebench.environments.settings import promotions as settings

SLOTS, BOX, MENU = range(3)  # no promotions is zero slots, and a simplex is one
UNPROMOTED = -1


@kernel_methods
class Promotions(NamedTuple):
    """A vector is held in `chosen`, as each product's column of `levels` or UNPROMOTED."""

    kind: int
    levels: Floats  # (K, L)
    menu: Ints  # (M, K), with "promote nothing" first
    chosen: Ints  # (K,)
    gains: Floats  # (K, L): what each level would add, filled by the caller of `choose_best`
    slot_values: Floats  # (2^L,) scratch
    slot_takers: Ints  # (K, 2^L) scratch

    def choose_best(self) -> None:
        """Choose the vector with the largest sum of gains."""
        if self.kind == SLOTS:
            _assign_slots(self.gains, self.slot_values, self.slot_takers, self.chosen)
        elif self.kind == BOX:
            for product in range(self.chosen.size):
                self.chosen[product] = 0 if self.gains[product, 0] > 0 else UNPROMOTED
        else:
            _take_row(self.menu, _best_row(self.menu, self.gains), self.chosen)

    def choose_at_random(self, rng: np.random.Generator) -> None:
        """Choose uniformly from the set."""
        if self.kind == SLOTS:
            _draw_slots(self.levels.shape[1], rng, self.chosen)
        elif self.kind == BOX:
            for product in range(self.chosen.size):
                self.chosen[product] = 0 if rng.random() < 0.5 else UNPROMOTED
        else:
            _take_row(self.menu, int(rng.random() * len(self.menu)), self.chosen)

    def write_levels(self, vector: Floats) -> None:
        """Fill `vector`, (K,), with the chosen levels."""
        for product in range(vector.size):
            column = self.chosen[product]
            vector[product] = 0.0 if column == UNPROMOTED else self.levels[product, column]


@kernel
def _assign_slots(gains: Floats, values: Floats, takers: Ints, chosen: Ints) -> None:
    """Exact assignment: `values[s]` is the best total that the slots in bit set s can earn."""
    products, slots = gains.shape
    values[:] = 0.0
    for product in range(products):
        takers[product, 0] = UNPROMOTED
        for free in range(values.size - 1, 0, -1):
            takers[product, free] = UNPROMOTED
            for slot in range(slots):
                total = values[free & ~(1 << slot)] + gains[product, slot]
                if free >> slot & 1 and total > values[free]:
                    values[free], takers[product, free] = total, slot
    free = values.size - 1
    for product in range(products - 1, -1, -1):
        chosen[product] = takers[product, free]
        if chosen[product] != UNPROMOTED:
            free &= ~(1 << chosen[product])


@kernel
def _draw_slots(slots: int, rng: np.random.Generator, chosen: Ints) -> None:
    """Each slot picks a product or none; starting over at a clash keeps the draw uniform."""
    slot = 0
    chosen[:] = UNPROMOTED
    while slot < slots:
        product = int(rng.random() * (chosen.size + 1))
        if product == chosen.size:
            slot += 1
        elif chosen[product] == UNPROMOTED:
            chosen[product] = slot
            slot += 1
        else:
            chosen[:] = UNPROMOTED
            slot = 0


@kernel
def _best_row(menu: Ints, gains: Floats) -> int:
    best, best_total = 0, 0.0
    for row in range(1, len(menu)):
        total = 0.0
        for product in range(menu.shape[1]):
            if menu[row, product] != UNPROMOTED:
                total += gains[product, menu[row, product]]
        if total > best_total:
            best, best_total = row, total
    return best


@kernel
def _take_row(menu: Ints, row: int, chosen: Ints) -> None:
    for product in range(chosen.size):
        chosen[product] = menu[row, product]


def build_promotions(section: settings.Promotions, products: int) -> Promotions:
    menu, subsets = np.empty((0, products), np.int64), 1
    if isinstance(section, settings.Box):
        kind, levels = BOX, np.full((products, 1), section.budget)
    elif isinstance(section, settings.Menu):
        kind, (levels, menu) = MENU, _index_menu(np.array([[0.0] * products, *section.vectors]))
    else:
        kind, levels = SLOTS, np.tile(np.array(section.levels, float), (products, 1))
        subsets = 2 ** len(section.levels)
    return Promotions(
        kind,
        levels,
        menu,
        chosen=np.full(products, UNPROMOTED),
        gains=np.zeros_like(levels),
        slot_values=np.zeros(subsets),
        slot_takers=np.zeros((products, subsets), np.int64),
    )


def _index_menu(vectors: Floats) -> tuple[Floats, Ints]:
    """Each product's distinct positive levels, (K, L), and the distinct rows as columns of it."""
    columns = [np.unique(column, return_inverse=True) for column in np.unique(vectors, axis=0).T]
    levels = np.zeros((len(columns), max(len(distinct) for distinct, _ in columns) - 1))
    for product, (distinct, _) in enumerate(columns):
        levels[product, : len(distinct) - 1] = distinct[1:]
    return levels, np.column_stack([ranks - 1 for _, ranks in columns])
