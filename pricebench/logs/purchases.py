"""What was bought on each occasion: from units, from a product's name, or from 1 and 0."""

import numpy as np

from pricebench.arrays import Floats
from pricebench.errors import InputError, suggest
from pricebench.logs.layouts import Layout, Long, Wide, refuse
from pricebench.logs.log import cases
from pricebench.logs.settings import LogSettings
from pricebench.tables.numbers import MISSING
from pricebench.tables.table import label_key

NO_PURCHASE = ("none", "0", "no purchase", "no_purchase", "no-purchase", "nothing", "outside")
LOST_CHOICES = 0.02  # fewer empty choices than this share are gaps, rather than non-purchases


def read_purchases(
    layout: Layout, columns: LogSettings, notes: list[str]
) -> tuple[Floats, Floats | None]:
    """Units sold, (K, N), and non-purchases, (N,), if the log tells them."""
    if columns.quantity:
        return _take_outside_row(layout, _units(layout, columns.quantity), columns.price)
    assert columns.choice
    read = _named if _holds_labels(layout, columns.choice) else _marked
    sold, is_empty = read(layout, columns.choice)
    sold = _take_outside_row(layout, sold, columns.price)[0]
    if len(sold) > 1 and is_empty.any():
        first = layout.rows()[0, is_empty.argmax()]
        if is_empty.mean() < LOST_CHOICES:
            raise InputError(
                f"{layout.table.source}, row {first}: nothing is chosen here, unlike nearly "
                "everywhere else. Fill in the product, or name the choice 'none' if the customer "
                "bought nothing."
            )
        notes.append(f"No choice means no purchase ({cases(is_empty.sum(), first)}).")
    unsold = 1 - sold.sum(axis=0)
    return sold, unsold if unsold.any() or len(sold) == 1 or not unsold.size else None


def _units(layout: Layout, name: str) -> Floats:
    if isinstance(layout, Wide) and len(set(layout.columns(name))) < len(layout.products):
        layout.table.require(f"{name}.{layout.products[0]}")
    sold = layout.numbers(name, needed=False)
    refuse(layout, sold < 0, name, "is negative. Net returns against their sales.")
    return sold


def _holds_labels(layout: Layout, name: str) -> bool:
    """Whether a choice column names products, rather than marking each as bought or not."""
    table = layout.table
    if isinstance(layout, Wide):
        if not (layout.has_suffixes and table.find(name)):
            return False
        if len(layout.products) > 1:
            return True
        return label_key(layout.products[0]) == "1" or not table.is_numeric(name)
    if not table.is_numeric(name):
        return True
    values = table.numbers(name, needed=False)
    return bool(np.nanmax(values) > 1 and (values[layout.firsts][layout.occasions] == values).all())


def _named(layout: Layout, name: str) -> tuple[Floats, np.ndarray]:
    """Purchases, (K, N), from labels, and the occasions, (N,), whose label is missing."""
    labels, count = layout.table.labels(name, allow_empty=True), len(layout.products)
    places = dict.fromkeys(MISSING, count + 1) | dict.fromkeys(NO_PURCHASE, count)
    places |= {label_key(product): place for place, product in enumerate(layout.products)}
    known = np.array([places.get(label_key(label), -1) for label in labels.names], int)
    if (known < 0).any():
        remedy = suggest(labels.names[known.argmin()], [*layout.products, "none"])
        layout.table.refuse(known[labels.codes] < 0, name, f"is no product with a price. {remedy}")
    chosen = layout.per_occasion(known[labels.codes], name)
    sold = chosen == np.arange(count)[:, None]
    refuse(layout, sold & (layout.cells < 0), name, "has no row on this occasion. Add it.")
    return sold.astype(float), chosen > count


def _marked(layout: Layout, name: str) -> tuple[Floats, np.ndarray]:
    """Purchases, (K, N), from 1 and 0, and the occasions, (N,), that have no 1."""
    sold = np.nan_to_num(layout.numbers(name, needed=True), copy=False)
    refuse(layout, (sold != 0) & (sold != 1), name, "is not 1 or 0. For units, use --quantity.")
    reason = "is a second purchase on one occasion. Give each its own, or use --quantity."
    refuse(layout, (sold > 0) & (sold.cumsum(axis=0) > 1), name, reason)
    return sold, sold.sum(axis=0) == 0


def _take_outside_row(layout: Layout, sold: Floats, price: str) -> tuple[Floats, Floats | None]:
    """A long file may list 'none' among its products. Take it out, with its counts."""
    if isinstance(layout, Long) and len(layout.products) > 1:
        for place, key in enumerate(map(label_key, layout.products)):
            if key in NO_PURCHASE and not (layout.numbers(price, needed=False)[place] > 0).any():
                if not np.isfinite(sold[place]).all():
                    row = layout.rows()[place, np.isnan(sold[place]).argmax()]
                    remedy = f"Give '{layout.products[place]}' a count in every period."
                    raise InputError(f"{layout.table.source}, row {row}: {remedy}")
                layout.products.pop(place)
                layout.cells = np.delete(layout.cells, place, axis=0)
                return np.delete(sold, place, axis=0), sold[place]
    return sold, None
