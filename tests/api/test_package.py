import inspect
from pathlib import Path

import numpy as np
import pytest

import pricebench
from pricebench.api.arguments import as_typed
from pricebench.experiment.plan import load_plan

FUNCTIONS = [name for name in pricebench.__all__ if name.islower()]


@pytest.mark.parametrize("name", FUNCTIONS)
def test_the_manual_gives_each_function_with_its_parameters(name):
    page = (Path(__file__).parents[2] / "docs" / "python-api.md").read_text()
    shown = page.partition(f"| `{name}(")[2].partition(")`")[0].split(", ")
    parameters = inspect.signature(getattr(pricebench, name)).parameters
    assert [x.strip("*").partition("=")[0] for x in shown if x != "*"] == list(parameters)


def test_overrides_may_be_python_values():
    overrides = {
        "name": "a: #b",
        "horizon": np.int64(50),
        "environment.cost": np.array([1e-7, 2, 3]),
        "algorithms.greedy.prior": {"type": "ridge", "precision": 3},
        "sweep.batch_size": (1, 5),
    }
    plan = load_plan("three-products", as_typed(overrides))
    first = plan.points[0].experiment
    assert (plan.name, first.horizon, first.environment.cost) == ("a: #b", 50, [1e-7, 2, 3])
    assert first.algorithms[1].prior.precision == 3
    assert [point.values["batch_size"] for point in plan.points] == [1, 5]
    assert as_typed("horizon=5") == as_typed(["horizon=5"]) == as_typed({"horizon": 5})
