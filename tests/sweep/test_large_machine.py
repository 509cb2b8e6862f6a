"""Sweeps on a real Ray, on loopback, with 16 logical CPUs and one logical GPU."""

import pytest

from raygal.sweep.local import on_loopback


@pytest.fixture(scope="module")
def machine():
    with on_loopback():
        from ray.cluster_utils import Cluster

        cluster = Cluster(shutdown_at_exit=False)
        try:
            cluster.add_node(num_cpus=16, num_gpus=1, object_store_memory=2**27, include_dashboard=False)
            yield cluster.address
        finally:
            cluster.shutdown()


@pytest.mark.parametrize("held", [{"seeds": 8}], indirect=True)
def test_cpu_jobs_and_gpu_jobs_run_side_by_side(machine, held, store):
    held.hold_from(0)
    held.start("--address", machine, "model=gcn,propagation")
    assert sorted(worker["gpu"] or 0 for worker in held.held(4)) == [0, 0, 0.5, 0.5]
    held.hold_from(8)
    assert held.finish() == 0, held.log
    assert len(held.rows(store)) == 32


@pytest.mark.parametrize("held", [{"seeds": 1}], indirect=True)
def test_one_search_keeps_eight_trials_supplied(machine, held):
    search = "search: {num_samples: 8, scheduler: asha, parameters: {lr: {loguniform: [1e-3, 1]}}}"
    (held.folder / "held.yaml").write_text((held.folder / "held.yaml").read_text() + search)
    held.start("--address", machine, "resources.gpu=0", "model=gcn", "epochs=100000", small_jobs=False)
    assert len(held.held(8)) >= 8
