"""Fixed linear maps from (cells, rows in, width) to (cells, rows out, width).

Each has a `backward`, its transpose, which takes a gradient from its output to its input. One that can
be a first layer has a `layout`: the order in memory of its input's three axes that needs no copy.

|        | A matrix for each cell | One for all cells |
|--------|------------------------|-------------------|
| Sparse | `Blocks`               | `SharedSparse`    |
| Dense  | `Gathered`             | `SharedDense`     |
"""

from collections.abc import Sequence
from functools import cached_property, reduce

import numpy as np
import torch
from numpy.typing import NDArray
from scipy import sparse
from torch import Tensor

TILED = range(2**17, 2**24)  # entries of a dense matrix for which a tiled copy repays its time and memory
BAND = 1024  # rows of a dense factor that stay in a core's cache


class Sparse:
    """A sparse matrix on a device, to multiply dense ones.

    If it is `banded`, very long rows are cut into bands of columns, which are stacked, and whose products
    add up.
    """

    def __init__(self, matrix: sparse.csr_array, device: str, banded: bool = False) -> None:
        self.matrix, self.device, self.banded, self.bands = matrix, device, banded, 1
        height, width = matrix.shape
        if banded and width > 2 * BAND:
            bands = [matrix[:, start : start + BAND] for start in range(0, width, BAND)]
            columns = [band.indices + i * BAND for i, band in enumerate(bands)]
            matrix, self.bands = _stacked(bands, columns, height, width), len(bands)
        self.starts = torch.as_tensor(matrix.indptr, dtype=torch.int32, device=device)
        self.columns = torch.as_tensor(matrix.indices, dtype=torch.int32, device=device)
        self.values = torch.as_tensor(matrix.data, dtype=torch.float32, device=device)

    @cached_property
    def transposed(self) -> "Sparse":
        return Sparse(self.matrix.T.tocsr(), self.device, self.banded)

    def __matmul__(self, dense: Tensor) -> Tensor:
        # A weighted sum of rows is a sparse product, and this kernel is faster than torch.sparse's.
        product, *_ = torch.embedding_bag(
            dense.contiguous(),
            self.columns,
            self.starts,
            per_sample_weights=self.values,
            include_last_offset=True,
        )
        # Tensor.sum would choose its order by the width, which depends on the number of cells.
        return reduce(Tensor.add_, product.chunk(self.bands)) if self.bands > 1 else product

    def to_dense(self, shape: tuple[int, int], dtype: torch.dtype) -> Tensor:
        """Made on the device, and filled up to `shape` with zeros."""
        rows = torch.repeat_interleave(self.starts.diff(), output_size=len(self.columns))
        dense = torch.zeros(shape, dtype=dtype, device=self.device)
        return dense.index_put_((rows, self.columns), self.values.to(dtype))


class Dense:
    """(cells, height, depth) dense matrices, to multiply narrow ones.

    They stay the same in every epoch, so on a CPU oneDNN rearranges them once into the tiles that it reads.
    """

    def __init__(self, matrices: Tensor) -> None:
        self.matrices = matrices
        tiled = matrices.is_cpu and matrices[0].numel() in TILED and torch.backends.mkldnn.is_available()
        self.tiles = [torch.ops.mkldnn._reorder_linear_weight(matrix) for matrix in matrices if tiled]

    @cached_property
    def transposed(self) -> "Dense":
        return Dense(self.matrices.mT)

    def __matmul__(self, narrow: Tensor) -> Tensor:
        flat = narrow.mT.contiguous()  # Both libraries are far faster with few rows than with few columns.
        if not self.tiles:
            return torch.bmm(flat, self.matrices.mT).mT
        linear, pairs = torch.ops.mkldnn._linear_pointwise, zip(flat, self.tiles, strict=True)
        return torch.stack([linear(left, tiles, None, "none", [], "") for left, tiles in pairs]).mT


class Blocks:
    """A sparse matrix for each cell, padded to one `shape` and laid along a diagonal."""

    def __init__(self, blocks: Sequence[sparse.csr_array], shape: tuple[int, int], device: str) -> None:
        height, width = shape
        columns = [block.indices + cell * width for cell, block in enumerate(blocks)]
        self.matrix = Sparse(_stacked(blocks, columns, height, len(blocks) * width), device)

    def __call__(self, values: Tensor) -> Tensor:
        return (self.matrix @ values.flatten(0, 1)).view(len(values), -1, values.shape[2])

    def backward(self, gradient: Tensor) -> Tensor:
        return (self.matrix.transposed @ gradient.flatten(0, 1)).view(len(gradient), -1, gradient.shape[2])


