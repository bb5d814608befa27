"""True demand, seen through simulated customers."""

import numpy as np
import pytest
from scipy import stats

from pricebench.api.run import run
from pricebench.engine import replication
from tests.brute_force import logit_chances, logit_demand, mixture_profit, valuation_demand
from tests.support import market_of, simulate

TRUTH = np.array([[[1, 3], [2, 0]], [[0.1, 0.4], [0.3, 0.1]], [[0.8, 0], [0.5, 2]]])
TYPES, CENTERS, COST = TRUTH.transpose(2, 0, 1), [[0.2, 0.9], [0.6, 0.1]], 1.5
BOX = {"type": "box", "dimension": 2}
GRID = np.linspace(0, 30, 3001)[:, None]


def play(algorithm, demand, horizon=400, **keys):
    environment = {"demand": demand, "price_range": [0, 30], "cost": COST} | keys
    return simulate(algorithm, environment, horizon=horizon, batch_size=1, record_every=1)


def per_customer(trace, total):
    return np.diff(trace.totals[total], prepend=0)


def linear(contexts):
    return np.einsum("pkd,nd->pnk", TRUTH, contexts)


def clustered(contexts):
    nearest = np.linalg.norm(contexts[:, None] - CENTERS, axis=2).argmin(axis=1)
    return TYPES[nearest].transpose(1, 0, 2)


@pytest.mark.parametrize(
    ("keys", "parameters"), [({}, linear), ({"kind": "clusters", "centers": CENTERS}, clustered)]
)
def test_each_customers_demand_follows_their_context(keys, parameters):
    demand = logit_demand(*TRUTH, **keys)
    trace = play("random", demand, contexts=BOX, promotions="box")
    chances = logit_chances(*parameters(trace.contexts), trace.prices, trace.promotions)
    expected = (chances * (trace.prices - COST)).sum(axis=1)
    assert per_customer(trace, "expected_profit") == pytest.approx(expected)
    assert (trace.totals["simple_regret"] >= 0).all()

    oracle = play("oracle", demand, contexts=BOX, promotions="box")
    assert oracle.regret == pytest.approx(0, abs=1e-9)
    assert np.array_equal(oracle.totals["optimal_profit"], trace.totals["optimal_profit"])


MARKETS = {
    "logit": (logit_demand(*TYPES[0]), logit_chances(*TYPES[0], [9, 6], 0)),
    "latent-class": (
        logit_demand(*TRUTH, "latent-class", weights=[3, 1]),
        np.average([logit_chances(*own, [9, 6], 0) for own in TYPES], 0, [3, 1]),
    ),
    "normal": (valuation_demand("normal", mean=8, sd=3), [stats.norm(8, 3).sf(9)]),
    "empirical": (valuation_demand("empirical", values=[12, 9, 3, 8.99, 9]), [0.6]),
}


def agreement_with_true_chances(name):
    demand, chances = MARKETS[name]
    prices = [9, 6][: len(chances)]
    earned = per_customer(
        play({"type": "fixed", "prices": prices}, demand, 20_000), "realized_profit"
    )
    counts = [np.isclose(earned, margin).sum() for margin in [*np.subtract(prices, COST), 0]]
    return stats.chisquare(counts, 20_000 * np.append(chances, 1 - sum(chances))).pvalue


@pytest.mark.parametrize("name", MARKETS)
def test_purchases_come_at_the_true_chances(name):
    assert agreement_with_true_chances(name) > 1e-3


@pytest.mark.parametrize("name", MARKETS)
def test_the_check_notices_loaded_dice(name, monkeypatch):
    arrivals = replication.Arrivals
    monkeypatch.setattr(
        replication, "Arrivals", lambda block, luck, *rest: arrivals(block, luck**1.1, *rest)
    )
    assert agreement_with_true_chances(name) < 1e-6


