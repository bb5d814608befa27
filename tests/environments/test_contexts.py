import numpy as np
import pytest
from scipy import stats

from tests.brute_force import logit_demand
from tests.support import market_of

STORES = {"type": "segments", "weights": [13, 7]}
SEASONS = {"type": "schedule", "phases": [[1], [2], [3]], "lengths": [1, 2, 1]}


def market_with(contexts, horizon=4000, **keys):
    environment = {"demand": logit_demand(1, 0.1), "price_range": [0, 9], "contexts": contexts}
    return market_of(environment, horizon, **keys)


def customers(contexts, horizon=4000, **keys):
    blocks = market_with(contexts, horizon, **keys).blocks()
    return np.vstack([block.contexts[block.states] for block in blocks])


def follows(values, law):
    return stats.kstest(values, law.cdf).pvalue > 1e-3


def test_segments_are_one_hot_in_their_shares():
    contexts = customers(STORES)
    assert set(map(tuple, contexts)) == {(1, 0), (0, 1)}
    assert stats.binomtest(int(contexts[:, 0].sum()), 4000, 0.65).pvalue > 1e-3


@pytest.mark.parametrize("concentration", [1, 0.3])
def test_simplex_points_have_beta_margins(concentration):
    contexts = customers({"type": "dirichlet", "dimension": 4, "concentration": concentration})
    assert contexts.sum(axis=1) == pytest.approx(1)
    assert follows(contexts[:, 2], stats.beta(concentration, 3 * concentration))
    assert not follows(contexts[:, 2], stats.beta(concentration, 4 * concentration))


def test_a_box_is_uniform_within_each_dimensions_bounds():
    contexts = customers({"type": "box", "dimension": 2, "low": [-1, 5], "high": 6})
    assert follows(contexts[:, 0], stats.uniform(-1, 7))
    assert follows(contexts[:, 1], stats.uniform(5, 1))


def test_a_mixture_has_its_centers_weights_and_deviations():
    keys = {"centers": [[0, 0], [50, -9]], "sd": [1, 0.12], "weights": [3, 1]}
    contexts = customers({"type": "gaussian-mixture"} | keys)
    is_second = contexts[:, 0] > 25
    assert stats.binomtest(int(is_second.sum()), 4000, 0.25).pvalue > 1e-3
    assert follows(contexts[is_second, 1], stats.norm(-9, 0.12))
    assert follows(contexts[~is_second, 0], stats.norm(0, 1))


def test_phases_share_the_horizon_in_order_across_blocks():
    expected = np.repeat([1, 2, 3], [40_000, 80_000, 40_000])
    assert np.array_equal(customers(SEASONS, 160_000).ravel(), expected)


def test_a_schedule_within_a_schedule_shares_its_phase():
    nested = {"type": "schedule", "phases": [[0], SEASONS]}
    assert customers(nested, 8).ravel().tolist() == [0, 0, 0, 0, 1, 2, 2, 3]


def test_parts_are_independent_and_side_by_side():
    contexts = customers({"type": "concat", "parts": [SEASONS, STORES, [1], STORES]})
    assert np.array_equal(contexts[:, :1], customers(SEASONS))
    assert (contexts[:, 3] == 1).all()
    assert abs(np.corrcoef(contexts[:, 1], contexts[:, 4])[0, 1]) < 0.05


def test_customers_depend_on_the_seed_and_replication():
    first = customers(STORES)
    assert np.array_equal(first, customers(STORES))
    assert not np.array_equal(first, customers(STORES, replication=1))
    assert not np.array_equal(first, customers(STORES, seed=1))


def test_few_kinds_of_customer_are_weighed_exactly():
    scenario = market_with({"type": "concat", "parts": [SEASONS, STORES]}).scenario
    assert scenario.typical.is_exact
    assert scenario.population.contexts[:3].tolist() == [[1, 1, 0], [1, 0, 1], [2, 1, 0]]
    assert scenario.population.weights == pytest.approx(np.kron([0.25, 0.5, 0.25], [0.65, 0.35]))


def test_two_schedules_are_not_taken_for_independent():
    contexts, weights = market_with({"type": "concat", "parts": [SEASONS] * 2}).scenario.population
    assert contexts.tolist() == [[1, 1], [2, 2], [3, 3]]
    assert weights == pytest.approx([0.25, 0.5, 0.25], abs=1e-3)


def test_a_replayed_file_is_weighed_by_the_rows_that_are_played(tmp_path):
    (tmp_path / "ages.csv").write_text("age\n30\n40\n30\n50\n60\n")
    section = {"type": "csv", "path": str(tmp_path / "ages.csv"), "mode": "replay"}
    assert customers(section, 7).ravel().tolist() == [30, 40, 30, 50, 60, 30, 40]
    contexts, weights = market_with(section, 7).scenario.population
    assert contexts.ravel().tolist() == [30, 40, 50, 60]
    assert 7 * weights == pytest.approx([3, 2, 1, 1])


def test_the_public_sample_is_not_the_customers_themselves():
    box = {"type": "box", "dimension": 1}
    sample = market_with(box).scenario.population.contexts.ravel()
    assert follows(sample, stats.uniform())
    assert not np.isin(sample, customers(box)).any()
