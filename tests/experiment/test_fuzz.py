"""Whatever is typed, loading gives a plan that can be stored, or an `InputError`."""

import json
import os
from contextlib import suppress

from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from pricebench import InputError
from pricebench.experiment.catalog import FOLDER, shipped
from pricebench.experiment.plan import load_plan
from pricebench.experiment.schema import experiment_schema
from pricebench.results.columns import Columns
from pricebench.results.extension import conflicts, describe
from pricebench.results.manifest import Manifest

SECTIONS = [experiment_schema(), *experiment_schema()["$defs"].values()]
KEYS = sorted({key for section in SECTIONS for key in section.get("properties", ())})
TYPES = sorted({s.get("properties", {}).get("type", {}).get("const", "none") for s in SECTIONS})
ODD = ["", "-1", "0", "1", "2", "0.5", "1e15", "1e-300", "1e999", ".nan", "~", "a:B", "<<", "\0"]

fuzz = settings(
    max_examples=int(os.environ.get("FUZZ_EXAMPLES", 150)),
    deadline=None,
    derandomize=True,
    suppress_health_check=list(HealthCheck),
)
words = st.sampled_from(ODD) | st.sampled_from(TYPES) | st.text(max_size=5)
values = st.recursive(
    st.none() | st.integers(0, 3) | words,
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.dictionaries(st.sampled_from(KEYS) | st.just("type"), inner, max_size=3)
    ),
    max_leaves=6,
)
starts = st.sampled_from(
    ["", "environment.", "environment.demand.", "environment.contexts.", "algorithms.0."]
)
parts = st.lists(st.sampled_from(KEYS) | st.sampled_from(ODD), min_size=1, max_size=2)
keys = st.builds(lambda start, rest: start + ".".join(rest), starts, parts)
overrides = st.one_of(
    st.builds(lambda key, value: f"{key}={json.dumps(value)}", keys, values),
    st.builds(lambda key, value: f"sweep.{key}={json.dumps([value])}", keys, values),
    st.text(st.characters(), max_size=20),
)


def load_and_store(*arguments):
    with suppress(InputError):
        plan = load_plan(*arguments)
        manifest = describe(plan, "csv")
        stored = Manifest.model_validate_json(manifest.model_dump_json())
        assert conflicts(stored, manifest) == []
        assert Columns(stored).schemas
        assert plan.default_folder.parent.name == "results"


@fuzz
@given(st.sampled_from(sorted(shipped())), st.lists(overrides, min_size=1, max_size=2))
def test_overrides(name, typed):
    load_and_store(name, typed)


@fuzz
@given(
    st.sampled_from(sorted(FOLDER.rglob("*.yaml"))),
    st.lists(
        st.tuples(
            st.integers(0, 10**4),
            st.integers(0, 12),
            st.binary(max_size=3)
            | st.text("[]{}:,-&*!|>'\"#%? \n\t01e.", max_size=4).map(str.encode),
        ),
        min_size=1,
        max_size=3,
    ),
)
def test_damaged_files(tmp_path, source, edits):
    content = source.read_bytes().replace(b"markets/", bytes(FOLDER / "markets") + b"/")
    for start, length, text in edits:
        start %= len(content)
        content = content[:start] + text + content[start + length :]
    (tmp_path / "damaged.yaml").write_bytes(content)
    load_and_store(tmp_path / "damaged.yaml")
