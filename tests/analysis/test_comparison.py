import numpy as np
import pandas as pd
import pytest
from scipy import stats

import pricebench
from pricebench.analysis import comparison
from pricebench.analysis.study import arrange
from pricebench.results.folder import Folder
from tests.invented import invent
from tests.support import THREE_PRODUCTS

LUCK = np.array([100.0, 900, 300, 2000, 50, 700])  # what a replication's customers do to everyone
NOISE = np.array([1.0, -2, 0, 2, -1, 3])


def test_differences_are_paired_and_corrected(tmp_path):
    regrets = {"a": LUCK, "b": LUCK + 20 + NOISE, "c": LUCK + NOISE}
    frame = pricebench.report(invent(tmp_path / "r", regrets), table="differences")
    rows = frame.set_index(["algorithm", "reference"])
    assert rows.verdict["b", "a"] == "worse"
    assert rows.verdict["c", "a"] == "not distinguishable"
    test = stats.ttest_rel(regrets["b"], regrets["a"])
    assert rows.p_value["b", "a"] == pytest.approx(3 * test.pvalue)
    assert rows.difference_low["b", "a"] == pytest.approx(
        test.confidence_interval(1 - 0.05 / 3).low
    )


def test_equal_algorithms_are_rarely_told_apart(tmp_path):
    folder = Folder(invent(tmp_path / "r", {label: [1] * 10 for label in "abcdefgh"}, horizon=20))
    rng, claims, uncorrected = np.random.default_rng(0), 0, 0
    for _ in range(300):
        for series in folder.manifest.points[0].algorithms.values():
            for facts in series.finished.values():
                facts["cumulative_regret"] = rng.lognormal(5, 0.5)
        differences = comparison.between_algorithms(arrange([folder]))
        claims += any(each.verdict == "worse" for each in differences)
        uncorrected += any(each._replace(comparisons=1).verdict == "worse" for each in differences)
    assert claims <= 0.05 * 300 < uncorrected / 3


def test_one_replication_tells_nothing(tmp_path):
    frame = pricebench.report(invent(tmp_path / "r", {"a": [1], "b": [1000]}))
    assert frame.verdict.tolist() == ["lowest", "too few replications"]
    assert frame[["regret_low", "difference_low", "p_value"]].isna().all(axis=None)


def test_rounding_error_is_no_difference(tmp_path):
    frame = pricebench.report(invent(tmp_path / "r", {"a": [0] * 3, "b": [1e-9] * 3}))
    assert frame.verdict[1] == "not distinguishable"


@pytest.mark.parametrize(
    ("keys", "paired"),
    [
        ({"batch_size": 50}, [True]),
        ({"seed": 1}, [False]),
        ({"horizon": 500}, []),
        ({"environment": THREE_PRODUCTS | {"cost": 1}}, []),
    ],
)
def test_folders_are_paired_only_where_customers_are_shared(tmp_path, keys, paired):
    folders = [
        invent(tmp_path / "x", {"a": LUCK}),
        invent(tmp_path / "y", {"a": LUCK + 20}, **keys),
    ]
    frame = pricebench.report(folders, table="setting_differences")
    assert list(frame.get("paired", [])) == paired
    assert list(frame.get("verdict", [])) == [
        "worse" if p else "not distinguishable" for p in paired
    ]
    (key,) = keys
    assert pricebench.report(folders).columns[0].startswith(key)


def test_folders_of_one_experiment_join_their_algorithms(tmp_path):
    folders = [invent(tmp_path / "x", {"a": LUCK}), invent(tmp_path / "y", {"b": LUCK + 20})]
    frame = pricebench.report([*folders, folders[0]])
    assert frame.columns[0] == "algorithm"
    assert frame.verdict.tolist() == ["lowest", "worse"]


def test_folders_that_no_setting_tells_apart_go_by_name(tmp_path):
    folders = [invent(tmp_path / name, {"a": LUCK}) for name in "xy"]
    assert pricebench.report(folders).folder.tolist() == list(map(str, folders))


def test_a_shell_loop_and_a_sweep_line_up(tmp_path):
    sweep = {"batch_size": [100, 5]}
    swept = invent(tmp_path / "x", {"a": lambda values: [values["batch_size"]] * 3}, sweep=sweep)
    single = invent(tmp_path / "y", {"a": [20] * 3}, batch_size=20)
    frame = pricebench.report([swept, single])
    assert frame.batch_size.tolist() == frame.cumulative_regret.tolist() == [5, 20, 100]


def test_an_algorithms_setting_is_a_key(tmp_path):
    folders = [
        invent(
            tmp_path / str(x),
            {"a": LUCK},
            algorithms=[{"type": "ts-laplace", "name": "a", "scale": x}],
        )
        for x in (2, 0.5)
    ]
    assert pricebench.report(folders)["algorithms.a.scale"].tolist() == [0.5, 2]


def test_the_ranking_ignores_currency_and_the_sign_of_profit(tmp_path):
    regrets = [{"a": [1], "b": [4], "only": [0]}, {"a": [2], "b": [4]}, {"a": [4e6], "b": [3e6]}]
    folders = [
        invent(tmp_path / str(n), own, optimal=-50, environment=THREE_PRODUCTS | {"cost": n})
        for n, own in enumerate(regrets)
    ]
    frame = pricebench.report(folders, table="ranking")
    assert frame.algorithm.tolist() == ["a", "b"]
    assert frame.normalised_regret.tolist() == pytest.approx([1.75 / 3, 2.75 / 3])
    assert frame.wins.tolist() == [2, 1]
    assert pd.isna(pricebench.report(folders).share_of_optimal).all()
