"""Which of a pack's tasks are one run, and which runs are trained together."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from operator import attrgetter

import numpy as np
from numpy.typing import NDArray

from raygal.cell import FUSED_KEYS
from raygal.models.fused.batches import nearby_parts
from raygal.models.fused.sizing import Plan
from raygal.models.pack import Task

DENSE_ADVANTAGE = 2  # how many dense entries cost as much as one sparse entry of a fused product
CACHE_BYTES = 12 * 2**20  # on a CPU, fusing pays until the cells outgrow the cache...
SHARED_COLUMNS = 64  # ...or, with a shared sparse matrix, until they are this wide together
GROUP_OVERHEAD = 6_000_000  # on the dense path, one more group costs as much as this many activations
SAMPLED_LABELS = 2**16  # are enough to tell which runs label the same nodes

_all_but_epochs = attrgetter(*(key for key in FUSED_KEYS if key != "epochs"))


@dataclass(slots=True)
class Run:
    """Tasks that differ at most in their epochs. They are trained once, and predict at each stop."""

    task: Task
    stops: dict[int, list[int]]  # for each number of epochs, the tasks' positions in the pack
    epochs: int  # the last stop


def runs_of(tasks: Sequence[Task]) -> list[Run]:
    """Tasks count as having the same labels only if they hold the same `Labels` objects."""
    runs: dict[tuple, Run] = {}
    for position, task in enumerate(tasks):
        epochs = task.settings.epochs
        assert epochs
        key = (id(task.train), id(task.validation), task.seed, _all_but_epochs(task.settings))
        if (run := runs.get(key)) is None:
            run = runs[key] = Run(task, {}, epochs)
        run.stops.setdefault(epochs, []).append(position)
        run.epochs = max(run.epochs, epochs)
    return list(runs.values())


def groups(plan: Plan, runs: Sequence[Run]) -> Iterator[tuple[Plan, list[Run]]]:
    """The runs that are best trained together, with the plan for them."""
    # A group lasts as long as its longest run, and validates all of its runs or none.
    exact = plan.pack.device.name == "cpu"
    alike = defaultdict(list)
    for run in runs:
        alike[run.epochs if exact else run.epochs.bit_length(), bool(run.task.settings.patience)].append(run)
    for similar in alike.values():
        yield from _dense_groups(plan, similar) if plan.dense else _field_groups(plan, similar)


def _dense_groups(plan: Plan, runs: Sequence[Run]) -> Iterator[tuple[Plan, list[Run]]]:
    """A group computes every node that one of its runs labels, so runs that label the same nodes go together.

    With the nodes in order of how many runs label them, a run's depth is the place of its last node.
    """
    step = 1 + sum(len(run.task.train.nodes) for run in runs) // SAMPLED_LABELS
    labelled = [run.task.train.nodes[::step] for run in runs]
    nodes, starts = np.concatenate(labelled), np.cumsum([0, *map(len, labelled[:-1])])
    place = np.argsort(np.argsort(-np.bincount(nodes)))
    depths = np.maximum.reduceat(place[nodes], starts)
    order = np.argsort(depths)
    for part in np.split(order, _cuts(depths[order] * max(plan.architecture.widths))):
        for group in np.array_split(part, -(-len(part) // plan.capacity())):
            yield plan, [runs[i] for i in group]


def _cuts(sizes: NDArray[np.integer]) -> list[int]:
    """Where to cut ascending `sizes` into groups, if each member costs as much as its group's largest."""
    saved = np.arange(1, len(sizes) + 1) * (sizes[-1] - sizes)
    if saved.max() <= GROUP_OVERHEAD:
        return []
    cut = int(saved.argmax()) + 1
    return [*_cuts(sizes[:cut]), cut, *(cut + later for later in _cuts(sizes[cut:]))]


def _field_groups(plan: Plan, runs: Sequence[Run]) -> Iterator[tuple[Plan, list[Run]]]:
    """On a CPU, runs go together only if each would have the same arithmetic, on the same shapes, alone."""
    exact = plan.pack.device.name == "cpu"
    shapes = {key: _shapes(plan, run.task) for key, run in {id(run.task.train): run for run in runs}.items()}
    alike = defaultdict(list)
    for run in runs:
        chosen, steps = shapes[id(run.task.train)]
        alike[chosen.gathered, chosen.sizes_per_octave, steps if exact else len(steps)].append(run)
    for waiting in alike.values():
        waiting.sort(key=lambda run: (shapes[id(run.task.train)][1], id(run.task.train)), reverse=True)
        while waiting:
            chosen, steps = shapes[id(waiting[0].task.train)]
            capacity = _capacity(chosen, None if waiting[0].task.settings.patience else max(steps))
            size = -(-len(waiting) // -(-len(waiting) // capacity))
            yield chosen, waiting[:size]
            waiting = waiting[size:]


def _shapes(plan: Plan, task: Task) -> tuple[Plan, tuple[tuple[int, ...], ...]]:
    """How a task is computed, and for each step of an epoch the rows of its layers."""
    parts = nearby_parts(plan.pack.graph, task.train, plan.n_steps(task))
    reaches = [plan.reach(part.nodes) for part in parts]
    rows = max(plan.padded_rows(part) for part in reaches)
    plan = replace(plan, gathered=_gathers(plan, rows[0]))
    if plan.pack.device.name == "cpu" and _worth_fusing(plan, rows) > 1:
        # Padding costs little where most of the work is shared, or where there is little work.
        cheap = not plan.gathered or plan.cell_bytes(rows) < 2**17
        plan = replace(plan, sizes_per_octave=1 if cheap else 4)
    return plan, tuple(plan.padded_rows(part) for part in reaches)


def _gathers(plan: Plan, rows: int) -> bool:
    """Whether a cell's own dense rows of S^hops X cost less than its share of the sparse products."""
    graph = plan.pack.graph
    if not plan.may_gather or graph.features is None or isinstance(graph.features, np.ndarray):
        return plan.may_gather
    entries = graph.features.nnz + plan.architecture.hops * graph.adjacency.nnz
    return rows * graph.n_features <= DENSE_ADVANTAGE * entries


def _capacity(plan: Plan, rows: Sequence[int] | None) -> int:
    """How many cells like this one to fuse."""
    if plan.part_size or plan.pack.settings.input_dropout:  # Input dropout gives each cell its own features.
        return 1
    fit = plan.capacity(rows)
    return min(fit, _worth_fusing(plan, rows)) if plan.pack.device.name == "cpu" else fit


def _worth_fusing(plan: Plan, rows: Sequence[int] | None) -> int:
    """How many cells like this one a CPU gains from fusing."""
    shares_features = not plan.gathered and plan.pack.graph.features is not None
    wide = SHARED_COLUMNS // plan.architecture.widths[0] if shares_features else 1
    return max(1, wide, CACHE_BYTES // plan.cell_bytes(rows))
