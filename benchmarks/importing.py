"""`raygal import` on random CSV edge lists, with a node for every 10 edges."""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.measuring import Run, python, table, times

ROWS = {"numbers": "{},{}\n", "names": "customer-{:09},customer-{:09}\n", "quoted": '"Lee, {}","Lee, {}"\n'}


def write(path: Path, ids: str, n_edges: int) -> None:
    import numpy as np

    edges = np.random.default_rng(0).integers(n_edges // 10, size=(n_edges, 2))
    with path.open("w") as file:
        file.write("source,target\n")
        for block in np.array_split(edges, 100):
            file.writelines(map(ROWS[ids].format, *block.T.tolist()))


def imported(ids: str, n_edges: int) -> Run:
    with TemporaryDirectory() as folder:
        path = Path(folder) / "edges.csv"
        python("-m", "benchmarks.importing", path, ids, n_edges)  # apart, to keep this process's peak low
        return python("-m", "raygal", "import", path, "--name", "big", "--store", folder)


def main(device: str) -> str:
    rows = []
    for ids in ROWS:
        small, large = imported(ids, 1_000_000), imported(ids, 10_000_000)
        ratio = large.cpu_seconds / small.cpu_seconds
        result = f"**{times(ratio)}, {large.gigabytes:.2f} GB**"
        rows.append([ids, f"{small.cpu_seconds:.1f} and {large.cpu_seconds:.1f} s", result])
    return table(["Ids", "CPU time for 1 and 10 million edges", "Ratio, and peak memory"], rows)


if __name__ == "__main__":
    write(Path(sys.argv[1]), sys.argv[2], int(sys.argv[3]))
