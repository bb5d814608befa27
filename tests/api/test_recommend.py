"""`recommend`, alone and in a loop against demand that it cannot see."""

import io

import numpy as np
import pandas as pd
import pytest

import pricebench
from pricebench import InputError
from tests.sales import (
    ALPHA,
    BETA,
    GAMMA,
    PRODUCTS,
    WEEKLY,
    choice_log,
    price_test,
    save,
    weekly_sales,
)

RULES = {"price_range": (0, 25), "overrides": ["promotions=simplex"]}
MARKET = """
environment:
  products: [cider, ale, bock]
  demand: {type: logit, alpha: 0, beta: 1}
  price_range: [1, 9]
  cost: [1, 0, 0]
  price_ladder: {prices: [1.99, 2.99, 3.99, 4.99]}
"""


def chances(prices, promotion):
    weights = np.exp(ALPHA - BETA * prices + GAMMA * promotion)
    return weights / (1 + weights.sum(axis=-1, keepdims=True))


def profit(offer):
    prices = offer["price"].to_numpy()
    return prices @ chances(prices, offer["promotion"].to_numpy())


def best_profit():
    """By brute force. The best prices are one markup above 1 / beta."""
    prices = np.linspace(0, 6, 6001)[:, None] + 1 / BETA
    return max((prices * chances(prices, own)).sum(axis=1).max() for own in np.eye(3))


def run_loop(folder, seed=0, weeks=40, customers=1000, **options):
    """Each week's share of the best profit."""
    rng, shares = np.random.default_rng(seed), []
    rows = ["period,product,price,promotion,quantity", *(f"0,{x},9,0,0" for x in PRODUCTS)]
    for week in range(1, weeks + 1):
        path = save("\n".join(rows), folder)
        offer = pricebench.recommend(path, market_size=customers, seed=seed, **RULES, **options)
        own = chances(offer["price"].to_numpy(), offer["promotion"].to_numpy())
        sold = rng.multinomial(customers, [*own, 0])
        if week == 1:
            del rows[1:]
        rows += [
            f"{week},{x.product},{x.price},{x.promotion},{sold[x.Index]}"
            for x in offer.itertuples()
        ]
        shares.append(profit(offer) / best_profit())
    return np.array(shares)


def test_a_loop_converges_on_the_optimum(tmp_path):
    shares = run_loop(tmp_path)
    assert shares[0] < 0.9
    assert shares[-10:].mean() > 0.99


def test_the_interval_covers_the_true_profit(tmp_path):
    hits = []
    for seed in range(100):
        offer = pricebench.recommend(save(choice_log(3000, seed), tmp_path), seed=seed)
        hits.append(offer["profit_low"][0] < profit(offer) < offer["profit_high"][0])
    assert np.mean(hits) >= 0.88  # three standard errors below 95%


@pytest.mark.parametrize(
    ("log", "options"),
    [
        (choice_log(20_000), {}),
        (choice_log(20_000).query("choice != 'none'"), {"outside_share": 0.43}),
        (weekly_sales(400), WEEKLY | {"market_size": 100_000}),
    ],
    ids=["choices", "purchases only", "weekly"],
)
def test_a_long_log_gives_nearly_the_best_offer(log, options, tmp_path):
    assert profit(pricebench.recommend(save(log, tmp_path), **options)) > 0.97 * best_profit()


def test_each_context_gets_its_own_offer(tmp_path):
    path, options = save(price_test(20_000), tmp_path), {"choice": "bought", "context": "region"}
    offers = pricebench.recommend(path, **options).set_index("region")
    assert offers["price"].to_dict() == pytest.approx({"north": 3.134, "south": 5.0}, rel=0.05)
    listed = save("Region\nSOUTH\nnorth\nsouth\n", tmp_path, "next.csv")
    prices = pricebench.recommend(path, customers=listed, **options)["price"]
    assert prices.tolist() == pytest.approx(offers["price"][["south", "north", "south"]].tolist())
    with pytest.raises(InputError, match=r"row 2, column 'region': 'east' is not in the log"):
        pricebench.recommend(path, customers=save("region\neast", tmp_path, "next.csv"), **options)


