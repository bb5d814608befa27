"""Agreement with statsmodels and xlogit on published data, to four significant figures."""

import json

import pandas as pd
import pytest

import pricebench
from tests.sales import real_data, save

JUICE = {"product": "brand", "period": "week", "quantity": "quantity"}
LOANS = {"choice": "applied", "price": "offer4"}
STRATA = ["low", "med", "waved2", "waved3"]


def reference(file, model):
    return json.loads(real_data("estimates.json").read_text())[file][model]


def assert_agrees(fit, names, expected, errors="se", signs=1):
    """`names` are the reference's, for each row of `fit`. The tolerance is half a fourth digit."""
    fit = fit.assign(name=names, estimate=fit["estimate"] * signs).query("standard_error > 0")
    fit = fit.set_index("name")
    assert fit["estimate"].to_dict() == pytest.approx(expected["coef"], rel=5e-5)
    assert fit["standard_error"].to_dict() == pytest.approx(expected[errors], rel=5e-5)
    assert fit.attrs["log_likelihood"] == pytest.approx(expected["loglik"], rel=1e-8)
    assert fit.attrs["observations"] == expected["n"]


def brand_names(fit):
    kinds = fit["parameter"].replace({"feat": "gamma_feat", "deal": "gamma_deal"})
    return kinds + ("_" + fit["product"]).fillna("")


@pytest.mark.parametrize(
    ("model", "options"),
    [
        ("week_fe", {}),
        ("no_week_fe", {"period_effects": False}),
        ("common_slope_week_fe", {"common_slopes": True}),
    ],
)
def test_orange_juice(model, options):
    file = "orange-juice-store54.csv"
    fit = pricebench.fit(real_data(file), control=["feat", "deal"], **JUICE, **options)
    assert_agrees(fit, brand_names(fit), reference(file, model), "se_cluster_week")
    assert fit.attrs["r_squared"] == pytest.approx(reference(file, model)["r2"])


@pytest.mark.parametrize("model", ["common_slope", "brand_slopes"])
def test_yogurt(model):
    options = {"choice": "choice", "control": "feat", "common_slopes": model == "common_slope"}
    fit = pricebench.fit(real_data("yogurt.csv"), **options)
    assert_agrees(fit, brand_names(fit), reference("yogurt.csv", model))


@pytest.mark.parametrize("cluster", [None, "branchuse"])
@pytest.mark.parametrize(
    ("model", "options"),
    [
        ("logit_strata", {"control": STRATA}),
        ("logit_strata_all_rows", {"control": STRATA}),
        ("logit_no_controls_confounded", {}),
        (
            "logit_personalised",
            {"context": [*STRATA[:2], "female", "dormancy"], "control": STRATA[2:]},
        ),
    ],
)
def test_loans(model, options, cluster, tmp_path):
    loans = pd.read_csv(real_data("loans.csv"))
    loans = loans if model.endswith("all_rows") else loans.query("normrate_less == 1")
    strata = [loans.risk == "LOW", loans.risk == "MEDIUM", loans.wave == 2, loans.wave == 3]
    path = save(loans.assign(**dict(zip(STRATA, strata, strict=True))), tmp_path)
    fit = pricebench.fit(path, cluster=cluster, **LOANS, **options)
    names = [
        {"alpha": context, "beta": f"offer4:{context}"}.get(kind, kind).replace(":Intercept", "")
        for kind, context in zip(
            fit["parameter"],
            fit["context"].fillna("constant").replace("constant", "Intercept"),
            strict=True,
        )
    ]
    expected, signs = reference("loans.csv", model), 1 - 2 * (fit["parameter"] == "beta")
    assert_agrees(fit, names, expected, "se_cluster_branchuse" if cluster else "se", signs)
    if "mean_elasticity" in expected:
        assert fit.attrs["products"][0]["elasticity"] == pytest.approx(expected["mean_elasticity"])


def test_eight_weeks_of_juice_are_refused_with_remedies_that_work(tmp_path):
    path = save(pd.read_csv(real_data("orange-juice-store54.csv")).query("week <= 47"), tmp_path)
    options = JUICE | {"control": ["feat", "deal"]}
    with pytest.raises(pricebench.InputError, match=r"'1', '2' never changes.*pooled.*common"):
        pricebench.fit(path, **options)
    for remedy in ("pooled_slopes", "common_slopes"):
        fit = pricebench.fit(path, **options, **{remedy: True})
        assert (fit.query("parameter == 'beta'")["estimate"] > 0).all()


def test_seven_stores_with_missing_weeks_make_a_contextual_market(tmp_path):
    path, out = real_data("orange-juice-7-stores.csv"), tmp_path / "stores.yaml"
    with pytest.raises(pricebench.InputError, match=r"repeats the product and period.*--context"):
        pricebench.fit(path, **JUICE)
    fit = pricebench.fit(path, out, context="store", promotion="feat", **JUICE)
    assert fit.attrs["observations"] == len(pd.read_csv(path))
    assert fit["context"].nunique() == 7


@pytest.mark.parametrize(
    "arguments",
    [
        "orange-juice-store54.csv --product brand --period week --quantity quantity",
        "yogurt.csv --choice choice --promotion feat",
        "loans.csv --choice applied --price offer4 --control risk --control wave",
    ],
    ids=["juice", "yogurt", "loans"],
)
def test_from_file_to_report_in_three_commands(arguments, cli):
    file, *flags = arguments.split()
    cli("fit", real_data(file), *flags, "--out", "market.yaml")
    cli("run", "market.yaml", "--jobs", 1, "--set", "replications=3", "--out", "results")
    assert "Cumulative regret" in cli("report", "results").stdout
