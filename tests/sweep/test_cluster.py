"""Sweeps on a real Ray of several nodes, on loopback, with logical GPUs and a mock of S3."""

import os
import random
import signal
import time
from contextlib import suppress

import numpy as np
import psutil
import pytest

from raygal import experiment
from raygal.space import read_space
from raygal.store import Store
from raygal.sweep.local import on_loopback
from raygal.sweep.plan import plan_for

NODE = {"num_cpus": 1, "num_gpus": 1, "object_store_memory": 2**27}
QUICK_TO_NOTICE = {"health_check_initial_delay_ms": 0, "health_check_period_ms": 300}


@pytest.fixture(scope="module")
def cluster(s3_server):
    with on_loopback():
        from ray.cluster_utils import Cluster

        cluster = Cluster(shutdown_at_exit=False)
        try:
            head = {"num_cpus": 0, "num_gpus": 0, "_system_config": QUICK_TO_NOTICE}
            cluster.add_node(include_dashboard=False, **NODE | head)
            for _ in range(2):
                cluster.add_node(**NODE)
            yield cluster
        finally:
            cluster.shutdown()


def replace_node(cluster, node):
    cluster.remove_node(node, allow_graceful=False)  # SIGKILL
    cluster.add_node(**NODE)


def test_a_sweep_survives_a_killed_worker_node_and_driver(cluster, bucket, held):
    arguments = ("--address", cluster.address, "--store", bucket)
    held.hold_from(0)
    held.start(*arguments)
    workers = held.held(2)
    assert {worker["node"] for worker in workers} == {node.node_id for node in cluster.worker_nodes}
    assert [worker["gpu"] for worker in workers] == [0.5, 0.5]

    os.kill(workers[0]["pid"], signal.SIGKILL)
    held.hold_from(4)
    time.sleep(0.2)
    victim = held.held(1)[0]
    replace_node(cluster, next(node for node in cluster.worker_nodes if node.node_id == victim["node"]))
    held.hold_from(12)
    while len(held.rows(Store(bucket))) < 24:  # which takes in the jobs that were lost
        assert held.process.poll() is None, held.log
        time.sleep(0.5)

    held.process.kill()
    held.finish()
    held.hold_from(16)
    held.start(*arguments)
    assert held.finish() == 0, held.log
    assert held.rows(Store(bucket)) == held.undisturbed_rows()


def test_two_workers_train_a_cell_as_one_does(cluster, write_space, run, store):
    space = write_space("""
        parameters:
          graph: generated
          spread: 4
          label_rate: 0.3
          model: gcn
          batch_size: [null, 30]
          lr: [0.01, 0.05]
          epochs: [8, 15]
          seed: {range: 3}
        resources: {workers: 2, gpu: 0}
    """)
    result = run("sweep", space, "--address", cluster.address)
    assert result.returncode == 0, result.stderr
    shared = store.results.read().set_index("cell_id")
    for alone in experiment.run(plan_for(read_space(space), store).cells, store):
        keys = ["test_accuracy", "test_macro_f1", "validation_accuracy"]
        np.testing.assert_allclose(shared.loc[alone["cell_id"], keys].tolist(), [alone[key] for key in keys])


@pytest.mark.chaos
@pytest.mark.parametrize("held", [{"seeds": 1200, "pause": 0.25}], indirect=True)
def test_twenty_kills_at_random_moments_change_no_row(cluster, bucket, held):
    arguments, dice = ("--address", cluster.address, "--store", bucket), random.Random(0)
    held.start(*arguments)
    for victim in dice.sample(["worker"] * 10 + ["node"] * 6 + ["driver"] * 4, 20):
        time.sleep(dice.uniform(2, 12))
        while victim == "worker" and not (trials := _trials(cluster)):
            time.sleep(0.1)
        assert held.process.poll() is None, held.log
        if victim == "worker":
            dice.choice(trials).kill()
        elif victim == "node":
            replace_node(cluster, dice.choice(sorted(cluster.worker_nodes, key=id)))
        else:
            held.process.kill()
            held.finish()
            held.start(*arguments)
    assert held.finish() == 0, held.log
    assert held.rows(Store(bucket)) == held.undisturbed_rows()


def _trials(cluster):
    found = []
    for node in cluster.worker_nodes:
        for process in psutil.Process(node.all_processes["raylet"][0].process.pid).children(recursive=True):
            with suppress(psutil.Error):
                found += [process] * " ".join(process.cmdline()).startswith("ray::Trial")
    return found
