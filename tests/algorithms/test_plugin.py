import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest

import pricebench
from pricebench import InputError, RunError
from tests.support import THREE_PRODUCTS, simulate

EXAMPLES = Path(__file__).parents[2] / "examples"
TEMPLATE = """\
import numpy as np
{top}
class Mine:
    def __init__(self, setup, price=10):
        self.setup, self.price, self.served = setup, price, 0
    def offer(self, context):
        self.served += 1
        return {offer}
    def learn(self, batch):
        {learn}
"""


@pytest.fixture
def plugin(tmp_path):
    """Writes a plug-in, and returns its entry under `algorithms:`."""

    def write(offer="[self.price] * 3, None", learn="pass", top="", file="mine.py"):
        (path := tmp_path / file).parent.mkdir(exist_ok=True)
        path.write_text(TEMPLATE.format(offer=offer, learn=learn, top=top))
        return {"type": f"{path}:Mine", "name": "mine"}

    return write


def test_it_matches_the_built_in_that_makes_the_same_offer(plugin):
    ours = simulate(plugin("[self.price, 11, 12], [0, 1, 0]") | {"price": 9})
    theirs = simulate({"type": "fixed", "prices": [9, 11, 12], "promotion": [0, 1, 0]})
    for name, column in theirs.totals.items():
        assert ours.totals[name] == pytest.approx(column, rel=1e-12)


def test_batches_tell_what_happened(plugin, tmp_path):
    log = tmp_path / "batches.txt"
    entry = plugin(
        "[10 + self.served, 8, 9 + context[1]], [0, 0, 1]",
        f"np.savetxt(file := open({str(log)!r}, 'a'), np.column_stack(batch)); file.close()",
    )
    market = THREE_PRODUCTS | {
        "contexts": {"type": "segments", "weights": [1, 1]},
        "demand": {"type": "logit", "alpha": 1, "beta": 0.2},
        "products": ["a", "b", "c"],
        "price_range": [0, 200],
        "cost": [1, 2, 3],
        "churn": {"lifetime_value": 4},
    }
    trace = simulate(entry, market, horizon=95)
    contexts, prices, promotions, choices, profits = np.split(np.loadtxt(log), [2, 5, 8, 9], axis=1)
    choices = choices.ravel().astype(int)
    assert prices[:, 0].tolist() == list(range(11, 106))
    assert (prices[:, 2] == 9 + contexts[:, 1]).all()
    assert (promotions == [0, 0, 1]).all()
    assert {-1, 1, 2} <= set(choices)
    margins = (prices - [1, 2, 3])[np.arange(95), choices]
    assert profits.ravel() == pytest.approx(np.where(choices < 0, -4, margins))
    assert profits.sum() == pytest.approx(trace.totals["realized_profit"][-1])


@pytest.mark.parametrize(
    ("offer", "message"),
    [
        ("[np.nan, 5, 5], None", "nan is out of range"),
        ("[5, 31, 5], None", "31 is out of range for '2'"),
        ("[5, 5.5, 5], None", "not on the price ladder"),
        ("[5, 5, 5], [1, 1, 0]", "not allowed"),
        ("[5, 5, 5], [np.nan, 0, 0]", "not allowed"),
        ("[5], None", "length 3"),
        ("5, None", "length 3"),
        ("[5, 5, 5], [0]", "length 3"),
        ("[5, 5, 5]", "Return \\(prices, promotion\\)"),
        ("None", "returned None"),
        ("np.zeros(3).reshape(2)", r"ValueError: .*mine.py, line 8"),
        ("exit(0)", "SystemExit"),
    ],
)
def test_a_bad_offer_is_a_failure(plugin, offer, message):
    with pytest.raises(RunError, match=message):
        simulate(plugin(offer), THREE_PRODUCTS | {"price_ladder": {"prices": [5, 6, 30]}})


def test_it_cannot_change_the_market(plugin):
    vandal = plugin(learn="self.setup.cost[:] = -50; batch.prices[:] = 0; batch.contexts[:] = 9")
    assert simulate(vandal).regret == pytest.approx(
        simulate({"type": "fixed", "prices": 10}).regret
    )


@pytest.fixture
def ctrl_c_heeded():
    """A shell's background job starts with it ignored."""
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, before)


