"""The pages as Chromium lays them out, on a wide screen and on a telephone."""

import html
import json
import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

CHROMIUM = shutil.which("chromium")
FLAGS = [
    *("--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync"),
    *("--disable-background-networking", "--disable-component-update"),
    *["--no-sandbox"] * (hasattr(os, "geteuid") and os.geteuid() == 0),
]
# A label may lean into the gap between two plots, but not off the page or onto another label.
MEASURE = """<script>onload = () => {
  const faults = []; let labels = 0;
  for (const frame of document.querySelectorAll("iframe")) {
    const page = frame.contentDocument, fault = words => faults.push(`${frame.name}: ${words}`);
    if (page.documentElement.scrollWidth > frame.width) fault("it scrolls sideways");
    for (const svg of page.querySelectorAll("svg")) {
      const room = svg.getBoundingClientRect(), level = [];
      for (const text of svg.querySelectorAll("text")) {
        const a = text.getBoundingClientRect(), matrix = text.getScreenCTM();
        const size = parseFloat(getComputedStyle(text).fontSize) * Math.hypot(matrix.a, matrix.b);
        const over = Math.max(
          room.left - a.left, a.right - room.right, room.top - a.top, a.bottom - room.bottom);
        const meets = b => Math.min(a.right, b.right) - Math.max(a.left, b.left) > 0
          && Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top) > 4;
        if (over > 12) fault(`${text.textContent} is outside its plot`);
        if (size < 8) fault(`${text.textContent} is too small`);
        if (!matrix.b && level.some(meets)) fault(`${text.textContent} overlaps`);
        if (!matrix.b) level.push(a);
        labels++;
      }
    }
  }
  document.body.textContent = JSON.stringify({labels, faults});
}</script>"""

pytestmark = [pytest.mark.external, pytest.mark.skipif(not CHROMIUM, reason="needs chromium")]


def measured(pages):
    frames = (
        f'<iframe name="{name} at {width}" width={width} srcdoc="{html.escape(text)}"></iframe>'
        for name, text in pages.items()
        for width in (360, 1200)
    )
    frame_page = Path("frames.html").resolve()
    frame_page.write_text(f"<meta charset=utf-8>{MEASURE}{''.join(frames)}", encoding="utf-8")
    profile = f"--user-data-dir={Path('profile').resolve()}"
    asked = [CHROMIUM, *FLAGS, profile, "--hide-scrollbars", "--dump-dom", frame_page.as_uri()]
    shown = subprocess.run(asked, capture_output=True, check=True, timeout=120).stdout.decode()
    return json.loads(html.unescape(re.search("<body>(.*)</body>", shown)[1]))


def test_no_label_is_clipped_hidden_or_too_small(cli, page, awkward):
    pages = {words[0]: page(*words).html for words in awkward}
    cli("init", "learned")
    pages["scorecard"] = page("report", "rules.fuzz", "--data", "applicants.csv").html
    pages["waterfall"] = page("explain", "rules.fuzz", "applicants.csv", "--row", 1).html
    found = measured(pages)
    assert found["faults"] == []
    assert found["labels"] > 500
