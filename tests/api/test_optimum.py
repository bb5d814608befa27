import json

import pytest

from pricebench.api.optimum import optimum, optimum_details
from pricebench.cli.commands.optimum import command
from pricebench.errors import InputError
from tests.brute_force import valuation_demand

# The best price is `15 + shift / 2`, and earns its square over 30.
UNIFORM = {"demand": valuation_demand("uniform", low=0, high=30), "price_range": [0, 40]}
SHIFTED = UNIFORM | {"demand": valuation_demand("uniform", [0, 6], low=0, high=30)}
SEGMENTS = {"type": "segments", "weights": [2, 1], "names": ["young", "old"]}
RICHER = {"distribution": {"type": "uniform", "low": 0, "high": 60}}


@pytest.mark.parametrize(
    ("name", "profit", "prices", "digits"),
    [
        ("three-products", 10.5032, [20.503, 15.503, 13.837], 5e-4),
        ("coffee", 12.4438, [20.071, 20.982, 17.300], 2e-3),
        ("linear-segments", 10.44, [20.44, 17.10, 15.44], 6e-3),
    ],
)
def test_published_optima(name, profit, prices, digits):
    best = optimum(name)[:3]
    assert best.profit[0] == pytest.approx(profit, abs=digits)
    assert best.price.tolist() == pytest.approx(prices, abs=digits)
    assert best.promotion.tolist() == [1, 0, 0]


def test_known_optima_by_store():
    first, second, *_ = optimum_details("coffee-seasons", [])["offers"]
    assert (first["profit"], second["profit"]) == pytest.approx((8.0211, 10.4329), abs=5e-5)
    assert (first["weight"], second["weight"]) == pytest.approx((0.65 / 4, 0.35 / 4))


def test_known_optima_by_cluster():
    profits = optimum("clusters", overrides={"environment.contexts.sd": 0, "horizon": 2048})
    by_center = dict(zip((context[0] for context in profits.context), profits.profit, strict=True))
    expected = {1.5333: 11.5419, 1.2733: 11.6786, -0.8562: 7.8274}
    assert {key: by_center[key] for key in expected} == pytest.approx(expected, abs=5e-5)


@pytest.mark.parametrize(
    ("environment", "lines"),
    [
        (UNIFORM, ["customer: 7.5\n", "1 15 0 50.0%"]),
        (UNIFORM | {"churn": {"lifetime_value": 6}}, ["customer: 4.8\n", "1 12 0 60.0%"]),
        (UNIFORM | {"stock": 200}, ["customer: 4.8\n", "fluid bound", "1 24 0 20.0% 18"]),
        (
            SHIFTED | {"contexts": SEGMENTS},
            [
                "customer: 8.6\n",
                "old=1 (33.3% of customers): profit 10.8",
                "everyone: profit 8.533",
            ],
        ),
        (SHIFTED | {"contexts": SEGMENTS, "stock": 200}, ["fluid bound", "shadow price\n1 20"]),
        (SHIFTED | {"contexts": {"type": "box", "dimension": 2}}, ["a sample", "Some examples"]),
        (
            UNIFORM | {"changes": [{"at": 300, "demand": RICHER}]},
            ["customer: 12.75\n", "From customer 300 (70.0% of customers): profit 15"],
        ),
        (UNIFORM | {"changes": [{"at": 0, "over": 900, "demand": RICHER}]}, ["Some examples"]),
        (
            UNIFORM | {"demand": {"type": "logit", "alpha": RICHER["distribution"], "beta": 1}},
            ["replication 0"],
        ),
    ],
)
def test_the_table_for_each_kind_of_market(environment, lines, write_experiment, capsys):
    command(str(write_experiment(environment=environment)))
    printed = "\n".join(" ".join(line.split()) for line in capsys.readouterr().out.splitlines())
    assert [line for line in lines if line not in printed] == []


def test_json_through_the_command(cli):
    best = json.loads(cli("optimum", "three-products", "--format", "json").stdout)
    assert best["profit"] == pytest.approx(10.5032, abs=5e-5)
    assert (len(best["prices"]), best["promotion"]) == (3, [1, 0, 0])


def test_a_swept_environment_must_be_pinned(write_experiment):
    path = write_experiment(sweep={"environment.cost": [0, 1]})
    with pytest.raises(InputError, match=r"--set environment\.cost=VALUE"):
        optimum(path)
    assert optimum(path, overrides=["environment.cost=1"]).profit[0] < 10
