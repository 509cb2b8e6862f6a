"""A Ray of our own, which stays on this machine.

Left alone, Ray listens on every interface, opens a socket towards a public address to learn its own,
and asks the cloud metadata addresses where it runs.
"""

import logging
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from secrets import token_hex
from tempfile import TemporaryDirectory, gettempdir
from unittest.mock import patch

QUIET = {"RAY_USAGE_STATS_ENABLED": "0", "RAY_ENABLE_UV_RUN_RUNTIME_ENV": "0"}
LOOPBACK = {"RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0"}  # Despite its name, this holds on Linux too.
LONGEST_TEMP = 20  # Ray's sockets lie deep below its folder, and a socket's path is short.
_PROCESS_TOKEN = token_hex(32)


@contextmanager
def on_loopback() -> Iterator[None]:
    """A Ray started inside this block keeps to loopback, and keeps its files in a private folder."""
    parent = gettempdir() if len(gettempdir()) <= LONGEST_TEMP or not Path("/tmp").is_dir() else "/tmp"
    with (
        TemporaryDirectory(prefix="raygal-", dir=parent, ignore_cleanup_errors=True) as folder,
        patch.dict(os.environ, QUIET | LOOPBACK | {"RAY_TMPDIR": folder} | _token()),
        patch("ray._private.ray_constants.ENABLE_RAY_CLUSTER", False),  # in case Ray was imported before
        patch("ray._private.node.Node.start_api_server"),  # the process that asks, which has no switch
    ):
        yield


@contextmanager
def connected(address: str | None) -> Iterator[None]:
    """Join the cluster at `address`, or start a local Ray. One that the caller started is left alone."""
    with patch.dict(os.environ, QUIET if address else QUIET | LOOPBACK):
        import ray

        if ray.is_initialized():
            yield
        elif address:
            with ray.init(address, logging_level=logging.ERROR, log_to_driver=False):
                yield
        else:
            with on_loopback():
                try:
                    ray.init(
                        "local",
                        include_dashboard=False,
                        logging_level=logging.ERROR,
                        log_to_driver=False,
                        object_store_memory=2**27,  # Graphs and results travel through the store.
                    )
                    yield
                finally:
                    ray.shutdown()


def _token() -> dict[str, str]:
    """Ray keeps its token in ~/.ray. Where it cannot, this process has one of its own."""
    folder = Path.home() / ".ray"
    in_environment = {"RAY_AUTH_TOKEN", "RAY_AUTH_TOKEN_PATH"} & os.environ.keys()
    given = in_environment or os.access(folder / "auth_token", os.R_OK)
    writable = os.access(f"{folder if os.access(folder, os.F_OK) else folder.parent}/", os.W_OK)
    return {} if given or writable else {"RAY_AUTH_TOKEN": _PROCESS_TOKEN}