@pytest.mark.parametrize("over", [0, 1, 50, 200])
def test_changes_against_a_grid_for_each_customer(over):
    before, after = np.array([[3, 6], [0.5, 0.2], [0, 0]]), np.array([[3, 6], [0.2, 1], [0, 0]])
    demand = logit_demand(*before[:, None], "latent-class", weights=[1, 1])
    moved = {"beta": [after[1].tolist()], "weights": [1, 4]}
    changes = [{"at": 30, "over": over, "demand": moved}]
    trace = play({"type": "fixed", "prices": 10}, demand, 250, changes=changes)
    best, earned = (per_customer(trace, total) for total in ("optimal_profit", "expected_profit"))
    for customer, done in enumerate(np.clip((np.arange(250) - 29) / max(over, 1), 0, 1)):
        types = (before + done * (after - before)).T[..., None]
        profits = mixture_profit(types, [0.5 - 0.3 * done, 0.5 + 0.3 * done], GRID, 0, COST)
        assert best[customer] == pytest.approx(profits.max(), rel=1e-5)
        assert earned[customer] == pytest.approx(profits[1000])
    assert play("oracle", demand, 250, changes=changes).regret == pytest.approx(0, abs=1e-9)


def test_each_change_builds_on_the_one_before():
    changes = [{"at": 2, "demand": {"alpha": 4}}, {"at": 4, "demand": {"beta": 0.3}}]
    trace = play({"type": "fixed", "prices": 10}, logit_demand(1, 0.1), 6, changes=changes)
    chances = stats.logistic.cdf([0, 0, 3, 3, 1, 1])
    assert per_customer(trace, "expected_profit") == pytest.approx(chances * (10 - COST))


def test_parameters_are_drawn_afresh_for_each_replication_and_product():
    demand = {
        "type": "logit",
        "alpha": [{"type": "normal", "mean": 2, "sd": 0.5}, 7],
        "beta": {"type": "log-normal", "median": 0.2, "sigma": 0.3},
        "gamma": {"type": "uniform", "low": 1, "high": 3},
    }
    changes = [{"at": 500, "demand": {"gamma": 0}}]
    environment = {"demand": demand, "price_range": [0, 30], "changes": changes}
    drawn = [market_of(environment, replication=n).typical[0].parameters[:, 0] for n in range(300)]
    (alpha, beta, gamma), later = np.transpose(drawn, (1, 2, 3, 0))
    laws = [stats.norm(2, 0.5), stats.lognorm(0.3, scale=0.2), stats.uniform(1, 2)]
    for values, law in zip([alpha[0], beta[1], gamma[0]], laws, strict=True):
        assert stats.kstest(values, law.cdf).pvalue > 1e-3
    assert (alpha[1] == 7).all()
    assert abs(np.corrcoef(beta)[0, 1]) < 0.2
    assert np.array_equal(later, [alpha, beta, 0 * gamma])


def test_fitted_parameters_are_drawn_with_their_covariance():
    covariance = np.array([[4, 0.012, 0], [0.012, 1e-4, 0], [0, 0, 0]])
    uncertainty = {"covariance": covariance.tolist(), "draw": True}
    environment = {
        "demand": logit_demand(1, 0.1),
        "price_range": [0, 9],
        "uncertainty": uncertainty,
    }
    drawn = [
        market_of(environment, replication=n).typical[0].parameters.ravel() for n in range(600)
    ]
    assert np.cov(np.transpose(drawn)) == pytest.approx(covariance, rel=0.2)


@pytest.mark.parametrize(("slope", "is_noted"), [(-0.05, True), (0, True), (0.05, False)])
def test_a_slope_that_is_not_positive_is_noted(slope, is_noted, write_experiment, tmp_path, caplog):
    contexts = {"type": "schedule", "phases": [[1, 0], [0, 1]], "lengths": [3, 1]}
    demand = logit_demand(1, [[0.2, slope]])
    environment = {"demand": demand, "contexts": contexts, "price_range": [0, 30]}
    with caplog.at_level("INFO", "pricebench"):
        path = write_experiment(environment=environment, algorithms=["random"])
        run(path, out=tmp_path / "out", jobs=1)
    assert ("25" in caplog.text and "slope" in caplog.text) == is_noted
