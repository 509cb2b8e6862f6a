"""Receptive fields: the part of a graph that decides the outputs at some nodes, and nothing more."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from scipy import sparse
from torch import Tensor
from torch.nn.functional import pad

from raygal.graph import Graph, Nodes, once_per_graph
from raygal.measures.propagation import propagation_matrix
from raygal.models.fused.cuda import TILE
from raygal.models.fused.operators import (
    Blocks,
    Branched,
    Gathered,
    SharedDense,
    SharedSparse,
    Sparse,
    padded,
)

BANDED_DENSITY = 1 / 16  # Features this dense are multiplied in bands on a CPU.
DENSE_HOP_ENTRIES = 8192**2  # Beyond this, a sparse hop costs a GPU less than a dense one in bfloat16.
FLOAT32_SLOWDOWN = 16  # of a dense product, which then has no tensor cores
ALIGNED = 4  # A CPU's products round differently unless each cell's rows start at a multiple of this.

Hop = Blocks | SharedSparse | SharedDense


@dataclass(frozen=True)
class Reach:
    """A receptive field, from the first layer to the last."""

    nodes: list[Nodes]  # where each layer's output is needed
    hops: list[sparse.csr_array]  # S from each layer's nodes to the next one's


@dataclass(frozen=True)
class Field:
    """The receptive fields of a group of cells, on the device."""

    first: Gathered | SharedSparse | SharedDense  # weights -> S^hops X weights, at the first layer's nodes
    hops: Sequence[Hop]
    nodes: Sequence[Tensor] = ()  # for each layer, (cells, rows) or for all cells (rows,)


def reach(graph: Graph, targets: Nodes, n_layers: int, whole: bool = False) -> Reach:
    """Walk back from `targets`. With `whole`, the hidden layers cover every node, as batch norm needs."""
    nodes: list[Nodes] = [targets]
    hops: list[sparse.csr_array] = []
    for _ in range(n_layers - 1):
        hop, sources = _hop_into(graph, nodes[0], whole)
        hops.insert(0, hop)
        nodes.insert(0, sources)
    return Reach(nodes, hops)


def own_fields(
    graph: Graph, reaches: Sequence[Reach], rows: Sequence[int], hops: int, gathered: bool, device: str
) -> Field:
    """A field for each cell, with each layer padded to its number of `rows`."""
    nodes = [padded([cell.nodes[layer] for cell in reaches], size) for layer, size in enumerate(rows)]
    first: Gathered | Branched
    if gathered:
        first = Gathered(propagated(graph, hops, device), nodes[0])
    else:
        first = _branched(graph, [cell.nodes[0] for cell in reaches], rows[0], hops, device)
    blocks = [
        Blocks([cell.hops[layer] for cell in reaches], (rows[layer + 1], rows[layer]), device)
        for layer in range(len(rows) - 1)
    ]
    return Field(first, blocks, [torch.as_tensor(layer, device=device) for layer in nodes])


def dense_field(graph: Graph, shared: Reach, hops: int, device: str, dtype: torch.dtype) -> Field:
    """One field for all cells, as dense matrices."""
    sizes = [_dense_rows(len(nodes), dtype) for nodes in shared.nodes]
    nodes = [
        torch.as_tensor(padded([layer], size)[0], device=device)
        for layer, size in zip(shared.nodes, sizes, strict=True)
    ]
    features = propagated(graph, hops, device, dtype)
    everything = len(shared.nodes[0]) == graph.n_nodes
    return Field(
        SharedDense(features if everything else features[nodes[0]]),
        [_shared_hop(hop, (sizes[i + 1], sizes[i]), device, dtype) for i, hop in enumerate(shared.hops)],
        nodes,
    )


def whole_field(graph: Graph, n_layers: int, hops: int, device: str, gathered: bool) -> Field:
    """Every node for all cells, to predict with. It is made of matrices that are kept with the graph."""
    hop = _propagation(graph, device)
    first: SharedSparse | SharedDense
    if gathered and isinstance(graph.features, np.ndarray):
        first = SharedDense(propagated(graph, hops, device), together=False)
    else:
        first = SharedSparse([_features(graph, device), *[hop] * hops])
    return Field(first, [SharedSparse([hop])] * (n_layers - 1))


def whole_dense_field(graph: Graph, n_layers: int, hops: int, device: str, dtype: torch.dtype) -> Field:
    """The same for the dense path."""
    later = [_whole_hop(graph, device, dtype) for _ in range(n_layers - 1)]
    return Field(SharedDense(propagated(graph, hops, device, dtype)), later)


def padded_size(size: int, dtype: torch.dtype) -> int:
    """Of a dense matrix's columns, or of a cell's targets."""
    step = ALIGNED if dtype == torch.float32 else TILE
    return math.ceil(size / step) * step


def propagated(graph: Graph, hops: int, device: str, dtype: torch.dtype = torch.float32) -> Tensor:
    """S^hops X, dense and padded. It is large, so a graph keeps only the one that was last asked for."""
    key, kept = (hops, device, dtype), graph.memo.setdefault(propagated, {})
    if key not in kept:
        kept.clear()
        if isinstance(graph.features, np.ndarray):
            values = torch.as_tensor(graph.features, device=device)
        else:
            features = _sparse_features(graph)
            values = Sparse(features, device).to_dense(features.shape, torch.float32)
        for _ in range(hops):
            values = _propagation(graph, device) @ values
        height, width = values.shape
        padding = (0, padded_size(width, dtype) - width, 0, _dense_rows(height, dtype) - height)
        kept[key] = pad(values.to(dtype), padding) if any(padding) else values.to(dtype)
    return kept[key]


def _dense_rows(n_nodes: int, dtype: torch.dtype) -> int:
    """float32 gains nothing from tiles, and batch norm, which uses it, must see no rows but the nodes'."""
    return n_nodes if dtype == torch.float32 else padded_size(n_nodes, dtype)


