"""How central each node is."""

import math
from typing import Any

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
    # Unsigned indices spare each look-up its test for a negative one.
    return _elect(graph.adjacency.indptr.astype(np.uint64), graph.adjacency.indices.astype(np.uint32), lots)


@compiled
def _elect(start: NDArray[np.uint64], neighbours: NDArray[np.uint32], lots: NDArray[np.int64]) -> NDArray:
    """An election weakens a voter by 1 / mean degree = nodes / ends.

    Counted in units of 1 / ends, every vote is an integer and ties are exact. The nodes stand in a
    tournament in the order of their lots, and the left wins a tie. Votes only fall, so a node is counted
    again only when it leads.
    """
    nodes, ends = len(lots), len(neighbours)
    power, scores, unelected = np.full(nodes, ends), np.zeros(nodes, np.int64), nodes
    leaves, one = 2 ** math.ceil(math.log2(nodes + 1)), np.uint64(1)
    counted, winner = np.zeros(2 * leaves, np.int64), np.zeros(2 * leaves, np.uint32)  # 1 is the final

    def enter(node: int, votes: Any) -> None:
        match = np.uint64(leaves + lots[node])
        while match:
            counted[match], winner[match] = votes, node
            rival_votes, rival = counted[match ^ one], winner[match ^ one]
            node = rival if rival_votes + np.int64(match & one) > votes else node
            votes = max(votes, rival_votes)
            match >>= one

    for node in range(nodes):
        enter(node, np.int64(start[node + 1] - start[node]) * ends)
    while counted[1] > 0:
        node, votes = winner[1], 0
        for edge in range(start[node], start[node + 1]):
            votes += power[neighbours[edge]]
        if votes == counted[1]:
            scores[node], power[node], votes = unelected, 0, 0
            unelected -= 1
            for edge in range(start[node], start[node + 1]):
                power[neighbours[edge]] = max(0, power[neighbours[edge]] - nodes)
        enter(node, votes)
    return scores
