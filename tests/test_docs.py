"""Runs the documented examples, in page order, in one scratch folder per page.

| Block | What happens |
|---|---|
| `yaml` or `python` whose first line is `# name.yaml` or `# name.py` | Saved under that name |
| `sh` | Run by bash; every command must succeed, so write `command || echo $?` for a failure |
| other `python` | Run; a page's blocks share their variables |
| `bash`, `text` and the rest | Left alone |
"""

import os
import re
import runpy
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path
from textwrap import dedent

import pytest

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]
BLOCK = re.compile(r"^( *)(`{3,})(\w*)\n(.*?)^\1\2$", re.MULTILINE | re.DOTALL)
FILE_NAME = re.compile(r"# ([\w./-]+\.(?:ya?ml|py))\n")

each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)


def run_examples(text, folder):
    path = os.pathsep.join([sysconfig.get_path("scripts"), os.environ["PATH"]])
    variables = {"__name__": "__main__"}
    for _, _, language, body in BLOCK.findall(text):
        body = dedent(body)
        if language in ("yaml", "python") and (named := FILE_NAME.match(body)):
            (folder / named[1]).parent.mkdir(parents=True, exist_ok=True)
            (folder / named[1]).write_text(body, encoding="utf-8")
        elif language == "python":
            exec(body, variables)
        elif language == "sh":
            process = subprocess.run(
                ["bash", "-e", "-o", "pipefail", "-c", body],
                env=os.environ | {"PATH": path},
                stdin=subprocess.DEVNULL,
                capture_output=True,
                text=True,
                timeout=300,
            )
            assert process.returncode == 0, f"{body}\n{process.stdout}\n{process.stderr}"
            assert "Traceback" not in process.stderr, f"{body}\n{process.stderr}"


@pytest.fixture
def scratch(tmp_path, monkeypatch):
    """The working folder, with the checkout's files that examples may name."""
    for name in ("examples", "experiments", "results/baselines"):
        if (ROOT / name).is_dir():
            shutil.copytree(ROOT / name, tmp_path / name)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", [str(tmp_path), *sys.path])
    return tmp_path


@each_page
def test_examples_run(page, scratch):
    run_examples(page.read_text(encoding="utf-8"), scratch)


@each_page
def test_links_lead_somewhere(page):
    prose = BLOCK.sub("", page.read_text(encoding="utf-8"))
    targets = re.findall(r"\]\((?!https?:)([^)#\s]+)", prose)
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_a_broken_example_fails(scratch):
    page = "```yaml\n# a.yaml\nkey: 1\n```\n```bash\nfalse\n```\n```sh\ngrep key a.yaml\n```\n"
    run_examples(page, scratch)
    with pytest.raises(AssertionError, match=r"b\.yaml"):
        run_examples(page + "```sh\ncat b.yaml | sort\ntrue\n```\n", scratch)


def test_the_reference_is_current():
    maker = runpy.run_path(str(ROOT / "docs/make_reference.py"))
    is_current = maker["PAGE"].read_text(encoding="utf-8") == maker["reference"]()
    assert is_current, "Refresh it: python docs/make_reference.py"
