import subprocess
import sys
import time
from importlib import import_module

import pandas as pd
import pytest

import pricebench
from pricebench.algorithms.settings.references import FixedSettings
from pricebench.engine.stopwatch import Stopwatch
from pricebench.results.manifest import read_manifest
from tests.support import simulate

FIXED = {"type": "fixed", "prices": [9, 9, 9], "promotion": [1, 0, 0]}
PLUGIN = """
import os, time
from threadpoolctl import threadpool_info

class Unruly:
    def __init__(self, setup, trick):
        self.trick, self.customers = trick, 0

    def offer(self, context):
        self.customers += 1
        if self.trick == "slow":
            time.sleep(0.001)
        elif self.customers == 25:
            if self.trick == "die":
                os._exit(7)
            print("Printing does no harm.")
            assert self.trick == "count threads"
            assert {pool["num_threads"] for pool in threadpool_info()} == {1}
        return [9, 9, 9], [1, 0, 0]

    def learn(self, batch):
        pass
"""


@pytest.fixture
def unruly(tmp_path):
    (tmp_path / "unruly.py").write_text(PLUGIN)
    return lambda trick: {"type": "unruly.py:Unruly", "name": trick, "trick": trick}


def test_failures_name_their_task_and_spare_the_rest(unruly, write_experiment, tmp_path):
    algorithms = [unruly("raise"), unruly("die"), unruly("count threads"), FIXED]
    experiment = write_experiment(algorithms=algorithms, replications=1, sweep={"seed": [4]})
    with pytest.raises(pricebench.RunError) as error:
        pricebench.run(experiment, tmp_path / "out", jobs=1)
    died, raised, advice = str(error.value).splitlines()
    assert died == "'die' failed in replication 0, seed=4, its worker died with exit code 7."
    assert raised.startswith("'raise' failed in replication 0, seed=4, customer 24: AssertionError")
    assert "other results are kept" in advice
    kept = pd.read_parquet(tmp_path / "out/regret.parquet").algorithm.value_counts()
    assert kept.to_dict() == {"count threads": 100, "fixed": 100}


def test_rows_arrive_while_a_replication_runs(unruly, write_experiment, tmp_path):
    experiment = write_experiment(algorithms=[unruly("slow")], replications=1, horizon=10**6)
    out = tmp_path / "out"
    with subprocess.Popen(
        [sys.executable, "-m", "pricebench", "run", experiment, "--out", out]
    ) as run:
        try:
            while not any(out.glob("regret.parquet/part-*")):
                assert run.poll() is None
                time.sleep(0.05)
            rows = pd.read_parquet(out / "regret.parquet")
        finally:
            run.terminate()
    assert run.returncode == 130
    assert 0 < rows.t.max() < 10**6
    assert read_manifest(out).finished() == []


def test_an_error_in_setting_up_names_its_task(write_experiment, tmp_path, monkeypatch):
    monkeypatch.setattr(FixedSettings, "build", lambda self, seller: bytearray(2**60))
    with pytest.raises(pricebench.RunError, match=r"'fixed' failed in .* 2, .*out of memory"):
        pricebench.run(write_experiment(algorithms=[FIXED]), tmp_path / "out", jobs=1)


def test_cpu_time_counts_set_up_but_not_imports(monkeypatch, tmp_path):
    simulate(FIXED)
    clock, build = [0.0], FixedSettings.build
    monkeypatch.setattr(time, "thread_time", lambda: clock[0])

    def slow_build(self, seller):
        clock[0] += 5
        return build(self, seller)

    monkeypatch.setattr(FixedSettings, "build", slow_build)
    assert simulate(FIXED).facts["cpu_seconds"] == 5

    (tmp_path / "slow_to_import.py").touch()
    monkeypatch.syspath_prepend(tmp_path)
    stopwatch = Stopwatch()
    with stopwatch:
        import_module("slow_to_import")
        clock[0] += 5
    assert stopwatch.seconds == 0
