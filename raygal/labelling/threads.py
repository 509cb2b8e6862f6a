"""One thread for the linear algebra of `suggest` and `predict`.

Their products are small, and a pool of threads waits at each for its slowest thread. So threads gain nothing
on an idle machine, and beside one busy process they make the work tens of times slower.
"""

from collections.abc import Iterator
from contextlib import contextmanager

import scipy.linalg  # noqa: F401  A limit reaches only loaded libraries, and SciPy has a BLAS of its own.
from threadpoolctl import threadpool_limits


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """The caller's limits are restored afterwards. The fused trainer chooses torch's threads itself."""
    with threadpool_limits(1, user_api="blas"):
        yield
