import pytest

from pricebench.errors import InputError
from tests.brute_force import logit_demand, valuation_demand
from tests.support import THREE_PRODUCTS, market_of

SEGMENTS = {"type": "segments", "weights": [1, 1]}
EMPIRICAL = valuation_demand("empirical", values=[1, 2])
RESAMPLED = [{"at": 5, "demand": valuation_demand("empirical", values=[3])}]


@pytest.mark.parametrize(
    ("keys", "reason"),
    [
        ({"cost": [1, 2]}, "cost.*has 2 entries. Give 3"),
        ({"stock": 0}, "stock"),
        ({"price_range": [9, 1]}, "lowest price comes first"),
        ({"price_range": [0, 0]}, "no price above 0"),
        ({"products": ["a", "b", "a"]}, "'a' is used twice"),
        ({"demand": logit_demand([0] * 201, 1)}, "the limit is 200"),
        ({"demand": logit_demand([[1, 2]], 1)}, "there are no contexts"),
        ({"contexts": SEGMENTS}, "row of 2, one per context dimension"),
        ({"demand": logit_demand(1, 1, 0, "clusters", centers=[[0]])}, "clusters need contexts"),
        ({"demand": EMPIRICAL}, "valuations ignore promotions"),
        ({"demand": EMPIRICAL | {"shift": [1]}}, "shift.*needs contexts"),
        ({"demand": EMPIRICAL, "promotions": "none", "changes": RESAMPLED}, "empirical values"),
        ({"price_ladder": {"prices": [31]}}, "no rung in the range"),
        ({"price_ladder": {"step": 1e-9}}, "more than 100,000 rungs"),
        ({"promotions": {"type": "menu", "vectors": [[1]]}}, "has 1 entries. Give 3"),
        ({"changes": [{"at": 9, "over": 5, "demand": {}}] * 2}, "can begin at 14"),
        ({"contexts": {"type": "box", "dimension": 1, "low": 2}}, "cannot be below 'low'"),
        ({"contexts": {"type": "schedule", "phases": [[1], [1, 2]]}}, "dimension of the first"),
        (
            {"demand": logit_demand([[0]] * 11, 1, 0, "latent-class", weights=[1])}
            | {"promotions": "box"},
            "this set has 2,048",
        ),
    ],
)
def test_bad_markets_are_refused_with_the_reason(keys, reason):
    with pytest.raises(InputError, match=reason):
        market_of(THREE_PRODUCTS | keys)


@pytest.mark.parametrize(
    "keys",
    [
        {"products": ["a", "b"]},
        {"cost": [1, 2]},
        {"stock": [5, None]},
        {"price_range": [[0, 9]] * 2},
    ],
)
def test_any_list_sets_the_number_of_products(keys):
    environment = {"demand": logit_demand(1, 0.1), "price_range": [0, 9]} | keys
    assert market_of(environment).typical[0].parameters.shape == (1, 1, 3, 2)
