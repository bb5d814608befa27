"""`list`, `init`, `validate`, `schema` and shell completion."""

import json
import os
from pathlib import Path

import pytest
from typer.testing import CliRunner

from pricebench import InputError, __version__
from pricebench.algorithms.settings import AnyAlgorithm
from pricebench.cli.main import app
from pricebench.experiment.catalog import shipped
from pricebench.experiment.plan import load_plan
from pricebench.settings import members, type_name


@pytest.fixture
def say(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def invoke(*arguments):
        result = CliRunner().invoke(app, arguments, catch_exceptions=False)
        assert result.exit_code == 0, result.output
        return result.stdout

    return invoke


def test_list_names_every_experiment_and_algorithm(say):
    names = {line.split()[0] for line in say("list").splitlines() if line.strip()}
    assert names >= {*shipped(), *map(type_name, members(AnyAlgorithm))} - {"other"}


def test_init_writes_a_valid_file_and_never_replaces_one(say):
    assert "pricebench run experiment.yaml" in say("init")
    assert say("validate", "experiment.yaml", "--set", "sweep.seed=[1, 2]") == (
        "experiment is valid: 160 replications at 2 sweep points, 3,200,000 customers.\n"
    )
    Path("experiment.yaml").write_text("mine")
    with pytest.raises(InputError, match="exists"):
        say("init")
    assert Path("experiment.yaml").read_text() == "mine"


def test_init_builds_on_an_environment_file(say, write_experiment):
    market = write_experiment("my #1 market.yaml")
    say("init", "deep/down/e.yaml", "--environment", market.name)
    ours, theirs = (load_plan(path).points[0].experiment for path in ("deep/down/e.yaml", market))
    assert ours.environment == theirs.environment


def test_schema_and_version(say):
    assert "horizon" in json.loads(say("schema"))["properties"]
    assert say("--version") == f"pricebench {__version__}\n"


@pytest.mark.parametrize(
    ("words", "offered"),
    [("va", "validate"), ("run coffee-b", "coffee-batch-10"), ("run s", "small.yaml")],
)
def test_the_shell_completes(cli, write_experiment, words, offered):
    write_experiment()
    asking = {
        "_PRICEBENCH_COMPLETE": "complete_bash",
        "COMP_WORDS": f"pricebench {words}",
        "COMP_CWORD": str(len(words.split())),
    }
    assert offered in cli(env=os.environ | asking).stdout.split()
