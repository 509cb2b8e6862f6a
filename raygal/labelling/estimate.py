"""The model's calibrated view of every node, and of each label as if it had not been given."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from os import PathLike
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy.sparse.csgraph import connected_components
from scipy.special import softmax

from raygal import blend, models
from raygal.cell import Settings
from raygal.errors import InputError, RaygalError
from raygal.graph import EVERY_NODE, NO_LABELS, Graph, Labels, Nodes, once_per_graph
from raygal.labelling import trust
from raygal.labelling.answers import Answers
from raygal.measures.features import blind_view
from raygal.models.pack import Pack, Task, seen_classes
from raygal.models.solved import require_tables
from raygal.spelling import count, some
from raygal.store import Store

FEW_LABELS = 20  # too few to calibrate by
REFITTED_LABELS = 200
"""Up to here blend is refitted for each fold. Its closed form lacks self-training, which with few labels
enlarges the logits, so a temperature fitted on it would be overconfident."""

Scores: TypeAlias = Callable[[Nodes | slice], NDArray[np.floating]]
"""From some nodes to their (nodes, classes) scores. A few nodes cost little on a graph of any size."""


@dataclass(frozen=True)
class Estimate:
    """Columns are the answers' classes. One that no training label names has probability 0."""

    train: Labels
    chances_of: Scores
    held_out: NDArray[np.floating]  # (training labels, classes); NaN for the only label of a class
    rough: bool  # whether the calibration rests on too few labels

    @cached_property
    def chances(self) -> NDArray[np.floating]:
        """(nodes, classes)"""
        return self.chances_of(EVERY_NODE)


def prepare(graph: Graph, store: Store | str | PathLike[str] | None) -> None:
    """Compute what the default model needs of the graph alone. A store keeps it for later rounds."""
    blend.prepare(blind_view(graph), store if store is None or isinstance(store, Store) else Store(store))


def can_learn(known: Labels) -> bool:
    return len(np.unique(known.classes)) > 1


def require_two_classes(answers: Answers, train: Labels) -> None:
    if can_learn(train):
        return
    seen = [answers.classes[place] for place in np.unique(train.classes)]
    found = f"All the labels to learn from are {some(seen)}" if seen else "There is no label to learn from"
    remedy = "Fill in a sheet from `raygal suggest` and give it with --labels, or name a --label-column."
    if len(train.nodes) < answers.given.sum():
        remedy = "Label more nodes, or give `predict` --use-audit to learn from the audit labels."
    raise InputError(f"{found}, and two classes are needed. {remedy}")


def estimate(
    graph: Graph,
    answers: Answers,
    settings: Settings,
    seed: int,
    use_audit: bool = False,
    store: Store | str | PathLike[str] | None = None,
) -> Estimate:
    """Fit the model, and calibrate it on the audit labels and on each training label while it is held out."""
    train = answers.of(answers.given) if use_audit else answers.known
    audit = NO_LABELS if use_audit else answers.of(answers.audited)
    require_two_classes(answers, train)
    pack = Pack(graph, len(answers.classes), [Task(train, seed, settings)])
    require_tables(pack, f"There are {len(answers.classes):,} classes. Check the labels, or merge classes.")
    if settings.model == "blend":
        prepare(graph, store)
    seen, known = seen_classes(train)
    classes = known.classes
    logits, held_out = _logits(blind_view(graph), known, settings, seed)
    repeated, fair = np.bincount(classes)[classes] > 1, np.isin(audit.classes, seen)
    held_out = np.where(repeated[:, None], held_out, np.nan)
    unseen = np.vstack([logits(audit.nodes[fair]), held_out[repeated]])
    temperature = trust.temperature(
        unseen, np.r_[np.searchsorted(seen, audit.classes[fair]), classes[repeated]]
    )

    def calibrated(scores: NDArray[np.floating]) -> NDArray[np.float32]:
        chances = np.zeros((len(scores), len(answers.classes)), np.float32)
        chances[:, seen] = trust.hedged(softmax(scores / temperature, axis=1), len(unseen))
        return chances

    def chances_of(nodes: Nodes | slice) -> NDArray[np.float32]:
        chances = calibrated(logits(nodes))
        if not graph.has_features:  # Nothing is known of these nodes, whatever the model says.
            shares = np.bincount(train.classes, minlength=len(answers.classes)) / len(classes)
            chances[~reachable(graph, train)[nodes]] = shares
        return chances

    return Estimate(train, chances_of, calibrated(held_out), len(unseen) < FEW_LABELS)


def _logits(view: Graph, known: Labels, settings: Settings, seed: int) -> tuple[Scores, NDArray[np.floating]]:
    """The nodes' logits, and (labels, classes) from fits that had not seen the label."""
    if settings.model == "blend" and len(known.nodes) > REFITTED_LABELS:
        posterior = blend.fit(view, known)
        return posterior.logits, posterior.leave_one_out()
    folds, n_classes = trust.folds(known, seed), known.n_classes
    kept = [Labels(known.nodes[~out], known.classes[~out]) for out in folds]
    held_out = np.zeros((len(known.nodes), n_classes))
    if settings.model == "blend":  # It can score the held-out nodes alone, whatever the graph's size.
        for labels, out in zip(kept, folds, strict=True):
            held_out[out] = blend.fit(view, labels).logits(known.nodes[out])
        return blend.fit(view, known).logits, held_out
    fits = models.fit(Pack(view, n_classes, [Task(labels, seed, settings) for labels in (known, *kept)]))
    logits = next(fits).scores
    for fit, out in zip(fits, folds, strict=True):
        held_out[out] = fit.scores[known.nodes[out]]
    if not (np.isfinite(logits).all() and np.isfinite(held_out).all()):
        raise RaygalError(f'Training "{settings.model}" diverged. Try another model.')
    return logits.__getitem__, held_out


def reachable(graph: Graph, train: Labels) -> NDArray[np.bool_]:
    """(nodes,) whether a path leads to a training label."""
    components = _components(graph)
    return np.isin(components, components[train.nodes])


@once_per_graph
def _components(graph: Graph) -> NDArray[np.integer]:
    """In a symmetric matrix the strong components are the weak ones, and need no transpose."""
    return connected_components(graph.adjacency, connection="strong")[1]


def last_rounds_changes(
    graph: Graph, answers: Answers, now: Estimate, settings: Settings, seed: int
) -> str | None:
    """How many predictions the last sheet changed, in words. None if there were none before it."""
    earlier = ~answers.last_round[now.train.nodes]
    before = Labels(now.train.nodes[earlier], now.train.classes[earlier])
    predicted = answers.scope.mask & ~answers.given
    if earlier.all() or not can_learn(before) or not predicted.any():
        return None
    best = models.probabilities(blind_view(graph), settings, seed, before).argmax(axis=1)
    then = np.unique(before.classes)[best]
    if not graph.has_features:
        then[~reachable(graph, before)] = np.bincount(before.classes).argmax()
    changed = (then != now.chances.argmax(axis=1))[predicted]
    return (
        f"The last round, of {count((~earlier).sum(), 'label')}, changed {changed.sum():,} of "
        f"{count(len(changed), 'prediction')} ({changed.mean():.1%})."
    )