class Gathered:
    """Each cell's own (cells, rows) of a dense matrix."""

    layout = (0, 2, 1)

    def __init__(self, matrix: Tensor, rows: NDArray) -> None:
        whole = len(rows) == 1 and np.array_equal(rows[0], np.arange(len(matrix)))
        self.rows = Dense(matrix[None] if whole else matrix[torch.as_tensor(rows, device=matrix.device)])

    def __call__(self, weights: Tensor) -> Tensor:
        return self.rows @ weights

    def backward(self, gradient: Tensor) -> Tensor:
        return self.rows.transposed @ gradient


class SharedSparse:
    """A chain of sparse matrices. The cells lie side by side, so each is read once for all of them."""

    layout = (1, 0, 2)

    def __init__(self, chain: Sequence[Sparse]) -> None:
        self.chain = chain

    def __call__(self, values: Tensor) -> Tensor:
        return _through(self.chain, values)

    def backward(self, gradient: Tensor) -> Tensor:
        return _through([matrix.transposed for matrix in reversed(self.chain)], gradient)


class Branched(SharedSparse):
    """A shared chain that starts with the features of `nodes`, and then a last matrix for each cell."""

    def __init__(
        self, chain: Sequence[Sparse], nodes: NDArray, lasts: Sequence[sparse.csr_array], height: int
    ) -> None:
        super().__init__(chain)
        device, width = chain[0].device, len(lasts) * lasts[0].shape[1]
        self.nodes = torch.as_tensor(nodes, device=device)
        columns = [last.indices * len(lasts) + cell for cell, last in enumerate(lasts)]
        self.last = Sparse(_stacked(lasts, columns, height, width), device)

    def __call__(self, weights: Tensor) -> Tensor:
        cells, _, width = weights.shape
        return (self.last @ super().__call__(weights).transpose(0, 1).flatten(0, 1)).view(cells, -1, width)

    def backward(self, gradient: Tensor) -> Tensor:
        cells, _, width = gradient.shape
        values = self.last.transposed @ gradient.flatten(0, 1)
        return super().backward(values.view(-1, cells, width).transpose(0, 1))


class SharedDense:
    """One dense matrix, in whose precision the cells are multiplied.

    `together` they make a single large product. Apart, each rounds as it would alone.
    """

    layout = (0, 2, 1)

    def __init__(self, matrix: Tensor, together: bool = True) -> None:
        self.matrix, self.together = matrix, together

    def __call__(self, values: Tensor) -> Tensor:
        return self._times(values, self.matrix.T)

    def backward(self, gradient: Tensor) -> Tensor:
        return self._times(gradient, self.matrix)

    def _times(self, values: Tensor, matrix: Tensor) -> Tensor:
        cells, _, width = values.shape
        if not self.together:
            return torch.bmm(values.mT, matrix.expand(cells, -1, -1)).mT
        return (values.mT.flatten(0, 1).to(matrix.dtype) @ matrix).view(cells, width, -1).mT


def _through(chain: Sequence[Sparse], values: Tensor) -> Tensor:
    cells, _, width = values.shape
    wide = values.transpose(0, 1).flatten(1).float()
    for matrix in chain:
        wide = matrix @ wide
    return wide.view(-1, cells, width).transpose(0, 1).to(values.dtype)


def _stacked(
    blocks: Sequence[sparse.csr_array], columns: Sequence[NDArray], height: int, width: int
) -> sparse.csr_array:
    """The blocks one below the other, each padded to `height`, with their entries moved to `columns`."""
    lengths = padded([np.diff(block.indptr) for block in blocks], height)
    starts = np.concatenate([[0], lengths.ravel().cumsum()])
    values = np.concatenate([block.data for block in blocks])
    return sparse.csr_array((values, np.concatenate(columns), starts), shape=(lengths.size, width))


def padded(rows: Sequence[NDArray], length: int) -> NDArray:
    """(cells, length): the rows, filled up with zeros."""
    table = np.zeros((len(rows), length), rows[0].dtype)
    for cell, row in enumerate(rows):
        table[cell, : len(row)] = row
    return table
