import json
import os

import numpy as np
import pytest

import pricebench
from pricebench import InputError
from tests.invented import invent

IMPORTS = {"env": os.environ | {"PYTHONPROFILEIMPORTTIME": "1"}}


def imported(process):
    return {line.rpartition("|")[2].strip() for line in process.stderr.splitlines()}


def test_run_summarises_and_report_agrees_without_heavy_imports(cli, write_experiment, tmp_path):
    experiment = write_experiment(algorithms=["random", {"type": "fixed", "prices": 16}])
    run = cli("run", experiment, "--out", "r", **IMPORTS)
    report = cli("report", "r", **IMPORTS)
    final = pricebench.read(tmp_path / "r").query("t == 1000 and algorithm == 'random'")
    for process in (run, report):
        assert f"{final.cumulative_regret.mean():,.0f}" in process.stdout
        assert "It beats random." in " ".join(process.stdout.split())
        assert "numpy" in imported(process)
        assert not {"pandas", "matplotlib", "scipy.stats"} & imported(process)
    assert "numba" not in imported(report)


def test_data_formats_warn_on_standard_error(cli, tmp_path):
    invent(tmp_path / "r", {"a": [1, np.nan]})
    process = cli("report", "r", "--format", "json")
    assert "incomplete" in process.stderr
    assert json.loads(process.stdout)["complete"] is False


def test_the_summary_holds_the_facts(tmp_path):
    facts = {"single_offer_profit": 9000, "churned_customers": 7, "grid_loss": 3}
    folder = invent(tmp_path / "r", {"a": [100, 900, 200]}, facts=lambda *_: facts)
    row = pricebench.report(folder).iloc[0]
    assert (row.cumulative_regret, row.median_regret, row.worst_regret) == (400, 200, 900)
    assert (row.worst_replication, row.share_of_optimal, row.alpha) == (1, 0.96, 600)
    assert (row.churned_customers, row.grid_loss, row.cpu_seconds) == (7, 3, 0.5)
    assert "stock_outs" not in row


def test_the_suffix_picks_the_format(tmp_path):
    folder = invent(tmp_path / "r", {"a": [1, 2]})
    for name, start in {"x.MD": "# r", "x.tex": "% r", "x.csv": "algorithm,", "x": "r: 1"}.items():
        pricebench.report(folder, output=tmp_path / "new" / name)
        assert (tmp_path / "new" / name).read_text().startswith(start)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"output": "r/regret.csv"}, "destroy"),
        ({"output": "r/manifest.json"}, "destroy"),
        ({"output": "r"}, "is a folder"),
        ({"output": "x.md", "figures": "r.yaml/figures"}, "is a file"),
        ({"output": "x.md", "product": "9"}, "no product"),
        ({"format": "htm"}, "Did you mean 'html'"),
        ({"table": "rank"}, "Did you mean 'ranking'"),
    ],
)
def test_bad_requests_write_nothing(tmp_path, monkeypatch, options, message):
    def files():
        return {path: path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()}

    monkeypatch.chdir(tmp_path)
    invent(tmp_path / "r", {"a": [1, 2]}, format="csv")
    before = files()
    with pytest.raises(InputError, match=message):
        pricebench.report("r", **options)
    assert files() == before


def test_checkpoints_without_a_row_are_empty(write_experiment, tmp_path):
    pricebench.run(write_experiment(algorithms=["random"], record_every=50), tmp_path / "r")
    (row,) = pricebench.report(tmp_path / "r").to_dict("records")
    assert [row[f"simple_regret_{x}"] is None for x in (10, 25, 50, 100)] == [1, 1, 0, 0]
    with pytest.raises(InputError, match=r"cannot be a \.pdf file"):
        pricebench.report(tmp_path / "r", output=tmp_path / "report.pdf")
