"""Random streams that depend on a seed and a purpose, and on nothing else."""

from collections.abc import Callable, Sequence
from zlib import crc32

import numpy as np
from numpy.typing import NDArray


def stream(seed: int, purpose: str) -> np.random.Generator:
    """The same numbers for the same arguments, and independent ones for another purpose."""
    return np.random.default_rng([seed, crc32(purpose.encode())])


def per_seed(
    seeds: Sequence[int] | NDArray, draw: Callable[[int], NDArray]
) -> tuple[NDArray, NDArray[np.integer]]:
    """The stacked draws of the distinct `seeds`, and for each of `seeds` the position of its draw."""
    distinct, positions = np.unique(seeds, return_inverse=True)
    return np.stack([draw(seed) for seed in distinct.tolist()]), positions
