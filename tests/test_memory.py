import resource

import psutil
import pytest

from raygal import memory


@pytest.mark.parametrize(("limit", "capped"), [("3000000\n", True), ("max\n", False)])
def test_a_containers_limit_counts_but_its_file_cache_does_not(tmp_path, monkeypatch, limit, capped):
    (tmp_path / "max").write_text(limit)
    (tmp_path / "stat").write_text("anon 1000000\nfile 1900000\n")
    monkeypatch.setattr(memory, "CONTROL_GROUPS", [(tmp_path / "max", tmp_path / "stat", "anon")])
    assert memory.available_memory() == 2_000_000 if capped else memory.available_memory() > 3_000_000


@pytest.mark.skipif(not psutil.LINUX, reason="only Linux enforces the limit")
def test_a_limit_on_the_process_counts():
    before = resource.getrlimit(resource.RLIMIT_AS)
    resource.setrlimit(resource.RLIMIT_AS, (psutil.Process().memory_info().vms + 2**28, before[1]))
    try:
        available = memory.available_memory()
    finally:
        resource.setrlimit(resource.RLIMIT_AS, before)
    assert available == pytest.approx(2**28, rel=0.1)
