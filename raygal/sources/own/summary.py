"""What was read, for a person to check."""

from collections import defaultdict

import numpy as np

from raygal.graph import Graph
from raygal.spelling import count, key, quoted, some
from raygal.tables.names import CLASSES

IN_BLOCKS = ("numbers", "categories", "text", "vectors")


def describe(graph: Graph) -> str:
    about, sizes = graph.about, np.array(graph.label_counts["class_sizes"])
    counts = [count(graph.n_nodes, "node"), count(graph.n_edges, "edge"), count(graph.n_features, "feature")]
    counts += [f"{graph.label_counts['labelled']:,} labelled", count(len(graph.classes), "class")]
    lines = [f"Read {about['file']} ({about['format']}): {', '.join(counts)}."]
    uses = defaultdict(list)
    for block in graph.blocks:
        uses[f"features, as {block.kind}"].append(block.name)
    for name, use in about["roles"].items():
        uses[use] += [name] * (use not in IN_BLOCKS)
    lines += [f"  {use}: {some(names, 12)}" for use, names in uses.items() if names]
    if edges := graph.edge_table:
        columns = f", with {some(edges.columns, 12)}" if edges.columns else ""
        lines.append(f"  edges: {'directed' if edges.directed else 'undirected'}{columns}")
    merged = {"loop": about["loops_dropped"], "duplicate edge": about["duplicates_dropped"] * (not edges)}
    if dropped := [count(number, noun) for noun, number in merged.items() if number] + about["also_dropped"]:
        lines.append(f"  dropped: {', '.join(dropped[:20])}{', ...' * (len(dropped) > 20)}")
    if classes := [f"{quoted(graph.classes[c])} {sizes[c]:,}" for c in np.argsort(-sizes, kind="stable")[:6]]:
        lines.append(f"  classes: {', '.join(classes)}{', ...' * (len(graph.classes) > 6)}")
    elif uses.keys() - {"id"} and "class" not in uses and about["roles"]:
        holder = next((quoted(name) for name in about["roles"] if key(name) in CLASSES - {"label"}), "one")
        lines.append(f"  No column is read as the class. If {holder} holds it, give --label-column.")
    return "\n".join(lines)
