"""A graph: its edges, its nodes' features, and some labels."""

import json
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, wraps
from typing import Any, Concatenate, Literal, NamedTuple, ParamSpec, TypeAlias, TypeVar

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from scipy import sparse

from raygal.blocks import Block, BlockKind, Matrix, as_matrix, hash_arrays
from raygal.edge_table import EdgeTable, edge_table_of

Nodes: TypeAlias = NDArray[np.integer]
"""Positions in a graph's node order."""

Origin: TypeAlias = Literal["real", "generated", "louvain"]
"""Where the labels come from. The report never pools graphs of different origins."""

EVERY_NODE = slice(None)
UNLABELLED = -1
UNUSED, TRAIN, VALIDATION, TEST = range(4)


class Labels(NamedTuple):
    """Nodes, and the class index of each. On a multi-label graph, each has a row of ones and zeros."""

    nodes: Nodes
    classes: NDArray[np.integer]

    @property
    def multi_label(self) -> bool:
        return self.classes.ndim == 2

    @property
    def n_classes(self) -> int:
        """Up to the highest that occurs."""
        return self.classes.shape[1] if self.multi_label else int(self.classes.max()) + 1

    def targets(self, n_classes: int) -> NDArray[np.float32]:
        """(nodes, classes), with 1 where a node has a class."""
        marks = self.classes if self.multi_label else self.classes[:, None] == np.arange(n_classes)
        return marks.astype(np.float32)


NO_LABELS = Labels(np.empty(0, np.int64), np.empty(0, np.int64))


FORMAT_1_KINDS = {"words": "counts", "embedding": "measurements", "scaled": "scaled"}
"""How a lone block enters a graph's id, so that graphs and cells stored in format 1 keep their ids."""


@dataclass(frozen=True, eq=False, repr=False)
class Graph:
    """A graph's edges, its nodes' features, and the labels that it has.

    `raygal.load` reads one, and `Graph.build` makes one from arrays. Every array has its nodes in the order
    of `ids`, which are sorted, shorter ones first, so the order of a file changes nothing.

    >>> from raygal import Graph
    >>> graph = Graph.build("path", ["b", "a", "c"], edges=[(0, 1), (0, 2)], labels=[None, "red", "blue"])
    >>> graph.ids.tolist(), graph.degrees.tolist()
    (['a', 'b', 'c'], [1, 2, 1])
    >>> graph.classes, graph.labels.tolist()
    (('red', 'blue'), [0, -1, 1])
    """

    name: str
    ids: pd.Index  # (nodes,) text
    adjacency: sparse.csr_array  # (nodes, nodes) ones, symmetric, with an empty diagonal
    blocks: tuple[Block, ...]  # the features
    # (nodes,) index into `classes`, or UNLABELLED. If `multi_label`: (nodes, classes) of 1, 0 or UNLABELLED.
    labels: NDArray[np.signedinteger]
    classes: tuple[str, ...]
    # UNUSED, TRAIN, VALIDATION or TEST: (nodes,), or (nodes, folds) if several splits were published.
    public_split: NDArray[np.int8] | None = None
    edge_table: EdgeTable | None = None  # None if the edges have neither a direction nor columns
    scaling: str | None = None  # how `features` scales a lone block: see `as_matrix`
    columns: pd.DataFrame | None = None  # (nodes, any) text that helps a person recognise a node
    origin: Origin = "real"
    about: dict[str, Any] = field(default_factory=dict)  # facts for people, as JSON: credit, settings
    memo: dict[Hashable, Any] = field(default_factory=dict, init=False)

    @classmethod
    def build(
        cls,
        name: str,
        ids: int | Sequence[str] | NDArray[Any] | pd.Index,
        edges: ArrayLike,
        *,
        directed: bool = False,
        edge_columns: Mapping[str, ArrayLike] | None = None,
        blocks: Sequence[Block] = (),
        features: Any = None,
        feature_kind: BlockKind = "words",
        labels: Any = None,
        public_split: NDArray[np.int8] | None = None,
        columns: pd.DataFrame | None = None,
        origin: Origin = "real",
        about: dict[str, Any] | None = None,
    ) -> "Graph":
        """Put a graph in canonical form.

        `ids` are distinct texts, or a number of nodes to be named "0", "1", ...
        `edges` is (edges, 2) positions in `ids`, and `edge_columns` have a number for each of them.
        The other arrays have a row per id. `features` is short for one more block, of `feature_kind`.
        `labels` holds class names, with None where the class is unknown. If a node may have several
        classes, it is (nodes, classes) ones and zeros, with a row of NaN or -1 where they are unknown.
        """
        index = pd.RangeIndex(ids).astype(str) if isinstance(ids, int) else pd.Index(ids, dtype=str)
        order = _canonical_order(index)
        position = np.argsort(order).astype(np.int32)
        numbered, classes = _number_classes([None] * len(index) if labels is None else labels)
        ends = position[np.asarray(edges, np.int32).reshape(-1, 2)]
        adjacency = simple_adjacency(ends, len(index))
        given = [*blocks, *([] if features is None else [Block("features", feature_kind, features)])]
        return cls(
            name=name,
            ids=index[order],
            adjacency=adjacency,
            blocks=canonical_blocks([block.rows(order) for block in given]),
            edge_table=edge_table_of(ends, directed, edge_columns or {}, adjacency),
            labels=numbered[order],
            classes=classes,
            public_split=None if public_split is None else public_split[order].astype(np.int8),
            columns=None if columns is None else columns.iloc[order].reset_index(drop=True),
            origin=origin,
            about=about or {},
        )

    @property
    def n_nodes(self) -> int:
        return len(self.ids)

    @property
    def n_edges(self) -> int:
        return int(self.adjacency.nnz) // 2

    @cached_property
    def features(self) -> Matrix | None:
        """(nodes, features): all blocks as one matrix. None stands for the identity matrix."""
        return as_matrix(self.blocks, self.scaling)

    @property
    def has_features(self) -> bool:
        """Whether `features` is a matrix, without the cost of building it."""
        return any(block.encoded.shape[1] for block in self.blocks)

    @property
    def n_features(self) -> int:
        return 0 if self.features is None else int(self.features.shape[1])

    @cached_property
    def degrees(self) -> NDArray[np.int64]:
        return np.diff(self.adjacency.indptr).astype(np.int64)

    def edges(self) -> NDArray[np.int32]:
        """(edges, 2): each edge once, its lower end first, sorted."""
        upper = sparse.triu(self.adjacency, format="coo")
        return np.column_stack(upper.coords).astype(np.int32, copy=False)

    @property
    def multi_label(self) -> bool:
        """Whether a node may have several classes."""
        return self.labels.ndim == 2

    @property
    def labelled(self) -> NDArray[np.bool_]:
        return (self.labels[:, 0] if self.multi_label else self.labels) != UNLABELLED

    @cached_property
    def label_counts(self) -> dict[str, Any]:
        """The labelled nodes: in all, in each class, and in each role of each public split."""
        labels, split = self.labels[self.labelled], self.public_split
        sizes = labels.sum(0) if self.multi_label else np.bincount(labels, minlength=len(self.classes))
        folds: Any = [] if split is None else split.reshape(self.n_nodes, -1)[self.labelled].T
        return {
            "labelled": len(labels),
            "multi_label": self.multi_label,
            "class_sizes": sizes.tolist(),
            "folds": [np.bincount(roles, minlength=4).tolist() for roles in folds],
        }

    def labels_of(self, nodes: Nodes) -> Labels:
        return Labels(nodes, self.labels[nodes].astype(np.int64))

    def without_labels(self) -> "Graph":
        """The graph as rankers and models may see it."""
        hidden = np.full(self.n_nodes, UNLABELLED, np.int32)
        return replace(self, labels=hidden, classes=(), columns=None, about={})

    @cached_property
    def id(self) -> str:
        """A hash of everything in the graph that can decide a result. The name is no part of it."""
        arrays: list[Any] = [self.edges(), self.labels, self.public_split]
        if not self.blocks:
            features, arrays = ["counts", 0], [*arrays, None]
        elif len(self.blocks) == 1 and (kind := FORMAT_1_KINDS.get(self.blocks[0].kind)):
            features, arrays = [kind, self.n_features], arrays + self.blocks[0].arrays()
        else:
            features = [block.digest for block in self.blocks]
        if self.edge_table is not None:
            arrays.append(self.edge_table.row_hashes().sum())  # A sum is the same in any order of the rows.
        header = json.dumps([self.classes, *features]) + json.dumps(self.ids.tolist())
        return hash_arrays(header.encode(), arrays)

    def __repr__(self) -> str:
        return (
            f"Graph({self.name!r}: {self.n_nodes} nodes, {self.n_edges} edges, "
            f"{self.n_features} features, {len(self.classes)} classes)"
        )


