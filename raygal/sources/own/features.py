"""What each column of a node table is, and the blocks of features that the columns make."""

import re
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from raygal.blocks import WORD, Block
from raygal.errors import InputError
from raygal.sources.npz import counts_or_measurements
from raygal.sources.own.draft import Draft
from raygal.sources.own.reading import Reading
from raygal.sources.own.splits import is_split
from raygal.spelling import key, loose, words
from raygal.tables import names
from raygal.tables.columns import as_text, find_column, key_of, name_of, title_of
from raygal.tables.values import BLANK, VECTOR, to_numbers, typed

FEW = 12
"""So many distinct values are categories in a table of any size."""

COINCIDENCE = 8
"""With fewer repeats of a class than this, a column may agree with the classes by chance."""

UNSPACED = "\u3040-\u30ff\u4e00-\u9fff"  # Chinese and Japanese text has no spaces, and is no code.
CODE = rf"[^\s;|,{UNSPACED}]*\d[^\s;|,{UNSPACED}]*|\S+@\S+|\w+://\S+"
CAPTIONS = set(words("name caption label title username surname firstname lastname fullname"))
COPY, CAPTION, ID = "not used (a copy of the classes)", "caption, no feature", "an id, no feature"
IGNORED, CONSTANT, CLASS = "not used (as asked)", "not used (the same everywhere)", "class"
SPLIT = "the public split, no feature"
SHOWN = ("text", CAPTION, "categories", "numbers", ID, SPLIT, IGNORED, CONSTANT)
REMEDY = "Or give the column to --number-column, --category-column, --text-column or --ignore-column."


class Role(NamedTuple):
    column: pd.Series
    use: str  # the kind of its block, or why it has none
    numbers: Any = None  # (nodes,) for numbers, and (nodes, width) for vectors


def assign_roles(draft: Draft, classes: pd.Series | None, labels: Any, reading: Reading) -> list[Role]:
    options = {
        "--number-column": (reading.number_columns, "numbers"),
        "--category-column": (reading.category_columns, "categories"),
        "--text-column": (reading.text_columns, "text"),
        "--ignore-column": (reading.ignore_columns, IGNORED),
    }
    chosen = {
        find_column(draft.columns, name, option).name: use
        for option, (wanted, use) in options.items()
        for name in wanted
    }
    codes, namesakes = None, names.CLASSES | set(words(str(getattr(classes, "name", ""))))
    if draft.columns and np.ndim(labels) == 1:
        codes, spellings = pd.factorize(np.asarray(labels, object))
        namesakes |= {word for word in map(key, map(str, spellings)) if word.isalpha() and len(word) > 2}
    roles = []
    for column in draft.columns:
        use = chosen.get(column.name)
        if classes is not None and column is classes and use not in (None, IGNORED):
            raise InputError(
                f"{column.attrs['file']}: {title_of(column)} holds the classes, so it is no feature."
            )
        if column is classes or (use in (None, IGNORED) and _copies_classes(column, codes, namesakes)):
            roles.append(Role(column, CLASS if column is classes else COPY))
        elif use:
            roles.append(Role(column, use, to_numbers(as_text(column)) if use == "numbers" else None))
        else:
            roles.append(Role(column, SPLIT) if is_split(column) else _role(column, draft.ids))
    return roles


def blocks_of(roles: list[Role], ids: pd.Index) -> list[Block]:
    """A block for each column, but one for all the numbers, which may be a bag of words or an embedding."""
    blocks = [Block(name_of(column), "text", as_text(column)) for column, use, _ in roles if use == "text"]
    for column, _, _ in (role for role in roles if role.use == "categories"):
        codes, spellings = as_text(column).factorize()
        blocks.append(Block(name_of(column), "categories", spellings.map(loose)[codes]))
    for column, _, vectors in (role for role in roles if role.use == "vectors"):
        blocks.append(matrix_block(name_of(column), vectors))
    if measured := [role for role in roles if role.use == "numbers"]:
        titles = [name_of(role.column) for role in measured]
        name = ", ".join(titles) if len(titles) <= 4 else f"{titles[0]} to {titles[-1]}"
        # Sorted by their values, so that neither the order nor the names of the columns matter.
        salt = pd.util.hash_pandas_object(ids, index=False).to_numpy()
        hashes = [(pd.util.hash_array(role.numbers) * salt).sum() for role in measured]
        matrix = np.column_stack([measured[place].numbers for place in np.argsort(hashes)])
        block = matrix_block(name, matrix)
        numbered = len(titles) >= 16 and len({re.sub(r"\d+", "", title) for title in titles}) == 1
        blocks.append(block if block.kind == "words" or numbered else Block(name, "numbers", matrix))
    return blocks


