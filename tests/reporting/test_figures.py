import shutil
from xml.etree import ElementTree

import numpy as np
import pytest

import pricebench
from pricebench.analysis.curves import read_study
from pricebench.analysis.offers import count_offers
from pricebench.analysis.sweeps import privacy_frontiers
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


def test_the_frontier_lies_between_its_benchmarks(tmp_path):
    def facts(label, values):
        epsilon = values["algorithms.a.scale"]
        return {
            "epsilon": epsilon,
            "single_offer_profit": 8000,
            "best_private_profit": 9000 + epsilon,
        }

    regrets = {"a": lambda values: [1000 / values["algorithms.a.scale"]] * 3}
    folder = invent(tmp_path / "r", regrets, facts=facts, sweep={"algorithms.a.scale": [4, 1]})
    study = read_study([folder])
    for entry in study.entries:
        entry.series.settings["epsilon"] = entry.series.settings.pop("scale")
    (panel,) = privacy_frontier(privacy_frontiers(study)).figure.axes
    lines = [list(line.get_ydata()) for line in panel.lines]
    assert lines == [[9, 9.75], [10, 10], [8, 8], [9.001, 9.004]]


def test_labels_of_one_mechanism_share_a_line(tmp_path):
    labels = ["optimal-2", "optimal-1", "exponential-1"]
    folder = invent(
        tmp_path / "r", {x: [1] for x in labels}, facts=lambda label, _: {"epsilon": int(label[-1])}
    )
    study = read_study([folder])
    for entry in study.entries:
        entry.series.settings |= {"mechanism": entry.label[:-2], "epsilon": int(entry.label[-1])}
    (frontier,) = privacy_frontiers(study)
    assert {name: [entry.label for entry in line] for name, line in frontier.lines.items()} == {
        "optimal": ["optimal-1", "optimal-2"],
        "exponential": ["exponential-1"],
    }
