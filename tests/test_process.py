"""The command in a process whose surroundings are at fault."""

import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path
from textwrap import dedent

import pytest

import raygal


@pytest.fixture
def shell(tmp_path):
    def shell(line):
        script = f'raygal() {{ "$0" -m raygal "$@"; }}; {line}'
        command = ["bash", "-c", script, sys.executable]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)

    return shell


SUGGEST = "raygal suggest karate --hide-labels -n 30 --ranker degree"


def test_results_that_do_not_fit_on_the_disk_are_an_error(shell):
    result = shell(f"raygal info karate; ulimit -f 1; PYTHONUNBUFFERED=1 {SUGGEST} > sheet.csv")
    assert (result.returncode, result.stderr) == (1, "Error: [Errno 27] File too large: 'standard output'\n")


def test_a_closed_standard_output_is_an_error_only_if_it_is_needed(shell):
    result = shell(f"{SUGGEST} >&-")
    assert (result.returncode, result.stderr.count("\n")) == (1, 1) and "standard output" in result.stderr
    assert shell(f"{SUGGEST} -o sheet.csv >&-").returncode == 0


def test_a_reader_that_has_left_gets_no_message():
    reader, writer = os.pipe()
    os.close(reader)
    result = subprocess.run([sys.executable, "-m", "raygal", "--help"], stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert (result.returncode, result.stderr) == (1, b"")


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces this limit")
def test_a_limit_on_memory_gives_a_message(shell):
    result = shell("ulimit -v 150000; OMP_NUM_THREADS=1 raygal info karate")
    assert result.returncode == 1 and "out of memory" in result.stderr and "Traceback" not in result.stderr


def test_a_second_interrupt_ends_the_clean_up_without_a_traceback():
    script = """
        import atexit, signal
        from raygal.cli import main, raygal

        @raygal.command()
        def work():
            atexit.register(signal.raise_signal, signal.SIGINT)
            signal.raise_signal(signal.SIGINT)

        signal.signal(signal.SIGINT, signal.default_int_handler)
        main()
    """
    result = subprocess.run([sys.executable, "-c", dedent(script), "work"], capture_output=True, text=True)
    assert (result.returncode, result.stderr.strip()) == (-signal.SIGINT, "Interrupted.")


def test_compiled_loops_run_where_no_folder_can_hold_their_cache(shell, tmp_path):
    """Files stand where the folders would be, since permissions do not stop root."""
    shutil.copytree(Path(raygal.__file__).parent, tmp_path / "raygal", ignore=lambda *_: ["__pycache__"])
    (tmp_path / "raygal/measures/__pycache__").touch()
    (tmp_path / "home").touch()
    result = shell(f"unset XDG_CACHE_HOME NUMBA_CACHE_DIR; HOME=$PWD/home {SUGGEST} --ranker voterank")
    assert result.stdout.splitlines()[1].startswith("33,17,"), result.stderr
