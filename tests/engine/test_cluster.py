"""A real scheduler and two workers on loopback, each process in a folder of its own."""

import json
import logging
import socket
import subprocess
import sys
import time
from types import SimpleNamespace

import pytest

import pricebench
from pricebench.engine import cluster as engine
from pricebench.engine.execution import execute
from pricebench.experiment.plan import load_plan

distributed = pytest.importorskip("distributed")

PLUGIN = """
import time

class Dawdler:
    def __init__(self, setup):
        self.rng = setup.rng
        time.sleep(0.1)

    def offer(self, context):
        return [self.rng.uniform(5, 10)], None

    def learn(self, batch):
        pass
"""
ENVIRONMENT = {
    "demand": {"type": "logit", "alpha": [[1, 2]], "beta": [[0.1, 0.2]]},
    "contexts": {"type": "csv", "path": "customers.csv"},
    "price_range": [0, 30],
}


@pytest.fixture
def cluster(tmp_path_factory):
    processes = []

    def start(*arguments):
        command = [sys.executable, "-m", "dask", *arguments, "--host=127.0.0.1", "--no-dashboard"]
        command += ["--dashboard-address=127.0.0.1:0"]
        folder = tmp_path_factory.mktemp("node")
        processes.append(subprocess.Popen(command, cwd=folder, stderr=subprocess.DEVNULL))
        return folder

    try:
        card = start("scheduler", "--port=0", "--scheduler-file=card.json") / "card.json"
        while not (card.exists() and card.read_text().endswith("}")):
            assert processes[0].poll() is None
            time.sleep(0.05)
        address = json.loads(card.read_text())["address"]
        for threads in (1, 2):
            start("worker", address, f"--nthreads={threads}", "--no-nanny")
        with distributed.Client(address, set_as_default=False) as client:
            client.wait_for_workers(2, timeout=120)
        yield SimpleNamespace(address=address, scheduler=processes[0], workers=processes[1:])
    finally:
        for process in processes:
            process.kill()
            process.wait()


def test_a_cluster_gives_the_local_rows_whatever_dies(
    cluster, write_experiment, tmp_path, monkeypatch
):
    """One story, since a cluster takes seconds to start."""
    (tmp_path / "dawdler.py").write_text(PLUGIN)
    (tmp_path / "customers.csv").write_text("young,old\n1,0\n0.5,0.5\n0,1\n")
    experiment = write_experiment(
        environment=ENVIRONMENT,
        algorithms=["ts-laplace", "dawdler.py:Dawdler"],
        replications=6,
        sweep={"batch_size": [10, 100]},
    )
    plan = load_plan(experiment)
    execute(plan, tmp_path / "local", jobs=1)
    for name in ("dawdler.py", "customers.csv", experiment.name):
        (tmp_path / name).unlink()  # no worker can read what it was not sent

    def run(out, victim=None):
        def kill_midway(served, total):
            if victim and served > total / 5:
                victim.kill()

        execute(plan, tmp_path / out, scheduler=cluster.address, on_progress=kill_midway)
        for table in ("regret", "offers"):
            local = pricebench.read(tmp_path / "local", table)
            assert pricebench.read(tmp_path / out, table).equals(local)

    run("both workers")
    run("a worker killed", cluster.workers[0])
    assert cluster.workers[0].poll() == -9

    with monkeypatch.context() as patch:
        patch.setattr(engine, "fingerprint", lambda: "another release")
        with pytest.raises(pricebench.RunError, match="Install the same one everywhere"):
            run("two releases")

    monkeypatch.setattr(engine, "CONNECT_SECONDS", 2)
    monkeypatch.setattr(logging.getLogger("distributed.client"), "disabled", True)
    with pytest.raises(pricebench.RunError, match="scheduler is gone"):
        run("no scheduler", cluster.scheduler)
    execute(plan, tmp_path / "no scheduler", jobs=1)
    assert pricebench.read(tmp_path / "no scheduler").equals(pricebench.read(tmp_path / "local"))


def test_a_silent_address_writes_nothing(write_experiment, tmp_path, monkeypatch):
    monkeypatch.setattr(engine, "CONNECT_SECONDS", 0.2)
    with socket.socket() as unheard, pytest.raises(pricebench.InputError, match="No Dask"):
        unheard.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{unheard.getsockname()[1]}"
        pricebench.run(write_experiment(), tmp_path / "out", scheduler=address)
    assert not (tmp_path / "out").exists()
