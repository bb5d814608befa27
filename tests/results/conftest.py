import pytest

import pricebench
from pricebench.engine.tasks import Simulator


@pytest.fixture(params=["parquet", "csv"])
def table_format(request):
    return request.param


@pytest.fixture
def simulated(monkeypatch):
    """The tasks that this process has simulated."""
    tasks, run = [], Simulator.run
    monkeypatch.setattr(Simulator, "run", lambda self, task: tasks.append(task) or run(self, task))
    return tasks


@pytest.fixture
def run(write_experiment, tmp_path, table_format, simulated):
    """Runs a small experiment, with top-level keys replaced, into `out`."""

    def run(out="out", overwrite=False, format=table_format, **keys):
        simulated.clear()
        experiment = write_experiment(**{"horizon": 200, "replications": 2} | keys)
        return pricebench.run(
            experiment, tmp_path / out, format=format, jobs=1, overwrite=overwrite
        )

    return run


@pytest.fixture
def snapshot(tmp_path):
    return lambda: {p: p.read_bytes() for p in (tmp_path / "out").rglob("*") if p.is_file()}
