"""Models that need only the edges and a few labels. They have nothing to tune, and run on the CPU."""

from collections.abc import Iterator
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.sparse.csgraph import dijkstra

from raygal.graph import Graph, Labels
from raygal.measures.clusters import LABEL_NOISE, memberships
from raygal.measures.propagation import propagation_matrix
from raygal.models.pack import Fits, Pack
from raygal.models.solved import each_task

Scores: TypeAlias = NDArray[np.float32]
"""(nodes, classes among the labels)"""

HOPS, DECAY = 20, 0.9
FAINT = 1e-6  # a label that arrives weaker than this is hardly better than a guess
DIFFUSION_WEIGHT, MODULARITY_WEIGHT = 0.2, 0.3  # beside the clusters' weight of 1
MOVE_ROUNDS = 5
SHARPNESS = 5  # turns scores between 0 and 1 into logits


def propagation(pack: Pack) -> Iterator[Fits]:
    """Label propagation (Zhou et al. 2004)."""
    return each_task(pack, lambda graph, labels: np.log(diffuse(graph, labels)))


def community(pack: Pack) -> Iterator[Fits]:
    """What many Louvain runs say of each node, with diffused labels added, refined by modularity."""

    def logits(graph: Graph, labels: Labels) -> Scores:
        scores = DIFFUSION_WEIGHT * diffuse(graph, labels)
        scores += regress_on_clusters(graph, labels)
        scores[labels] += 1  # enough to keep a labelled node in its class
        scores = refine(graph, scores)
        return SHARPNESS * scores

    return each_task(pack, logits)


def diffuse(graph: Graph, labels: Labels) -> Scores:
    """Each class's share of the sum of (DECAY S)^k Y, for k up to HOPS and one-hot labels Y.

    A class is divided by the root of its total, or the one whose labels lie on hubs would flood the rest.
    """
    reached = np.zeros((graph.n_nodes, labels.classes.max() + 1), np.float32)
    reached[labels] = 1
    step = DECAY * propagation_matrix(graph)
    for _ in range(HOPS):
        reached = step @ reached
        reached[labels] += 1
    reached /= np.sqrt(reached.sum(axis=0))
    reached += FAINT
    reached[np.arange(graph.n_nodes), _nearest_class(graph, labels)] += FAINT
    reached /= reached.sum(axis=1, keepdims=True)
    return reached


def regress_on_clusters(graph: Graph, labels: Labels) -> Scores:
    """Ridge regression of one-hot labels on the clusters of all runs.

    In each part of the graph, the runs that draw the border where the labels do get the most weight.
    """
    from sklearn.linear_model import ridge_regression

    members = memberships(graph)
    members = members[:, np.unique(members[labels.nodes].indices)]
    targets = _one_hot(labels.classes, labels.classes.max() + 1).toarray()
    weights = ridge_regression(members[labels.nodes], targets, LABEL_NOISE, solver="sparse_cg")
    return members @ np.atleast_2d(weights).T


def refine(graph: Graph, scores: Scores) -> Scores:
    """`scores` plus the modularity that a node would add to each class, per edge of its own.

    In each round all nodes move to their best class.
    """
    refined = scores.copy()
    for _ in range(MOVE_ROUNDS):
        members = _one_hot(refined.argmax(axis=1), scores.shape[1])
        by_chance = (graph.degrees @ members / max(2 * graph.n_edges, 1)).astype(np.float32)
        links = (graph.adjacency @ members).tocoo()
        np.subtract(scores, MODULARITY_WEIGHT * by_chance, out=refined)
        refined[links.coords] += MODULARITY_WEIGHT * links.data / graph.degrees[links.row]
    return refined


def _nearest_class(graph: Graph, labels: Labels) -> NDArray[np.int64]:
    """The class of the nearest label, or the commonest class in a component without one."""
    *_, source = dijkstra(graph.adjacency, indices=labels.nodes, min_only=True, return_predecessors=True)
    classes = np.full(graph.n_nodes, np.bincount(labels.classes).argmax())
    classes[labels.nodes] = labels.classes
    classes[source >= 0] = classes[source[source >= 0]]
    return classes


def _one_hot(classes: NDArray[np.integer], n_classes: int) -> sparse.csr_array:
    return sparse.eye_array(n_classes, dtype=np.float32, format="csr")[classes]
