"""What a sheet records about an audit row, so that an interval is claimed only for the nodes behind it."""

import hashlib
import json
import re
from typing import NamedTuple

from raygal.graph import Graph, once_per_graph


class Draw(NamedTuple):
    """The nodes that an audit was drawn from. A field is None if the sheet does not say."""

    candidates: int | None = None  # the nodes that could have been drawn
    graph_nodes: int | None = None
    node_set: str | None = None  # a hash of the graph's ids at the time


@once_per_graph
def node_set(graph: Graph) -> str:
    return hashlib.sha256(json.dumps(graph.ids.tolist()).encode()).hexdigest()[:8]


def audit_reason(graph: Graph, candidates: int) -> str:
    """The text in the column "why"."""
    drawn = f"drawn at random from {candidates} of {graph.n_nodes} nodes"
    return f"audit: {drawn} to measure accuracy (node set {node_set(graph)})"


def read_reason(reason: str) -> Draw | None:
    """None unless the row is an audit row."""
    if not reason.lower().startswith("audit"):
        return None
    found = re.search(r"from (\d+) of (\d+) nodes .*\(node set (\w+)\)", reason)
    return Draw(int(found[1]), int(found[2]), found[3]) if found else Draw()
