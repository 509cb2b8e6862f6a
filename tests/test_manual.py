"""The README, the docs and the published reports, as they are in a clone."""

import re
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PAGES = [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md"), *ROOT.glob("reports/published/*/report.md")]


def test_every_link_to_a_file_leads_to_one():
    links = [
        page.parent / target
        for page in PAGES
        for target in re.findall(r'(?:\]\(|src=")([\w./-]+)[#)"]', page.read_text("utf-8"))
    ]
    assert links and [link for link in links if not link.exists()] == []


@pytest.mark.skipif(not (ROOT / ".git").exists(), reason="needs a clone")
def test_git_ignores_what_the_manuals_commands_write():
    written = {f"reports/{space.stem}/report.md" for space in ROOT.glob("search_spaces/*.yaml")}
    for page in PAGES:
        text = page.read_text("utf-8")
        folder = "examples/helpdesk/" if "cd examples/helpdesk" in text else ""
        written |= {folder + name for name in re.findall(r"(?m)^raygal .* -o (\S+)", text)}
    # check-ignore leaves out a file that is committed, even if it matches a pattern.
    ignored = subprocess.run(["git", "check-ignore", *written], cwd=ROOT, capture_output=True, text=True)
    assert set(ignored.stdout.split()) == written
