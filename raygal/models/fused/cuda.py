"""Two ways to spare a GPU its overheads: fewer passes over memory, and fewer launches."""

from collections.abc import Callable
from functools import cache
from typing import Any

import torch
from torch import Tensor

TILE = 64  # A GPU is fastest when the sizes of its matrices are multiples of this.
COMPILER_OPTIONS: dict[str, Any] = {
    "coordinate_descent_tuning": True,
    "unroll_reductions_threshold": 33,  # A softmax over up to 32 classes is written out.
    "online_softmax": False,
}


@cache
def in_one_pass(function: Callable[..., Any]) -> Callable[..., Any]:
    """An elementwise function, with its operations compiled into one pass over tensors of any size."""
    # A machine without a C compiler cannot compile, and then runs the function as it is.
    settings = torch._dynamo.config.patch(suppress_errors=True, recompile_limit=32)
    return settings(torch.compile(function, dynamic=True, options=COMPILER_OPTIONS))


def in_tiles(function: Callable[..., Any]) -> Callable[..., Any]:
    """`in_one_pass` for a function from (any, width, *rows) tensors to such tensors.

    The rows are cut into tiles. Knowing the width and a tile's size, the compiler reads many values at once.
    """

    def tiled(argument: Tensor | None) -> Tensor | None:
        if argument is None or argument.ndim < 3:
            return argument
        argument = argument.unflatten(2, (-1, min(TILE, argument.shape[2])))
        torch._dynamo.mark_static(argument, [1, 3])
        return argument

    return lambda *arguments: [result.flatten(2) for result in in_one_pass(function)(*map(tiled, arguments))]


class Replayed:
    """Calls a function once, and from then on replays its kernels as one CUDA graph.

    The function may only change tensors in place, and must not wait for the device.
    """

    def __init__(self, function: Callable[[], None]) -> None:
        self.function = function
        self.graph: torch.cuda.CUDAGraph | None = None

    def __call__(self) -> None:
        if self.graph is not None:
            self.graph.replay()
            return
        # torch.cuda.graph would collect garbage and empty the allocator, which takes longer than a pack.
        stream, first = _first_capture()
        self.graph = torch.cuda.CUDAGraph()
        stream.wait_stream(torch.cuda.current_stream())
        with torch.cuda.stream(stream):
            self.function()
            self.graph.capture_begin(first.pool())
            try:
                self.function()
            finally:
                self.graph.capture_end()
        torch.cuda.current_stream().wait_stream(stream)


@cache
def _first_capture() -> tuple[torch.cuda.Stream, torch.cuda.CUDAGraph]:
    """All graphs share a stream and a pool of memory. A pool lasts only while one of its graphs does."""
    stream, graph = torch.cuda.Stream(), torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph, stream=stream):
        torch.zeros((), device="cuda")
    return stream, graph
