from pathlib import Path

import pytest

from pricebench import InputError
from pricebench.experiment.plan import load_plan


def test_a_sweep_is_the_cross_product(load, typed):
    plan = load(f"{typed}sweep:\n  Batch-Size: [1, 2e1]\n  algorithms.cautious.scale: [0.5, 1e-3]")
    expected = [(1, 0.5), (1, 0.001), (20, 0.5), (20, 0.001)]
    assert plan.swept_keys == ["batch_size", "algorithms.cautious.scale"]
    assert [tuple(point.values.values()) for point in plan.points] == expected
    experiments = [point.experiment for point in plan.points]
    assert [(each.batch_size, each.algorithms[1].scale) for each in experiments] == expected
    assert all(each.environment is experiments[0].environment for each in experiments)


def test_overrides_reach_any_key(load, typed):
    overrides = [
        "environment.demand.alpha.1=1e-3",
        "environment.promotions=box",
        "environment.promotions.budget=2",
        "algorithms.ts-laplace.prior=ridge",
        "algorithms.1.name=v1.5",
        "algorithms.v1.5.scale=2",
    ]
    experiment = load(typed, *overrides).points[0].experiment
    assert experiment.environment.demand.alpha == [1.5, 0.001]
    assert experiment.environment.promotions.model_dump() == {"type": "box", "budget": 2}
    assert [(each.prior.type, each.scale) for each in experiment.algorithms] == [
        ("ridge", 0.5),
        ("relative", 2),
    ]


def test_an_override_leaves_an_alias_alone(load, typed):
    shared = "  - {type: greedy, prior: &p {type: ridge}}\n  - {type: m3p, prior: *p}\n"
    plan = load(typed + shared, "algorithms.m3p.prior.precision=9")
    assert [each.prior.precision for each in plan.points[0].experiment.algorithms[2:]] == [2, 9]


@pytest.mark.parametrize(
    ("override", "points"),
    [
        ("seed=7", [{"seed": 7}]),
        ("Seed=7", [{"seed": 7}]),
        ("sweep.seed=[3]", [{"seed": 3}]),
        ("sweep.horizon=[5]", [{"seed": 1, "horizon": 5}, {"seed": 2, "horizon": 5}]),
        ("sweep=", [{}]),
    ],
)
def test_overrides_change_the_sweep(load, typed, override, points):
    plan = load(typed + "sweep: {seed: [1, 2]}", override)
    assert [point.values for point in plan.points] == points
    assert plan.points[0].experiment.seed == points[0].get("seed", 0)


def test_keys_inside_a_swept_environment_apply_to_each(load, typed):
    for name in ("a", "b"):
        Path(f"{name}.yaml").write_text(typed.replace("basic", name))
    sweep = "sweep:\n  environment.cost: [7]\n  environment: [a.yaml, b.yaml]"
    plan = load(typed + sweep, "environment.price_range=[1, 9]")
    markets = [point.experiment.environment for point in plan.points]
    assert [(each.products[0], each.cost, each.price_range) for each in markets] == [
        ("a", 7, [1, 9]),
        ("b", 7, [1, 9]),
    ]


def test_long_values_get_short_distinct_cells(load, typed):
    values = [["x" * 200, "y"], ["x" * 200, "z"], ["a", "b"]]
    plan = load(typed, f"sweep.environment.products={values}")
    cells = [point.values["environment.products"] for point in plan.points]
    assert len(set(cells)) == 3
    assert max(map(len, cells)) < 100
    assert cells[2] == '["a", "b"]'


@pytest.mark.parametrize(
    ("sweep", "words"),
    [
        ("seed: 1", "expected a list"),
        ("seed: []", "expected a list"),
        ("seed: [1, 1.0]", "listed twice"),
        ("{seed: [1], Seed: [2]}", "given twice"),
        ("sed: [1]", "Did you mean 'seed'"),
        ("batch_size: [1, 0]", "batch_size: must be at least 1"),
        ("name: [a, b]", "cannot be swept"),
        ("environment: {cost: [1]}", "Join nested keys with dots"),
        ("algorithms.cautios.scale: [1]", "Did you mean 'cautious'"),
    ],
)
def test_a_bad_sweep_names_its_line(load, typed, sweep, words):
    with pytest.raises(InputError, match=rf"^e\.yaml, line 16: .*{words}"):
        load(f"{typed}sweep:\n  {sweep}")


@pytest.mark.parametrize("override", ["horizon", "horizon=x", "horizn=1", "algorithms.9.scale=1"])
def test_a_bad_override_names_itself(load, typed, override):
    with pytest.raises(InputError, match=f"^--set {override}: "):
        load(typed, override)


def test_each_override_gets_a_folder_of_its_own_under_results(load, typed):
    overrides = ["seed=1", "seed=2", "name=../up", "name=..", "name=a/b", "name=a b", "name=a_b"]
    overrides += [f"name={'x' * 99}{end}" for end in "ab"]
    folders = {load(typed, override).default_folder for override in overrides}
    assert len(folders) == len(overrides)
    assert {folder.resolve().parent for folder in folders} == {Path("results").resolve()}
    assert load().default_folder == Path("results/e")


def test_unsuited_algorithms_are_skipped_only_on_request(write_experiment, tmp_path):
    algorithms = ["binary-search", "greedy"]
    with pytest.raises(InputError, match="one product"):
        load_plan(write_experiment(algorithms=algorithms))
    (point,) = load_plan(write_experiment(algorithms=algorithms, unsuited="skip")).points
    assert [each.label for each in point.experiment.algorithms] == ["greedy"]
    with pytest.raises(InputError, match="one product"):
        load_plan(write_experiment(algorithms=["binary-search"], unsuited="skip"))
    (tmp_path / "log.csv").write_text("not,sales\n1,2\n")
    informed = {"type": "auto", "warm_start": "log.csv"}
    with pytest.raises(InputError, match="warm_start"):
        load_plan(write_experiment(algorithms=[informed, "greedy"], unsuited="skip"))
