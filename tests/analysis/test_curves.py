import json
import tracemalloc

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import pricebench
from pricebench.analysis.curves import read_study
from tests.invented import invent

FORMATS = pytest.mark.parametrize("format", ["parquet", "csv"])


@FORMATS
@pytest.mark.parametrize("horizon", [7, 995, 4321])
def test_curves_match_pandas_on_the_table(tmp_path, format, horizon):
    regrets = np.random.default_rng(0).lognormal(5, size=70)  # more than wait in memory
    folder = invent(tmp_path / "r", {"a": regrets}, format=format, horizon=horizon)
    (entry,) = read_study([folder]).entries
    by_time = pricebench.read(folder).groupby("t").cumulative_regret
    times, (mean, reach) = entry.curve.times, entry.curve.cumulative
    assert times[-1] == horizon
    assert mean == pytest.approx(by_time.mean()[times].to_numpy())
    assert reach == pytest.approx(by_time.sem()[times].to_numpy() * stats.t.isf(0.025, 69))


@pytest.mark.parametrize("exponent", [0.5, 1.0])
def test_growth_and_simple_regret_of_a_power_law(tmp_path, exponent):
    folder = invent(tmp_path / "r", {"a": [100, 300]}, exponent=exponent)
    row = pricebench.report(folder).iloc[0]
    assert row.growth_exponent == pytest.approx(exponent)
    assert row.simple_regret_100 == pytest.approx(200 * (1 - 0.9**exponent) / 100)
    assert row.simple_regret_50 == pytest.approx(200 * (0.5**exponent - 0.45**exponent) / 50)


def test_no_regret_has_no_growth_exponent(tmp_path):
    assert pd.isna(pricebench.report(invent(tmp_path / "r", {"a": [0, 0]})).growth_exponent[0])


@FORMATS
def test_unfinished_replications_are_left_out_and_said_to_be(tmp_path, format):
    folder = invent(tmp_path / "r", {"a": [10, 20, np.nan], "b": [1, 2, 3]}, format=format)
    frame = pricebench.report(folder).set_index("algorithm")
    assert "incomplete: 5 of 6" in frame.attrs["problems"][0]
    assert frame.loc["a", ["replications", "complete", "cumulative_regret"]].tolist() == [
        2,
        False,
        15,
    ]
    assert frame.difference["a"] == pytest.approx(13.5)  # on the replications that both finished


def test_a_truncated_part_is_damage(tmp_path):
    folder = invent(tmp_path / "r", {"a": [10, 20]})
    part = max((folder / "regret.parquet").iterdir())
    part.write_bytes(part.read_bytes()[:-20])
    study = read_study([folder])
    assert "damaged" in study.problems[0]
    assert not study.entries


@pytest.mark.parametrize("cell", ["999", "", "NaN", "inf"])
def test_an_edited_csv_is_damage(tmp_path, cell):
    folder = invent(tmp_path / "r", {"a": [10, 20]}, format="csv")
    table = pd.read_csv(folder / "regret.csv", dtype=str)
    table.loc[len(table) - 1, "cumulative_regret"] = cell
    table.to_csv(folder / "regret.csv", index=False)
    study = read_study([folder])
    assert "damaged" in study.problems[0]
    assert study.entries[0].replications == [0]


def test_a_garbled_csv_is_damage(tmp_path):
    folder = invent(tmp_path / "r", {"a": [10, 20]}, format="csv")
    with (folder / "regret.csv").open("a") as file:
        file.write("one,short,line\n")
    assert "was changed" in read_study([folder]).problems[0]


@pytest.mark.parametrize("fact", ["optimal_profit", "cumulative_regret", "cpu_seconds"])
def test_a_fact_that_is_not_a_number_is_damage(tmp_path, fact):
    folder = invent(tmp_path / "r", {"a": [10, 20]})
    manifest = json.loads((folder / "manifest.json").read_text())
    manifest["points"][0]["algorithms"]["a"]["finished"]["0"][fact] = float("nan")
    (folder / "manifest.json").write_text(json.dumps(manifest))
    assert "damaged" in read_study([folder]).problems[0]


def test_memory_does_not_grow_with_the_rows(tmp_path):
    peaks = []
    for horizon in (20_000, 200_000):
        keys = {"horizon": horizon, "batch_size": 1, "record_every": 1}
        folder = invent(tmp_path / str(horizon), {"a": [1, 2]}, format="csv", **keys)
        tracemalloc.start()
        read_study([folder])
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[1] < 2 * peaks[0]
