import os
import subprocess
import sys

import pandas as pd
import pytest
from filelock import FileLock

import pricebench
from pricebench.results.writer import LOCK


@pytest.fixture
def start(tmp_path):
    return lambda *arguments: subprocess.Popen(
        [sys.executable, "-m", "pricebench", "run", "--jobs=1", *map(str, arguments)],
        cwd=tmp_path,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
    )


def test_data_and_messages_keep_apart(cli, write_experiment, tmp_path):
    process = cli("run", write_experiment(horizon=60_000, replications=1), "--format", "CSV")
    assert "Cumulative regret" in process.stdout
    assert "Recording one row per 2 batches" in process.stderr
    assert "100% of 120,000 customers served" in process.stderr
    assert "\x1b" not in process.stdout + process.stderr
    assert len(pd.read_csv(tmp_path / "results/small/regret.csv")) == 6000


def test_bad_yaml_exits_2_and_writes_nothing(cli, write_experiment, tmp_path):
    experiment = write_experiment(batch_size="ten")
    process = cli("run", experiment.name, code=2)
    assert process.stderr.startswith("Error: small.yaml, line 2: batch_size: expected a number")
    assert process.stdout == ""
    assert list(tmp_path.iterdir()) == [experiment]


def test_runs_side_by_side_never_mix_rows(start, write_experiment, tmp_path):
    """Two seeds race for one folder, while a third run has a folder of its own."""
    experiment, out = write_experiment(), tmp_path / "out"
    out.mkdir()
    with FileLock(out / LOCK):
        rivals = [start(experiment, "--out", out, "--set", f"seed={seed}") for seed in (1, 2)]
        assert start(experiment, "--set", "seed=1", "--quiet").communicate() == ("", "")
        assert all("Waiting" in rival.stderr.readline() for rival in rivals)
    said = "".join(rival.communicate()[1] for rival in rivals)
    codes = [rival.returncode for rival in rivals]
    assert sorted(codes) == [0, 2]
    assert "holds results of other settings" in said
    winner = f"seed={codes.index(0) + 1}"
    alone = pricebench.run(experiment, tmp_path / f"results/small,{winner}", overrides=[winner])
    assert pricebench.read(out).equals(alone)


@pytest.mark.parametrize(("arguments", "code"), [(["schema"], 0), (["validate", "missing"], 2)])
def test_a_closed_pipe_keeps_the_exit_code(arguments, code):
    reader, writer = os.pipe()
    os.close(reader)
    command = [sys.executable, "-m", "pricebench", *arguments]
    assert subprocess.run(command, stdout=writer, stderr=writer).returncode == code
    os.close(writer)
