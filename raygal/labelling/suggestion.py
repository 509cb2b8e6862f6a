"""Which nodes to label next."""

from collections.abc import Iterable, Sequence
from difflib import get_close_matches
from os import PathLike
from pathlib import Path
from typing import Any, Literal

import numpy as np
import pandas as pd

from raygal import models, rankers
from raygal.cell import Settings
from raygal.console import note
from raygal.errors import InputError, unknown
from raygal.graph import UNLABELLED, Graph, Nodes
from raygal.labelling.accuracy import audit_order
from raygal.labelling.answers import Answers, Sheets, gather
from raygal.labelling.captions import described
from raygal.labelling.estimate import can_learn, estimate, last_rounds_changes, prepare
from raygal.labelling.picks import explain, make_query
from raygal.labelling.reasons import audit_reason
from raygal.labelling.scope import Only, among_ids
from raygal.labelling.threads import one_blas_thread
from raygal.measures.statistics import cv_d
from raygal.plugins import Named, name_of
from raygal.rule import advise
from raygal.sources import load
from raygal.spelling import count, loose, quoted
from raygal.store import Store

DIRECTED_RANKER = "degree"
"""The ranker for a user who gives a direction and names none."""


@one_blas_thread()
def suggest(
    graph: Any,
    n: int,
    *,
    labels: Sheets = None,
    audit_labels: Sheets = None,
    only: Only = None,
    find: str | None = None,
    exclude: Iterable[str] = (),
    audit: int = 0,
    ranker: Named | None = None,
    direction: Literal["ascending", "descending", "auto"] | None = None,
    rule: str | PathLike[str] | None = None,
    model: Named | None = None,
    classes: Sequence[str] = (),
    encoding: str | None = None,
    skip_unknown: bool = False,
    hide_labels: bool = False,
    seed: int = 0,
    store: Store | str | PathLike[str] | None = None,
) -> pd.DataFrame:
    """A sheet of `n` nodes to label, the most useful first, and then `audit` nodes drawn at random.

    `graph` is anything that `load` takes. `labels` are the answers so far: filled sheets as paths or
    DataFrames, or a mapping from id to class. No node is picked that has a label, was skipped with
    "?", or is in `exclude`. `ranker` is the name of a way to pick, or a function. For a centrality ranker,
    `direction="auto"` chooses which end to label by Hopwood et al.'s CV_d rule, or by a sweep's `rule`.

    `audit_labels` are sheets too, which are known to be a random sample, and serve as the audit. `only`
    limits the picks to some nodes: "COLUMN=VALUE", a file of ids, or the ids. With `find`, the picks are
    those that will find the most of that class. With a `store`, what is computed from the graph alone is
    kept there for later rounds.

    In the sheets, `classes` are accepted even if they look like typos, `encoding` is for files that are
    not Unicode, and `skip_unknown` passes over answers for nodes that the graph no longer has.

    The columns are id, up to eight of the graph's own, degree, neighbours, why, and an empty label.

    Nodes 0 to 4 of this graph are one clique, and 5 to 9 another. Two picks cover both:

    >>> import networkx as nx
    >>> import raygal
    >>> raygal.suggest(nx.barbell_graph(5, 0), 2)[["id", "why"]]
      id                                 why
    0  6  pick 1: stands for 5 similar nodes
    1  3  pick 2: stands for 5 similar nodes
    """
    _check_counts(n=n, audit=audit, seed=seed)
    direction = direction or ("auto" if rule else None)
    ranker = _choose_ranker(None if ranker is None else name_of(ranker, "ranker"), direction)
    settings = models.default_settings(model or models.DEFAULT_MODEL)
    if find is not None and ranker != rankers.DEFAULT_RANKER:
        raise InputError(f'Only the default ranker can find a class. Leave out "{ranker}", or the class.')
    graph = load(graph, store=store)
    sheets: dict[str, Any] = {"classes": classes, "encoding": encoding, "skip_unknown": skip_unknown}
    answers = gather(graph, labels, hide_labels, audit_labels=audit_labels, only=only, **sheets)
    pool, known = _pool(graph, answers, exclude, n + audit), answers.known
    chosen = rankers.find_ranker(ranker)
    end = _direction(graph, direction, rule, len(known.nodes) + n) or chosen.defaults.get("direction")
    wanted = _class_to_find(answers, find)
    query = make_query(graph, ranker, settings, seed, known, pool, n, direction=end, find=wanted)
    if not n:
        picks, reasons = pool[:0], []
    elif chosen.adaptive and ranker in rankers.RANKERS:
        prepare(graph, store)
        picks = rankers.pick(ranker, query)
        reasons = _own_reasons(graph, answers, picks, wanted, settings, seed)
    else:
        picks = rankers.pick(ranker, query)
        order = {"ascending": ", lowest first", "descending": ", highest first", None: ""}[end]
        reasons = [f"pick {place + 1} by {Path(ranker).name}: {chosen.summary}{order}" for place in range(n)]
    if audit:
        rest = pool[~np.isin(pool, picks)]
        picks = np.append(picks, audit_order(rest, graph.n_nodes, seed)[:audit])
        reasons += [audit_reason(answers.scope.draw(len(rest)))] * audit
    columns = described(graph, picks, answers.given)
    sheet = pd.DataFrame(columns | {"why": reasons, "label": ""})
    sheet.attrs["classes"] = list(answers.classes)
    return sheet


