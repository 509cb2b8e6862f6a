"""raygal's own model. It has nothing to tune, and runs on the CPU."""

from collections.abc import Iterator

import numpy as np

from raygal.graph import Graph, Labels
from raygal.measures.embedding import Points, diffuse
from raygal.measures.regression import centred, one_hot, regress
from raygal.measures.views import views
from raygal.models.pack import Fits, Pack
from raygal.models.solved import each_task

SHARPNESS = 6  # turns predictions of one-hot labels into logits
FAINT = 0.01  # a label that arrives this weakly corrects half of its error


def blend(pack: Pack) -> Iterator[Fits]:
    """Ridge regression on several views of each node, each weighted by how well it explains the labels."""
    return each_task(pack, _logits)


def _logits(graph: Graph, known: Labels) -> Points:
    predicted = views(graph).points @ regress(graph, known).coefficients
    if graph.features is None:
        predicted += _errors_nearby(graph, known, predicted)
    return SHARPNESS * predicted


def _errors_nearby(graph: Graph, known: Labels, predicted: Points) -> Points:
    """The mean error on the labels around each node. The views are too coarse for small groups of nodes."""
    errors = np.zeros((graph.n_nodes, predicted.shape[1] + 1), np.float32)
    errors[known.nodes, :-1] = centred(one_hot(known.classes)) - predicted[known.nodes]
    errors[known.nodes, -1] = 1
    arrived = diffuse(graph, errors)
    return arrived[:, :-1] / (arrived[:, -1:] + FAINT)
