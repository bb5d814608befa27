import numpy as np
import pytest
from scipy.stats import chisquare

from pricebench.algorithms.protocol import build_seller
from pricebench.algorithms.settings.bandits import GridThompsonSettings
from pricebench.algorithms.ts_grid import AWAKE, GridThompson
from tests.support import market_of

ENVIRONMENT = {"demand": {"type": "logit", "alpha": 1, "beta": 0.1}, "price_range": [0, 30]}
SHAPES = {2: (9, 1), 10: (60, 40), 14: (7, 13), 20: (2, 12), 30: (1, 14)}
DRAWS = 20_000


def agreement_with_drawing_every_offer(bar):
    seller = build_seller(market_of(ENVIRONMENT, DRAWS), DRAWS, False)
    policy = GridThompsonSettings(type="ts-grid", offers=list(SHAPES)).build(seller)
    prices = policy.tally.menu[:, 0, 0]
    policy.shapes[:] = [SHAPES[price] for price in prices]
    policy.state.bar = bar
    for arm in range(len(prices)):
        policy.try_to_sleep(arm, 0)
    assert (policy.alarms != AWAKE).sum() >= 3
    for customer in range(DRAWS):
        policy.propose(customer, np.ones(1), np.zeros((3, 1)))
    draws = np.random.default_rng(0).beta(*policy.shapes.T, (20 * DRAWS, len(prices))) * prices
    expected = np.bincount(draws.argmax(axis=1), minlength=len(prices)) / 20
    chosen = np.bincount(policy.tally.arms, minlength=len(prices))
    return chisquare(chosen[expected > 0], expected[expected > 0]).pvalue


@pytest.mark.parametrize("bar", [4.8, 7.0])
def test_sleeping_leaves_the_law_of_choices_unchanged(bar):
    assert agreement_with_drawing_every_offer(bar) > 1e-3


def test_the_check_notices_sleepers_that_never_wake(monkeypatch):
    monkeypatch.setattr(GridThompson, "stir", lambda self, arm, customer: -np.inf)
    assert agreement_with_drawing_every_offer(4.8) < 1e-6
