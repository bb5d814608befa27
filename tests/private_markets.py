"""The market on which private pricing is measured."""

import numpy as np
from scipy.special import expit

SLOPES = [0.1, 0.15, 0.3, 0.6]
FOUR_SEGMENTS = {
    "demand": {"type": "logit", "alpha": 3, "beta": [SLOPES]},
    "contexts": {"type": "segments", "weights": [1, 1, 1, 1]},
    "price_range": [0, 30],
}
PRICES = np.linspace(0, 30, 121)
PROFITS = PRICES * expit(3 - np.outer(SLOPES, PRICES))  # (segments, prices)
