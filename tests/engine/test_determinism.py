"""A row depends on its algorithm's settings, the environment and the seed, and on nothing else."""

import numpy as np
import pandas as pd
import pytest

import pricebench
from pricebench.engine import ledger, local, replication
from tests.support import simulate

DRAWN = {
    "demand": {"type": "logit", "alpha": [[1, 2], [2, 0]], "beta": [[0.1, 0.3], [0.2, 0.1]]},
    "contexts": {"type": "dirichlet", "dimension": 2},
    "price_range": [0, 30],
}


@pytest.fixture
def rows(write_experiment, tmp_path_factory):
    def run(options=(), **keys):
        out = tmp_path_factory.mktemp("rows")
        keys = {"environment": DRAWN, "horizon": 1005} | keys
        regret = pricebench.run(write_experiment(**keys), out, **{"jobs": 1} | dict(options))
        return regret.merge(pricebench.read(out, "offers"), validate="1:1")

    return run


def assert_same(first, second):
    pd.testing.assert_frame_equal(
        first.reset_index(drop=True), second.reset_index(drop=True), check_exact=True
    )


@pytest.mark.parametrize("options", [{"jobs": 1}, {"jobs": 2, "format": "csv"}])
def test_workers_and_formats_give_the_same_rows(rows, monkeypatch, options):
    here = rows()
    monkeypatch.setattr(local, "SMALL_RUN", 0)
    assert_same(rows(options), here)


def test_order_labels_and_company_do_not_matter(rows):
    usual = rows()
    assert_same(rows(algorithms=["greedy", "ts-laplace"]), usual)
    renamed = rows(algorithms=["m3p", {"type": "ts-laplace", "name": "x"}], replications=2)
    assert_same(
        renamed.query("algorithm == 'x'").drop(columns="algorithm"),
        usual.query("algorithm == 'ts-laplace' and replication < 2").drop(columns="algorithm"),
    )


def test_a_sweep_point_equals_its_own_run(rows):
    swept = rows(sweep={"seed": [0, 5], "batch_size": [3, 10]})
    point = swept.query("seed == 5 and batch_size == 10").drop(columns=["seed", "batch_size"])
    assert_same(point, rows(seed=5))
    assert not np.array_equal(point.realized_profit, rows().realized_profit)


def test_record_every_only_selects_rows(rows):
    full, thin = rows(), rows(record_every=7)
    kept = full[(full.batch % 7 == 6) | (full.t == 1005)]
    assert_same(thin.drop(columns="simple_regret"), kept.drop(columns="simple_regret"))
    task = thin.query("algorithm == 'greedy' and replication == 1")
    steps = np.diff(task.t, prepend=0)
    assert np.allclose(np.cumsum(task.simple_regret * steps), task.cumulative_regret)


def test_algorithms_meet_the_same_customers(rows):
    optimal = rows().query("t == 1005").pivot(index="replication", columns="algorithm")
    assert optimal.optimal_profit["greedy"].equals(optimal.optimal_profit["ts-laplace"])
    assert optimal.optimal_profit["greedy"].is_unique


def test_pauses_of_the_compiled_loop_do_not_matter(monkeypatch):
    usual = simulate("ts-laplace", DRAWN)
    monkeypatch.setattr(replication, "SLICE_SECONDS", 0)
    monkeypatch.setattr(ledger, "BUFFERED_VALUES", 40)
    paused = simulate("ts-laplace", DRAWN)
    assert np.array_equal(paused.prices, usual.prices)
    assert paused.regret == usual.regret
