import json
import shutil
from pathlib import Path

import numpy as np
import pytest

import pricebench
from pricebench import InputError, RunError
from tests.invented import invent
from tests.support import THREE_PRODUCTS

FIXTURES = Path(__file__).parents[1] / "fixtures"
REGRETS = np.random.default_rng(0).lognormal(6, 0.3, 12)


@pytest.fixture
def baseline(tmp_path):
    path = tmp_path / "baselines" / "small.json"
    pricebench.check(invent(tmp_path / "old", {"a": REGRETS, "b": REGRETS}), path, update=True)
    return path


def test_an_experiment_is_simulated_afresh(cli, write_experiment, tmp_path):
    def algorithms(price):
        return ["random", {"type": "fixed", "prices": price}]

    experiment = write_experiment(algorithms=algorithms(16), replications=6)
    cli("check", experiment, "--baseline", "b.json", "--update")
    assert set(pricebench.check(experiment, tmp_path / "b.json").status) == {"identical"}
    reseeded = pricebench.check(experiment, tmp_path / "b.json", overrides=["seed=1"])
    assert reseeded.passed.all()
    assert not reseeded.paired.any()
    write_experiment(algorithms=algorithms(29), replications=6)
    process = cli("check", experiment, "--baseline", "b.json", "--output", "v.md", code=1)
    assert "fixed regressed" in process.stdout
    assert "fixed.prices" in (tmp_path / "v.md").read_text()
    assert not (tmp_path / "results").exists()


def test_it_names_what_moved_and_by_how_much(tmp_path, baseline):
    frame = pricebench.check(
        invent(tmp_path / "new", {"a": 2 * REGRETS, "b": REGRETS / 2}), baseline
    )
    assert frame.status.tolist() == ["regressed", "improved"]
    assert frame.passed.tolist() == [False, True]
    assert frame.relative_change.tolist() == pytest.approx([1, -0.5])


def test_the_tolerance_is_honoured(tmp_path, baseline):
    folder = invent(tmp_path / "new", {"a": 1.2 * REGRETS, "b": REGRETS})
    assert not pricebench.check(folder, baseline).passed.all()
    assert pricebench.check(folder, baseline, tolerance=0.25).passed.all()
    for tolerance in (-1, 5, float("nan")):
        with pytest.raises(InputError, match="share"):
            pricebench.check(folder, baseline, tolerance=tolerance)


def test_too_few_replications_exit_3(cli, tmp_path, baseline):
    folder = invent(tmp_path / "new", {"a": REGRETS[:2], "b": REGRETS[2:4]}, seed=1)
    verdict = json.loads(
        cli("check", folder, "--baseline", baseline, "--format", "json", code=3).stdout
    )
    assert verdict["verdict"] == "undecided"
    assert verdict["algorithms"][0]["replications_needed"] >= 10


@pytest.mark.parametrize(
    ("labels", "keys", "reason"),
    [
        ("ab", {"horizon": 500}, "horizon was 1000 and is now 500"),
        ("ab", {"batch_size": 5}, "batch_size was 10"),
        ("ab", {"environment": THREE_PRODUCTS | {"cost": 1}}, "environment.cost was"),
        ("ab", {"sweep": {"seed": [0]}}, "baseline lacks the point seed=0"),
        ("a", {}, "run lacks the algorithm 'b'"),
        ("abc", {}, "baseline lacks the algorithm 'c'"),
    ],
)
def test_another_experiment_is_refused(tmp_path, baseline, labels, keys, reason):
    folder = invent(tmp_path / "new", dict.fromkeys(labels, REGRETS), **keys)
    with pytest.raises(InputError, match=reason):
        pricebench.check(folder, baseline)


