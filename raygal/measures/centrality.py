"""How central each node is."""

import heapq
import math

import numpy as np
from numpy.typing import NDArray

from raygal.graph import Graph, once_per_graph
from raygal.measures.compiling import compiled
from raygal.seeds import stream


@once_per_graph
def pagerank(graph: Graph, damping: float = 0.85) -> NDArray[np.float64]:
    """PageRank (Page et al. 1999), which sums to 1. A walk restarts from a node without edges."""
    adjacency = graph.adjacency.astype(np.float64)
    share = damping / np.maximum(graph.degrees, 1)
    rank = np.full(graph.n_nodes, 1 / graph.n_nodes)
    # Each step shrinks the error by the damping, so this many always reach 1e-12.
    for _ in range(math.ceil(math.log(1e-12) / math.log(damping))):
        rank = adjacency @ (rank * share)
        rank += (1 - rank.sum()) / graph.n_nodes
    return rank


@once_per_graph
def voterank(graph: Graph, seed: int) -> NDArray[np.int64]:
    """VoteRank (Zhang et al. 2016) as a score: highest for the node elected first.

    Votes run out before all nodes are elected, and the rest score 0. The seed breaks tied elections.
    """
    lots = stream(seed, "voterank").permutation(graph.n_nodes)
    return _elect(graph.adjacency.indptr.astype(np.int64), graph.adjacency.indices.astype(np.uint32), lots)


@compiled
def _elect(start: NDArray[np.int64], neighbours: NDArray[np.uint32], lots: NDArray[np.int64]) -> NDArray:
    # An election weakens a voter by 1 / mean degree = nodes / ends. Counted in units of 1 / ends,
    # every vote is an integer and ties are exact.
    nodes, ends = len(lots), len(neighbours)
    power = np.full(nodes, ends)
    scores = np.zeros(nodes, np.int64)
    heap = [((start[node] - start[node + 1]) * ends, lots[node] * nodes + node) for node in range(nodes)]
    heapq.heapify(heap)
    while heap and heap[0][0] < 0:
        counted, ticket = heap[0]
        node = ticket % nodes
        voters, votes = neighbours[start[node] : start[node + 1]], 0
        for i in range(len(voters)):
            votes += power[voters[i]]
        if votes != -counted:  # Votes only fall, so a stale count is put right when it surfaces.
            heapq.heapreplace(heap, (-votes, ticket))
            continue
        scores[node], power[node] = len(heap), 0
        heapq.heappop(heap)
        for voter in voters:
            power[voter] = max(0, power[voter] - nodes)
    return scores
