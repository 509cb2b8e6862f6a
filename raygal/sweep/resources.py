"""What the cluster has, and how many trials of each kind fit into it."""

import json
import math
from dataclasses import dataclass
from pathlib import Path

from raygal.errors import InputError
from raygal.sweep.plan import Plan
from raygal.sweep.worker import has_usable_gpu

GPU_SHARE = 0.5  # One trial prepares its pack on the CPU while the other trains.
LARGE_EDGES = 2_000_000  # A graph of this size gets a whole GPU.
MOST_TRIALS = 512


@dataclass(frozen=True)
class Slots:
    cpu: float  # cores for each trial
    gpu: float  # the share of a card for each trial that trains torch models; 0 if they run on CPUs
    trials: int  # the most at a time
    gpu_trials: int  # the most of those on GPUs
    workers: int = 1


def slots_for(plan: Plan, capacity: dict[str, float], may_grow: bool = False) -> Slots:
    """What can never be had is refused, where Ray would wait for it for ever."""
    asked, share = plan.space.resources, plan.space.resources.gpu
    graphs = [plan.graphs[name] for name in {cell.graph for cell in plan.cells if cell.uses_torch}]
    if not graphs or (share is None and not capacity["GPU"]):
        share = 0
    elif share is None:
        share = 1 if asked.workers > 1 or any(g["edges"] > LARGE_EDGES for g in graphs) else GPU_SHARE

    def fitting(kind: str, each: float) -> int:
        if may_grow and asked.trials:  # Whoever names a cluster and a number knows what it will add.
            return asked.trials
        if (needed := each * asked.workers) > capacity[kind]:
            raise InputError(
                f"resources.{kind.lower()}: a trial needs {needed:g} {kind}, and {capacity[kind]:g} can be "
                "had here. Ask for less, or give a cluster's --address. If that cluster adds machines on "
                "demand, set resources.trials as well."
            )
        return math.floor(capacity[kind] / needed)

    trials = min(fitting("CPU", asked.cpu), 1 if asked.workers > 1 else asked.trials or MOST_TRIALS)
    return Slots(asked.cpu, share, trials, min(trials, fitting("GPU", share)) if share else 0, asked.workers)


def cluster_capacity(local: bool) -> dict[str, float]:
    """The CPUs and GPUs that the cluster has, or that its autoscaler may add."""
    import ray

    now = ray.cluster_resources()
    capacity = {kind: max(now.get(kind, 0), 0 if local else _may_come(kind)) for kind in ("CPU", "GPU")}
    if local and capacity["GPU"] and not has_usable_gpu():
        capacity["GPU"] = 0
    return capacity


def _may_come(kind: str) -> float:
    """The most of a resource that the autoscaler may add. Only `ray up` says, in a file on the head."""
    path = Path.home() / "ray_bootstrap_config.yaml"
    if not path.exists():
        return 0
    config = json.loads(path.read_bytes())
    return max(
        node["resources"].get(kind, 0) * min(node["max_workers"], config["max_workers"])
        for node in config["available_node_types"].values()
    )
