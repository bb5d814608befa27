import shutil
from xml.etree import ElementTree

import numpy as np
import pytest

import pricebench
from pricebench.analysis.curves import read_study
from pricebench.analysis.frontier import privacy_frontiers
from pricebench.analysis.offers import count_offers
from pricebench.reporting.figures.gallery import draw_all
from pricebench.reporting.figures.privacy import privacy_frontier
from tests.invented import OPTIMAL_PRICE, invent
from tests.support import THREE_PRODUCTS

LABELS = ["_<b>&%", r"$\nonsense$"]


def segmented(count):
    return THREE_PRODUCTS | {
        "products": ["$a^$", "b", "c"],
        "contexts": {"type": "segments", "weights": [1] * count},
        "demand": {"type": "logit", "alpha": 1, "beta": 0.1},
    }


def test_the_five_kinds_are_drawn_and_labels_stay_text(tmp_path):
    folder = invent(tmp_path / "r", {x: [10, 20] for x in LABELS}, environment=segmented(2))
    pricebench.report(folder, figures=tmp_path / "f", figure_format="svg")
    texts = {
        f.stem: set(ElementTree.parse(f).getroot().itertext()) for f in (tmp_path / "f").iterdir()
    }
    kinds = {"cumulative-regret", "share-of-optimum", "simple-regret", "prices", "promotion-shares"}
    assert texts.keys() == kinds
    assert all(set(LABELS) <= text for text in texts.values())
    assert {"Prices played for product $a^$", "c1", "c2", "optimum"} <= texts["prices"]


def test_offers_are_counted_by_segment_and_period(tmp_path):
    folder = invent(tmp_path / "r", {"a": [1, 2, np.nan]}, environment=segmented(2))
    (offers,) = count_offers(read_study([folder]).points, "b")
    assert offers.is_whole
    assert offers.product == "b"
    prices = offers.segments[0, 1]
    assert prices.played["a"].sum(axis=1).tolist() == [10, 40, 50]
    assert offers.edges[np.flatnonzero(prices.played["a"][0])] == pytest.approx([10, 11], abs=0.4)
    assert set(prices.lowest) == set(prices.highest) == {OPTIMAL_PRICE}
    assert offers.promoted["a"][2].tolist() == [100, 0, 0, 0, 100]


def test_many_contexts_are_counted_together(tmp_path):
    folder = invent(tmp_path / "r", {"a": [1]}, environment=segmented(20))
    (offers,) = count_offers(read_study([folder]).points, None)
    assert offers.segments is None
    assert offers.pooled.played["a"].sum() == 100


def test_lost_offers_and_negative_profit_drop_only_their_figures(tmp_path, caplog):
    folder = invent(tmp_path / "r", {"a": [5]}, optimal=-10, horizon=10)
    shutil.rmtree(folder / "offers.parquet")
    drawings = draw_all(read_study([folder]), None).drawings
    assert [drawing.name for drawing in drawings] == ["cumulative-regret", "simple-regret"]
    assert drawings[1].render("png").startswith(b"\x89PNG")
    assert "damaged" in caplog.text


@pytest.mark.parametrize(
    "sweep", [{"batch_size": [1, 10, 100]}, {"environment.promotions": ["box", "none"]}]
)
def test_regret_is_drawn_against_a_swept_key(tmp_path, sweep):
    ((key, values),) = sweep.items()
    regrets = {"a": lambda at: [100 * values.index(at[key]) + n for n in range(3)]}
    study = read_study([invent(tmp_path / "r", regrets, sweep=sweep, horizon=200)])
    (panel,) = draw_all(study, None).drawings[0].figure.axes
    assert list(panel.lines[0].get_ydata()) == pytest.approx([1, 101, 201][: len(values)])
    assert panel.get_xscale() == ("log" if key == "batch_size" else "linear")


def private_study(path, algorithms, **keys):
    """Regret is 1000 / epsilon, and a label ends in its epsilon unless that is swept."""

    def epsilon(label, values):
        return values.get("algorithms.fpm.epsilon") or int(label[-1])

    def facts(label, values):
        private = 9000 + epsilon(label, values)
        return {
            "epsilon": epsilon(label, values),
            "single_offer_profit": 8000,
            "best_private_profit": private,
        }

    regrets = {
        x["name"]: lambda values, label=x["name"]: [1000 / epsilon(label, values)] * 3
        for x in algorithms
    }
    market = {
        "contexts": {"type": "segments", "weights": [1, 1]},
        "demand": {"type": "logit", "alpha": 1, "beta": 0.1},
        "price_range": [0, 30],
    }
    sections = [{"type": "fpm", "grid": 5} | own for own in algorithms]
    folder = invent(path, regrets, facts=facts, algorithms=sections, environment=market, **keys)
    return read_study([folder])


def test_the_frontier_lies_between_its_benchmarks(tmp_path):
    sweep = {"algorithms.fpm.epsilon": [4, 1]}
    study = private_study(tmp_path / "r", [{"name": "fpm"}], sweep=sweep)
    (panel,) = privacy_frontier(privacy_frontiers(study)).figure.axes
    lines = [list(line.get_ydata()) for line in panel.lines]
    assert lines == [[9, 9.75], [10, 10], [8, 8], [9.001, 9.004]]


def test_labels_that_differ_in_epsilon_alone_share_a_line(tmp_path):
    algorithms = [
        {"name": "a2", "epsilon": 2, "learner_epsilon": 2},
        {"name": "a1", "epsilon": 1},
        {"name": "b1", "epsilon": 1, "mechanism": "exponential"},
        {"name": "c1", "epsilon": 1, "learner_epsilon": 5},
    ]
    (frontier,) = privacy_frontiers(private_study(tmp_path / "r", algorithms))
    assert [(*line[:2], [entry.label for entry in line.entries]) for line in frontier.lines] == [
        ("optimal", {}, ["a1", "a2"]),
        ("exponential", {}, ["b1"]),
        ("optimal", {"learner_epsilon": 5}, ["c1"]),
    ]


def test_one_algorithms_settings_share_a_panel(tmp_path):
    sweep = {"algorithms.a.scale": [1, 2], "batch_size": [1, 10, 100]}
    regrets = {"a": lambda at: [at["algorithms.a.scale"] * at["batch_size"]] * 3}
    study = read_study([invent(tmp_path / "r", regrets, sweep=sweep, horizon=200)])
    figures = {drawing.name: drawing.figure for drawing in draw_all(study, None).drawings}
    figure = figures["regret-by-batch_size"]
    assert [text.get_text() for text in figure.legends[0].get_texts()] == ["scale=1", "scale=2"]
    assert [list(x.get_ydata()) for x in figure.axes[0].lines] == [[1, 10, 100], [2, 20, 200]]
    assert [len(panel.lines) for panel in figures["cumulative-regret"].axes] == [6]
