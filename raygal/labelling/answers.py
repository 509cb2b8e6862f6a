"""The labels that a person has given: in the graph, in filled sheets, or in a mapping."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from os import PathLike
from typing import Any, NamedTuple, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from raygal.console import note
from raygal.errors import InputError
from raygal.graph import UNLABELLED, Graph, Labels
from raygal.labelling.audit import Draw
from raygal.labelling.sheet import SKIP, Row, read_sheet
from raygal.sources.own.reading import Reading
from raygal.sources.own.spelling import count, loose, quoted, some
from raygal.sources.own.typos import near_misses

Sheet: TypeAlias = str | PathLike[str] | pd.DataFrame | pd.Series | Mapping[Any, Any]
Sheets: TypeAlias = Sheet | Sequence[Sheet] | None

MOST_FAULTS = 20
OWN = "the graph's own labels"


@dataclass(frozen=True)
class Answers:
    classes: tuple[str, ...]  # sorted
    labels: NDArray[np.int64]  # (nodes,) index into `classes`, or UNLABELLED
    skipped: NDArray[np.bool_]  # (nodes,) answered with "?"
    audit: dict[int, Draw]  # the nodes that were answered in an audit row
    audit_lacks: int  # the audit rows that were not

    @property
    def given(self) -> NDArray[np.bool_]:
        return self.labels != UNLABELLED

    @property
    def audited(self) -> NDArray[np.bool_]:
        return np.isin(np.arange(len(self.labels)), list(self.audit))

    def of(self, wanted: NDArray[np.bool_]) -> Labels:
        nodes = np.flatnonzero(wanted & self.given)
        return Labels(nodes, self.labels[nodes])


class _Given(NamedTuple):
    text: str
    where: str


def gather(
    graph: Graph,
    sheets: Sheets,
    hide_labels: bool = False,
    *,
    classes: Sequence[str] = (),
    encoding: str | None = None,
    skip_unknown: bool = False,
) -> Answers:
    """The graph's labels together with the sheets'. All the faults in the sheets are reported at once."""
    book = _Book(graph.without_labels() if hide_labels else graph)
    reading = Reading.of(classes=classes, encoding=encoding)
    faults, entered = [], []
    for sheet in _each(sheets):
        name, rows = read_sheet(sheet, graph, reading, skip_unknown)
        before = set(book.classes)
        for row in rows:
            if fault := book.enter(row):
                faults.append(f"{row.where}: {fault}")
            elif row.node >= 0:
                entered.append(row)
        note(f"{name}: {_summary(rows, sorted(book.classes.keys() - before))}.")
    faults += book.doubts(entered, reading.classes)
    if faults:
        more = [f"... and {len(faults) - MOST_FAULTS} more."] * (len(faults) > MOST_FAULTS)
        raise InputError("\n".join([*faults[:MOST_FAULTS], *more]))
    return book.answers()


def _summary(rows: list[Row], new_classes: list[str]) -> str:
    labels = [row.label for row in rows if row.node >= 0]
    skipped, blank = labels.count(SKIP), labels.count("")
    others = {"skipped": skipped, "still blank": blank, "not in the graph": len(rows) - len(labels)}
    parts = [count(len(labels) - skipped - blank, "answer")]
    parts += [f"{number:,} {what}" for what, number in others.items() if number]
    return ", ".join(parts + [f"new classes: {some(new_classes, 20)}"] * bool(new_classes))


def _each(sheets: Sheets) -> Iterator[Sheet]:
    for sheet in [] if sheets is None else sheets if isinstance(sheets, list | tuple) else [sheets]:
        if not isinstance(sheet, str | PathLike | pd.DataFrame | pd.Series | Mapping):
            raise InputError(f"labels: give paths, DataFrames or a mapping from id to class, not {sheet!r}.")
        yield sheet


class _Book:
    """Takes answers one by one, and says what is wrong with each."""

    def __init__(self, graph: Graph) -> None:
        self.graph = graph
        self.given: dict[int, _Given] = {}
        self.classes = dict.fromkeys(graph.classes, OWN)  # where each was first seen
        self.spellings = {loose(name): name for name in graph.classes}
        self.audit: dict[int, Draw] = {}
        self.drawn, self.skipped = np.zeros((2, graph.n_nodes), bool)

    def enter(self, row: Row) -> str | None:
        if row.fault or row.node < 0:
            return row.fault
        self.drawn[row.node] |= row.audit is not None
        self.skipped[row.node] |= row.label == SKIP
        if row.label in ("", SKIP):
            return None
        if row.audit is not None:
            self.audit[row.node] = row.audit
        usual = (
            row.label if row.label in self.classes else self.spellings.setdefault(loose(row.label), row.label)
        )
        # A spreadsheet turns a typed "true" into TRUE, and nobody can stop it.
        if usual != row.label and row.label not in ("TRUE", "FALSE"):
            seen = self.classes[usual]
            return f"{quoted(row.label)} is nearly the class {quoted(usual)} ({seen}). Spell it one way."
        self.classes.setdefault(usual, row.where)
        own = self.graph.labels[row.node]
        first = _Given(usual, row.where) if own == UNLABELLED else _Given(self.graph.classes[own], OWN)
        first = self.given.setdefault(row.node, first)
        if first.text != usual:
            node = quoted(self.graph.ids[row.node])
            return f"{node} is {quoted(usual)} here, but {quoted(first.text)} in {first.where}. Correct one."
        return None

    def doubts(self, rows: list[Row], meant: Sequence[str]) -> Iterator[str]:
        """The faults that show only once all of `rows` are in. The graph's own classes are meant."""
        sizes = Counter(given.text for node, given in self.given.items() if self.graph.labels[node] < 0)
        sizes.update(dict(zip(self.graph.classes, np.bincount(self.graph.labels + 1)[1:], strict=False)))
        certain = {*meant, *self.graph.classes}
        slips = near_misses(sizes)
        readable = certain | {row.label for row in rows if not row.guessed}
        for row in rows:
            if row.label not in readable:
                readable.add(row.label)
                yield (
                    f"{row.where}: {quoted(row.label)} may be misread, since the file is not Unicode. "
                    "Give its --encoding, such as cp1252 (Western Europe) or cp1250 (Central Europe)."
                )
            elif row.label in slips and row.label not in certain:
                yield f"{row.where}: {quoted(row.label)} {slips[row.label]}"

    def answers(self) -> Answers:
        classes = tuple(sorted(self.classes))
        places = {name: place for place, name in enumerate(classes)}
        labels = np.array([*map(places.get, self.graph.classes), UNLABELLED], np.int64)[self.graph.labels]
        labels[list(self.given)] = [places[given.text] for given in self.given.values()]
        lacks = int(self.drawn.sum()) - len(self.audit)
        return Answers(classes, labels, self.skipped & (labels == UNLABELLED), self.audit, lacks)
