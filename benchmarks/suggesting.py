"""What `suggest -n 100` costs with the default ranker.

Each large graph has a process of its own, whose peak of memory includes making the graph.
"""

import statistics
import sys
from dataclasses import replace

from benchmarks.measuring import python, table, timed, times

PICKS, REPEATS = 100, 3
NODES, EDGES_PER_NODE = 1_000_000, 5


def suggest_seconds(graph) -> float:
    """On a copy of the graph, so that nothing computed before is used again."""
    import raygal

    return timed(lambda: raygal.suggest(replace(graph), PICKS, hide_labels=True))[0]


def cora() -> str:
    import torch

    import raygal
    from benchmarks.baselines import Data, pyg_gcn
    from raygal.measures.features import blind_view
    from raygal.models import default_settings

    graph, settings = raygal.load("cora"), default_settings("gcn")
    data = Data.of(blind_view(graph), graph.labels)
    runs = [
        (suggest_seconds(graph), timed(lambda: pyg_gcn(data, torch.arange(PICKS), settings))[0])
        for _ in range(1 + REPEATS)
    ]
    return " ".join(str(statistics.median(seconds)) for seconds in zip(*runs[1:], strict=True))


def large(n_nodes: int, n_features: int) -> float:
    from benchmarks.large import planted

    suggest_seconds(planted(1000, 5000, n_classes=8, n_features=n_features))  # Load the libraries.
    return suggest_seconds(planted(n_nodes, EDGES_PER_NODE * n_nodes, n_classes=8, n_features=n_features))


def main(device: str) -> str:
    ours, gcn = map(float, python("-m", "benchmarks.suggesting", "cora").output.split())
    measured = f"{ours:.2f} s, against {gcn:.2f} s for one PyG GCN fit"
    rows = [["Cora", measured, f"**{ours / gcn:.2f} fits**"]]
    for title, n_features in [("32 features", 32), ("no features", 0)]:
        runs = [python("-m", "benchmarks.suggesting", NODES // part, n_features) for part in (10, 2, 1)]
        (tenth, half, whole), peak = (float(run.output) for run in runs), runs[-1].gigabytes
        graph = f"A tenth, half and all of {NODES:,} nodes, {title}"
        rows.append([graph, f"{tenth:.1f}, {half:.0f} and {whole:.0f} s", f"**{times(whole / tenth)}**"])
        rows.append(["", "Peak memory", f"**{peak:.1f} GB**"])
    return table(["Graph", "Measured", "Result"], rows)


if __name__ == "__main__":
    arguments = sys.argv[1:]
    print(cora() if arguments == ["cora"] else large(*map(int, arguments)))
