"""Dropout whose mask for a node depends on the seed, the rate, the step and the layer, and on nothing else.

Each node has a random key into a table of masks, and each step shifts all the keys. A node so gets
the same mask in any pack, in any mini-batch and on any device, for the price of one look-up.
"""

from collections.abc import Sequence
from copy import copy
from functools import lru_cache
from typing import NamedTuple
from zlib import crc32

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from raygal.models.fused.draws import stacked
from raygal.models.fused.operators import Sparse
from raygal.seeds import stream

MASKS = 4096
INPUT = -1  # the number of the features' layer


class Mask(NamedTuple):
    """One layer's dropout on some rows. It changes with each step."""

    table: Tensor  # (masks, width): 0, or the scale that keeps the mean
    keys: Tensor  # (draws, rows)
    shift: Tensor
    scale: Tensor  # (cells, 1, 1)
    draw_of: Tensor | None = None  # (cells,), if cells share draws; otherwise each has its own

    def draw(self) -> Tensor:
        """(draws, rows, width). Shared draws have their rows last in memory, like the dense path's values."""
        keys = (self.keys ^ self.shift).ravel()
        if self.draw_of is None:
            return self.table.index_select(0, keys).view(*self.keys.shape, -1)
        return self.table.T.index_select(1, keys).view(-1, *self.keys.shape).transpose(0, 1).contiguous().mT


class Dropout:
    def __init__(
        self,
        rates: Sequence[float],
        seeds: Sequence[int],
        shape: tuple[int, int],
        layers: Sequence[int],
        like: Tensor,
    ) -> None:
        """A rate and a seed for each cell, to mask (nodes, width) values of the type and device of `like`."""
        n_nodes, width = shape
        dropped = np.minimum(np.round(np.array(rates) * MASKS), MASKS - 1)
        distinct, table_of = np.unique(dropped, return_inverse=True)
        scales = (MASKS / (MASKS - distinct))[:, None, None].astype(np.float32)
        tables = (_ranks(width) >= distinct[:, None, None]) * scales
        self.table = torch.as_tensor(tables).flatten(0, 1).to(like)
        self.scale = torch.as_tensor(scales[table_of]).to(like)

        # Cells with the same seed and rate have the same draws.
        draws, draw_of = np.unique(np.column_stack([seeds, table_of]), axis=0, return_inverse=True)
        keys = stacked(_keys, draws[:, 0], width, (n_nodes,), like.device.type)
        self.keys = keys + MASKS * torch.as_tensor(draws[:, 1:]).to(keys)
        self.draw_of = torch.as_tensor(draw_of, device=like.device)
        # Tensors, so that a CUDA graph reads their new values.
        self.shifts = {layer: self.keys.new_zeros(()) for layer in layers}

    def begin_step(self, step: int) -> None:
        for layer, shift in self.shifts.items():
            shift.fill_(crc32(f"{step} {layer}".encode()) % MASKS)

    def mask(self, nodes: Tensor, layer: int) -> Mask:
        """For values whose rows belong to `nodes`, which are (cells, rows), or (rows,) for all cells."""
        if nodes.ndim == 1:
            return Mask(self.table, self.keys[:, nodes], self.shifts[layer], self.scale, self.draw_of)
        return Mask(self.table, self.keys[self.draw_of[:, None], nodes], self.shifts[layer], self.scale)

    def thin(self, matrix: Sparse, nodes: Tensor) -> Sparse:
        """One cell's feature matrix with its entries masked, and those of its transpose alike.

        The matrix has a row for each of `nodes`. The features' keys stand after the nodes' keys.
        """
        of_rows, of_columns = self.keys[0, nodes], self.keys[0, -matrix.matrix.shape[1] :]
        thinned = copy(matrix)
        thinned.transposed = copy(matrix.transposed)
        for side, rows, columns in (thinned, of_rows, of_columns), (thinned.transposed, of_columns, of_rows):
            keys = rows.repeat(side.bands).repeat_interleave(
                side.starts.diff(), output_size=len(side.columns)
            )
            mask = Mask(self.table, keys ^ columns[side.columns], self.shifts[INPUT], self.scale)
            side.values = side.values * mask.draw().ravel()
        return thinned


def _keys(seed: int, width: int, shape: tuple[int, ...]) -> NDArray[np.int32]:
    return stream(seed, f"dropout {width}").integers(MASKS, size=shape).astype(np.int32)


@lru_cache(maxsize=8)
def _ranks(width: int) -> NDArray[np.int64]:
    """(MASKS, width): each column is a permutation. A mask drops the units whose ranks are lowest."""
    return stream(0, "masks").permuted(np.tile(np.arange(MASKS)[:, None], width), axis=0)
