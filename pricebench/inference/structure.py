"""Looks for groups in the public sample of contexts, to give each its own demand."""

import numpy as np

from pricebench.arrays import Floats
from pricebench.environments.contexts import Population
from pricebench.environments.partition import k_means
from pricebench.inference.inputs import Encoder, standard_inputs

MAX_GROUPS = 12
MAX_PARAMETERS = 1600  # with the groups
MERGE_MARGIN = 0.04  # one group too few costs more than one too many
CLEAR_SEPARATION = 0.62  # points spread evenly along a line score about this; in a plane, less


def grouped_inputs(population: Population, products: int) -> Encoder:
    """The standard inputs, and an indicator for each group that stands out."""
    encoder = standard_inputs(population)
    room = MAX_PARAMETERS // (3 * products) - encoder.width()
    return encoder._replace(centers=_find_groups(encoder, population, room))


def _find_groups(encoder: Encoder, population: Population, most: int) -> Floats:
    """Up to `most` centres, (G, J), in the encoder's units; none if a line says all they could."""
    points = (population.contexts[:, encoder.columns] - encoder.origins) / encoder.units
    weights, most = population.weights, min(most, MAX_GROUPS)
    if len(points) <= MAX_GROUPS:
        is_spanned = np.linalg.matrix_rank(np.column_stack([points, weights > 0])) == len(points)
        return points[:0] if is_spanned or len(points) > most else points
    centers = k_means(Population(points, weights), 3 * MAX_GROUPS)
    best, best_score = points[:0], CLEAR_SEPARATION
    while len(centers.weights) > 2:
        centers = _merge_nearest(centers)
        score = _separation(centers.contexts, points, weights)
        if len(centers.weights) <= most and score > best_score:
            best, best_score = centers.contexts, score + MERGE_MARGIN
    return best


def _merge_nearest(groups: Population) -> Population:
    """Ward's step: join the two groups whose union adds least to the spread within groups."""
    centers, weights = groups
    costs = _squared_distances(centers, centers) / np.add.outer(1 / weights, 1 / weights)
    np.fill_diagonal(costs, np.inf)
    pair = list(np.unravel_index(costs.argmin(), costs.shape))
    weight = weights[pair].sum()
    return Population(
        np.vstack([np.delete(centers, pair, axis=0), weights[pair] @ centers[pair] / weight]),
        np.append(np.delete(weights, pair), weight),
    )


def _separation(centers: Floats, points: Floats, weights: Floats) -> float:
    """The simplified silhouette: 1 if every point is at a centre, 0 if midway between two."""
    nearest, second = np.sort(_squared_distances(points, centers), axis=1).T[:2]
    return float(weights @ (1 - np.sqrt(nearest / second)))


def _squared_distances(left: Floats, right: Floats) -> Floats:
    return ((left[:, None] - right) ** 2).sum(axis=2)
