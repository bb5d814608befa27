import pytest
import yaml

from pricebench.experiment.catalog import FOLDER
from pricebench.experiment.schema import experiment_schema
from tests.support import experiment_tree

jsonschema = pytest.importorskip("jsonschema")


@pytest.fixture(scope="module")
def validator():
    jsonschema.Draft202012Validator.check_schema(schema := experiment_schema())
    return jsonschema.Draft202012Validator(schema)


@pytest.mark.parametrize("path", sorted(FOLDER.rglob("*.yaml")), ids=lambda path: path.stem)
def test_shipped_files_fit_the_schema(validator, path):
    validator.validate(yaml.safe_load(path.read_bytes()))


@pytest.mark.parametrize(
    "keys",
    [
        {"replication": 3},
        {"horizon": 0},
        {"algorithms": [{"type": "ts-laplace", "scale": 1000}]},
        {"algorithms": ["gredy"]},
        {"sweep": {"seed": 1}},
    ],
)
def test_an_editor_would_flag_mistakes(validator, keys):
    assert validator.is_valid(experiment_tree())
    assert not validator.is_valid(experiment_tree(**keys))
