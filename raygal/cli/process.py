"""How the command meets Ctrl-C, a limit on its memory, and a standard output that cannot be written."""

import io
import os
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from typing import Any

STDOUT = 1


def let_a_second_interrupt_kill() -> None:
    """The first Ctrl-C starts the clean-up. A second ends the process, where it would break into that."""

    def interrupt(*_: object) -> None:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
        raise KeyboardInterrupt

    if signal.getsignal(signal.SIGINT) != signal.SIG_IGN:  # as it is for a script's background job
        signal.signal(signal.SIGINT, interrupt)


def is_out_of_memory(error: Exception) -> bool:
    """Loading a library, starting a thread and torch each have an error of their own for it."""
    signs = ("failed to map segment", "can't start new thread", "can't allocate memory")
    return isinstance(error, MemoryError) or any(sign in str(error) for sign in signs)


class _Stdout(io.FileIO):
    def write(self, content: Any) -> int:
        try:
            return super().write(content)
        except OSError as error:
            error.filename = "standard output"
            raise


@contextmanager
def checked_output() -> Iterator[None]:
    """Within this block, what is printed is written in full, or OSError is raised.

    Python's own stream drops the rest of a short write under PYTHONUNBUFFERED, and is None if it was closed.
    """
    if sys.stdout is None:  # Writes to it fail, and no file that is opened later gets its number.
        os.dup2(os.open(os.devnull, os.O_RDONLY), STDOUT)
    buffer = io.BufferedWriter(_Stdout(STDOUT, "w", closefd=False))
    encoding = getattr(sys.stdout, "encoding", None)
    with (
        io.TextIOWrapper(buffer, encoding, "replace", line_buffering=True) as stream,
        redirect_stdout(stream),
    ):
        yield
