"""The estimators, against independent ones, and under changes that must not matter."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
import yaml
from scipy.optimize import minimize
from scipy.special import logsumexp

import pricebench
from pricebench.logit.choice import fill_utilities, surprise
from tests.sales import (
    PRODUCTS,
    VISITS,
    WEEKLY,
    as_long,
    assert_same_fit,
    choice_log,
    price_test,
    save,
    weekly_sales,
)


def test_a_panel_with_gaps_agrees_with_statsmodels(tmp_path):
    sales = weekly_sales().sample(frac=0.85, random_state=0)
    fit = pricebench.fit(save(sales, tmp_path), market_size=100_000, **WEEKLY)
    brands, weeks = (pd.get_dummies(sales[x]).to_numpy(float) for x in ("brand", "week"))
    slopes = [brands * -sales[["price"]].to_numpy(), brands * sales[["advert"]].to_numpy()]
    features = np.hstack([brands, *slopes, weeks[:, 1:] - weeks[:, :1]])
    odds = sales["units"] / (100_000 - sales.groupby("week")["units"].transform("sum"))
    theirs = sm.OLS(np.log(odds.to_numpy()), features).fit(
        cov_type="cluster", cov_kwds={"groups": sales["week"]}
    )
    assert_same_fit(
        fit, pd.DataFrame({"estimate": theirs.params, "standard_error": theirs.bse})[:9]
    )
    assert fit.attrs["log_likelihood"] == pytest.approx(theirs.llf)


def test_a_price_test_agrees_with_statsmodels(tmp_path, monkeypatch):
    monkeypatch.setattr("pricebench.fitting.design.CHUNK_VALUES", 1)  # clusters straddle chunks
    test = price_test().assign(shop=np.arange(1500) % 40)
    fit = pricebench.fit(save(test, tmp_path), choice="bought", context="region", cluster="shop")
    contexts = np.column_stack([np.ones(1500), test["region"] == "south"])
    features = np.hstack([contexts, -contexts * test[["price"]].to_numpy()])
    theirs = sm.Logit(test["bought"].to_numpy(), features).fit(
        disp=0, cov_type="cluster", cov_kwds={"groups": test["shop"]}
    )
    assert_same_fit(fit, pd.DataFrame({"estimate": theirs.params, "standard_error": theirs.bse}))


def test_unequal_choice_sets_agree_with_brute_force(tmp_path):
    wide = choice_log(stocked=0.6)
    prices, promotions = (wide.filter(like=x).to_numpy() for x in ("price", "promotion"))
    chosen = wide["choice"].map([*PRODUCTS, "none"].index).to_numpy()

    def surprise(values):
        alpha, beta, gamma = values.reshape(3, 3)
        utilities = np.nan_to_num(alpha - beta * prices + gamma * promotions, nan=-np.inf)
        utilities = np.column_stack([utilities, np.zeros(len(wide))])
        return (logsumexp(utilities, axis=1) - utilities[range(len(wide)), chosen]).sum()

    best, fit = minimize(surprise, np.zeros(9)), pricebench.fit(save(wide, tmp_path))
    np.testing.assert_allclose(fit["estimate"], best.x, atol=1e-4)
    assert fit.attrs["log_likelihood"] == pytest.approx(-best.fun)
    shuffled = as_long(wide).sample(frac=1, random_state=0)
    assert_same_fit(pricebench.fit(save(shuffled, tmp_path), **VISITS), fit)


def test_the_learners_see_the_same_likelihood(tmp_path):
    wide = choice_log(200, stocked=0.8)
    fit, utilities, total = pricebench.fit(save(wide, tmp_path)), np.zeros(3), 0
    for *cells, choice in wide.itertuples(index=False):
        offer = np.nan_to_num([cells[:3], cells[3:], np.isfinite(cells[:3])])
        fill_utilities(fit["estimate"].to_numpy().reshape(3, 3), offer, utilities)
        total -= surprise(utilities, 1.0 * np.isin([*PRODUCTS, "none"], choice), np.zeros(4))[0]
    assert fit.attrs["log_likelihood"] == pytest.approx(total)


@pytest.mark.parametrize("unit", [1e-4, 1e6])
@pytest.mark.parametrize("options", [{}, {"pooled_slopes": True}, {"zero_sales": "keep"}])
def test_the_currency_does_not_matter(unit, options, tmp_path):
    sales = weekly_sales()
    plain = pricebench.fit(save(sales, tmp_path), **WEEKLY, **options)
    sales["price"] *= unit
    scaled = pricebench.fit(save(sales, tmp_path), **WEEKLY, **options)
    assert scaled.attrs["optimal_profit"] == pytest.approx(plain.attrs["optimal_profit"] * unit)


@pytest.mark.parametrize(
    ("log", "options"), [(choice_log(has_outside=False), {}), (weekly_sales(), WEEKLY)]
)
def test_the_stated_no_purchase_share_moves_only_the_level(log, options, tmp_path):
    demands = []
    for share in (0.6, 0.9):
        out = tmp_path / "market.yaml"
        fit = pricebench.fit(save(log, tmp_path), out, outside_share=share, **options)
        assert fit.attrs["outside_share"] == pytest.approx(share)
        assert f"no-purchase share is {share:.1%}" in fit.attrs["assumptions"][0]
        demands.append(yaml.safe_load(out.read_text())["environment"]["demand"])
    assert demands[0]["beta"] == pytest.approx(demands[1]["beta"])
    assert np.ptp(np.subtract(demands[0]["alpha"], demands[1]["alpha"])) < 1e-6


def test_pooled_slopes_lie_between_separate_and_common_ones(tmp_path):
    path = save(choice_log(300), tmp_path)
    separate, pooled, common = (
        np.ptp(pricebench.fit(path, **options).query("parameter == 'beta'")["estimate"])
        for options in ({}, {"pooled_slopes": True}, {"common_slopes": True})
    )
    assert 0 == common < pooled < separate