def matrix_block(name: str, matrix: Any) -> Block:
    """A bag of words, or else an embedding, whose blanks get the median of their column."""
    if isinstance(matrix, np.ndarray) and (blank := ~np.isfinite(matrix)).any():
        matrix = np.where(blank, np.ma.median(np.ma.array(matrix, mask=blank), axis=0).filled(0), matrix)
    values, kind = counts_or_measurements(matrix)
    return Block(name, kind, values)


def shown_columns(roles: list[Role], blocks: list[Block]) -> dict[str, Any]:
    """The plain columns as text, with those first that best help a person to recognise a node."""
    uses = set(SHOWN) - (set() if any(block.kind == "numbers" for block in blocks) else {"numbers"})
    shown = [role for role in roles if role.use in uses]
    shown = [role for role in shown if not as_text(role.column[:100]).str.fullmatch(VECTOR).any()]
    shown.sort(key=lambda role: (not _is_caption(role.column), SHOWN.index(role.use)))
    return {name_of(role.column): as_text(role.column).array for role in shown}


def _is_caption(column: pd.Series) -> bool:
    return bool(CAPTIONS & set(words(name_of(column))[-1:]))


def _role(column: pd.Series, ids: pd.Index) -> Role:
    """Numbers and vectors, unless they are ids or codes. "minutes_on_phone" is no id, if it has fractions."""
    if key_of(column) == "split":
        return Role(column, "not used (a split, but not into train and test)")
    if _is_caption(column) or column.name == 1 or words(name_of(column))[-1:] == ["id"]:
        numbers = None
    else:
        try:
            numbers = to_numbers(as_text(column)) if names.is_id(column.name) else typed(column)
        except InputError as error:
            raise InputError(f"{error} {REMEDY}") from error
    if numbers is not None and (numbers.ndim == 2 or (numbers % 1 > 0).any()):
        return Role(column, "vectors" if numbers.ndim == 2 else "numbers", numbers)
    texts = as_text(column)
    if texts.array.equals(ids.array):
        return Role(column, "not used (a copy of the ids)")
    coded = names.is_id(column.name) or texts.str.fullmatch("0[0-9]+").any()  # such as postcodes
    if numbers is not None and np.isfinite(numbers).any() and not coded:
        return Role(column, "numbers", numbers)
    return Role(column, _use_of_text(texts))


def _use_of_text(texts: pd.Series) -> str:
    filled = texts[~texts.str.fullmatch(BLANK)]
    distinct = filled.drop_duplicates().sort_values()
    if distinct.empty:
        return "not used (empty)"
    if len(distinct) == 1 and len(filled) == (texts.index > 0).sum():
        return CONSTANT
    length = np.mean([len(re.findall(WORD, text)) for text in distinct.iloc[:1000]])
    repeats = len(distinct) <= max(len(filled) / 2, min(FEW, len(filled) - 1) if length < 3 else 0)
    if repeats and re.fullmatch(r"label\d*", key_of(texts)):  # Other classes would give these away.
        return CAPTION
    if repeats and not _is_caption(texts) and (length < 4 or len(distinct) <= 4 * FEW):
        return "categories"
    if names.is_id(texts.name) or distinct.str.fullmatch(CODE).all() or not length:
        return CAPTION if _is_caption(texts) else ID
    return "text"


def _copies_classes(column: pd.Series, codes: Any, namesakes: set[str]) -> bool:
    """Whether it has one value for each class on the labelled nodes, or marks one class under its name."""
    if codes is None or not (labelled := codes >= 0).any() or np.ndim(column.iloc[0]):
        return False
    own, spellings = pd.factorize(column if column.dtype != object else as_text(column))
    filled = (own >= 0) & (own != spellings.get_indexer([""])[0])
    namesake = namesakes & set(words(name_of(column)))
    hint = namesake or (not labelled[column.index > 0].all() and (filled == labelled).all())
    for rows in (labelled, labelled & filled):
        pairs = len(pd.unique((own[rows] + 1) * (codes.max() + 1) + codes[rows]))
        n_own, n_classes = len(pd.unique(own[rows])), len(pd.unique(codes[rows]))
        determined = pairs == n_classes > 1 and (n_own == n_classes or (namesake and n_own == 2))
        if determined and rows.sum() - n_classes >= (1 if hint else COINCIDENCE):
            return True
    return False
