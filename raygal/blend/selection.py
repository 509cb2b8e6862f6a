"""Which nodes to label for blend, and the geometry of its views that explains the choice."""

import warnings

import numpy as np
from numpy.typing import NDArray
from scipy.cluster.vq import kmeans2

from raygal.blend.priors import PRIORS
from raygal.blend.regression import Posterior, fit
from raygal.blend.variance import greedy_upper_bounds, greedy_variance_reduction
from raygal.blend.views import Views, views
from raygal.graph import Graph, Labels, Nodes
from raygal.measures.embedding import Points, nearest_rows, squared_norms, truncated_svd
from raygal.measures.lots import sample
from raygal.seeds import stream

CANDIDATES = 3000
BLOCK = 500  # picks from one sample of candidates
CENTRING_STEPS = 3
FEWEST_LABELS = 10
COUNTED_NODES = 20_000


def most_informative(graph: Graph, known: Labels, pool: Nodes, n: int, seed: int) -> Nodes:
    """`n` nodes of `pool` whose labels would most reduce the variance of the narrow views' model.

    Once the labels say enough, they reweigh the views, and the variance at a node counts by its doubt.
    The very first picks are moved toward the centres of the groups that they stand for.
    The candidates are a sample of the pool, so a pick costs the same on a graph of any size.
    """
    seen, taken = views(graph), known.nodes
    posterior = fit(graph, known) if _says_enough(known) else None
    scale = _scale(seen, posterior)
    for start in range(0, n, BLOCK):
        free, size = pool[~np.isin(pool, taken)], min(BLOCK, n - start)
        candidates = sample(graph, CANDIDATES, f"candidates {len(taken)}", free, seed)
        points = seen.points(candidates) * scale
        doubt = _doubt(posterior.logits(candidates)) if posterior else np.ones(len(points), np.float32)
        gram = (points.T * doubt) @ points
        picks = greedy_variance_reduction(points, seen.points(taken) * scale, gram, size, doubt**0.5)
        taken = np.append(taken, candidates[picks if len(taken) else _centred(points, picks, seed)])
    return taken[len(known.nodes) :]


def most_likely(graph: Graph, known: Labels, pool: Nodes, n: int, seed: int, wanted: int) -> Nodes:
    """`n` nodes of `pool` that are likeliest to be of the class `wanted`.

    A node's uncertainty counts in its favour. Until the class has been met nothing else does, so the picks
    are the nodes least like all labelled ones: a rare class is seldom where the typical nodes are.
    """
    seen, found = views(graph), known.classes == wanted
    if found.any() and not found.all():
        posterior = fit(graph, Labels(known.nodes, found.astype(np.int64)))
        means = posterior.logits()[:, 1] / PRIORS.logit_scale
        candidates = pool[np.argsort(-means[pool], kind="stable")[: max(CANDIDATES, n)]]
    elif found.any():  # There is no other class to tell it from yet.
        return most_informative(graph, known, pool, n, seed)
    else:
        posterior, means = None, np.zeros(graph.n_nodes, np.float32)
        candidates = sample(graph, max(CANDIDATES, n), f"candidates {len(found)}", pool, seed)
    scale = _scale(seen, posterior)
    points, labelled = seen.points(candidates) * scale, seen.points(known.nodes) * scale
    return candidates[greedy_upper_bounds(points, labelled, means[candidates], PRIORS.exploration, n)]


def stands_for(graph: Graph, picks: Nodes) -> NDArray[np.int64]:
    """For each pick, the nodes that are nearer to it than to any other. A large graph is sampled."""
    seen, counted = views(graph), sample(graph, COUNTED_NODES, "counted")
    scale = _scale(seen, None)
    centres, counts = seen.points(picks) * scale, np.zeros(len(picks))
    for part in np.array_split(counted, 1 + len(counted) // CANDIDATES):
        nearest = (squared_norms(centres) / 2 - seen.points(part) @ (centres * scale).T).argmin(axis=1)
        counts += np.bincount(nearest, minlength=len(picks))
    return np.maximum(counts * graph.n_nodes / len(counted), 1).round().astype(np.int64)


def layout(graph: Graph, nodes: Nodes) -> Points:
    """(nodes, 2) for a map: the first two principal components of the views."""
    points = views(graph).points(nodes) * _scale(views(graph), None)
    plane = truncated_svd(graph, points - points.mean(axis=0), 2)
    return np.pad(plane, [(0, 0), (0, 2 - plane.shape[1])])


def _says_enough(known: Labels) -> bool:
    """With fewer than two labels for each class, some classes are still unseen, and doubts mislead."""
    n_classes = len(np.unique(known.classes))
    return n_classes > 1 and len(known.nodes) >= max(FEWEST_LABELS, 2 * n_classes)


def _scale(seen: Views, posterior: Posterior | None) -> Points:
    """The prior deviation of each column's coefficient: from the priors, and half from θ if there is one."""
    n_narrow = len(seen.narrow)
    shares = seen.priors[:n_narrow] / seen.priors[:n_narrow].sum()
    if posterior:
        shares = (shares + posterior.theta[:n_narrow] / posterior.theta[:n_narrow].sum()) / 2
    return np.sqrt(seen.by_column(PRIORS.signal * shares))


def _doubt(logits: Points) -> Points:
    """exp(-focus * margin / mean margin). A margin is the lead of a node's best class over its second."""
    second, first = np.sort(logits, axis=1)[:, -2:].T
    return np.exp(-PRIORS.focus * (first - second) / ((first - second).mean() or 1))


def _centred(points: Points, picks: Nodes, seed: int) -> Nodes:
    """Distinct rows near the centres that a few steps of k-means reach from `picks`.

    Each is drawn from the innermost rows of its group. The very nearest would be the same for every seed,
    however misleading its label.
    """
    with warnings.catch_warnings(action="ignore", category=UserWarning):  # An empty group keeps its centre.
        centres, groups = kmeans2(points, points[picks], CENTRING_STEPS, minit="matrix")
    inner = np.maximum(PRIORS.inner_share * np.bincount(groups, minlength=len(picks)), 1).astype(int)
    return nearest_rows(points, centres, ranks=stream(seed, "centres").integers(inner))