def test_ctrl_c_reaches_a_plugin_that_runs_in_this_process(plugin, ctrl_c_heeded):
    interrupt = "import os, threading; threading.Timer(0.05, os.kill, (os.getpid(), 2)).start()"
    entry = plugin(top=f"def interrupt(): {interrupt}", learn="self.served == 10 and interrupt()")
    for _ in range(5):
        with pytest.raises(KeyboardInterrupt):
            simulate(entry, horizon=10**7)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"type": "nowhere:Mine"}, "no module 'nowhere'"),
        ({"type": "nowhere.py:Mine"}, "no file"),
        ({"type": "mine.py:Mien"}, "Did you mean 'Mine'"),
        ({"prize": 3}, "unexpected keyword argument 'prize'"),
        ({"type": "broken:Mine"}, "SyntaxError"),
    ],
)
def test_a_bad_entry_is_refused_with_its_line(plugin, write_experiment, change, message):
    plugin(top="def (", file="broken.py")
    with pytest.raises(InputError, match=f"small.yaml, line .*{message}"):
        pricebench.validate(write_experiment(algorithms=[plugin() | change]))


def test_a_failure_is_named_and_other_results_are_kept(cli, plugin, write_experiment, tmp_path):
    entry = plugin("[10 / (self.served != 58)] * 3, None", top="print('noise')")
    experiment = write_experiment(algorithms=[entry | {"type": "mine:Mine"}, "random"])
    process = cli("run", experiment, "--out", "r", "--jobs", 1, code=3)
    assert "'mine' failed in replication 2, customer 57: ZeroDivisionError" in process.stderr
    assert not process.stdout
    assert pricebench.report(tmp_path / "r").algorithm.tolist() == ["random"]
    with pytest.raises(RunError, match="customer 57"):
        pricebench.check(experiment, tmp_path / "b.json", update=True, jobs=1)
    assert not (tmp_path / "b.json").exists()


def test_changed_code_is_refused_on_resume(plugin, write_experiment, tmp_path):
    plugin("[PRICE] * 3, None", top="from .constants import PRICE", file="own/mine.py")
    (tmp_path / "own" / "constants.py").write_text("from own_helper import PRICE\n")
    (tmp_path / "own_helper.py").write_text("PRICE = 10\n")
    experiment = write_experiment(algorithms=["own.mine:Mine"], horizon=20)
    rows = pricebench.run(experiment, tmp_path / "r", jobs=1)
    for file in (tmp_path / name for name in ("own/mine.py", "own/constants.py", "own_helper.py")):
        before = file.read_text()
        file.write_text(f"{before}LIMIT = 1\n")
        with pytest.raises(InputError, match=r"plug-in 'own\.mine:Mine' has changed"):
            pricebench.run(experiment, tmp_path / "r")
        file.write_text(before)
    assert pricebench.run(experiment, tmp_path / "r").equals(rows)


def test_ctrl_c_stops_a_run_whose_plugin_hangs(plugin, write_experiment, tmp_path):
    hang = "open('pid', 'w').write(str(os.getpid())); time.sleep(600)"
    experiment = write_experiment(algorithms=[plugin(top="import os, time", learn=hang)])
    command = [sys.executable, "-m", "pricebench", "run", experiment, "--jobs", "1", "--quiet"]
    with subprocess.Popen(command, cwd=tmp_path, stderr=subprocess.PIPE) as process:
        marker = tmp_path / "pid"
        while process.poll() is None and not (marker.exists() and marker.read_text()):
            time.sleep(0.05)
        process.send_signal(signal.SIGINT)
        assert process.wait(30) == 130
    with pytest.raises(ProcessLookupError):
        os.kill(int(marker.read_text()), 0)


def test_the_conformance_check_finds_each_fault(cli, plugin, write_experiment):
    faults = {
        "global": {"offer": "np.random.uniform(5, 9, 3), None"},
        "rigid": {"learn": "batch.profits.reshape(self.setup.batch_size)"},
    }
    entries = [plugin(**own, file=f"{name}_.py") | {"name": name} for name, own in faults.items()]
    stdout = cli("validate", write_experiment(algorithms=entries), "--plug-ins", code=3).stdout
    failed = [line.partition(":")[0] for line in stdout.splitlines() if ": NO, " in line]
    assert failed == ["global repeats itself", "rigid takes a short last batch"]


def test_the_example_conforms_and_learns():
    trials = pricebench.validate(EXAMPLES / "plug-in.yaml", plug_ins=True)
    assert trials.passed.tolist() == [True] * 4
    market = {"demand": {"type": "logit", "alpha": 2, "beta": 0.2}, "price_range": [0, 40]}
    entry = {"type": f"{EXAMPLES / 'hill_climb.py'}:HillClimb", "width": 0.05}
    regret = simulate(entry, market, horizon=10_000, batch_size=50).totals["simple_regret"]
    assert regret[-20:].mean() < regret[:2].mean() / 4


def test_the_manual_shows_the_example():
    page = (EXAMPLES.parent / "docs" / "plug-ins.md").read_text()
    assert (EXAMPLES / "hill_climb.py").read_text() in page
