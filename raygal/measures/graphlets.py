"""How many triangles, and how many small subgraphs built on a triangle, each node lies in."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from raygal.graph import Graph
from raygal.measures.compiling import compiled


class Graphlets(NamedTuple):
    """Induced subgraphs per node: four nodes count as one shape only."""

    shared: sparse.csr_array  # (nodes, nodes) the neighbours that the ends of an edge have in common
    triangles: NDArray[np.float64]
    cliques: NDArray[np.float64]  # four nodes with all six edges
    chordal_cycles: NDArray[np.float64]  # with five edges
    tailed_triangles: NDArray[np.float64]  # a triangle, and one edge that hangs from it


def graphlets(graph: Graph) -> Graphlets:
    """Only triangles are visited. The rest follows by counting, as in Ahmed et al. 2015."""
    degrees = graph.degrees
    upward = _towards_higher_degree(graph)
    on_edge, cliques, flanking = _count(upward.indptr.astype(np.int64), upward.indices.astype(np.int32))
    shared = sparse.csr_array((on_edge, upward.indices, upward.indptr), shape=upward.shape)
    shared = shared + shared.T
    triangles = shared.sum(axis=1) / 2

    # Count each shape wherever its edges are present, then take away its copies inside denser shapes.
    at_the_chord = (shared * shared - shared).sum(axis=1) / 2
    chordal = at_the_chord + flanking - 6 * cliques
    at_the_joint, beside_the_joint = triangles * (degrees - 2), shared @ (degrees - 2)
    at_the_tail = graph.adjacency @ triangles - 2 * triangles
    tailed = at_the_joint + beside_the_joint + at_the_tail - 4 * chordal - 12 * cliques
    return Graphlets(shared, triangles, cliques, chordal, tailed)


def _towards_higher_degree(graph: Graph) -> sparse.csr_array:
    """Each edge once, pointed so that even a hub has few successors."""
    edges = graph.edges()
    downward = graph.degrees[edges[:, 0]] > graph.degrees[edges[:, 1]]
    edges[downward] = edges[downward, ::-1]
    return sparse.csr_array((np.ones(len(edges), bool), tuple(edges.T)), shape=graph.adjacency.shape)


@compiled
def _count(start: NDArray[np.int64], successors: NDArray[np.int32]) -> tuple[NDArray, NDArray, NDArray]:
    """Triangles per edge; and per node, 4-cliques and the further triangles on its triangles' far edges."""
    nodes = len(start) - 1
    on_edge, cliques, flanking = np.zeros(len(successors)), np.zeros(nodes), np.zeros(nodes)
    edge_to = np.full(nodes, -1)

    for node in range(nodes):
        first, size = start[node], start[node + 1] - start[node]
        found = _triangles_from(node, start, successors, edge_to)
        for edge in found.ravel():
            on_edge[edge] += 1
        if len(found) >= 3:  # A triangle among a node's successors is a 4-clique with it.
            linked = np.zeros((size, size), np.float32)
            for left, right, _ in found:
                linked[left - first, right - first] = linked[right - first, left - first] = 1
            inner = ((linked @ linked) * linked).astype(np.float64).sum(axis=1) / 2
            cliques[successors[first : first + size]] += inner
            cliques[node] += inner.sum() / 3

    for node in range(nodes):
        for left, right, far in _triangles_from(node, start, successors, edge_to):
            flanking[node] += on_edge[far] - 1
            flanking[successors[left]] += on_edge[right] - 1
            flanking[successors[right]] += on_edge[left] - 1
    return on_edge, cliques, flanking


@compiled
def _triangles_from(node: int, start: NDArray, successors: NDArray, edge_to: NDArray) -> NDArray[np.int64]:
    """(triangles, 3): two edges that leave `node`, and the edge that closes them. `edge_to` is scratch."""
    first, last = start[node], start[node + 1]
    edge_to[successors[first:last]] = np.arange(first, last)
    found, count = np.empty(((last - first) ** 2 // 2, 3), np.int64), 0
    for left in range(first, last):
        for far in range(start[successors[left]], start[successors[left] + 1]):
            right = edge_to[successors[far]]
            if first <= right < last:
                found[count] = left, right, far
                count += 1
    return found[:count]
