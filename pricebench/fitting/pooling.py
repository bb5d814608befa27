"""Partly pooled slopes: a normal prior that draws each toward the mean of them all."""

import numpy as np

from pricebench.arrays import Floats
from pricebench.fitting.design import Design

PRICE_SPREAD = 0.25  # the standard deviation of price slopes, as a share of their mean
PROMOTION_SPREAD = 0.25  # and of the utility that the top promotion adds


def pooling_precision(design: Design, common_slope: float) -> Floats:
    """The prior's precision, (P, P). It leaves the mean free, however contexts are coded."""
    spreads = {"beta": PRICE_SPREAD * common_slope}
    if design.log.promotions is not None and design.log.promotions.any():
        spreads["gamma"] = PROMOTION_SPREAD / design.log.promotions.max()
    contexts, precision = design.contexts, np.zeros((design.size, design.size))
    mean, squares = contexts.mean(axis=1), contexts @ contexts.T / contexts.shape[1]
    for kind, spread in spreads.items():
        places = np.unique(design.places(kind))
        owners = len(places) // design.dimension
        means = np.tile(mean, owners)
        deviations = np.kron(np.eye(owners), squares) - np.outer(means, means) / owners
        precision[np.ix_(places, places)] = design.dimension * deviations / spread**2
    return precision
