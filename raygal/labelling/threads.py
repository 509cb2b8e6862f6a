"""One thread for the linear algebra of `suggest` and `predict`.

Their products are small. A pool of threads spins at each of them until every thread has arrived, so one
other busy process makes the work tens of times slower.
"""

from collections.abc import Iterator
from contextlib import contextmanager

from threadpoolctl import threadpool_limits


@contextmanager
def one_thread() -> Iterator[None]:
    """The caller's limits are restored afterwards."""
    import sklearn  # noqa: F401  A limit reaches only loaded libraries, and this loads OpenMP and SciPy's BLAS.

    with threadpool_limits(1):
        yield