def simple_adjacency(edges: NDArray[np.int32], n_nodes: int) -> sparse.csr_array:
    """The symmetric matrix of ones for (edges, 2) pairs, without loops or repeats."""
    source, target = edges[edges[:, 0] != edges[:, 1]].T
    one_way = sparse.csr_array((np.ones(len(source), bool), (source, target)), shape=(n_nodes, n_nodes))
    adjacency = (one_way + one_way.T).astype(np.float32)
    adjacency.sort_indices()
    return adjacency


def canonical_blocks(blocks: Sequence[Block]) -> tuple[Block, ...]:
    """Sorted by their values, so that neither the order nor the names of a table's columns matter."""
    return tuple(sorted(blocks, key=lambda block: block.digest) if len(blocks) > 1 else blocks)


def _number_classes(labels: Any) -> tuple[NDArray[np.signedinteger], tuple[str, ...]]:
    """`Graph.labels` and `Graph.classes`. The columns of a DataFrame name its classes."""
    if getattr(labels, "ndim", 1) == 2:
        table = pd.DataFrame(labels)
        marks = table.to_numpy(np.float32)
        known = (marks >= 0).all(axis=1, keepdims=True)
        return np.where(known, marks > 0, UNLABELLED).astype(np.int8), tuple(map(str, table.columns))
    names = pd.Series(labels, dtype=object).map(str, na_action="ignore")
    classes = pd.Index(names.dropna().unique(), dtype=str)
    classes = classes[_canonical_order(classes)]
    return classes.get_indexer(names).astype(np.int32), tuple(classes)


def _canonical_order(texts: pd.Index) -> Nodes:
    """Shorter texts first, then by code point, which puts plain numbers in numeric order."""
    alphabetical = texts.argsort()
    return alphabetical[np.argsort(texts.str.len().to_numpy()[alphabetical], kind="stable")]


P = ParamSpec("P")
R = TypeVar("R")


def once_per_graph(function: Callable[Concatenate[Graph, P], R]) -> Callable[Concatenate[Graph, P], R]:
    """Keep the result for as long as the graph lives. Callers must not change it in place."""

    @wraps(function)
    def remembered(graph: Graph, /, *args: P.args, **kwargs: P.kwargs) -> R:
        key = (function, args, tuple(kwargs.items()))
        if key not in graph.memo:
            graph.memo[key] = function(graph, *args, **kwargs)
        return graph.memo[key]

    return remembered
