"""The shape of a network. SGC is one layer that takes several hops, and GCN takes one hop in each layer."""

from dataclasses import dataclass
from itertools import pairwise

from raygal.graph import Graph


@dataclass(frozen=True)
class Architecture:
    hops: int  # taken by the first layer
    widths: tuple[int, ...]  # of each layer's output, ending with the classes

    def shapes(self, graph: Graph) -> list[tuple[int, int]]:
        """(in, out) of each layer's weights."""
        return list(pairwise([graph.n_features or graph.n_nodes, *self.widths]))