def test_sweep_points_are_matched_by_value(tmp_path):
    def regrets(factor):
        return {"a": lambda values: REGRETS[:6] * (factor if values["batch_size"] == 5 else 9)}

    old = invent(tmp_path / "old", regrets(1), replications=6, sweep={"batch_size": [5, 10]})
    new = invent(tmp_path / "new", regrets(3), replications=6, sweep={"batch_size": [10, 5]})
    pricebench.check(old, tmp_path / "b.json", update=True)
    frame = pricebench.check(new, tmp_path / "b.json").set_index("batch_size")
    assert frame.status.to_dict() == {5: "regressed", 10: "identical"}


@pytest.mark.parametrize("update", [False, True])
def test_incomplete_or_damaged_results_fail(tmp_path, baseline, update):
    before = baseline.read_bytes()
    unfinished = invent(tmp_path / "new", {"a": REGRETS, "b": [*REGRETS[:-1], np.nan]})
    shutil.rmtree(tmp_path / "old" / "regret.parquet")
    for folder in (unfinished, tmp_path / "old"):
        with pytest.raises(RunError, match="needs complete results"):
            pricebench.check(folder, baseline, update=update)
    assert baseline.read_bytes() == before


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"format_version": 1', '"format_version": 2', "Upgrade"),
        ('"regrets": [', '"regrets": [NaN, ', "damaged"),
        ('"points": [', '"points": [], "x": [', "damaged"),
        ("{", "<<<<<<< HEAD", "damaged"),
    ],
)
def test_a_bad_baseline_is_refused(tmp_path, baseline, old, new, message):
    baseline.write_text(baseline.read_text().replace(old, new))
    with pytest.raises(InputError, match=message):
        pricebench.check(tmp_path / "old", baseline)


def test_no_other_file_is_overwritten(cli, tmp_path, baseline):
    before = baseline.read_bytes()
    with pytest.raises(InputError, match="not a baseline"):
        pricebench.check(tmp_path / "old", tmp_path / "old.yaml", update=True)
    with pytest.raises(InputError, match="--update"):
        pricebench.check(tmp_path / "old", tmp_path / "missing.json")
    cli("check", "old", "--baseline", baseline, "--output", baseline, code=2)
    pricebench.check(tmp_path / "old", baseline, update=True)
    assert baseline.read_bytes() == before


@pytest.mark.parametrize("format", ["parquet", "csv"])
def test_version_1_files_still_open(format):
    folder = FIXTURES / f"results-v1-{format}"
    assert set(pricebench.check(folder, FIXTURES / "baseline-v1.json").status) == {"identical"}
    frame = pricebench.report(folder).set_index(["batch_size", "algorithm"])
    last = pricebench.read(folder).query("t == 40").groupby(["batch_size", "algorithm"])
    assert not frame.attrs["problems"]
    assert frame.cumulative_regret.to_dict() == pytest.approx(
        last.cumulative_regret.mean().to_dict()
    )
    assert len(pricebench.read(folder, "offers")) == 2 * 2 * (4 + 2)


def test_a_version_1_baseline_still_fits_its_experiment(write_experiment):
    """A new setting with a default would otherwise orphan every baseline that users have."""
    market = {
        "products": ["tea", "coffee"],
        "demand": {"type": "logit", "alpha": 1, "beta": [[0.1, 0.2], [0.2, 0.3]], "gamma": 0.5},
        "contexts": {"type": "segments", "weights": [1, 1]},
        "price_range": [0, 30],
        "promotions": "simplex",
    }
    algorithms = ["random", {"type": "fixed", "prices": 10}]
    experiment = write_experiment(
        horizon=40, environment=market, algorithms=algorithms, sweep={"batch_size": [10, 20]}
    )
    assert len(pricebench.check(experiment, FIXTURES / "baseline-v1.json")) == 4


def test_results_of_a_newer_version_say_to_upgrade(tmp_path):
    manifest = shutil.copytree(FIXTURES / "results-v1-csv", tmp_path / "r") / "manifest.json"
    manifest.write_text(json.dumps({"format_version": 99}))
    with pytest.raises(InputError, match=r"format version 99.*Upgrade pricebench"):
        pricebench.report(tmp_path / "r")
