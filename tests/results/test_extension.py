import pandas as pd
import pytest

from pricebench import InputError
from pricebench.results.manifest import read_manifest
from tests.support import THREE_PRODUCTS

CAUTIOUS = {"type": "ts-laplace", "name": "cautious", "scale": 0.25}
ONE_PRODUCT = {"demand": {"type": "logit", "alpha": 1, "beta": 0.1}, "price_range": [0, 30]}


def test_a_finished_run_is_not_repeated(run, simulated):
    assert run().equals(run())
    assert simulated == []


@pytest.mark.parametrize(
    ("before", "after", "new"),
    [
        ({}, {"replications": 3}, 2),
        ({}, {"algorithms": ["m3p", "greedy", "ts-laplace"]}, 2),
        ({"sweep": {"seed": [1]}}, {"sweep": {"seed": [1, 2]}}, 4),
        # The column turns from whole numbers to fractions.
        ({"sweep": {"environment.cost": [1]}}, {"sweep": {"environment.cost": [1, 1.5]}}, 4),
        # The offers table gains columns.
        (
            {"sweep": {"environment": [ONE_PRODUCT]}},
            {"sweep": {"environment": [ONE_PRODUCT, THREE_PRODUCTS]}},
            4,
        ),
    ],
)
def test_only_what_is_new_is_computed(run, simulated, tmp_path, table_format, before, after, new):
    run(**before)
    extended = run(**after)
    assert len(simulated) == new
    assert extended.equals(run("fresh", **after))
    for table in ("regret", "offers"):
        read = getattr(pd, f"read_{table_format}")
        ours, fresh = (read(tmp_path / out / f"{table}.{table_format}") for out in ("out", "fresh"))
        assert (len(ours), ours.dtypes.to_dict()) == (len(fresh), fresh.dtypes.to_dict())


def test_asking_for_less_loses_nothing(run, tmp_path):
    everything = run(sweep={"seed": [1, 2]})
    assert run(sweep={"seed": [2]}, algorithms=["greedy"], replications=1).equals(everything)
    manifest = read_manifest(tmp_path / "out")
    assert manifest.planned == len(manifest.finished()) == 8


def test_a_sweep_can_be_filled_one_value_at_a_time(run):
    sweeps = [{"algorithms.ts-laplace.scale": values} for values in ([0.1], [0.2], [0.1, 0.2])]
    run(sweep=sweeps[0])
    assert run(sweep=sweeps[1]).equals(run("fresh", sweep=sweeps[2]))


@pytest.mark.parametrize(
    ("before", "after", "words"),
    [
        ({}, {"horizon": 300}, "horizon was 200 and is now 300"),
        ({}, {"seed": 1}, "seed was 0"),
        ({}, {"record_every": 2}, "record_every was"),
        ({}, {"environment": THREE_PRODUCTS | {"cost": 1}}, "environment.cost was"),
        ({}, {"algorithms": [{"type": "greedy", "random_offers": 3}]}, "greedy.random_offers was"),
        ({}, {"sweep": {"seed": [0]}}, "the swept keys were"),
        ({"sweep": {"seed": [1]}}, {"sweep": {"seed": [2]}, "batch_size": 5}, "batch_size was"),
    ],
)
def test_other_settings_are_refused_by_name(run, snapshot, before, after, words):
    run(**before)
    files = snapshot()
    with pytest.raises(InputError, match=rf"(?s){words}.*--overwrite"):
        run(**after)
    assert snapshot() == files


def test_a_label_means_one_thing_at_every_point(run):
    run(sweep={"seed": [1]})
    run(sweep={"seed": [2]}, algorithms=[CAUTIOUS])
    with pytest.raises(InputError, match=r"cautious\.scale was 0\.25"):
        run(sweep={"seed": [1]}, algorithms=[CAUTIOUS | {"scale": 1}])


def test_other_code_and_the_other_format_are_refused(run, monkeypatch, table_format):
    run()
    with pytest.raises(InputError, match=f"the format was {table_format}"):
        run(format={"csv": "parquet", "parquet": "csv"}[table_format])
    monkeypatch.setattr("pricebench.results.extension.fingerprint", lambda: "edited")
    with pytest.raises(InputError, match="own code has changed"):
        run()


def test_an_edited_input_file_is_refused(run, tmp_path):
    demand = {"type": "logit", "alpha": [[1]], "beta": [[0.1]]}
    environment = ONE_PRODUCT | {"demand": demand, "contexts": {"type": "csv", "path": "c.csv"}}
    (tmp_path / "c.csv").write_text("size\n1\n2\n")
    run(environment=environment)
    (tmp_path / "c.csv").write_text("size\n1\n3\n")
    with pytest.raises(InputError, match=r"contexts\.path\.sha256"):
        run(environment=environment)
