"""Training and scoring on a GPU, without picks, against JAX. It also compares the accuracy with a CPU's."""

import os
import sys
from collections.abc import Sequence
from statistics import fmean, median
from tempfile import TemporaryDirectory

from benchmarks.cells import AGREEMENT, GRAPHS, SEEDS, cells_of, picks_of, race, spread
from benchmarks.measuring import table, timed
from raygal.cell import Cell
from raygal.experiment import Experiment, Row
from raygal.experiment.split import draw
from raygal.measures.features import blind_view
from raygal.models.pack import Device
from raygal.store import Store

os.environ["XLA_PYTHON_CLIENT_PREALLOCATE"] = "false"  # JAX would take most of the card.

PACKS = {"SGC": ("model=sgc",), "GCN": ("model=gcn", "label_rate=0.05")}
ON_CPU = {"SGC": 210, "GCN": 35}  # cells of each graph
REPEATS = 3


def ours(experiment: Experiment, cells: Sequence[Cell], device: Device) -> tuple[float, list[Row]]:
    """The median seconds for a cell, after a first run that propagates and compiles."""
    _, *runs = (experiment.run(cells, device) for _ in range(1 + REPEATS))
    return median(rows[0]["seconds"] for rows in runs), runs[0]


def theirs(experiment: Experiment, cells: Sequence[Cell], rows: Sequence[Row], half: bool) -> float:
    from benchmarks.jax_rival import prepare

    graph = experiment.graph(cells[0].graph_id)
    tasks = [(cell.seed, picks_of(graph, cell), draw(graph, cell).test) for cell in cells]
    train = prepare(blind_view(graph, "own", "unit"), graph.labels, cells[0].settings, tasks, half)
    if (gap := abs(train().mean() - _accuracy(rows))) > AGREEMENT:
        sys.exit(f"On {graph.name}, raygal and JAX differ by {gap:.1%} in accuracy.")
    return median(timed(train, "cuda")[0] for _ in range(REPEATS)) / len(cells)


def _accuracy(rows: Sequence[Row]) -> float:
    return fmean(row["test_accuracy"] for row in rows)


def main(device: str) -> str:
    lines, gaps = [], []
    with TemporaryDirectory() as folder:
        experiment = Experiment(store := Store(folder))
        for model, overrides in PACKS.items():
            times = []
            for name in GRAPHS:
                cells = cells_of(store, f"graph={name}", f"seed=range({SEEDS[device]})", *overrides)
                plain, _ = ours(experiment, cells, Device(device))
                compiled, rows = ours(experiment, cells, Device(device, compile=True))
                times.append(
                    [compiled, plain, *(theirs(experiment, cells, rows, half) for half in (False, True))]
                )
                on_cpu = experiment.run(spread(cells, ON_CPU[model]))
                shared = {row["cell_id"] for row in on_cpu}
                gaps.append(abs(_accuracy(on_cpu) - _accuracy([r for r in rows if r["cell_id"] in shared])))
            compiled, plain, jax, half = zip(*times, strict=True)
            lines += [
                [f"{model}, compiled", "JAX", *race(compiled, jax)],
                ["The same", "JAX with bfloat16", *race(compiled, half)],
                [f"{model}, not compiled", "JAX", *race(plain, jax)],
            ]
    shown = table(["raygal", "Against", "Cora", "Citeseer", "Amazon-Photo", "Geometric mean"], lines)
    return f"{shown}\n\nEach pack's mean test accuracy was within {100 * max(gaps):.2f} points of a CPU's."
