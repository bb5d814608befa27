"""Breaks runs at random moments, resumes them, and compares their rows with an unbroken run's.

After every fault it also checks that the workers are gone, that no traceback was shown, and that
whatever the manifest calls finished is on disk. The tests run a few of these drills.
"""

import argparse
import os
import random
import resource
import shutil
import signal
import subprocess
import time
from collections import Counter
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd
import psutil
from timing import PRICEBENCH, print_table

import pricebench
from pricebench.results.folder import Folder
from pricebench.results.format import MANIFEST, TABLES

FORMATS = ("parquet", "csv")
PATIENCE_SECONDS = 120
# Many rows for little work, so that much of the time goes to writing.
EXPERIMENT = """
horizon: 200000
batch_size: 10
record_every: 1
replications: {replications}
environment:
  demand: {{type: logit, alpha: [1, 2], beta: [0.1, 0.2]}}
  price_range: [0, 30]
algorithms: [ts-laplace, {{type: fixed, prices: [15, 15]}}]
"""


class Drill:
    """Each public method is one fault. It returns how many times the fault struck a live run."""

    def __init__(self, scratch, seed=0, replications=6):
        self.scratch, self.rng = Path(scratch), random.Random(seed)
        self.experiment, self.out = self.scratch / "drill.yaml", self.scratch / "results"
        self.experiment.write_text(EXPERIMENT.format(replications=replications))
        pricebench.run(self.experiment, self.out)
        self.unbroken = {table: pricebench.read(self.out, table) for table in TABLES}

    def run(self, fault, table_format, **options):
        """Strike a fresh folder, resume it, and compare."""
        shutil.rmtree(self.out)
        self.format = table_format
        struck = getattr(self, fault)(**options)
        pricebench.run(self.experiment, self.out, format=table_format)
        for table, expected in self.unbroken.items():
            assert pricebench.read(self.out, table).equals(expected), f"{table} differs"
            plain = getattr(pd, f"read_{table_format}")(self.out / f"{table}.{table_format}")
            assert len(plain) == len(expected), f"{table} holds stray rows"
        return struck

    def kill_parent(self, times=1, number=signal.SIGKILL, code=-signal.SIGKILL):
        """The first strike comes as rows are written; later ones also hit start-up and resuming."""
        struck = 0
        for attempt in range(times):
            process = self._start()
            self._pause(process, attempt)
            workers = _workers(process)
            if process.poll() is None:
                os.killpg(process.pid, number)
            # A signal that beats Python's start, or its exit, ends the process directly.
            struck += self._finish(process, codes=(0, code, -number)) != 0
            _require_gone(workers)
        return struck

    def ctrl_c(self):
        return self.kill_parent(number=signal.SIGINT, code=130)

    def kill_workers(self, times=1):
        process, struck = self._start(), 0
        for attempt in range(times):
            self._pause(process, attempt)
            with suppress(IndexError, psutil.NoSuchProcess):
                self.rng.choice(_workers(process)).kill()
                struck += 1
        if self._finish(process, codes=(0, 3)):
            assert "failed in replication" in self.said, self.said
        return struck

    def full_disk(self):
        """No file may grow past a limit, which fails a write part-way as a full disk does."""
        limit = self.rng.randrange(50_000, 500_000)
        process = self._start(
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit))
        )
        self._finish(process, codes=(3,))
        assert f"Cannot write to {self.out}" in self.said, self.said
        return 1

    def truncated_file(self):
        pricebench.run(self.experiment, self.out, format=self.format)
        files = [path for path in sorted(self.out.rglob(f"*.{self.format}")) if path.is_file()]
        victim = self.rng.choice(files)
        os.truncate(victim, self.rng.randrange(victim.stat().st_size))
        return 1

    def closed_pipe(self):
        reader, writer = os.pipe()
        os.close(reader)
        process = self._start(stdout=writer, stderr=writer)
        os.close(writer)
        self._finish(process, codes=(0,))
        return 1

    def read_only_install(self):
        """Neither the package nor the kernel cache can be written. One algorithm is enough."""
        site = self.scratch / "site"
        if not site.exists():
            shutil.copytree(Path(pricebench.__file__).parent, site / "pricebench")
        before = sorted(site.rglob("*"))
        subprocess.run(["chmod", "-R", "a-w", site], check=True)
        try:
            process = self._start(
                "--set=algorithms=[{type: fixed, prices: [15, 15]}]",
                "--jobs=1",
                # Permissions bind root only once it gives up the right to ignore them.
                prefix=["setpriv", "--bounding-set=-dac_override"] if os.geteuid() == 0 else [],
                env=os.environ | {"PYTHONPATH": str(site), "PRICEBENCH_CACHE": str(site / "cache")},
            )
            self._finish(process, codes=(0,))
        finally:
            subprocess.run(["chmod", "-R", "u+w", site], check=True)
        assert "set PRICEBENCH_CACHE" in self.said, self.said
        assert sorted(site.rglob("*")) == before
        return 1

    def _start(self, *arguments, prefix=(), **options):
        command = [*prefix, *PRICEBENCH, "run", self.experiment, "--out", self.out, "--jobs=2"]
        return subprocess.Popen(
            [*command, "--format", self.format, *arguments],
            cwd=self.scratch,
            text=True,
            start_new_session=True,
            **{"stdout": subprocess.DEVNULL, "stderr": subprocess.PIPE} | options,
        )

    def _pause(self, process, attempt):
        while not attempt and process.poll() is None and not any(self.out.glob("regret.*")):
            time.sleep(0.005)
        with suppress(subprocess.TimeoutExpired):
            process.wait(self.rng.uniform(0, 1.5 if attempt else 0.1))

    def _finish(self, process, codes):
        self.said = process.communicate(timeout=PATIENCE_SECONDS)[1] or ""
        assert process.returncode in codes, (process.returncode, self.said)
        assert "Traceback" not in self.said, self.said
        if (self.out / MANIFEST).exists():
            folder = Folder(self.out)
            rows = folder.manifest.points[0].rows
            for table in TABLES:
                counts = folder.count_rows(table)
                assert all(counts[task] == rows for task in folder.manifest.finished())
        return process.returncode


def _workers(process):
    with suppress(psutil.NoSuchProcess):
        return [child for child in psutil.Process(process.pid).children() if _is_alive(child)]
    return []


def _is_alive(process):
    with suppress(psutil.NoSuchProcess):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False


def _require_gone(workers):
    deadline = time.monotonic() + 10
    while any(map(_is_alive, workers)):
        assert time.monotonic() < deadline, "a worker outlived its parent"
        time.sleep(0.01)


def rows(drill, kills):
    faults = [
        ("kill_parent", kills / 4, {"times": 6}),
        ("kill_workers", kills / 4, {"times": 6}),
        ("ctrl_c", 2, {}),
        ("full_disk", 2, {}),
        ("truncated_file", 2, {}),
        ("closed_pipe", 1, {}),
        ("read_only_install", 1, {}),
    ]
    for fault, wanted, options in faults:
        struck = Counter()
        for table_format in FORMATS:
            while struck[table_format] < wanted:
                struck[table_format] += drill.run(fault, table_format, **options)
        yield fault.replace("_", " "), *(struck[each] for each in FORMATS), "identical"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--kills", type=int, default=100, help="at least this many SIGKILLs")
    arguments = parser.parse_args()
    with TemporaryDirectory() as scratch:
        header = ("Fault", "Times, Parquet", "Times, CSV", "Rows after resuming")
        print_table(header, rows(Drill(scratch, arguments.seed), arguments.kills))
