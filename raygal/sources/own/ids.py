"""Ids that a spreadsheet or a typist has changed, which would silently make two nodes of one."""

from collections.abc import Iterable
from dataclasses import replace

import pandas as pd

from raygal.console import note
from raygal.sources.own.draft import Draft
from raygal.spelling import ROUNDED, loose, quoted, some
from raygal.tables.columns import among, refuse

FORMATTED = "[0-9]+[.]0|[0-9]{1,3}([,. \xa0][0-9]{3})+"
LISTED = r"\[.*,.*\]|[(\[]\d+|\d+(; ?\d+)+|\S+@\S+ ?[;,] ?\S+@.*"  # or the start of "(1, 2)"
SEVERAL = (
    "is from a list of nodes. Give each edge a plain row, or if it is one node, list it in a node table."
)
REMEDY = "Write it one way, or list both in a node table."
RETYPED = f"is also written with other spaces or apostrophes. {REMEDY}"


def refuse_ids(ids: pd.Index, columns: Iterable[pd.Series], cause: str) -> None:
    """Raise at the first line of `columns` that has one of `ids`."""
    for column in columns if len(ids) else ():
        refuse(column, among(column, ids), cause)


def refuse_rounded(ids: pd.Index, columns: Iterable[pd.Series]) -> None:
    cause = "is a long id that a spreadsheet has rounded. Export the file again, with the ids as text."
    refuse_ids(ids[ids.str.fullmatch(ROUNDED)], columns, cause)


def match_spellings(draft: Draft, listed: pd.Series) -> tuple[Draft, pd.Series]:
    """Join 11.0 to 11, which a gap in a column makes of it in pandas. Other near misses are refused."""
    stems = draft.ids.str.removesuffix(".0")
    if (floats := ~among(draft.ids, listed) & among(stems, listed)).any():
        note(f"{draft.name}: ids such as {quoted(draft.ids[floats][0])} are joined without the .0.")
        positions, ids = pd.factorize(stems.where(floats, draft.ids))
        draft = replace(draft, ids=ids, edges=positions[draft.edges])
    stems = listed.str.removesuffix(".0")
    if (among(stems, draft.ids) & (floats := ~among(listed, draft.ids) & ~among(stems, listed))).any():
        note(
            f"{listed.attrs['file']}: ids such as {quoted(listed[floats].iloc[0])} are joined without the .0."
        )
        listed = listed.mask(floats, stems)
    unlisted = draft.ids[~among(draft.ids, listed)]
    spellings = {loose(text): text for text in listed[~among(listed, draft.ids)]} if len(unlisted) else {}
    for text in unlisted if spellings else ():
        if other := spellings.get(loose(text)):
            cause = f"is written {quoted(text)} in {draft.name}. Write it the same way in both files."
            refuse(listed, listed == other, cause)
    return draft, listed


def check_spellings(draft: Draft, listed: pd.Series | None) -> None:
    """Among an edge list's ids. A difference that cannot be meant is refused, and another is pointed out."""
    ids = draft.ids
    doubted = ids if listed is None else ids[~among(ids, listed)]
    if not len(doubted) or not draft.ends or ids.str.isdigit().all():
        return
    refuse_ids(doubted[doubted.str.fullmatch(LISTED)], draft.ends, SEVERAL)
    floats = doubted[doubted.str.fullmatch(r"\d+\.0")]
    refuse_ids(floats[among(floats.str[:-2], ids)], draft.ends, f"is also written without .0. {REMEDY}")
    if len(formatted := doubted[doubted.str.fullmatch(FORMATTED)]):
        note(f"{draft.name}: ids such as {quoted(formatted[0])} look like formatted numbers. They stay so.")
    elif len(words := ids[~ids.str.isdigit()]) < 0.01 * len(ids):
        note(f"{draft.name}: the ids are numbers, but for {some(words)}. Those are nodes too.")
    plain = ids.str.replace("[ \t\xa0\u2009\u202f\u3000]+", " ", regex=True).str.replace("\u2019", "'")
    if not plain.equals(ids):
        retyped = ids[(plain != ids) & plain.duplicated(keep=False)]
        refuse_ids(retyped[among(retyped, doubted)], draft.ends, RETYPED)
    folded = ids.str.lower().str.rstrip(".")
    if not folded.equals(ids) and len(alike := ids[folded.duplicated(keep=False) & among(ids, doubted)]):
        note(f"{draft.name}: ids that are nearly alike stay apart: {some(sorted(alike, key=str.lower))}.")
