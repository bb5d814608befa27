"""Turns a context into a model's inputs."""

import math
from typing import NamedTuple

import numpy as np

from pricebench.arrays import Floats, Ints
from pricebench.compiled import kernel, kernel_methods
from pricebench.environments.contexts import Population


@kernel_methods
class Encoder(NamedTuple):
    """Inputs are an optional 1, some of the context's columns rescaled, and cluster indicators."""

    intercept: int  # 1 or 0
    columns: Ints  # (J,)
    origins: Floats  # (J,)
    units: Floats  # (J,)
    centers: Floats  # (G, J), in rescaled units

    def width(self) -> int:
        return self.intercept + self.columns.size + len(self.centers)

    def encode(self, context: Floats, inputs: Floats) -> None:
        inputs[:] = 0.0
        inputs[: self.intercept] = 1.0
        rescaled = inputs[self.intercept : self.intercept + self.columns.size]
        for index in range(rescaled.size):
            offset = context[self.columns[index]] - self.origins[index]
            rescaled[index] = offset / self.units[index]
        if len(self.centers):
            inputs[self.intercept + rescaled.size + nearest_center(self.centers, rescaled)] = 1.0


@kernel
def nearest_center(centers: Floats, point: Floats) -> int:
    nearest, shortest = 0, math.inf
    for center in range(len(centers)):
        distance = 0.0
        for index in range(point.size):
            distance += (point[index] - centers[center, index]) ** 2
        if distance < shortest:
            nearest, shortest = center, distance
    return nearest


def raw_inputs(dimension: int, intercept: bool) -> Encoder:
    """The first `dimension` columns as they are."""
    columns, no_centers = np.arange(dimension), np.empty((0, dimension))
    return Encoder(int(intercept), columns, np.zeros(dimension), np.ones(dimension), no_centers)


def standard_inputs(population: Population) -> Encoder:
    """A 1, and the varying columns on one scale, such that their squares sum to 1 on average.

    Indicators keep their zeros, so that a rare segment is not magnified and work is skipped.
    """
    contexts, weights = population
    is_indicator = np.all(np.isin(contexts, (0, 1)), axis=0)
    # An indicator that the sample never shows may still turn up.
    columns = np.flatnonzero((np.ptp(contexts, axis=0) > 0) | ~contexts.any(axis=0))
    contexts, is_indicator = contexts[:, columns], is_indicator[columns]
    origins = np.where(is_indicator, 0, weights @ contexts)
    squares = weights @ (contexts - origins) ** 2
    units = np.where(is_indicator, 1, np.sqrt(squares))
    units *= np.sqrt(max((squares / units**2).sum(), 1))
    return Encoder(1, columns, origins, units, np.empty((0, len(columns))))
