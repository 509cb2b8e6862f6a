"""Loops compiled by numba."""

from collections.abc import Callable
from typing import Any

from numba import njit


def compiled(function: Callable[..., Any]) -> Any:
    """Kept on disk, or compiled in each process if neither the package nor the home folder is writable.

    A division by zero gives infinity, as in NumPy. Checking for it would keep a loop from being vectorised.
    """
    try:
        return njit(cache=True, error_model="numpy")(function)
    except RuntimeError:
        return njit(error_model="numpy")(function)
