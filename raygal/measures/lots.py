"""Random numbers that belong to a node's id, so that a node keeps its own when others join or leave."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from raygal.graph import EVERY_NODE, Graph, Nodes, once_per_graph
from raygal.seeds import stream


def lots(graph: Graph, purpose: str, seed: int = 0, nodes: Nodes | slice = EVERY_NODE) -> NDArray[np.uint64]:
    """64 random bits for each of `nodes`."""
    salt = stream(seed, purpose).integers(2**64, dtype=np.uint64)
    return pd.util.hash_array(_id_hashes(graph)[nodes] ^ salt)


def sample(graph: Graph, n: int, purpose: str, among: Nodes | None = None, seed: int = 0) -> Nodes:
    """Up to `n` nodes in random order, from the whole graph or from those in `among`."""
    among = np.arange(graph.n_nodes) if among is None else among
    drawn = lots(graph, purpose, seed, among)
    lowest = np.argpartition(drawn, n)[:n] if n < len(among) else np.arange(len(among))
    return among[lowest[drawn[lowest].argsort()]]


def random_signs(graph: Graph, width: int, purpose: str) -> NDArray[np.float32]:
    """(nodes, width), each 1 or -1."""
    bits = np.column_stack([lots(graph, purpose, part) for part in range(-(-width // 64))])
    return (2 * np.unpackbits(bits.view(np.uint8), axis=1, count=width).view(np.int8) - 1).astype(np.float32)


@once_per_graph
def _id_hashes(graph: Graph) -> NDArray[np.uint64]:
    return pd.util.hash_pandas_object(graph.ids, index=False, categorize=False).to_numpy()
