import itertools

import numpy as np
import pytest
from scipy.optimize import linprog

from pricebench.auditing.evidence import exact_epsilon
from pricebench.privacy.mechanisms import calibrate
from pricebench.privacy.scored import build_scorer, permute_and_flip
from tests.private_markets import PRICES, PROFITS

EQUAL = np.full(4, 0.25)
REGRETS = {
    "exponential": [3.191, 2.974, 2.727, 2.317, 1.758, 1.160],
    "permute-and-flip": [3.191, 2.972, 2.724, 2.312, 1.751, 1.153],
    "optimal": [2.011, 1.947, 1.727, 1.070, 0.220, 0.004],
}


def earnings(name, profits, weights, epsilon):
    chances = np.exp(calibrate(name, profits, weights, epsilon)(profits))
    return weights @ (chances * profits).sum(axis=1)


@pytest.mark.parametrize("name", REGRETS)
def test_regret_on_the_four_segments(name):
    full = PROFITS.max(axis=1).mean()
    regrets = [full - earnings(name, PROFITS, EQUAL, epsilon) for epsilon in (0.1, 0.5, 1, 2, 4, 8)]
    assert regrets == pytest.approx(REGRETS[name], abs=5e-4)


def test_the_tightest_sensitivity():
    assert build_scorer(PROFITS, 1).sensitivity == pytest.approx(15.571, abs=5e-4)


def test_the_smallest_epsilon_is_one_price_for_all():
    chances = np.exp(calibrate("optimal", PROFITS, EQUAL, 1e-6)(PROFITS))
    assert chances @ PRICES == pytest.approx(18.25, abs=1e-3)
    assert earnings("optimal", PROFITS, EQUAL, 1e-6) == pytest.approx(8.434 - 2.014, abs=1e-3)


@pytest.mark.parametrize("name", REGRETS)
def test_no_ratio_passes_epsilon_for_any_profits_in_any_currency(name):
    rng = np.random.default_rng(0)
    for _ in range(200):
        contexts, offers = rng.integers(1, 9), rng.integers(1, 40)
        epsilon, unit = 10 ** rng.uniform(-2, 3), 10 ** rng.uniform(-4, 8)
        public = rng.normal(
            rng.normal(0, 9, offers), rng.choice([0, 1e-9, 1, 9]), (contexts, offers)
        )
        unforeseen = rng.normal(0, 1, (20, offers)) * 10 ** rng.uniform(-3, 4, (20, 1))
        mechanism = calibrate(name, unit * public, rng.dirichlet(np.ones(contexts)), epsilon)
        log_chances = mechanism(unit * np.vstack([public, unforeseen]))
        assert np.exp(log_chances).sum(axis=1) == pytest.approx(1)
        assert exact_epsilon(log_chances) <= epsilon


def test_the_optimal_rule_matches_the_program_over_all_pairs_of_contexts():
    rng = np.random.default_rng(1)
    for _ in range(40):
        profits, weights = rng.normal(0, 1, (3, 6)), rng.dirichlet(np.ones(3))
        epsilon, rows = 10 ** rng.uniform(-2, 1), np.eye(3)
        pairs = [
            rows[a] - np.exp(epsilon) * rows[b] for a, b in itertools.permutations(range(3), 2)
        ]
        program = linprog(
            -(weights[:, None] * profits).ravel(),
            np.kron(pairs, np.eye(6)),
            np.zeros(36),
            np.kron(rows, np.ones(6)),
            np.ones(3),
        )
        assert earnings("optimal", profits, weights, epsilon) == pytest.approx(
            -program.fun, abs=1e-6
        )


def test_permute_and_flip_matches_every_order_of_coin_flips():
    scores = np.array([-0.3, 0, -2, -0.3, -7])
    coins, expected = np.exp(scores), np.zeros(5)
    for order in map(list, itertools.permutations(range(5))):
        expected[order] += coins[order] * np.cumprod([1, *(1 - coins[order][:-1])]) / 120
    assert np.exp(permute_and_flip(scores[None]))[0] == pytest.approx(expected)
