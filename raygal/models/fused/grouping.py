"""Which of a pack's tasks are one run, and which runs are trained together."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from operator import attrgetter, itemgetter

import numpy as np
from numpy.typing import NDArray

from raygal.cell import FUSED_KEYS
from raygal.models.fused.batches import nearby_parts
from raygal.models.fused.sizing import Padding, Plan
from raygal.models.pack import Task

DENSE_ADVANTAGE = 2  # how many dense entries cost as much as one sparse entry of a fused product
SMALL_GROUP_ENTRIES = 2**17  # as many dense entries cost as much as the calls of a group of one
CACHE_BYTES = 12 * 2**20  # on a CPU, fusing pays until the cells outgrow the cache...
SHARED_COLUMNS = 64  # ...or, with a shared sparse matrix, until they are this wide together
ENTRIES_PER_ROW = 256  # a row of padding for so many shared entries adds little to their cost
SMALL_CELL_BYTES = 2**17  # such a cell's time goes to calls, not to arithmetic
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
        for group in np.array_split(part, math.ceil(len(part) / plan.capacity())):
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
    same_labels = defaultdict(list)
    for run in runs:
        same_labels[id(run.task.train)].append(run)
    alike: dict[tuple, list[tuple[tuple[int, ...], Plan, Run]]] = defaultdict(list)
    for sharing in same_labels.values():
        chosen, steps = _shapes(plan, sharing[0].task)
        key = (chosen.gathered, chosen.padding, steps if exact else len(steps))
        alike[key] += [(max(steps), chosen, run) for run in sharing]
    for waiting in alike.values():
        waiting.sort(key=itemgetter(0), reverse=True)
        while waiting:
            rows, chosen, largest = waiting[0]
            capacity = _capacity(chosen, None if largest.task.settings.patience else rows)
            size = math.ceil(len(waiting) / math.ceil(len(waiting) / capacity))  # for groups of equal size
            yield chosen, [run for *_, run in waiting[:size]]
            waiting = waiting[size:]


def _shapes(plan: Plan, task: Task) -> tuple[Plan, tuple[tuple[int, ...], ...]]:
    """How a task is computed, and for each step of an epoch the rows of its layers."""
    parts = nearby_parts(plan.pack.graph, task.train, plan.n_steps(task))
    reaches = [plan.reach(part.nodes) for part in parts]
    rows = max(plan.padded_rows(part) for part in reaches)
    plan = replace(plan, gathered=_gathers(plan, rows[0]))
    if plan.pack.device.name == "cpu" and _worth_fusing(plan, rows) > 1:
        plan = replace(plan, padding=_padding(plan, rows))
    return plan, tuple(plan.padded_rows(part) for part in reaches)


def _padding(plan: Plan, rows: Sequence[int]) -> Padding:
    """Coarse steps cost little where there is little work, or where most of it is shared."""
    if plan.gathered:
        return Padding(1 if plan.cell_bytes(rows) < SMALL_CELL_BYTES else 4)
    return Padding(4, least_step=max(16, 2 ** (_entries(plan) // ENTRIES_PER_ROW).bit_length()))


def _gathers(plan: Plan, rows: int) -> bool:
    """Whether a cell's own dense rows of S^hops X cost less than its share of the sparse products."""
    graph = plan.pack.graph
    if not plan.may_gather or graph.features is None or isinstance(graph.features, np.ndarray):
        return plan.may_gather
    # Hidden layers give cells many shapes, and so make many small groups.
    overhead = SMALL_GROUP_ENTRIES if len(plan.architecture.widths) > 1 else 0
    return rows * graph.n_features + overhead <= DENSE_ADVANTAGE * _entries(plan)


def _entries(plan: Plan) -> int:
    """Of the sparse matrices that make the first layer."""
    graph = plan.pack.graph
    features = graph.n_nodes if graph.features is None else graph.features.size
    return int(features) + plan.architecture.hops * graph.adjacency.nnz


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
