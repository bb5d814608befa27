import numpy as np
import pytest
from scipy.special import log_softmax

from pricebench.logit.choice import fill_utilities, surprise


@pytest.mark.parametrize("level", [-900, 0, 900])
def test_chances_and_likelihood_match_scipy(level):
    coefficients = np.array([[level + 1, level, level + 2], [0.1, 0.2, 0.3], [1, 0, -1]])
    offer = np.array([[10.0, 5, 20], [2, 0, 0], [1, 0, 1]])
    utilities, chances, counts = np.empty(3), np.empty(4), np.array([3.0, 0, 1, 6])
    fill_utilities(coefficients, offer, utilities)
    value, customers = surprise(utilities, counts, chances)

    logs = log_softmax([level + 2, level - 4, 0])
    assert chances == pytest.approx(np.insert(np.exp(logs), 1, 0))
    assert (value, customers) == pytest.approx((-logs @ [3, 1, 6], 10))
