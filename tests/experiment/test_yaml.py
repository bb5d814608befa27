from pathlib import Path

import pytest
import yaml

import pricebench
from pricebench import InputError
from pricebench.experiment.catalog import shipped
from pricebench.experiment.plan import load_plan


def settings(plan):
    return [point.experiment.model_dump() for point in plan.points]


@pytest.mark.parametrize("horizon", ["1e3", "1E+3", "1_000", "1000.0", "'1000'", "+1000", "01000"])
def test_numbers_are_read_as_numbers(load, typed, horizon):
    assert settings(load(typed.replace("1000", horizon))) == settings(load())
    assert settings(load(typed, f"horizon={horizon}")) == settings(load())
    assert settings(load(f"{typed}sweep: {{horizon: [{horizon}]}}")) == settings(load())


@pytest.mark.parametrize("label", ["NO", "on", "010", "695e0514", "1.10", "2024-01-02", "1:30"])
def test_labels_stay_as_typed(load, typed, label):
    experiment = load(typed.replace("basic", label).replace("cautious", label)).points[0].experiment
    assert experiment.environment.products == [label, "premium"]
    assert experiment.algorithms[1].label == label


def test_pyyaml_itself_is_untouched(load):
    load()
    assert yaml.safe_load("[NO, 1e3, 010]") == [False, "1e3", 8]


@pytest.mark.parametrize(
    "save",
    [
        lambda text: text.replace("\n", "\r\n"),
        lambda text: text.encode("utf-8-sig"),
        lambda text: text.encode("utf-16"),
        lambda text: f"# a title\n\n---\n{text}\n\n---\n",
        lambda text: text.replace("\n", "  \n\n"),
        lambda text: text.replace("batch_size", "Batch-Size").replace("logit", "Logit"),
        lambda text: text.replace("- ts-laplace", "- TS_Laplace").replace("type:", "Type:"),
    ],
)
def test_a_file_as_people_save_it_reads_the_same(load, typed, save):
    assert settings(load(save(typed))) == settings(load())


def test_merge_keys_give_way_to_own_keys(load, typed):
    more = "  - &a {type: greedy, random_offers: 3}\n  - {<<: *a, type: m3p}\n"
    last = load(typed + more).points[0].experiment.algorithms[-1]
    assert (last.type, last.random_offers) == ("m3p", 3)


@pytest.mark.parametrize(
    ("good", "bad", "line", "words"),
    [
        ("1000", "1.5", 1, "horizon: expected a whole number"),
        ("1000", "yes", 1, "horizon: expected a number"),
        ("1000", ".nan", 1, "horizon: expected a number"),
        ("1000", "1e999", 1, "horizon: '1e999' is not a number within"),
        ("1000", "1,000", 1, "with no commas"),
        ("1000", "", 1, "not an empty value"),
        ("1000", "0", 1, "horizon: must be at least 1"),
        ("horizon: 1000\n", "", 1, "the key 'horizon' is missing. Add it."),
        ("replications: 2", "horizon: 5", 3, "'horizon' is given twice, first on line 1"),
        ("replications: 2", "Horizon: 5", 3, "'horizon' is given twice"),
        ("replications", "replication", 3, "replication: unknown key. Did you mean 'replications'"),
        ("  cost", "cost", 11, "cost: unknown key. Indent it under 'environment:'"),
        ("0.12", "0.12, 1", 9, "environment.demand.beta: has 3 entries. Give 2"),
        ("[0, 40]", "[40, 0]", 10, "environment.price_range: the lowest price comes first"),
        ("- ts-laplace", "- ts-laplac", 13, "algorithms[0]: unknown type 'ts-laplac'. Did you"),
        ("- ts-laplace", "- greedy: {random_offers: 1}", 13, "Write 'type: greedy'"),
        ("cautious", "ts-laplace", 14, "algorithms[1]: the label 'ts-laplace' is taken"),
        ("scale", "scal", 14, "algorithms[1].scal: unknown key. Did you mean 'scale'"),
        ("0.25", "0,25", 14, "with a point and no commas"),
        ("scale: ", "scale:", 14, "Put a space after the ':'"),
        ("batch_size: ", "batch_size = ", 2, "Write 'key: value'"),
        ("  cost", "\tcost", 11, "not tabs"),
        ("cost: ", "cost:\xa0", 11, "no-break space"),
        ("2.0]", "2.0", 8, "Close the bracket"),
        ("replications: 2", "---\nreplications: 2", 3, "a second document"),
        ("cost: 2", "cost: *missing", 11, "no anchor '&missing'"),
    ],
)
def test_a_mistake_is_named_with_its_line_and_remedy(load, typed, good, bad, line, words):
    with pytest.raises(InputError) as error:
        load(typed.replace(good, bad, 1))
    assert str(error.value).startswith(f"e.yaml, line {line}: ")
    assert words in str(error.value)


def test_another_encoding_is_named(load, typed):
    with pytest.raises(InputError, match=r"line 5: .* UTF-8"):
        load(typed.replace("basic", "café").encode("cp1252"))


class TestEnvironmentFile:
    @pytest.fixture
    def market(self, load, typed):
        Path("markets").mkdir()
        path = Path("markets/shop.yaml")
        path.write_text(typed[typed.index("environment") : typed.index("algorithms")])
        return path

    NAMING = "horizon: 10\nenvironment: markets/shop.yaml\nalgorithms: [greedy]"

    def test_it_is_found_from_the_file_that_names_it(self, load, market, monkeypatch):
        expected = load().points[0].experiment.environment
        load(self.NAMING)
        monkeypatch.chdir("markets")
        assert load_plan("../e.yaml").points[0].experiment.environment == expected

    def test_it_runs_alone(self, market):
        assert len(load_plan(market).points[0].experiment.algorithms) > 1

    @pytest.mark.parametrize(
        ("good", "bad", "words"),
        [
            ("cost: 2", "cost: x", r"shop\.yaml, line 8: environment\.cost"),
            ("  cost", "cost", r"shop\.yaml, line 8: cost: unknown key"),
            ("environment:", "format_version: 2\nenvironment:", "Upgrade pricebench"),
        ],
    )
    def test_its_mistakes_name_it(self, load, market, good, bad, words):
        market.write_text(market.read_text().replace(good, bad))
        with pytest.raises(InputError, match=words):
            load(self.NAMING)


@pytest.mark.parametrize("name", shipped())
def test_shipped_experiments_load_by_name(name):
    assert load_plan(name).name == name


def test_an_unknown_name_gets_the_nearest():
    with pytest.raises(InputError, match="Did you mean 'coffee'"):
        load_plan("cofee")


@pytest.mark.parametrize(
    ("override", "remedy"),
    [("cost=3", "as 'environment.cost'"), ("algorithms=[my_rule.py]", "'my_rule.py:Class'")],
)
def test_near_misses_are_pointed_the_right_way(write_experiment, override, remedy):
    path = write_experiment()
    with pytest.raises(InputError, match=remedy):
        pricebench.validate(path, overrides=override)
    with pytest.raises(InputError, match=r"Did you mean '.*small\.yaml'"):
        pricebench.validate(path.with_suffix(".yml"))
