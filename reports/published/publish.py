"""Put reports into this folder, in place of those of the same name: python publish.py reports/NAME...

Each keeps report.md, its figures, rule.json and one table of scores. Links to the other files are removed.
"""

import re
import shutil
import sys
from pathlib import Path

LINKS = re.compile(r" \(\[CSV\]\(([\w/.-]+)\)(?:, \[LaTeX\]\([\w/.-]+\))?\)")


def publish(report: Path, target: Path) -> None:
    text = (report / "report.md").read_text("utf-8")
    # A report on many generated graphs has only their mean scores.
    scores = "tables/scores.csv" if "(tables/scores.csv)" in text else "tables/mean-scores.csv"
    figures = re.findall(r"!\[[\w-]+\]\((figures/[\w.-]+)\)", text)
    files = {name: (report / name).read_bytes() for name in ("rule.json", scores, *figures)}
    files["report.md"] = LINKS.sub(lambda link: f" ([CSV]({scores}))" * (link[1] == scores), text).encode()
    shutil.rmtree(target, ignore_errors=True)
    for name, content in files.items():
        (target / name).parent.mkdir(parents=True, exist_ok=True)
        (target / name).write_bytes(content)


if __name__ == "__main__":
    for folder in map(Path, sys.argv[1:]):
        publish(folder, Path(__file__).parent / folder.resolve().name)