@pytest.mark.parametrize(("move", "price"), [("10%", 5.4), (0.25, 5.75), (0, 6)])
@pytest.mark.parametrize("style", ["%Y-%m-%d", "%d/%m/%Y", "%m/%d/%Y", "%d %b %Y"])
def test_moves_start_from_the_latest_date(move, price, style, tmp_path):
    sales = weekly_sales()
    sales.loc[sales["week"] == 60, "price"] = 6
    sales["week"] = (pd.Timestamp("2024") + pd.to_timedelta(7 * sales["week"], "D")).dt.strftime(
        style
    )
    path = save(sales[::-1], tmp_path)
    offer = pricebench.recommend(path, max_move=move, market_size=100_000, **WEEKLY)
    assert offer["price"].tolist() == pytest.approx([price] * 3)


def test_an_environment_supplies_the_rules(tmp_path):
    rules = save(MARKET, tmp_path, "market.yaml")
    offer = pricebench.recommend(save(choice_log(), tmp_path), environment=rules)
    assert offer["product"].tolist() == ["cider", "ale", "bock"]
    assert set(offer["price"]) <= {1.99, 2.99, 3.99, 4.99}
    assert not offer["promotion"].any()


def test_a_call_repeats_and_another_seed_explores(tmp_path):
    path = save(choice_log(), tmp_path)
    first, again, other = (
        pricebench.recommend(path, algorithm="ts-laplace", seed=seed)["price"] for seed in (0, 0, 1)
    )
    assert first.tolist() == again.tolist() != other.tolist()


def test_a_header_alone_starts_a_loop(tmp_path):
    path = save(choice_log(0), tmp_path)
    assert pricebench.recommend(path, **RULES)["price"].between(0, 25).all()
    with pytest.raises(InputError, match="Give a --price-range"):
        pricebench.recommend(path)


def test_a_price_that_never_changed_is_named(tmp_path):
    offer = pricebench.recommend(save(choice_log().assign(**{"price.ale": 3}), tmp_path))
    assert any("price of 'ale' never changed" in note for note in offer.attrs["assumptions"])


@pytest.mark.parametrize(
    ("log", "options", "message"),
    [
        (choice_log(has_outside=False), {}, "purchases only.*--outside-share"),
        (choice_log(), {"algorithm": "ucb"}, "cannot carry on from a log|grid"),
        (choice_log(), {"algorithm": "m3p"}, "cannot carry on from a log"),
        (choice_log(), {"max_move": "a bit"}, "an amount such as"),
        (choice_log(), {"max_move": 1, "price_range": (20, 30)}, "no legal price within"),
    ],
)
def test_refusals(log, options, message, tmp_path):
    with pytest.raises(InputError, match=message):
        pricebench.recommend(save(log, tmp_path), **options)


def test_csv_output_keeps_labels_as_text(cli, tmp_path):
    path = save(choice_log().to_csv(index=False).replace("ale", "=ale"), tmp_path)
    offer = pd.read_csv(io.StringIO(cli("recommend", path, "--format", "csv").stdout))
    assert offer["product"][0] == "'=ale"
    assert offer["price"].tolist() == pytest.approx(pricebench.recommend(path)["price"].tolist())


def test_it_says_when_a_price_is_untested_or_below_cost(tmp_path):
    (path := tmp_path / "log.csv").write_text("price,choice\n" + "2,1\n3,1\n3,0\n" * 20)
    notes = " ".join(pricebench.recommend(path, cost=20).attrs["assumptions"])
    assert all(part in notes for part in ("below its cost", "outside those in the log", "to learn"))
    calm = pricebench.recommend(path, price_range=(2, 3), algorithm="greedy").attrs["assumptions"]
    assert not any("The price of" in note or "to learn" in note for note in calm)
