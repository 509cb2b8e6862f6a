"""The state of the labelling page: the answers, the mode, and what to ask next. It knows nothing of HTTP."""

import threading
from collections.abc import Sequence
from dataclasses import replace
from itertools import count as numbers
from pathlib import Path
from typing import Any, Literal, NamedTuple, TypeAlias

import numpy as np

from raygal.errors import InputError
from raygal.graph import Graph
from raygal.labelling import reasons
from raygal.labelling.accuracy import audit_order
from raygal.labelling.answers import OWN, Answers, Sheet, Sheets, gather, relabel
from raygal.labelling.autosave import Answer, Autosave
from raygal.labelling.estimate import estimate
from raygal.labelling.learner import SETTINGS, Learner, Pick
from raygal.labelling.output import Output, is_replaceable
from raygal.labelling.prediction import predictions
from raygal.labelling.scope import Only
from raygal.labelling.sheet import SKIP, Row, read_sheet
from raygal.sources.own.reading import Reading
from raygal.spelling import count, loose, quoted
from raygal.store import Store

Mode: TypeAlias = Literal["learn", "find", "review", "audit"]

BY_HAND, DOUBTED = "chosen by hand", "doubted: the other labels point to"
LONGEST_CLASS = 200


class Conflict(InputError):
    """The person acted on what is no longer so, as when another tab has answered since."""


class _Undo(NamedTuple):
    entries: dict[int, Answer]  # as they were
    asked: Pick | None  # the node to show again
    classes: list[str]  # in the order that they had


