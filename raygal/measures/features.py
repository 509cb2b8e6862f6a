"""The graph as rankers and models see it: features ready to use, and no labels."""

from dataclasses import replace

import numpy as np
from scipy import sparse

from raygal.graph import Graph, Matrix, once_per_graph


@once_per_graph
def blind_view(graph: Graph, features: str = "own", scaling: str | None = None) -> Graph:
    """`graph` without its labels, and with its "own" features scaled or with "identity" ones."""
    own = features == "own" and graph.features is not None
    scaled = scaled_features(graph, scaling) if own else None
    return replace(graph.without_labels(), features=scaled, feature_kind="scaled")


def scaled_features(graph: Graph, scaling: str | None = None) -> Matrix:
    """Counts get rows of unit length, or rows that "sum" to 1. Measurements are standardised."""
    assert graph.features is not None
    if graph.feature_kind == "scaled":
        return graph.features
    if graph.feature_kind == "measurements":
        return standardise(graph.features)
    counts = sparse.csr_array(graph.features)
    norms = abs(counts).sum(axis=1) if scaling == "sum" else np.sqrt(counts.power(2).sum(axis=1))
    values = counts.data / np.repeat(norms, np.diff(counts.indptr))
    return sparse.csr_array((values, counts.indices, counts.indptr), shape=counts.shape)


def standardise(columns: Matrix) -> Matrix:
    """Mean 0 and variance 1 in each column. A constant column becomes 0."""
    dense = (columns.toarray() if isinstance(columns, sparse.csr_array) else columns).astype(np.float64)
    spread = np.where(np.ptp(dense, axis=0) > 0, dense.std(axis=0), np.inf)
    return ((dense - dense.mean(axis=0)) / spread).astype(np.float32)
