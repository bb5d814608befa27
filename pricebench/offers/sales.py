"""What offers sold. Customers who got one offer in one context share a row."""

from typing import NamedTuple

import numpy as np

from pricebench.arrays import Floats, Ints


class Sales(NamedTuple):
    contexts: Floats  # (N, D)
    offers: Floats  # (N, 3, K)
    counts: Floats  # (N, K + 1): buyers of each product, then those who bought nothing
    size: Ints  # (1,): the rows in use


def empty_sales(capacity: int, dimension: int, products: int) -> Sales:
    """Room for `capacity` rows, which takes memory only as it is used."""
    return Sales(
        np.empty((capacity, dimension)),
        np.empty((capacity, 3, products)),
        np.empty((capacity, products + 1)),
        np.zeros(1, np.int64),
    )
