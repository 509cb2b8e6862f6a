"""Fill in a sheet from truth.csv, in place of a person: python fill.py SHEET.csv"""

import csv
import sys
from pathlib import Path


def rows(path: Path) -> list[dict[str, str]]:
    with path.open(newline="", encoding="utf-8-sig") as file:
        return list(csv.DictReader(file))


if __name__ == "__main__":
    sheet = Path(sys.argv[1])
    truth = {row["id"]: row["label"] for row in rows(Path(__file__).with_name("truth.csv"))}
    filled = [row | {"label": row["label"] or truth[row["id"]]} for row in rows(sheet)]
    with sheet.open("w", newline="", encoding="utf-8-sig") as file:
        writer = csv.DictWriter(file, list(filled[0]))
        writer.writeheader()
        writer.writerows(filled)
