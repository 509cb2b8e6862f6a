"""Loops compiled by numba."""

from collections.abc import Callable
from typing import Any

from numba import njit


def compiled(function: Callable[..., Any]) -> Any:
    """Kept on disk, or compiled in each process if neither the package nor the home folder is writable."""
    try:
        return njit(cache=True)(function)
    except RuntimeError:
        return njit(function)
