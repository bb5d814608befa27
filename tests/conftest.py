import subprocess
import sys

import pytest
import yaml

from tests.support import experiment_tree


@pytest.fixture
def cli(tmp_path):
    """Runs the command in a scratch folder, checks its exit code, and returns the process."""

    def run(*arguments, code=0, **options):
        process = subprocess.run(
            [sys.executable, "-m", "pricebench", *map(str, arguments)],
            cwd=tmp_path,
            capture_output=True,
            text=True,
            timeout=300,
            **options,
        )
        assert process.returncode == code, process.stderr
        assert "Traceback" not in process.stderr
        return process

    return run


@pytest.fixture
def write_experiment(tmp_path):
    """Writes a small experiment, with the given top-level keys replaced, and returns its path."""

    def write(file="small.yaml", **keys):
        path = tmp_path / file
        path.write_text(yaml.safe_dump(experiment_tree(**keys), sort_keys=False))
        return path

    return write
