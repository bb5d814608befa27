"""Splits contexts into a few groups, using the public sample alone."""

from typing import NamedTuple

import numpy as np

from pricebench.arrays import Floats, Ints
from pricebench.environments.contexts import Population

MAX_PASSES = 30
MAX_DISTANCES = 2**20  # in memory at once


class Partition(NamedTuple):
    """A context belongs to the group whose center is nearest, once both are divided by `units`."""

    centers: Floats  # (G, D): each group's mean context
    weights: Floats  # (G,), summing to 1
    units: Floats  # (D,)


def partition_of(population: Population, groups: int) -> Partition:
    """At most `groups` groups. A population that small keeps each of its contexts apart."""
    contexts, weights = population
    spread = np.sqrt(weights @ (contexts - weights @ contexts) ** 2)
    # Indicators keep their scale, so that a rare segment is not magnified.
    is_plain = np.isin(contexts, (0, 1)).all(axis=0) | (np.ptp(contexts, axis=0) == 0)
    units = np.where(is_plain, 1.0, spread)
    centers, shares = k_means(Population(contexts / units, weights), groups)
    return Partition(centers * units, shares, units)


def k_means(population: Population, groups: int) -> Population:
    """Weighted k-means from a k-means++ start. The same population gives the same groups."""
    points, weights = population
    if len(points) <= groups:
        return population
    centers, members = points[spread_out(population, groups)], np.empty(0, np.int64)
    for _ in range(MAX_PASSES):
        before, (_, members) = members, np.unique(nearest(centers, points), return_inverse=True)
        shares = np.bincount(members, weights).astype(float)
        centers = np.zeros((len(shares), points.shape[1]))
        np.add.at(centers, members, weights[:, None] * points)
        centers /= shares[:, None]
        if np.array_equal(before, members):
            break
    return Population(centers, shares)


def nearest(centers: Floats, points: Floats) -> Ints:
    """The row of `centers`, (G, D), that is nearest to each of `points`, (S, D)."""
    origin = centers.mean(axis=0)  # a distant origin would cancel away the differences
    centers, points = centers - origin, points - origin
    lengths, pieces = (centers**2).sum(axis=1), len(points) * len(centers) // MAX_DISTANCES + 1
    return np.concatenate(
        [
            np.argmin(lengths - 2 * part @ centers.T, axis=1)
            for part in np.array_split(points, pieces)
        ]
    )


def spread_out(population: Population, groups: int) -> list[int]:
    """The rows of up to `groups` points, each drawn by its squared distance from those before."""
    points, weights = population
    rng, chosen = np.random.default_rng(0), list[int]()
    distances, odds = np.full(len(points), np.inf), weights
    while len(chosen) < groups and odds.any():
        chosen.append(rng.choice(len(points), p=odds / odds.sum()))
        distances = np.minimum(distances, ((points - points[chosen[-1]]) ** 2).sum(axis=1))
        odds = weights * distances
    return chosen
