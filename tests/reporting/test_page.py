import html
import json
import os
import re
import shutil
import subprocess

import pytest

import pricebench
from tests.invented import invent

BROWSERS = ("chromium", "chromium-browser", "google-chrome")
BROWSER = next(filter(None, map(shutil.which, BROWSERS)), None)
FLAGS = [
    *("--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync"),
    *("--disable-background-networking", "--disable-component-update"),
    *(["--no-sandbox"] if hasattr(os, "geteuid") and os.geteuid() == 0 else []),
]
LABELS = ["<b>&_%", "\"><script>document.title='run'</script>", "x" * 200]

# The report allows no script, so this page inspects it from outside, in a phone's width.
INSPECTOR = """<pre></pre><iframe src="report.html" width="400"></iframe><script>
onload = () => {
  const page = frames[0].document, all = (what) => [...page.querySelectorAll(what)];
  document.querySelector("pre").textContent = JSON.stringify({
    title: page.title,
    cells: all("td").map((cell) => cell.textContent),
    headings: all("h2").map((heading) => heading.textContent),
    imageWidths: all("img").map((image) => image.naturalWidth),
    injected: all("b, script").length,
    outside: all("[src], [href]").filter((x) => !/^(data:|#)/.test(
      x.getAttribute("src") || x.getAttribute("href"))).length,
    overflow: page.documentElement.scrollWidth - page.documentElement.clientWidth,
  });
};
</script>"""


@pytest.mark.skipif(not BROWSER, reason="no Chromium is on PATH")
def test_the_page_in_a_browser(tmp_path):
    folder = invent(tmp_path / "r", {x: [10, 20, 40] for x in LABELS}, name="</title><b>")
    pricebench.report(folder, output=tmp_path / "report.html")
    (tmp_path / "inspector.html").write_text(INSPECTOR)
    options = [f"--user-data-dir={tmp_path / 'profile'}", "--allow-file-access-from-files"]
    command = [BROWSER, *FLAGS, *options, "--dump-dom", (tmp_path / "inspector.html").as_uri()]
    dom = subprocess.run(command, capture_output=True, text=True, timeout=120, check=True).stdout
    seen = json.loads(html.unescape(re.search("<pre>(.*?)</pre>", dom)[1]))
    assert seen["title"].startswith("</title><b>: 3 algorithms")
    assert set(LABELS) <= set(seen["cells"])
    assert {"Cumulative regret", "Figures", "Settings"} <= set(seen["headings"])
    assert len(seen["imageWidths"]) == 5
    assert all(seen["imageWidths"])
    assert (seen["injected"], seen["outside"], seen["overflow"]) == (0, 0, 0)
