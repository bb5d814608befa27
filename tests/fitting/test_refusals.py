"""Data that support no market are refused, with the product, the cause and remedies that work."""

import numpy as np
import pytest

import pricebench
from pricebench import InputError
from tests.sales import WEEKLY, choice_log, price_test, save, weekly_sales

KINDS = pytest.mark.parametrize("is_weekly", [False, True], ids=["choices", "weekly"])


def with_bock_price(is_weekly, change):
    if not is_weekly:
        log = choice_log(2000)
        return log.assign(**{"price.bock": change(log["price.bock"])}), {}
    log = weekly_sales()
    return log.assign(price=log["price"].where(log["brand"] != "bock", change)), WEEKLY


@KINDS
@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda price: 7 - price, "slope of 'bock' has the wrong sign"),
        (lambda price: 0 * price + 3.3, "price of 'bock' never changes"),
    ],
    ids=["wrong sign", "fixed price"],
)
def test_a_bad_slope_is_named_and_each_remedy_works(is_weekly, change, cause, tmp_path):
    log, options = with_bock_price(is_weekly, change)
    path, out = save(log, tmp_path), tmp_path / "market.yaml"
    with pytest.raises(InputError, match=f"{cause}.*--common-slopes") as refusal:
        pricebench.fit(path, out, **options)
    assert not out.exists()
    for remedy in ("pooled", "common"):
        if f"--{remedy}-slopes" in str(refusal.value):
            fit = pricebench.fit(path, **options, **{f"{remedy}_slopes": True})
            assert (fit.query("parameter == 'beta'")["estimate"] > 0).all()


def test_a_slope_in_doubt_is_named(tmp_path):
    test = "price,bought\n" + "1,1\n" * 6 + "1,0\n" * 4 + "2,1\n" * 5 + "2,0\n" * 5
    warnings = pricebench.fit(save(test, tmp_path), choice="bought").attrs["warnings"]
    assert "slope of 'product' is not clearly above zero" in warnings[0]


def test_a_wrong_sign_in_one_context_is_refused(tmp_path):
    test = price_test()
    test["price"] = test["price"].where(test["region"] == "north", 9 - test["price"])
    with pytest.raises(InputError, match=r"wrong sign for up to \d+\.\d% of customers"):
        pricebench.fit(save(test, tmp_path), choice="bought", context="region")


@pytest.mark.parametrize("unit", [1, 1e5])
@pytest.mark.parametrize("has_ties", [False, True], ids=["complete", "quasi-complete"])
def test_separation_by_price(has_ties, unit, tmp_path):
    test = price_test().round()
    is_tie = has_ties & (test["price"] == 4)
    test["bought"] = test["bought"].where(is_tie, (test["price"] < 4).astype(int))
    test["price"] *= unit
    with pytest.raises(InputError, match=r"price of 'product' predicts its sales perfectly"):
        pricebench.fit(save(test, tmp_path), choice="bought")


def test_separation_by_one_promotion(tmp_path):
    log = choice_log()
    log.loc[log["choice"] != "cider", "promotion.cider"] = 0
    with pytest.raises(InputError, match=r"promotion of 'cider' predicts.*leaving out --promotion"):
        pricebench.fit(save(log, tmp_path))


def test_a_product_that_never_sold(tmp_path):
    with pytest.raises(InputError, match="'bock' never sold"):
        pricebench.fit(save(choice_log().query("choice != 'bock'"), tmp_path))


def test_a_control_that_repeats_the_price(tmp_path):
    test = price_test().assign(gross=lambda frame: 1.2 * frame["price"])
    with pytest.raises(InputError, match=r"control 'gross'.*leaving out --control"):
        pricebench.fit(save(test, tmp_path), choice="bought", control="gross")


def test_zero_sales_need_a_decision(tmp_path):
    sales = weekly_sales()
    sales.loc[4, "units"] = 0
    path = save(sales, tmp_path)
    with pytest.raises(InputError, match="row 6: 'bock' has zero sales"):
        pricebench.fit(path, **WEEKLY)
    kept, dropped = (pricebench.fit(path, zero_sales=x, **WEEKLY) for x in ("keep", "drop"))
    assert kept.attrs["method"].startswith("logit")
    assert "Products with zero sales were sold out (row 6)." in dropped.attrs["assumptions"]
    without = pricebench.fit(save(sales.drop(4), tmp_path), **WEEKLY)
    np.testing.assert_allclose(dropped["estimate"], without["estimate"])


def test_a_closed_week_is_left_out_and_said_to_be(tmp_path):
    sales = weekly_sales()
    sales.loc[sales["week"] == 2, "units"] = 0
    fit = pricebench.fit(save(sales, tmp_path), **WEEKLY)
    assert fit.attrs["observations"] == 177
    assert any("closed, and are left out (row" in note for note in fit.attrs["assumptions"])


@pytest.mark.parametrize(
    ("log", "options", "message"),
    [
        (weekly_sales(2), WEEKLY, "too few|cannot tell"),
        (weekly_sales(), WEEKLY | {"market_size": 100}, "more than the market size"),
        (choice_log(), {"outside_share": 0.5}, "records the customers who bought nothing"),
        (choice_log(has_outside=False), {"market_size": 5}, "above the 600 who bought"),
        (choice_log(), {"outside_share": 1}, "must be below 1"),
        (choice_log(), {"choise": "choice"}, "Did you mean 'choice'"),
    ],
)
def test_options_that_contradict_the_log(log, options, message, tmp_path):
    with pytest.raises(InputError, match=message):
        pricebench.fit(save(log, tmp_path), **options)
