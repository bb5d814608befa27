import numpy as np
import pytest

from pricebench.algorithms.auto.audience import REACH, Census
from pricebench.algorithms.auto.supervisor import Supervisor
from pricebench.algorithms.protocol import build_seller
from pricebench.environments.contexts import Population
from pricebench.experiment.generator import in_currency, random_experiment
from pricebench.inference import changes
from pricebench.inference.hierarchy import Hierarchy
from pricebench.offers.shop import blank_offers
from tests.support import THREE_PRODUCTS, market_of, mean_regret, shipped_market, simulate

LONG = {"horizon": 20_000, "batch_size": 50}


@pytest.fixture
def explorer():
    market = market_of(shipped_market("linear-segments"), horizon=20_000)
    return Supervisor(build_seller(market, 10, knows_demand=False)).revise(0)


def test_its_sums_are_the_value_of_a_choices_information(explorer):
    """Against `trace(information @ values)`, with the information written out in full."""
    offer, products = blank_offers(products=9), np.arange(9)
    explorer.propose(0, np.eye(4)[1], offer)
    offer[:2] = np.random.default_rng(0).uniform(0, [[20], [1]], (2, 9))
    explorer.state.repeats = 0.0
    sums = explorer.tally_greedy(offer)
    chances = explorer.weights[:-1]
    slopes = np.zeros((9, 9, 3))
    slopes[products, products] = np.column_stack([np.ones(9), -offer[0], offer[1]])
    slopes = slopes.reshape(9, 27)
    information = slopes.T @ (np.diag(chances) - np.outer(chances, chances)) @ slopes
    values = explorer.local[:, :9].transpose(0, 2, 1, 3).reshape(27, 27)
    assert np.linalg.eigvalsh(values).min() > -1e-9
    assert sums.own - sums.shared / sums.discounted == pytest.approx(np.trace(information @ values))


def test_with_nothing_at_stake_it_makes_the_greedy_offer(explorer):
    explorer.learner.posterior.mode[:] += np.random.default_rng(0).normal(0, 0.02, 135)
    explorer.state.reach = 0.0
    for context in np.eye(4):
        offer, greedy = blank_offers(2, products=9)
        explorer.propose(0, context, offer)
        explorer.learner.propose(0, context, greedy)
        np.testing.assert_allclose(offer, greedy)


def test_it_holds_one_offer_per_context_for_a_batch(explorer):
    first, other, again = blank_offers(3, products=9)
    for customer, (segment, offer) in enumerate([(0, first), (1, other), (0, again)]):
        assert explorer.propose(100 * customer, np.eye(4)[segment], offer) > 20_000
    np.testing.assert_allclose(first, again)


def test_it_beats_the_papers_thompson_sampling_on_random_markets():
    ratios = []
    for experiment in map(random_experiment, range(900, 930)):
        environment = in_currency(experiment["environment"], 30)
        if np.size(environment["demand"]["alpha"]) <= 20:
            auto, paper = (
                simulate(name, environment, horizon=5000, batch_size=experiment["batch_size"])
                for name in ("auto", {"type": "ts-laplace", "prior": "ridge"})
            )
            ratios.append(auto.regret / paper.regret)
    assert len(ratios) > 15
    assert np.exp(np.log(ratios).mean()) < 0.6


def test_it_recovers_from_an_abrupt_change_because_it_notices(monkeypatch):
    market = shipped_market("abrupt-change")
    bar = mean_regret("ts-laplace", market, 4, **LONG) / 2
    assert mean_regret("auto", market, 4, **LONG) < bar
    monkeypatch.setattr(changes, "EVIDENCE", np.inf)
    assert mean_regret("auto", market, 4, **LONG) > bar


def test_it_rarely_forgets_a_market_that_stands_still(monkeypatch):
    alarms = []
    monkeypatch.setattr(Hierarchy, "forget", lambda *_: alarms.append(1))
    mean_regret("auto", THREE_PRODUCTS, 20, **LONG)
    assert len(alarms) <= 2


def test_it_outlasts_its_history():
    market = shipped_market("abrupt-change")
    market["changes"][0]["at"] = 100_000
    regrets = simulate("auto", market, horizon=150_000, batch_size=1).totals["simple_regret"]
    # About 1% of the optimum; a learner that missed the change would lose 30%.
    assert max(regrets[3000:3300].mean(), regrets[-300:].mean()) < 0.12


def test_a_season_is_explored_while_it_lasts():
    seasons = Population(np.eye(4), np.full(4, 0.25))
    census = Census(seasons, np.eye(4), horizon=40_000)
    past, present, *future = census.audience(np.array([1e4, 1000, 0, 0]), 11_000, 11_000).valued
    assert past < 1
    assert present == pytest.approx(REACH * 1000, rel=0.01)
    assert max(future) < present / 100
    mixed = census.audience(np.full(4, 250.0), 1000, 1000)
    np.testing.assert_allclose(mixed.shares, 0.25)


def test_the_order_of_the_products_does_not_decide_its_test_prices():
    market = shipped_market("coffee")
    firsts = set()
    for replication in range(4):
        seller = build_seller(market_of(market, 20_000, 0, replication), 1, False)
        offer = blank_offers(products=9)
        Supervisor(seller).revise(0).propose(0, np.ones(1), offer)
        firsts.add(tuple(offer[0]))
    assert len(firsts) > 1
