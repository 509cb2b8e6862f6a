"""Random streams that depend on a seed and a purpose, and on nothing else."""

from zlib import crc32

import numpy as np


def stream(seed: int, purpose: str) -> np.random.Generator:
    """The same numbers for the same arguments, and independent ones for another purpose."""
    return np.random.default_rng([seed, crc32(purpose.encode())])
