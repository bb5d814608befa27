"""A seeded few of the drills in benchmarks/fault_drill.py, which asserts as it goes."""

import os
import shutil

import pytest
from fault_drill import Drill


@pytest.fixture(scope="module")
def drill(tmp_path_factory):
    return Drill(tmp_path_factory.mktemp("drill"), seed=1, replications=4)


@pytest.mark.parametrize(
    ("fault", "table_format"),
    [
        ("kill_parent", "parquet"),
        ("kill_workers", "csv"),
        ("ctrl_c", "parquet"),
        ("full_disk", "csv"),
    ],
)
def test_resuming_gives_the_rows_of_an_unbroken_run(drill, fault, table_format):
    # A fast machine may finish before the fault strikes.
    assert any(drill.run(fault, table_format) for _ in range(5))


@pytest.mark.skipif(
    os.geteuid() == 0 and not shutil.which("setpriv"), reason="root writes anywhere"
)
def test_a_read_only_install_runs(drill):
    assert drill.run("read_only_install", "parquet")
