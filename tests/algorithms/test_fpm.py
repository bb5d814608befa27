import numpy as np
import pytest
from scipy.stats import chisquare

from pricebench.algorithms import fpm_learner
from pricebench.errors import InputError
from pricebench.privacy.mechanisms import calibrate
from tests.brute_force import logit_demand
from tests.private_markets import FOUR_SEGMENTS, PRICES, PROFITS
from tests.support import THREE_PRODUCTS, simulate

LONG = {"horizon": 200_000, "batch_size": 100, "record_every": 10**6}
BLENDS = FOUR_SEGMENTS | {"contexts": {"type": "dirichlet", "dimension": 4, "concentration": 0.2}}


def fpm(**keys):
    return {"type": "fpm"} | keys


def alpha_of(trace):
    return trace.totals["expected_profit"][-1] - trace.facts["single_offer_profit"]


@pytest.mark.parametrize("replication", range(3))
def test_a_private_learner_beats_the_best_single_price(replication):
    trace = simulate(fpm(epsilon=2, grid=121), FOUR_SEGMENTS, replication, **LONG)
    assert (trace.facts["epsilon"], trace.facts["learner_epsilon"]) == (2, 2)
    earned = trace.totals["expected_profit"][-1]
    assert 200_000 * PROFITS.mean(axis=0).max() * 1.1 < earned < trace.facts["best_private_profit"]


@pytest.mark.parametrize("model", ["known", "linear"])
def test_continuous_contexts_are_personalised_too(model):
    assert alpha_of(simulate(fpm(epsilon=4, model=model), BLENDS, **LONG)) > 0.4 * 200_000


@pytest.mark.parametrize("model", ["known", "linear"])
def test_several_products_through_a_menu(model):
    demand = logit_demand(2, [[0.1, 0.5], [0.15, 0.4]], [[1, 0], [0, 1]])
    contexts = {"type": "segments", "weights": [1, 1]}
    environment = THREE_PRODUCTS | {"demand": demand, "contexts": contexts}
    assert alpha_of(simulate(fpm(epsilon=4, model=model), environment, **LONG)) > 0


@pytest.mark.parametrize("mechanism", ["optimal", "exponential", "permute-and-flip"])
def test_quotes_come_at_the_mechanisms_chances(mechanism):
    algorithm = fpm(model="known", grid=11, epsilon=3, mechanism=mechanism)
    trace = simulate(algorithm, FOUR_SEGMENTS, horizon=20_000, batch_size=1, record_every=1)
    counts = trace.contexts.T @ (trace.prices == PRICES[::12])

    def agreement(epsilon):
        profits = PROFITS[:, ::12]
        chances = np.exp(calibrate(mechanism, profits, np.full(4, 0.25), epsilon)(profits))
        expected = chances * counts.sum(axis=1, keepdims=True) + 1e-9
        return chisquare(counts[expected > 1], expected[expected > 1], sum_check=False).pvalue

    assert agreement(3) > 1e-3 > 1e-6 > agreement(2.5)


def test_the_best_private_rule_is_the_benchmark_of_every_mechanism():
    algorithm = fpm(model="known", grid=121, epsilon=2, mechanism="exponential")
    facts = simulate(algorithm, FOUR_SEGMENTS, **LONG).facts
    regret = (facts["optimal_profit"] - facts["best_private_profit"]) / 200_000
    assert regret == pytest.approx(1.070, abs=0.01)


def test_offers_depend_on_records_through_the_releases_alone(monkeypatch):
    def offers(environment):
        return simulate(fpm(), environment, horizon=8000, batch_size=1, record_every=1).prices

    others = FOUR_SEGMENTS | {"demand": logit_demand(-1, [[0.5, 0.1, 0.2, 0.01]])}
    assert not np.array_equal(offers(FOUR_SEGMENTS), offers(others))

    def invented(counts, epsilon, rng):
        return rng.uniform(0, 50, counts.shape)

    monkeypatch.setattr(fpm_learner, "release", invented)
    assert np.array_equal(offers(FOUR_SEGMENTS), offers(others))


def test_each_record_is_released_once(monkeypatch):
    sizes = []
    monkeypatch.setattr(
        fpm_learner, "release", lambda counts, *_: sizes.append(counts.sum()) or counts
    )
    simulate(fpm(), FOUR_SEGMENTS, horizon=8000)
    assert len(sizes) > 3
    assert 8000 / fpm_learner.EPOCH_GROWTH <= sum(sizes) < 8000


@pytest.mark.parametrize(
    ("keys", "extra", "stated"),
    [
        ({"learner_epsilon": 0.5}, {}, 0.5),
        ({"learner_epsilon": "none"}, {}, None),
        ({"model": "known"}, {}, 0),
        ({}, {"churn": {"lifetime_value": 3}}, 1),
        ({}, {"stock": 100}, None),
        ({"model": "known"}, {"stock": 100}, None),
    ],
)
def test_states_only_the_learner_privacy_that_holds(keys, extra, stated):
    assert simulate(fpm(**keys), FOUR_SEGMENTS | extra).facts.get("learner_epsilon") == stated


@pytest.mark.parametrize(
    ("keys", "extra", "reason"),
    [
        ({"learner_epsilon": 1}, {"stock": 100}, "running out shows what others bought"),
        ({"epsilon": 0}, {}, "epsilon"),
        ({"learner_epsilon": -1}, {}, "or 'none'"),
        ({"grid": 501}, {}, "the limit is 500"),
    ],
)
def test_refuses_with_the_reason(keys, extra, reason):
    with pytest.raises(InputError, match=reason):
        simulate(fpm(**keys), FOUR_SEGMENTS | extra)


@pytest.mark.parametrize("model", ["known", "linear"])
def test_paces_its_stock(model):
    environment = FOUR_SEGMENTS | {"stock": 4000, "price_range": [0, 60]}
    facts = simulate(fpm(epsilon=8, model=model), environment, horizon=40_000).facts
    assert facts["cumulative_regret"] < 0.15 * facts["optimal_profit"]
