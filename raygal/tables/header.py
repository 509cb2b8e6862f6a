"""Whether a table's first row is a header, and which other rows are no records."""

import re
from collections.abc import Callable
from typing import NamedTuple

import pandas as pd

from raygal.console import note
from raygal.errors import InputError
from raygal.spelling import NOTHING, count, key, some
from raygal.tables import layout, names
from raygal.tables.columns import among, distinct_names, where
from raygal.tables.values import is_number

TOTAL = r"(?i)(grand )?(totals?|sum|summe|gesamt|average|mean):?"
UNIT = r"[-=:]*|[$€£%]|\(\D*\)|\[\D*\]"
MANY_ROWS = 20
LETTERS = (["u", "v"], ["x", "y"], ["i", "j"], ["s", "t"])  # Above ids of one letter, they may be either.
TRAITS = (r"\W{0,2}\d.*", r".*\d.*", r"\S+\s+\S+\s+\S.*", r"..+")
"""A number, a digit, three words, or two letters: what all of a column may have, and its name lack."""


class Dialect(NamedTuple):
    """What the caller knows about a table. The rest is worked out from the file."""

    header: bool | None = None
    separator: str | None = None
    decimal: str | None = None
    encoding: str | None = None
    known_ids: Callable[[], pd.Index] = lambda: pd.Index([], dtype=str)  # called only in doubt
    remedy: str = "Give it a header."


def with_names(table: pd.DataFrame, separator: str, dialect: Dialect) -> pd.DataFrame:
    """The records under their header, without the columns that have neither a name nor a value."""
    first, body = table.iloc[0].tolist(), table[1:]
    header = _is_header(first, body, dialect) if dialect.header is None else dialect.header
    if header is None:
        cause = f"{some(first)} could be a header or data"
        raise InputError(f"{where(table, table.index[0])}: {cause}. {dialect.remedy}")
    if header:
        table = _without_headings(body, first, dialect)
    table = table.set_axis(distinct_names(first if header else _commented(table, separator)), axis=1)
    return table.loc[:, [isinstance(title, str) or (table[title] != "").any() for title in table]]


def _is_header(first: list[str], body: pd.DataFrame, dialect: Dialect) -> bool | None:
    """None if the evidence is missing, or points both ways."""
    keys = set(map(key, first))
    if "id" in keys or {"source", "target"} <= keys or _is_automatic(first, body[0][: layout.HEAD_ROWS]):
        return True
    sample = body.iloc[: layout.HEAD_ROWS, :50]
    sample = sample[(sample != first[:50]).any(axis=1)]  # Files that were joined repeat their header.
    alike = [_shape(first[place]) in set(map(_shape, sample[place])) - {""} for place in sample]
    if alike[0] and first[:2] in LETTERS and not sample.isin(first[:2]).any(axis=None):
        return None
    if _shape(first[0]) == "0" or (alike[0] and not names.is_common(first[0])):
        return False
    if names.ends(first) or all(map(names.is_common, first)):
        return not (alike[0] and all(alike[1:2]))
    known = dialect.known_ids()
    words = pd.Index([cell for cell in first[:50] if _shape(cell) != "0" and cell], dtype=str)
    recurring = ((among(body[place], words) & (body[0] != first[0])).any() for place in sample)
    if first[0] in known or set(first[:2]) <= set(sample.iloc[:, :2].to_numpy().ravel()):
        return False
    if names.is_common(first[0]) and not alike[0]:
        return True
    if body.empty or among(words[:2], known).any() or any(recurring):
        return False
    named = any(map(names.is_common, first)) or among(sample[0], known).mean() > 0.9
    named |= any(_lacks_a_trait(first[place], sample[place]) for place in sample)
    if not named and not any(alike) and all(first) and _all_rows_meet(body):
        return True
    return named if named != any(alike) else None


def _all_rows_meet(body: pd.DataFrame) -> bool:
    """Whether each of many rows shares a value with another. A first row that does not is no record."""
    cells = pd.concat([body[place] for place in body.columns[:5]])
    shared = (cells.duplicated(keep=False) & (cells != "")).to_numpy().reshape(-1, len(body))
    return len(body) >= MANY_ROWS and shared.any(axis=0).all()


def _shape(cell: str) -> str:
    """The same for n1 and n2, for any two numbers, and for any two single letters."""
    return "a" if len(cell) == 1 and cell.isalpha() else re.sub(r"-?\d[\d.,]*", "0", cell)


def _lacks_a_trait(cell: str, values: pd.Series) -> bool:
    values = values[~values.str.fullmatch(f"|-|{NOTHING}")]
    lacked = [trait for trait in TRAITS if not re.fullmatch(f"{trait}||{NOTHING}", cell)]
    return len(values) > 0 and any(values.str.fullmatch(f"(?s){trait}").all() for trait in lacked)


def _is_automatic(first: list[str], below: pd.Series) -> bool:
    """An index has no name. Columns that had none are 0, 1, ... from pandas, and V1, V2, ... from R."""
    if first == [f"V{place}" for place in range(1, len(first) + 1)]:
        return not below.str.fullmatch(r"V\d+").any()
    numbers = [str(place) for place in range(len(first))]
    if first == numbers:
        return len(first) > 3 or not below.str.isdigit().any()
    if not first[0]:
        return all(first[1:]) and (below != "").all()
    return len(first) > 3 and first[1:] == numbers[:-1] and not re.search(r"\d", first[0])


def _without_headings(body: pd.DataFrame, header: list[str], dialect: Dialect) -> pd.DataFrame:
    """Drop a row of units below the header, a last row of totals, and the header where files were joined."""
    again = body[body[0] == header[0]]
    lines = again.index[(again == header).all(axis=1)].tolist() if len(header) > 1 else []
    units = [all(re.fullmatch(UNIT, cell) for cell in row) for row in body[:2].to_numpy()]
    if units == [True, False] and (body.iloc[1:, :2] != body.iloc[0, 0]).all(axis=None) | (
        not body.iloc[0, 0]
    ):
        lines.append(body.index[0])
    name, *sums = [cell for cell in body[-1:].to_numpy().ravel() if cell] or [""]
    if re.fullmatch(TOTAL, name) and sums and is_number(pd.Series(sums, dtype=str)).all():
        is_node = (body.iloc[:-1, :2] == name).any(axis=None) or name in dialect.known_ids()
        lines += [] if is_node else [body.index[-1]]
    if lines:
        note(f"{where(body, min(lines))}: passed over {count(len(lines), 'row')} of headings or totals.")
    return body.drop(lines) if lines else body


def _commented(table: pd.DataFrame, separator: str) -> list[str]:
    """NumPy and SNAP name the columns in the last comment line. Two words there may be a remark."""
    for row in layout.first_rows(
        table.attrs["comments"].rstrip().rpartition("\n")[2].lstrip("#% "), separator
    ):
        named = names.ends(row) or sum(map(names.is_common, row)) > separator.startswith(" ")
        if named and len(row) == table.shape[1]:
            return row
    return [""] * table.shape[1]
