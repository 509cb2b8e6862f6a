"""Each inner loop against what this machine can do, and VoteRank against networkx."""

from collections.abc import Callable

import networkx as nx
import numpy as np
import torch

from benchmarks.measuring import table, timed, times
from raygal.measures.centrality import voterank
from raygal.measures.propagation import propagation_matrix
from raygal.models.fused.adam import CpuAdam
from raygal.models.fused.grouping import SHARED_COLUMNS
from raygal.models.fused.operators import Gathered, Sparse
from raygal.sources import catalogue


def rate(work: float, function: Callable[[], object]) -> float:
    """Billions of units of `work` a second, at the best of ten rounds."""
    repeats = max(1, round(0.1 / max(timed(function)[0], 1e-5)))
    return (
        work
        * repeats
        / min(timed(lambda: [function() is None for _ in range(repeats)])[0] for _ in range(10))
        / 1e9
    )


def sparse_rate(matrix: Sparse) -> float:
    right, left = (torch.randn(size, SHARED_COLUMNS) for size in matrix.matrix.shape[::-1])
    return rate(4 * matrix.matrix.nnz * SHARED_COLUMNS, lambda: (matrix @ right, matrix.transposed @ left))


def dense_rate(n_rows: int, n_features: int, width: int) -> float:
    rows = Gathered(torch.randn(n_rows, n_features), np.arange(n_rows)[None])
    weights = torch.randn(1, width, n_features).mT
    gradient = torch.randn(1, width, n_rows).mT
    return rate(4 * n_rows * n_features * width, lambda: (rows(weights), rows.backward(gradient)))


def adam_rate(size: int) -> float:
    """A step reads four arrays and writes three."""
    weights, gradient = torch.randn(2, 1, size // 16, 16)
    adam = CpuAdam([weights], torch.tensor([0.01]), [torch.tensor([5e-4])])
    adam.begin_step(0)
    return rate(7 * 4 * size, lambda: adam.step([gradient]))


def main(device: str) -> str:
    square, (large, other) = torch.randn(1024, 1024), torch.randn(2, 2**25)
    flops = max(rate(2 * 1024**3, lambda: square @ square), dense_rate(1024, 1024, 1024))  # BLAS and oneDNN
    bandwidth = rate(12 * 2**25, lambda: large.add_(other))
    cora, photo = catalogue.read("cora"), catalogue.read("amazon-photo")
    arithmetic = {
        "Sparse X W, Cora": sparse_rate(Sparse(cora.features, "cpu")),
        "Sparse X W, Amazon-Photo": sparse_rate(Sparse(photo.features, "cpu", banded=True)),
        "One hop, Amazon-Photo": sparse_rate(Sparse(propagation_matrix(photo), "cpu")),
        "Dense rows, SGC on Amazon-Photo at 20%": dense_rate(1530, 745, 8),
        "Dense rows, GCN on Amazon-Photo": dense_rate(3000, 745, 16),
    }
    rows = [[name, f"{speed:.0f} GFLOP/s", f"{speed / flops:.0%}"] for name, speed in arithmetic.items()]
    speed = adam_rate(30_000_000)
    rows.append(["Adam, on 30 million weights", f"{speed:.0f} GB/s", f"{speed / bandwidth:.0%}"])

    voterank(cora, 0)  # Load the compiled loop.
    ours = timed(lambda: [voterank(cora, seed) for seed in range(1, 101)])[0] / 100
    network = nx.from_scipy_sparse_array(cora.adjacency)
    theirs, elected = timed(lambda: nx.voterank(network))
    if (-voterank(cora, 0)).argsort()[:10].tolist() != elected[:10]:
        raise SystemExit("raygal and networkx elect different nodes.")
    race = ["VoteRank on Cora, against networkx", f"{1e3 * ours:.1f} / {1e3 * theirs:,.0f} ms"]
    return "\n\n".join(
        [
            f"One core reaches {flops:.0f} GFLOP/s on a large dense product, and moves {bandwidth:.0f} GB/s.",
            table(["Inner loop, forward and backward", "Speed", "Share of the limit"], rows),
            table(
                ["Measure", "CPU time", "Result"],
                [[*race, f"**{times(theirs / ours)}**"]],
            ),
        ]
    )
