import json
import os
from contextlib import suppress

import numpy as np
import pandas as pd
import pytest

import pricebench
from pricebench import InputError, RunError
from pricebench.engine import ledger
from pricebench.results import writer
from pricebench.results.manifest import Manifest
from pricebench.results.stores import CsvStore, ParquetStore
from tests.support import THREE_PRODUCTS


def test_the_table_is_what_the_docs_promise(run, tmp_path, table_format):
    run(horizon=205, sweep={"environment.cost": [0.5]})
    table = getattr(pd, f"read_{table_format}")(tmp_path / f"out/regret.{table_format}")
    assert " ".join(table.columns) == (
        "algorithm replication batch t simple_regret cumulative_regret optimal_profit "
        "expected_profit realized_profit environment.cost"
    )
    task = table.query("algorithm == 'greedy' and replication == 1")
    assert task.t.tolist() == [*range(10, 205, 10), 205]
    assert task.batch.tolist() == list(range(21))
    assert np.allclose(task.cumulative_regret, task.optimal_profit - task.expected_profit)


def test_odd_labels_survive_resuming(run, simulated, tmp_path, table_format):
    labels = ["=1+1", "'=2", "NO", "010", "NA", 'a,"b"', "<b>&_%", "é"]
    keys = {
        "algorithms": [{"type": "greedy", "name": label} for label in labels],
        "environment": THREE_PRODUCTS | {"products": labels[:3]},
        "sweep": {"environment.products.1": ["-x", "on"]},
    }
    assert set(run(**keys).algorithm) == set(labels)
    assert set(run(**keys)["environment.products.1"]) == {"-x", "on"}
    assert simulated == []
    if table_format == "csv":
        assert '"=1+1"' not in (tmp_path / "out/regret.csv").read_text()


def test_a_crash_between_any_two_writes_is_resumed(run, monkeypatch):
    """Each write in turn is the last to succeed, and so is each write of the resuming run."""
    expected = run("unbroken", replications=1)
    monkeypatch.setattr(writer, "FLUSH_BYTES", 0)
    monkeypatch.setattr(ledger, "BUFFERED_VALUES", 200)
    allowed = 0

    def failing(write):
        def guarded(*arguments):
            nonlocal allowed
            if (allowed := allowed - 1) < 0:
                raise OSError(28, "No space left on device")
            write(*arguments)

        return guarded

    for owner in (CsvStore, ParquetStore):
        for name in ("append", "rewrite"):
            monkeypatch.setattr(owner, name, failing(getattr(owner, name)))
    monkeypatch.setattr(Manifest, "save", failing(Manifest.save))
    for writes in range(9):
        allowed = writes
        with pytest.raises(RunError, match="No space left on device"):
            run(str(writes), replications=1)
        allowed = writes % 4
        with suppress(RunError):
            run(str(writes), replications=1)
        allowed = 10**6
        assert run(str(writes), replications=1).equals(expected)


@pytest.mark.parametrize("table", ["regret", "offers"])
@pytest.mark.parametrize("share", [0, 0.01, 0.6, None])
def test_a_truncated_or_deleted_file_is_made_again(run, tmp_path, table_format, table, share):
    expected = run(), pricebench.read(tmp_path / "out", "offers")
    path = tmp_path / f"out/{table}.{table_format}"
    file = max(path.iterdir()) if path.is_dir() else path
    if share is None:
        file.unlink()
    else:
        os.truncate(file, int(share * file.stat().st_size))
    assert run().equals(expected[0])
    assert pricebench.read(tmp_path / "out", "offers").equals(expected[1])


@pytest.mark.parametrize("new_format", ["parquet", "csv"])
def test_overwrite_removes_only_our_files(run, tmp_path, table_format, new_format):
    run()
    out = tmp_path / "out"
    theirs = [out / "notes.txt", out / ".lock", out / "regret.xlsx"]
    theirs += [out / "offers.parquet/part-notes.txt"] * (table_format == "parquet")
    for path in theirs:
        path.write_text("mine")
    assert run(overwrite=True, format=new_format, seed=1).equals(run("fresh", seed=1))
    assert all(path.read_text() == "mine" for path in theirs)
    assert [path.name for path in out.glob("regret.[cp]*")] == [f"regret.{new_format}"]


@pytest.mark.parametrize("overwrite", [False, True])
@pytest.mark.parametrize("name", ["regret.{}", "manifest.json"])
def test_files_of_others_are_never_replaced(run, tmp_path, table_format, snapshot, name, overwrite):
    (tmp_path / "out").mkdir()
    (tmp_path / "out" / name.format(table_format)).write_text('{"theirs": 1}')
    files = snapshot()
    with pytest.raises(InputError, match="is not pricebench's"):
        run(overwrite=overwrite)
    assert snapshot() == files


def test_a_newer_format_gets_a_clear_message(run, tmp_path):
    run()
    path = tmp_path / "out/manifest.json"
    path.write_text(json.dumps({"format_version": 2}))
    with pytest.raises(InputError, match=r"format version 2.*Upgrade"):
        run()


def test_a_file_is_no_folder(run, tmp_path):
    (tmp_path / "out").touch()
    with pytest.raises(InputError, match="Choose another --out"):
        run()
