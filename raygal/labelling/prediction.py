"""A label for every node."""

from collections.abc import Sequence
from os import PathLike
from typing import Any

import numpy as np
import pandas as pd

from raygal import models
from raygal.console import note
from raygal.graph import Graph
from raygal.labelling import accuracy
from raygal.labelling.answers import Answers, Sheets, gather
from raygal.labelling.captions import id_and_caption
from raygal.labelling.estimate import Estimate, estimate, last_rounds_changes, reachable
from raygal.labelling.scope import Only
from raygal.labelling.threads import one_blas_thread
from raygal.plugins import Named
from raygal.sources import load
from raygal.spelling import count, some
from raygal.store import Store


@one_blas_thread()
def predict(
    graph: Any,
    *,
    labels: Sheets = None,
    audit_labels: Sheets = None,
    only: Only = None,
    probabilities: bool = False,
    model: Named | None = None,
    use_audit: bool = False,
    classes: Sequence[str] = (),
    encoding: str | None = None,
    skip_unknown: bool = False,
    hide_labels: bool = False,
    seed: int = 0,
    store: Store | str | PathLike[str] | None = None,
) -> pd.DataFrame:
    """A row for each node: id, caption, label, confidence, runner_up, given, reachable and predicted.

    `graph`, `labels`, `only` and the options for sheets are as in `suggest`. A given label is kept, with a
    confidence of 1. `reachable` is False where no path leads to a label that the model learned from.
    `predicted` repeats the model's label, so that a corrected `label` is known as one when the table comes
    back. `probabilities` adds a column p_<class> for each class. There is no `caption` if the nodes have
    none, and no `reachable` if there are no edges.

    The model does not learn from audit labels unless `use_audit` is set, so they can measure it.
    `attrs["accuracy"]` then holds the fields of `Accuracy`. It is None without an audit of these nodes.

    Nodes 0 to 2 of this graph are one triangle, and 3 to 5 another:

    >>> import networkx as nx
    >>> import raygal
    >>> table = raygal.predict(nx.barbell_graph(3, 0), labels={"0": "left", "5": "right"})
    >>> table[["id", "label", "given"]]
      id  label  given
    0  0   left   True
    1  1   left  False
    2  2   left  False
    3  3  right  False
    4  4  right  False
    5  5  right   True
    """
    settings = models.default_settings(model or models.DEFAULT_MODEL)
    graph = load(graph, store=store)
    sheets: dict[str, Any] = {"classes": classes, "encoding": encoding, "skip_unknown": skip_unknown}
    answers = gather(graph, labels, hide_labels, audit_labels=audit_labels, only=only, **sheets)
    fitted = estimate(graph, answers, settings, seed, use_audit, store)
    table = predictions(graph, answers, fitted, probabilities)
    measured, verdict = None, ["Accuracy: not known, since the model learned from any audit labels too."]
    if not use_audit:
        measured, verdict = accuracy.measure(answers, fitted.chances.argmax(axis=1))
    table.attrs["accuracy"] = measured and measured._asdict()
    if changes := last_rounds_changes(graph, answers, fitted, settings, seed):
        verdict.insert(0, changes)
    for line in _findings(graph, table, answers, fitted, verdict):
        note(line)
    return table


def predictions(graph: Graph, answers: Answers, fitted: Estimate, probabilities: bool) -> pd.DataFrame:
    nodes, names = np.flatnonzero(answers.scope.mask), pd.array(answers.classes, dtype="str")
    chances, given, labels = fitted.chances[nodes].astype(float), answers.given[nodes], answers.labels[nodes]
    best, second = np.argsort(-chances, axis=1, kind="stable")[:, :2].T
    columns = {
        **id_and_caption(graph, nodes),
        "label": names[np.where(given, labels, best)],
        "confidence": np.where(given, 1, chances.max(axis=1).round(4)),
        "runner_up": pd.Series(names[second]).mask(given, ""),
        "given": given,
        **({"reachable": reachable(graph, fitted.train)[nodes] | given} if graph.n_edges else {}),
        "predicted": pd.Series(names[best]).mask(given, ""),
    }
    for place, name in enumerate(answers.classes if probabilities else ()):
        columns[f"p_{name}"] = np.where(given, labels == place, chances[:, place].round(6))
    return pd.DataFrame(columns)


def _findings(
    graph: Graph, table: pd.DataFrame, answers: Answers, fitted: Estimate, verdict: list[str]
) -> list[str]:
    train = fitted.train
    lines = [f"Predicted {count((~table['given']).sum(), 'node')} from {count(len(train.nodes), 'label')}."]
    if table["given"].all():
        return [*lines, "Every node has a given label. To rehearse on this graph, give --hide-labels."]
    lines += verdict
    sizes = np.bincount(train.classes, minlength=len(answers.classes))
    if unlearned := [name for name, size in zip(answers.classes, sizes, strict=True) if not size]:
        lines.append(f"Only audit nodes have {some(unlearned)}, which is never predicted. See --use-audit.")
    if fitted.rough:
        lines.append("Confidence is rough: there are too few labels to calibrate it.")
    if graph.n_edges and (cut_off := (~table["reachable"]).sum()):
        basis = "rests on features alone" if graph.has_features else "is only the commonest class"
        lines.append(
            f"No label can reach {count(cut_off, 'node')} (reachable is false). Their label {basis}."
        )
    return lines
