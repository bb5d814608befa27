import numpy as np
import pytest

from tests.support import mean_regret, shipped_market, simulate

PAPER = {"prior": "ridge"}


def is_random(trace):
    """A fitted offer stands for more than one customer of a batch; a random one never does."""
    repeats = np.isclose(trace.prices[1:], trace.prices[:-1]).all(axis=1)
    return ~(np.append(repeats, False) | np.insert(repeats, 0, False))


def test_m3p_explores_for_one_customer_per_product_and_exploits_ever_longer():
    trace = simulate({"type": "m3p", "random_offers": 0}, horizon=39, batch_size=1)
    rounds = [[True] * 3 + [length == 1] * length for length in range(1, 7)]
    assert is_random(trace).tolist() == np.concatenate(rounds).tolist()


def test_random_first_offers_count_customers_and_ignore_beliefs():
    relative, ridge = (
        simulate({"type": "greedy", "random_offers": 7} | keys, horizon=8, batch_size=1).prices
        for keys in ({}, PAPER)
    )
    assert (relative == ridge).all(axis=1).tolist() == [True] * 7 + [False]


def test_a_known_model_has_no_regret():
    assert simulate({"type": "ts-laplace", "model": "known"}).regret == pytest.approx(0, abs=1e-6)


@pytest.mark.parametrize(
    ("keys", "authors", "error"),
    [({"type": "ts-laplace"}, 6826, 345), ({"type": "m3p"}, 14458, 1096)],
)
def test_regret_on_coffee_is_no_worse_than_the_authors(keys, authors, error):
    market = shipped_market("coffee")
    regret = mean_regret(keys | PAPER, market, 40, horizon=20_000, batch_size=200)
    assert regret < authors + 2 * error


def test_the_coffee_check_notices_a_sampler_that_does_not_explore():
    broken = {"type": "ts-laplace", "scale": 0} | PAPER
    regret = mean_regret(broken, shipped_market("coffee"), 40, horizon=20_000, batch_size=200)
    assert regret > 6826 + 2 * 345


def test_a_new_quarter_never_throws_the_fit_off():
    market, keys = shipped_market("coffee-seasons"), {"horizon": 1200, "batch_size": 1}
    chance = simulate("random", market, **keys).regret
    for replication in range(3):
        trace = simulate({"type": "ts-langevin"} | PAPER, market, replication, **keys)
        assert trace.regret < chance / 2


@pytest.mark.parametrize("layers", ["shared", "separate"])
def test_a_network_learns_what_a_line_cannot(layers):
    # The middle cluster is unlike both ends.
    centers = [[-1000], [0], [1000]]
    market = {
        "contexts": {"type": "gaussian-mixture", "centers": centers, "sd": 50},
        "demand": {"type": "clusters", "centers": centers, "alpha": 2, "beta": [[0.4, 0.1, 0.4]]},
        "price_range": [0, 30],
    }
    network, linear = (
        mean_regret({"type": "ts-laplace"} | keys, market, 3, horizon=5000)
        for keys in ({"model": "network", "layers": layers}, {"model": "linear"})
    )
    assert network < linear / 2


def test_features_on_any_scale_give_the_same_regret():
    def regret(unit):
        contexts = {"type": "concat", "parts": [[1], {"type": "box", "dimension": 1, "high": unit}]}
        demand = {"type": "logit", "alpha": [[2, 1 / unit]], "beta": [[0.1, 0.2 / unit]]}
        market = {"contexts": contexts, "demand": demand, "price_range": [0, 30]}
        return simulate("ts-laplace", market).regret

    assert regret(1e-4) == pytest.approx(regret(1e6), rel=1e-4)