def _branched(graph: Graph, rows: Sequence[Nodes], height: int, hops: int, device: str) -> Branched:
    """The cells share all but the last hop, in which their fields are smallest and overlap least."""
    # Where a band ends must not depend on a cell's pack-mates, so banded features keep all their rows.
    whole = _is_banded(graph, device)
    union = np.arange(graph.n_nodes) if whole and not hops else np.unique(np.concatenate(rows))
    last, nodes = _hop_into(graph, union, whole) if hops else (_identity(len(union)), union)
    chain: list[Sparse] = []
    for _ in range(hops - 1):
        hop, nodes = _hop_into(graph, nodes, whole)
        chain.insert(0, Sparse(hop, device))
    everything = len(nodes) == graph.n_nodes
    chain.insert(
        0, _features(graph, device) if everything else Sparse(_sparse_features(graph)[nodes], device)
    )
    return Branched(chain, nodes, [_rows_of(last, np.searchsorted(union, cell)) for cell in rows], height)


def _shared_hop(hop: sparse.csr_array, shape: tuple[int, int], device: str, dtype: torch.dtype) -> Hop:
    if shape[0] * shape[1] * (FLOAT32_SLOWDOWN if dtype == torch.float32 else 1) <= DENSE_HOP_ENTRIES:
        return SharedDense(Sparse(hop, device).to_dense(shape, dtype))
    starts = np.pad(hop.indptr, (0, shape[0] - hop.shape[0]), "edge")
    return SharedSparse([Sparse(sparse.csr_array((hop.data, hop.indices, starts), shape=shape), device)])


def _hop_into(graph: Graph, targets: Nodes, whole: bool = False) -> tuple[sparse.csr_array, Nodes]:
    """The rows of S for `targets`, without their empty columns, and the nodes that those columns are."""
    rows = _rows_of(propagation_matrix(graph), targets)
    needed = np.full(graph.n_nodes, whole)
    needed[rows.indices] = True
    sources = np.flatnonzero(needed)
    if not needed.all():
        columns = (needed.cumsum(dtype=np.int32) - 1)[rows.indices]
        rows = sparse.csr_array((rows.data, columns, rows.indptr), shape=(len(targets), len(sources)))
    return rows, sources


def _rows_of(matrix: sparse.csr_array, rows: Nodes) -> sparse.csr_array:
    return matrix if np.array_equal(rows, np.arange(matrix.shape[0])) else matrix[rows]


def _identity(size: int) -> sparse.csr_array:
    return sparse.eye_array(size, dtype=np.float32, format="csr")


def _is_banded(graph: Graph, device: str) -> bool:
    features = _sparse_features(graph)
    return device == "cpu" and features.nnz > BANDED_DENSITY * features.shape[0] * features.shape[1]


@once_per_graph
def _sparse_features(graph: Graph) -> sparse.csr_array:
    return _identity(graph.n_nodes) if graph.features is None else sparse.csr_array(graph.features)


@once_per_graph
def _features(graph: Graph, device: str) -> Sparse:
    return Sparse(_sparse_features(graph), device, _is_banded(graph, device))


@once_per_graph
def _propagation(graph: Graph, device: str) -> Sparse:
    return Sparse(propagation_matrix(graph), device)


@once_per_graph
def _whole_hop(graph: Graph, device: str, dtype: torch.dtype) -> Hop:
    size = _dense_rows(graph.n_nodes, dtype)
    return _shared_hop(propagation_matrix(graph), (size, size), device, dtype)