def _own_reasons(
    graph: Graph, answers: Answers, picks: Nodes, find: int | None, settings: Settings, seed: int
) -> list[str]:
    """The fit behind them also tells what the last round changed, which is noted."""
    fitted = estimate(graph, answers, settings, seed) if can_learn(answers.known) else None
    if fitted and (changes := last_rounds_changes(graph, answers, fitted, settings, seed)):
        note(changes)
    return [
        f"pick {place}: {why}" for place, why in enumerate(explain(graph, answers, picks, fitted, find), 1)
    ]


def _class_to_find(answers: Answers, name: str | None) -> int | None:
    """A rare class may have no label yet, which is no fault unless it looks like a slip."""
    if name is None:
        return None
    if (name := str(name)) in answers.classes:
        if answers.classes.index(name) in answers.known.classes:
            return answers.classes.index(name)
    elif get_close_matches(loose(name), list(map(loose, answers.classes)), cutoff=0.85):
        raise InputError(f"find: {unknown(name, 'a class', answers.classes)}")
    note(f"There is no {quoted(name)} to learn from yet, so these picks explore the unusual nodes.")
    return UNLABELLED


def _check_counts(**counts: int) -> None:
    for name, value in counts.items():
        if not isinstance(value, int | np.integer) or value < 0:
            raise InputError(f"{name} must be a whole number from 0, not {value!r}.")
    if not counts["n"] + counts["audit"]:
        raise InputError("There is nothing to pick. Ask for at least one node, with -n or --audit.")


def _choose_ranker(name: str | None, direction: str | None) -> str:
    if direction not in (None, "auto", *rankers.DIRECTIONS):
        raise InputError(unknown(direction, "a direction", [*rankers.DIRECTIONS, "auto"]))
    chosen = rankers.find_ranker(name or rankers.DEFAULT_RANKER)
    if chosen.peeks:
        raise InputError(f'"{name}" reads the labels that it has yet to ask for. It serves only in sweeps.')
    if direction is None or "direction" in chosen.defaults:
        return name or rankers.DEFAULT_RANKER
    directed = ", ".join(other for other, ranker in rankers.RANKERS.items() if "direction" in ranker.defaults)
    if name:
        raise InputError(f'"{name}" has no direction. Leave the direction out, or rank by one of {directed}.')
    note(f"The default ranker has no direction, so {DIRECTED_RANKER} is used. These have one: {directed}.")
    return DIRECTED_RANKER


def _direction(graph: Graph, direction: str | None, rule: Any, n_labels: int) -> str | None:
    if direction != "auto":
        if rule:
            raise InputError(f'A rule chooses the direction, so it cannot go with "{direction}". Give one.')
        return direction
    advice = advise(cv_d(graph.degrees), n_labels / graph.n_nodes, rule and Path(rule))
    note(advice.explanation)
    return advice.direction


def _pool(graph: Graph, answers: Answers, exclude: Iterable[str], wanted: int) -> Nodes:
    excluded = among_ids(graph, [exclude] if isinstance(exclude, str) else exclude, "exclude")
    pool = np.flatnonzero(answers.open & ~excluded)
    if wanted > len(pool):
        advice = "To rehearse on this graph, give --hide-labels." if answers.given.all() else "Ask for fewer."
        raise InputError(
            f"{count(wanted, 'node')} cannot be picked: {len(pool):,} of the graph's {graph.n_nodes:,} are "
            f"not yet labelled, skipped or left out. {advice}"
        )
    return pool
