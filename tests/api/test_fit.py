"""What `fit` prints and writes, and that other commands take the file as it is."""

import json
from pathlib import Path

import numpy as np
import pytest
import yaml

import pricebench
from pricebench import InputError
from pricebench.experiment.document import ENVIRONMENT_FORMAT
from pricebench.experiment.plan import load_plan
from pricebench.experiment.starter import write_starter
from tests.sales import WEEKLY, choice_log, price_test, save, weekly_sales
from tests.support import market_of

VERSION_1 = Path(__file__).parents[1] / "fixtures" / "environment-v1.yaml"


def written(path):
    return yaml.safe_load(path.read_text(encoding="utf-8"))["environment"]


def test_the_command_states_estimates_and_assumptions(cli, tmp_path):
    flags = [f"--{key}={column}" for key, column in WEEKLY.items()]
    shown = cli("fit", save(weekly_sales(), tmp_path), *flags, "--out", "market.yaml").stdout
    for part in ("std. error", "R²", "elasticity", "optimal", "no-purchase share is", "assumed"):
        assert part in shown
    assert max(map(len, shown.splitlines())) <= 80
    assert "no-purchase share is" in (tmp_path / "market.yaml").read_text()


def test_the_command_exits_2_and_writes_nothing(cli, tmp_path):
    path = save(price_test().assign(price=3), tmp_path)
    refusal = cli("fit", path, "--choice", "bought", "--out", "market.yaml", code=2)
    assert "never changes" in refusal.stderr
    assert list(tmp_path.iterdir()) == [path]


@pytest.mark.parametrize("labels", [["NO", "010", "1e3"], ["a: b", "# c", "Müller's \\"]])
def test_other_commands_take_the_file(labels, tmp_path):
    sales = weekly_sales().assign(brand=labels * 60)
    fit = pricebench.fit(save(sales, tmp_path), out := tmp_path / "market.yaml", **WEEKLY)
    best = pricebench.optimum(out).set_index("product")
    assert best["profit"].iloc[0] == pytest.approx(fit.attrs["optimal_profit"])
    assert sorted(best.index) == sorted(labels)
    write_starter(tmp_path / "experiment.yaml", out)
    environment = load_plan(tmp_path / "experiment.yaml").points[0].experiment.environment
    seen = sales.groupby("brand")["price"].agg(["min", "max"])
    assert environment.ranges == seen.loc[environment.product_labels].to_numpy().tolist()


def test_contexts_keep_their_shares_and_their_own_best_prices(tmp_path):
    test, out = price_test(20_000), tmp_path / "market.yaml"
    pricebench.fit(save(test, tmp_path), out, choice="bought", context="region")
    shares = test["region"].value_counts(normalize=True).sort_index()
    assert written(out)["contexts"]["weights"] == pytest.approx(shares.tolist())
    # (1 + W(exp(alpha - 1))) / beta, for the true demand of each region
    assert pricebench.optimum(out)["price"].tolist() == pytest.approx([3.134, 5.0], rel=0.03)


def test_controls_are_held_at_their_average(tmp_path):
    test, out = price_test(), tmp_path / "market.yaml"
    fit = pricebench.fit(save(test, tmp_path), out, choice="bought", control="region")
    alpha, _, south = fit["estimate"]
    expected = alpha + south * (test["region"] == "south").mean()
    assert written(out)["demand"]["alpha"] == pytest.approx([expected])


def test_replications_can_draw_from_the_uncertainty(tmp_path):
    out = tmp_path / "market.yaml"
    fit = pricebench.fit(save(choice_log(), tmp_path), out, overrides=["uncertainty.draw=true"])
    environment = written(out)
    draws = [
        market_of(environment, replication=x).typical[0].parameters.ravel() for x in range(300)
    ]
    scores = (draws - fit["estimate"].to_numpy()) / fit["standard_error"].to_numpy()
    assert np.abs(scores.mean(axis=0)).max() < 4 / np.sqrt(300)
    assert np.abs(scores.std(axis=0) - 1).max() < 4 / np.sqrt(600)


def test_options_reach_the_file(tmp_path):
    sales, out = weekly_sales().assign(buy_in=[1, 2, 0.5] * 60), tmp_path / "market.yaml"
    options = {"cost": "buy_in", "price_range": (0, 9), "overrides": ["promotions=box"]}
    fit = pricebench.fit(save(sales, tmp_path), out, **options, **WEEKLY)
    rules = [written(out)[key] for key in ("cost", "price_range", "promotions")]
    assert rules == [[1, 2, 0.5], [0, 9], "box"]
    assert "see --" not in json.dumps(fit.attrs["assumptions"])


def test_only_a_fitted_file_is_replaced(tmp_path):
    path = save(choice_log(), tmp_path)
    before = path.read_bytes()
    with pytest.raises(InputError, match="`fit` did not write it"):
        pricebench.fit(path, path)
    assert path.read_bytes() == before


def test_format_version_1_still_opens():
    best = pricebench.optimum(VERSION_1)
    assert best["price"].tolist() == pytest.approx([3.5922, 6.4871], rel=1e-4)
    assert load_plan(VERSION_1).points[0].experiment.environment.uncertainty


def test_a_quoted_version_is_read(tmp_path):
    text = VERSION_1.read_text().replace("format_version: 1", "format_version: '1'")
    assert load_plan(save(text, tmp_path, "old.yaml")).points


def test_a_newer_format_is_refused(tmp_path):
    newer = f"format_version: {ENVIRONMENT_FORMAT + 1}"
    path = save(VERSION_1.read_text().replace("format_version: 1", newer), tmp_path, "new.yaml")
    with pytest.raises(InputError, match=r"new\.yaml has format version.*Upgrade pricebench"):
        pricebench.optimum(path)
