"""The shipped grid over lr, dropout, layers and epochs. A CPU runs its Cora part alone."""

from statistics import fmean
from tempfile import TemporaryDirectory

from benchmarks.cells import GRAPHS, train_ours
from benchmarks.measuring import milliseconds, table
from raygal.models.pack import Device
from raygal.space import read_space
from raygal.store import Store
from raygal.sweep.plan import plan_for


def main(device: str) -> str:
    lines = []
    with TemporaryDirectory() as folder:
        store = Store(folder)
        for name in GRAPHS if device == "cuda" else GRAPHS[:1]:
            cells = plan_for(read_space("tuning", [f"graph={name}"]), store).cells
            seconds, rows = train_ours(store, cells, Device(device))
            times = [f"{seconds:.1f} s", f"{milliseconds(seconds / len(cells))} ms"]
            lines.append([name, f"{len(cells):,}", *times, f"{fmean(r['test_accuracy'] for r in rows):.2%}"])
    return table(["Graph", "Cells", "All", "A cell", "Mean test accuracy"], lines)
