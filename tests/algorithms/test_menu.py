import numpy as np
import pytest

from pricebench.algorithms.menu import build_menu
from pricebench.errors import InputError
from pricebench.experiment.description import Experiment
from pricebench.experiment.validation import validate
from tests.support import THREE_PRODUCTS, experiment_tree, market_of

UNIFORM = {
    "demand": {"type": "valuation", "distribution": {"type": "uniform", "low": 0, "high": 30}},
    "price_range": [0, 30],
}
NINE = THREE_PRODUCTS | {"demand": {"type": "logit", "alpha": [1] * 9, "beta": 0.1}}


def section_of(environment, **keys):
    tree = experiment_tree(environment=environment, algorithms=[{"type": "ucb"} | keys])
    return validate(Experiment, tree).algorithms[0]


def menu_of(environment, **keys):
    market = market_of(environment)
    menu = build_menu(section_of(environment, **keys), market.shop, market.environment.promotions)
    for prices, promotion in menu.tolist():
        market.environment.check_offer(prices, promotion)
    assert len(np.unique(menu, axis=0)) == len(menu)
    return menu


def test_a_grid_includes_both_ends():
    assert menu_of(UNIFORM, grid=4)[:, 0, 0].tolist() == [0, 10, 20, 30]


@pytest.mark.parametrize(
    ("environment", "keys", "size"),
    [
        (THREE_PRODUCTS, {"grid": 3}, 108),
        (THREE_PRODUCTS, {}, 108),
        (THREE_PRODUCTS | {"price_range": [[5, 5], [6, 6], [0, 9]]}, {"grid": 5}, 20),
        (THREE_PRODUCTS | {"price_range": [5, 5], "promotions": "box"}, {}, 8),
        (NINE, {}, 210),
        (UNIFORM | {"price_ladder": {"prices": [1, 2, 3, 29]}}, {}, 4),
        (UNIFORM | {"price_ladder": {"step": 1, "ending": 0.99}}, {"grid": 7}, 7),
        (UNIFORM, {"offers": [10, [15], {"prices": 20}, 10]}, 3),
        (THREE_PRODUCTS, {"offers": [9, {"prices": [9, 8, 7], "promotion": [0, 1, 0]}]}, 2),
    ],
)
def test_menus_hold_distinct_legal_offers(environment, keys, size):
    assert len(menu_of(environment, **keys)) == size


@pytest.mark.parametrize(
    ("environment", "keys", "reason"),
    [
        (NINE, {"grid": 3}, "196,830 offers; the limit is 10,000"),
        (UNIFORM, {"grid": 3, "offers": [1]}, "not both"),
        (UNIFORM, {"offers": [1, 31]}, r"offers\[1\].*out of range"),
        (THREE_PRODUCTS, {"offers": [{"prices": 9, "promotion": [1, 1, 0]}]}, "not allowed"),
    ],
)
def test_bad_menus_are_refused(environment, keys, reason):
    with pytest.raises(InputError, match=reason):
        section_of(environment, **keys)


def test_grid_loss_matches_the_closed_form():
    facts = section_of(UNIFORM, grid=4).facts(market_of(UNIFORM, horizon=600))
    assert facts == {"grid_loss": pytest.approx(600 * (7.5 - 20 / 3))}
