"""A table as a list of edges, with their direction and their columns of numbers."""

import re

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from raygal.console import note
from raygal.errors import InputError
from raygal.sources.own.draft import Draft
from raygal.sources.own.ends import counts_rows, find_ends
from raygal.sources.own.ids import refuse_ids, refuse_rounded
from raygal.sources.own.reading import Reading
from raygal.spelling import NOTHING, ROUNDED, SPREADSHEET_ERROR, count, words
from raygal.tables import limits, names
from raygal.tables.columns import among, as_text, columns_of, key_of, name_of, refuse, title_of
from raygal.tables.values import typed

INCOMPLETE = "is blank, or stands for a missing value. Complete the edge, or give --skip-incomplete."
SIDES = ("left-", "right-")
SAVED_BY_NUMPY = r"\d\.\d{18}e\+(0\d|1[0-4])"
UNDIRECTED = re.compile(r"(?i)\A\s*% ?(sym|bip) |^#.*\bundirected", re.MULTILINE)


def read_edges(table: pd.DataFrame, reading: Reading) -> Draft:
    name = table.attrs["file"]
    if table.empty:
        raise InputError(f"{name}: there are no edges below the header. Save it again.")
    ends: tuple[pd.Series, ...] = find_ends(table, reading)
    if sides := _is_bipartite(ends, reading):
        note(f'{name}: each end has ids of its own, so they get "left-" and "right-" in front.')
        ends = _with_side(ends[0], SIDES[0]), _with_side(ends[1], SIDES[1])
    (edges, ids), dropped = _factorize(ends), []
    if (gaps := _gaps(ids)).any():
        if not reading.skip_incomplete:
            refuse_ids(ids[gaps], ends, INCOMPLETE)
        whole = ~gaps[edges].any(axis=1)
        table, ends = table[whole], (ends[0][whole], ends[1][whole])
        (edges, ids), dropped = _factorize(ends), [count(int((~whole).sum()), "incomplete edge")]
    refuse_rounded(ids, ends)
    limits.check(name, "nodes", len(ids), limits.MAX_NODES)
    others = columns_of(table.drop(columns=[end.name for end in ends]))
    numbers, unused = edge_columns(others)
    kinds = (as_text(column).str.lower() for column in others if key_of(column) == "type")  # as Gephi writes
    undirected = UNDIRECTED.search(table.attrs["comments"]) or any((k == "undirected").all() for k in kinds)
    return Draft(
        name=name,
        form=f"edges from {title_of(ends[0])} to {title_of(ends[1])}",
        ids=ids,
        edges=edges,
        directed=not undirected,
        edge_columns=numbers,
        dropped=(*dropped, *unused),
        ends=ends,
        sides=sides,
    )


def edge_columns(columns: list[pd.Series]) -> tuple[dict[str, NDArray[np.float64]], list[str]]:
    """The columns of numbers or dates, such as weights and times, and the titles of the others."""
    numbers = {}
    for column in columns:
        if not names.is_id(column.name) and column.name != 1 and not counts_rows(column):
            try:
                values = typed(column)
            except InputError as error:  # An unclear column is not worth refusing the edges for.
                note(f"{error} Until then, the column is not used.")
                continue
            if values is not None and values.ndim == 1 and np.isfinite(values).any():
                numbers[name_of(column)] = values
    return numbers, [f"edge {title_of(column)}" for column in columns if name_of(column) not in numbers]


def _with_side(end: pd.Series, side: str) -> pd.Series:
    """What is no id stays as it is, to be refused."""
    return end.where(end.str.fullmatch(f"|{NOTHING}|{ROUNDED}"), side + end)


def _factorize(ends: tuple[pd.Series, ...]) -> tuple[NDArray[np.int32], pd.Index]:
    """(edges, 2) positions, and the ids. Plain numbers, as most large files have, are quicker as numbers."""
    texts = pd.concat(ends, ignore_index=True)
    if texts[:1000].str.isdigit().all() and texts.str.fullmatch("0|[1-9][0-9]{0,8}").all():
        positions, ids = pd.factorize(np.array(pc.cast(pa.array(texts), pa.int32())))
        ids = pd.array(ids, "int64[pyarrow]")
    else:
        positions, ids = pd.factorize(texts)
        if ids.str.fullmatch(SAVED_BY_NUMPY).all():
            ids = ids.astype(float).astype(str).str.removesuffix(".0")
    return positions.astype(np.int32).reshape(2, -1).T, pd.Index(ids.astype("str"))


def _gaps(ids: pd.Index) -> NDArray[np.bool_]:
    """Which ids mean "missing". Among names, "NA" and "null" are names like any other."""
    missing = ids.str.fullmatch(f"|{NOTHING}")
    if missing.any() and not ids[~missing].str.fullmatch(r"(left-|right-)?\d+(\.0)?").all():
        return ids.str.fullmatch(f"|{SPREADSHEET_ERROR}")
    return missing


def _is_bipartite(ends: tuple[pd.Series, ...], reading: Reading) -> bool:
    """Whether user 1 and item 1 are two nodes. KONECT says so in its first line."""
    if reading.bipartite is not None:
        return reading.bipartite
    one, other = (set(words(name_of(end))) for end in ends)
    if any(
        a & names.PEOPLE and b & names.THINGS and not a & b - {"id"} for a, b in ((one, other), (other, one))
    ):
        cause = (
            f"is also in {title_of(ends[1])}. If those are two nodes, give --bipartite, else --no-bipartite."
        )
        refuse(ends[0], among(*ends), cause)
    return bool(re.match(r"\s*% ?bip ", ends[0].attrs["comments"]))