class Session:
    """The answers in `path`, on top of the graph's own labels and those in `labels`, which are only read.

    A method that returns has saved its change, and one that raises has changed nothing. Callers in several
    threads hold `lock`. The other arguments are those of `suggest`.
    """

    def __init__(
        self,
        graph: Graph,
        path: Path,
        *,
        labels: Sequence[Sheet] = (),
        audit_labels: Sheets = None,
        only: Only = None,
        classes: Sequence[str] = (),
        encoding: str | None = None,
        skip_unknown: bool = False,
        hide_labels: bool = False,
        seed: int = 0,
        store: Store | None = None,
    ) -> None:
        self.graph, self.seed, self.store, self.lock = graph, seed, store or Store(), threading.Lock()
        self._reading = Reading.of(classes=classes, encoding=encoding)
        options: dict[str, Any] = {"classes": classes, "encoding": encoding, "skip_unknown": skip_unknown}

        def read(sheet: Path) -> list[Row]:
            gather(graph, [*labels, sheet], hide_labels, audit_labels=audit_labels, **options)
            return read_sheet(sheet, graph, self._reading, skip_unknown)[1]

        self._earlier = gather(graph, labels, hide_labels, audit_labels=audit_labels, only=only, **options)
        self._audit_order = audit_order(np.arange(graph.n_nodes), graph.n_nodes, seed)
        self.mode: Mode = "learn"
        self.target: str | None = None  # the class that is looked for
        self.classes = list(self._earlier.classes)  # in the order of their keys
        self.revision = 0  # rises with each change of the answers
        self._undo: list[_Undo] = []
        self._again: Pick | None = None  # a node whose answer was just undone
        self.sheet = Autosave(path, graph, read)
        try:
            self.notice = self._load()
        except BaseException:
            self.sheet.close()
            raise
        self._overlay()
        self.learner = Learner(graph, self.answers, seed, self.store)

    def close(self) -> None:
        self.learner.close()
        self.sheet.close()

    def refresh(self) -> None:
        """Take in edits that were made to the sheet elsewhere. A faulty sheet raises, and is left alone."""
        if self.sheet.is_edited():
            self.notice = self._load() or f"{self.sheet.path.name} was edited, and is read again."
            self._undo, self._again = [], None
            self._changed()

    def next(self) -> Pick | None:
        """The node to ask about. None if there is none, or none yet while the learner is busy."""
        if self._again:
            return self._again
        if self.mode == "audit":
            return self._next_audit()
        return self._next_doubt() if self.mode == "review" else self.learner.next()

    def is_audit(self, node: int, asked: Pick | None) -> bool:
        """Whether the model's guess for the node must be kept from the person. `asked` is the next pick."""
        if node in self.answers.audit or node in self.answers.unanswered_audit:
            return True
        return bool(asked and asked.node == node and reasons.read_draw(asked.why))

    def set_mode(self, mode: Mode, target: str | None = None) -> None:
        if mode == "find" and target not in self.learned_classes():
            raise InputError("To find a class, first label a node with it.")
        self.mode, self.target, self._again = mode, target if mode == "find" else None, None
        self.learner.learn(self.answers, self.target)

    def learned_classes(self) -> list[str]:
        """The classes that have a label outside the audit."""
        learned = {self.answers.classes[place] for place in np.unique(self.answers.known.classes)}
        return [name for name in self.classes if name in learned]

    def answer(self, node: int, label: str, was: str = "", new: bool = False) -> None:
        """Give the node a class, SKIP, or "" to take its answer back. `was` is its answer as last seen."""
        self.refresh()
        if (now := self.answers.label(node)) != was:
            state = {"": "has no answer", SKIP: "is skipped"}.get(now, f"is labelled {quoted(now)}")
            raise Conflict(f"This node was changed elsewhere, and {state} now. Answer again to change it.")
        if new:
            label = self._class_name(label)
        elif label not in (*self.classes, SKIP, ""):
            raise Conflict(f"There is no class {quoted(label)} any more.")
        asked = self.next()
        why = asked.why if asked and asked.node == node else BY_HAND
        self._save({node: self._entry(node, label, why)}, Pick(node, why))

    def rename(self, old: str, new: str) -> None:
        """Give every node of one class another. If that class is there already, the two are merged."""
        self.refresh()
        if old not in self.classes:
            raise Conflict(f"There is no class {quoted(old)} any more.")
        new = self._class_name(new, replacing=old)
        nodes = np.flatnonzero(self.answers.labels == self.answers.classes.index(old)).tolist()
        order = [new if name == old and new not in self.classes else name for name in self.classes]
        self._save({node: self._entry(node, new, BY_HAND) for node in nodes}, None, order)

    @property
    def can_undo(self) -> bool:
        return bool(self._undo)

    def undo(self) -> None:
        self.refresh()
        if not self._undo:
            raise InputError("There is nothing to undo.")
        self.sheet.save(self._undo[-1].entries)
        _, self._again, self.classes = self._undo.pop()
        self._changed()

    def save_predictions(self) -> Path:
        """Write them beside the answers, as `predict` does, under a name that replaces nobody's edits."""
        answers = self.answers
        table = predictions(self.graph, answers, estimate(self.graph, answers, SETTINGS, self.seed), False)
        for number in numbers(1):
            path = self.sheet.path.with_name(f"predictions{f'-{number}' * (number > 1)}.csv")
            if is_replaceable(path, self.store):
                break
        Output(path, self.store).write(table)
        return path

    def _load(self) -> str | None:
        if not (restored := self.sheet.load()):
            return None
        return (
            f"{self.sheet.path.name} was saved without the last {count(restored, 'answer')}, now "
            "restored. To take an answer back in a spreadsheet, clear its label."
        )

    def _entry(self, node: int, label: str, why: str) -> Answer:
        """The node's new row. It keeps the reason that it has, so that an audit row stays one."""
        old, earlier = self.sheet.entries.get(node, Answer("")), self._earlier.label(node)
        if not label:
            return Answer("")
        if label == SKIP and self.answers.label(node) not in ("", SKIP):
            raise InputError("This node has a label, so it cannot be skipped.")
        if earlier not in ("", SKIP):
            why = reasons.review_reason(earlier, self._earlier.where.get(node, OWN))
        elif why.startswith(DOUBTED):
            why = reasons.review_reason(old.label, "this sheet")
        elif old.label or reasons.read_draw(old.why):
            why = old.why.removesuffix(reasons.answered(old.label))
        return Answer(label, why if label == SKIP else why + reasons.answered(label))

    def _save(self, entries: dict[int, Answer], asked: Pick | None, order: list[str] | None = None) -> None:
        before = {node: self.sheet.entries.get(node, Answer("")) for node in entries}
        self.sheet.save(entries)
        self._undo.append(_Undo(before, asked, self.classes))
        self.classes, self._again, self.notice = order or self.classes, None, None
        self._changed()

    def _changed(self) -> None:
        self._overlay()
        if self.mode == "find" and self.target not in self.learned_classes():
            self.mode, self.target = "learn", None
        self.revision += 1
        self.learner.learn(self.answers, self.target)

    def _overlay(self) -> None:
        """Work out `answers` and `classes` from the earlier labels and the sheet."""
        earlier, entries = self._earlier, self.sheet.entries
        given = {node: entry.label for node, entry in entries.items() if entry.label not in ("", SKIP)}
        names, labels = relabel(earlier.classes, earlier.labels, given)
        skipped = earlier.skipped.copy()
        skipped[[node for node, entry in entries.items() if entry.label == SKIP]] = True
        drawn = {node: draw for node, entry in entries.items() if (draw := reasons.read_draw(entry.why))}
        audit = earlier.audit | {node: draw for node, draw in drawn.items() if node in given}
        self.answers: Answers = replace(
            earlier,
            classes=names,
            labels=labels,
            skipped=skipped & (labels < 0),
            audit=audit,
            unanswered_audit=earlier.unanswered_audit.union(drawn).difference(audit),
        )
        self.classes = [name for name in dict.fromkeys([*self.classes, *given.values()]) if name in names]

    def _class_name(self, text: str, replacing: str | None = None) -> str:
        """The name as typed, if a sheet can hold it and it is not another class in other spelling."""
        name = " ".join(text.split())
        if name in self.classes:
            return name
        if name in ("", SKIP) or len(name) > LONGEST_CLASS:
            raise InputError(f'A class needs a name of up to {LONGEST_CLASS} letters, other than "?".')
        for other in {*self.classes} - {replacing} | {*self._earlier.classes} - {name}:
            if loose(other) == loose(name):
                raise InputError(f"{quoted(name)} is nearly the class {quoted(other)}. Spell it one way.")
        (row,) = read_sheet({self.graph.ids[0]: name}, self.graph, self._reading, False)[1]
        if row.fault or row.label != name:
            raise InputError(f"A sheet would not give {quoted(name)} back as a class. Choose another name.")
        return name

    def _next_audit(self) -> Pick | None:
        """The order is fixed, so a hard node cannot be dodged by changing the mode."""
        wanted = self.answers.open
        if not wanted.any():
            return None
        node = next(node for node in self._audit_order if wanted[node])
        return Pick(int(node), reasons.audit_reason(self.answers.scope.draw(int(wanted.sum()))))

    def _next_doubt(self) -> Pick | None:
        """The most doubtful label that the model disputes, and that has not been reviewed here."""
        if not (forecast := self.learner.forecast):
            return None
        found, entries = forecast.doubts, self.sheet.entries
        disputed = found.suggested != forecast.answers.labels[found.nodes]
        for node, suggested in zip(found.nodes[disputed], found.suggested[disputed], strict=True):
            unchanged = self.answers.label(node) == forecast.answers.label(node)
            if unchanged and not reasons.is_review(entries.get(node, Answer("")).why):
                return Pick(int(node), f"{DOUBTED} {forecast.answers.classes[suggested]}")
        return None
