"""Adam (Kingma and Ba 2015), with a learning rate and a weight decay for each cell.

    g <- gradient + decay w
    m <- m + (1 - beta1) (g - m)
    v <- beta2 v + (1 - beta2) g^2
    w <- w - lr c m / (sqrt(v) + epsilon_hat)

At step t, c = sqrt(1 - beta2^t) / (1 - beta1^t) and epsilon_hat = epsilon sqrt(1 - beta2^t).
torch.optim.Adam gives the same, but takes one learning rate for a whole tensor.
"""

import math
from collections.abc import Sequence

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from raygal.measures.compiling import compiled
from raygal.models.fused.cuda import in_one_pass

BETA1, BETA2, EPSILON = 0.9, 0.999, 1e-8
STRETCH = 512  # values that the CPU's inner loop takes at a time, at least


class Adam:
    """By tensor operations, on any device."""

    def __init__(
        self,
        parameters: Sequence[Tensor],
        lr: Tensor,
        decays: Sequence[Tensor],
        rounded: Tensor | None = None,
        compile: bool = False,
    ) -> None:
        """`parameters` are (cells, any, any). `lr`, and each parameter's decay, are (cells,).

        `rounded` is a copy of the first parameter in half precision, which each step brings up to date.
        """
        self.orders = [_memory_order(parameter) for parameter in parameters]
        self.states = []  # w, m and v as (any, cells, any), and then lr and decay
        for parameter, order, decay in zip(parameters, self.orders, decays, strict=True):
            outer = math.prod(parameter.shape[axis] for axis in order[: order.index(0)])
            w = parameter.permute(order).view(outer, len(parameter), -1)
            self.states.append((w, torch.zeros_like(w), torch.zeros_like(w), lr[:, None], decay[:, None]))
        self.copies: list[Tensor | None] = [None] * len(parameters)
        if rounded is not None:
            self.copies[0] = rounded.permute(self.orders[0]).view(self.states[0][0].shape)
        # Tensors, so that a CUDA graph reads their new values.
        self.c, self.epsilon_hat = lr.new_zeros(()), lr.new_zeros(())
        self.update = in_one_pass(_update_tensors) if compile else _update_tensors

    def begin_step(self, step: int) -> None:
        """Steps count from 0."""
        root = math.sqrt(1 - BETA2 ** (step + 1))
        self.c.fill_(root / (1 - BETA1 ** (step + 1)))
        self.epsilon_hat.fill_(EPSILON * root)

    def step(self, gradients: Sequence[Tensor]) -> None:
        for gradient, order, state, copy in zip(
            gradients, self.orders, self.states, self.copies, strict=True
        ):
            laid_out = gradient.permute(order).reshape(state[0].shape)
            self.update(laid_out, *state, self.c, self.epsilon_hat, copy)


class CpuAdam(Adam):
    """In one pass over memory. The tensor operations would take a CPU longer than the products do."""

    def __init__(self, parameters: Sequence[Tensor], lr: Tensor, decays: Sequence[Tensor]) -> None:
        super().__init__(parameters, lr, decays)
        self.arrays = []
        for w, m, v, *rates in self.states:
            # Each cell is a row, unless the cells lie side by side. Then their rates repeat along one row.
            rows, repeats = (w.shape[1], 1) if len(w) == 1 else (1, w.shape[2])
            patterns = [rate.numpy().repeat(repeats).reshape(rows, -1) for rate in rates]
            stretched = [np.tile(pattern, math.ceil(STRETCH / pattern.shape[1])) for pattern in patterns]
            self.arrays.append((*(tensor.numpy().reshape(rows, -1) for tensor in (w, m, v)), *stretched))

    def step(self, gradients: Sequence[Tensor]) -> None:
        c, epsilon_hat = np.float32(self.c.item()), np.float32(self.epsilon_hat.item())
        for gradient, order, arrays in zip(gradients, self.orders, self.arrays, strict=True):
            laid_out = np.ascontiguousarray(gradient.numpy().transpose(order))
            _update_arrays(laid_out.reshape(arrays[0].shape), *arrays, c, epsilon_hat)


def _memory_order(tensor: Tensor) -> list[int]:
    """Its axes from the outermost to the innermost."""
    return sorted(range(tensor.ndim), key=lambda axis: (tensor.shape[axis] > 1, -tensor.stride()[axis]))


def _update_tensors(
    gradient: Tensor,
    w: Tensor,
    m: Tensor,
    v: Tensor,
    lr: Tensor,
    decay: Tensor,
    c: Tensor,
    epsilon: Tensor,
    copy: Tensor | None,
) -> None:
    g = torch.addcmul(gradient, decay, w)
    m.lerp_(g, 1 - BETA1)
    v.lerp_(g.square_(), 1 - BETA2)
    w.addcmul_(m / v.sqrt().add_(epsilon), lr * c, value=-1)
    if copy is not None:
        copy.copy_(w)


@compiled
def _update_arrays(
    gradients: NDArray,
    weights: NDArray,
    means: NDArray,
    squares: NDArray,
    lrs: NDArray,
    decays: NDArray,
    c: np.float32,
    epsilon: np.float32,
) -> None:
    stretch = lrs.shape[1]
    for row in range(len(weights)):
        lr, decay = lrs[row], decays[row]
        for start in range(0, weights.shape[1], stretch):
            part = slice(start, start + stretch)
            gradient, w, m, v = gradients[row, part], weights[row, part], means[row, part], squares[row, part]
            for i in range(len(w)):
                g = gradient[i] + decay[i] * w[i]
                mean = m[i] + np.float32(1 - BETA1) * (g - m[i])
                square = v[i] + np.float32(1 - BETA2) * (g * g - v[i])
                w[i] -= lr[i] * c * mean / (np.sqrt(square) + epsilon)
                m[i], v[i] = mean, square
