"""Views of a node's features, and of its neighbours' features."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.special import expit

from raygal.blend.priors import PRIORS
from raygal.blend.view import NarrowView, WideView
from raygal.blocks import Block, Matrix, standardise
from raygal.graph import Graph, once_per_graph
from raygal.measures.embedding import (
    Points,
    diffuse,
    kernel_pca,
    squared_norms,
    truncated_svd,
    unit_rows,
    unit_variance,
    weighted_pca,
)
from raygal.measures.propagation import neighbour_mean, propagation_matrix
from raygal.seeds import stream

WIDTH, CONTENT_WIDTH, LENGTH_WIDTH = 64, 96, 8
FEW_COLUMNS = 32  # Up to here distances mean something, and a kernel on them draws curved borders.
NORM_PROBES = 32
LENGTH_OUTLIER = 3  # in standard deviations


class Content(NamedTuple):
    """The blocks of one sort, side by side."""

    name: str
    share: float  # of the prior that goes to features
    matrix: Matrix  # rows of length 1, on average

    @property
    def few_columns(self) -> bool:
        return isinstance(self.matrix, np.ndarray) and self.matrix.shape[1] <= FEW_COLUMNS


@once_per_graph
def contents(graph: Graph) -> list[Content]:
    """Words, embeddings and a table's columns are kept apart, so that the labels can weigh each."""
    sorts: dict[str, list[Matrix]] = {"words": [], "embedding": [], "table": []}
    for block in graph.blocks:
        if block.encoded.shape[1]:
            sorts[_sort(block)].append(block.encoded)
    shares = {name: PRIORS.embedding_share if name == "embedding" else 1 for name in sorts if sorts[name]}
    total = sum(shares.values())
    return [Content(name, share / total, _joined(name, sorts[name])) for name, share in shares.items()]


def narrow_views(graph: Graph, content: Content) -> Iterator[NarrowView]:
    """The more alike neighbours' features are, the more of the prior goes to the diffused views."""
    name, share, matrix = content
    if content.few_columns:
        yield NarrowView(f"linear {name}", PRIORS.linear, matrix)
        points = kernel_pca(graph, matrix, WIDTH, gamma=0.5)
    else:
        points = unit_rows(truncated_svd(graph, matrix, CONTENT_WIDTH))
    own = weighted_pca(points, WIDTH, PRIORS.feature_power)
    trust = expit((neighbour_correlation(graph, own[:, :8]) - PRIORS.alike) / PRIORS.alike_spread)

    def prior(by_trust: tuple[float, float]) -> float:
        return share * float(np.interp(trust, (0, 1), by_trust))

    yield NarrowView(f"own {name}", prior(PRIORS.own), own)
    yield from diffused_views(graph, name, points, prior(PRIORS.diffused), WIDTH, PRIORS.feature_power)
    if name == "words":  # Rows of unit length no longer show how many words a node has.
        n_words = np.diff(sparse.csr_array(matrix).indptr)
        length = standardise(np.log1p(n_words)[:, None]).clip(-LENGTH_OUTLIER, LENGTH_OUTLIER)
        yield NarrowView("length", prior(PRIORS.length), kernel_pca(graph, length, LENGTH_WIDTH, gamma=0.5))


def diffused_views(
    graph: Graph, name: str, points: Points, prior: float, width: int, power: float
) -> Iterator[NarrowView]:
    diffused = weighted_pca(unit_rows(diffuse(graph, points)), width, power)
    yield NarrowView(f"diffused {name}", (1 - PRIORS.curved_share) * prior, diffused)
    yield NarrowView(
        f"curved {name}", PRIORS.curved_share * prior, kernel_pca(graph, diffused, WIDTH, gamma=1)
    )


def wide_views(graph: Graph, content: Content) -> Iterator[WideView]:
    """X, and S X with rows of about unit length. Their lengths are estimated by a random projection."""
    name, share, matrix = content
    if content.few_columns:
        return
    yield WideView(f"whole {name}", share * PRIORS.whole, matrix)
    if graph.n_edges:
        probes = stream(0, "row lengths").standard_normal((matrix.shape[1], NORM_PROBES), np.float32)
        squares = squared_norms(propagation_matrix(graph) @ (matrix @ probes)) / NORM_PROBES
        scaled = sparse.diags_array(np.maximum(squares, 1e-6) ** -0.5) @ propagation_matrix(graph)
        yield WideView(f"neighbours' {name}", share * PRIORS.whole, scaled, matrix)


def neighbour_correlation(graph: Graph, points: Points) -> float:
    """How well a node's row predicts its neighbours' mean: 1 if they are equal, 0 if they are unrelated."""
    centred = points - points.mean(axis=0)
    return float((neighbour_mean(graph, centred) * centred).sum() / ((centred**2).sum() or 1))


def _sort(block: Block) -> str:
    if block.kind in ("numbers", "categories"):
        return "table"
    return "words" if sparse.issparse(block.encoded) else "embedding"


def _joined(name: str, parts: list[Matrix]) -> Matrix:
    if name == "words" or sum(part.shape[1] for part in parts if sparse.issparse(part)) > CONTENT_WIDTH:
        matrix = sparse.hstack([sparse.csr_array(part) for part in parts], format="csr")
        lengths = np.sqrt(matrix.power(2).sum(axis=1))
        return sparse.diags_array(1 / np.maximum(lengths, 1e-6)) @ matrix
    return unit_variance(np.hstack([p.toarray() if isinstance(p, sparse.csr_array) else p for p in parts]))
