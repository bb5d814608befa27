import numpy as np
import pytest

from pricebench.experiment.generator import in_currency, random_experiment
from pricebench.experiment.plan import load_plan
from pricebench.experiment.starter import write_starter
from tests.support import market_of, simulate


def test_random_markets_are_valid_and_span_what_is_promised():
    experiments = [random_experiment(seed) for seed in range(300)]
    environments = [market_of(each["environment"]).environment for each in experiments]
    assert {1, 30} <= {environment.product_count for environment in environments}
    assert {environment.dimension for environment in environments} == set(range(1, 9))
    tops = [np.max(environment.ranges) for environment in environments]
    assert min(tops) < 0.2 < 2000 < max(tops)
    batches = [each["batch_size"] for each in experiments]
    assert min(batches) == 1 < 900 < max(batches)


@pytest.mark.parametrize("seed", range(4))
def test_another_currency_is_the_same_market(seed):
    environment = random_experiment(seed)["environment"]
    own, rescaled = (
        simulate("random", market).totals["optimal_profit"][-1]
        for market in (environment, in_currency(environment, 30))
    )
    assert rescaled / own == pytest.approx(30 / np.max(environment["price_range"]))


@pytest.mark.parametrize("seed", range(8))
def test_init_writes_a_random_market_whole(seed, tmp_path):
    write_starter(tmp_path / "a.yaml", None, seed)
    written, drawn = load_plan(tmp_path / "a.yaml").points[0].experiment, random_experiment(seed)
    assert written.batch_size == drawn["batch_size"]
    assert (
        written.environment.model_dump() == market_of(drawn["environment"]).environment.model_dump()
    )


def test_the_leaderboard_skips_what_cannot_serve_a_market():
    labels = [
        {algorithm.label for algorithm in point.experiment.algorithms}
        for point in load_plan("leaderboard").points
    ]
    assert all("auto" in each for each in labels)
    assert 0 < sum("binary-search" in each for each in labels) < len(labels)


def test_products_may_be_a_count():
    points = load_plan("scaling").points
    assert {point.experiment.environment.product_count for point in points} == {2, 4, 8}
