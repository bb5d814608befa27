"""Commands load only the libraries that they need. benchmarks/start_up.py times them."""

import os

import pytest

from pricebench.algorithms.settings import AnyAlgorithm
from pricebench.settings import members, type_name


@pytest.fixture
def imported(cli):
    def run(*arguments):
        log = cli(*arguments, env=os.environ | {"PYTHONPROFILEIMPORTTIME": "1"}).stderr
        modules = {line.rpartition("|")[2].strip() for line in log.splitlines()}
        assert "typer" in modules
        return modules

    return run


@pytest.mark.parametrize("command", ["--help", "list", "validate coffee", "schema"])
def test_light_commands_load_no_numerics(imported, command):
    assert not imported(*command.split()) & {"numba", "numpy", "pandas", "pyarrow"}


def test_no_algorithm_loads_numba_to_be_validated(imported, write_experiment):
    needs = {"fixed": {"prices": 5}, "fpm": {"epsilon": 1}}
    algorithms = [
        {"type": name} | needs.get(name, {}) | ({"grid": 5} if "grid" in each.model_fields else {})
        for each in members(AnyAlgorithm)
        if (name := type_name(each)) != "other"
    ]
    demand = {"type": "logit", "alpha": 1, "beta": 0.1}
    environment = {"demand": demand, "price_range": [1, 30], "cost": 2}
    experiment = write_experiment(algorithms=algorithms, environment=environment)
    assert "numba" not in imported("validate", experiment)


def test_a_run_loads_neither_pandas_nor_matplotlib(imported, write_experiment):
    assert not imported("run", write_experiment()) & {"pandas", "matplotlib", "distributed"}
