"""Ways to predict the unlabelled nodes. A model is a function from a `Pack` to the `Fits` of its tasks."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pkgutil import resolve_name
from typing import Any

import numpy as np
from numpy.typing import NDArray

from raygal import plugins
from raygal.cell import Settings
from raygal.errors import InputError, unknown
from raygal.graph import Graph, Labels
from raygal.models.pack import CPU, Device, Fit, Fits, Pack, Task, on_host


@dataclass(frozen=True)
class Model:
    function: str  # "module:name", imported on first use so that listing models imports no torch
    summary: str
    defaults: Mapping[str, Any] = field(default_factory=dict)  # the keys that apply to it


_ADAM = {"patience": None, "batch_size": None}
_SGC = _ADAM | {"layers": 2, "lr": 0.2, "weight_decay": 5e-6, "epochs": 100}
_GCN = _ADAM | {"layers": 2, "lr": 0.01, "weight_decay": 5e-4, "epochs": 200, "hidden": 16}
_GCN |= {"dropout": 0.5, "input_dropout": 0.0, "batch_norm": False}
_PLUGIN = {
    key: _GCN[key] for key in ("layers", "lr", "weight_decay", "epochs", "hidden", "dropout", "patience")
}

MODELS = {
    "blend": Model("raygal.models.blend:blend", "ridge regression on views weighted by the labels"),
    "sgc": Model("raygal.models.fused:sgc", "logistic regression on propagated features", _SGC),
    "gcn": Model("raygal.models.fused:gcn", "graph convolutional network", _GCN),
    "propagation": Model("raygal.models.communities:propagation", "labels diffused along the edges"),
    "community": Model(
        "raygal.models.communities:community", "clusters of many Louvain runs, refined by modularity"
    ),
}
DEFAULT_MODEL = "blend"


def find_model(name: str) -> Model:
    """A built-in model, or a plug-in named as "my_file.py:my_function"."""
    if plugins.is_plugin(name):
        plugins.load(name)
        return Model("raygal.models.plugin:plugin", "a plug-in", _PLUGIN)
    if name not in MODELS:
        raise InputError(unknown(name, "a model", MODELS))
    return MODELS[name]


def default_settings(name: str) -> Settings:
    return Settings(model=name, **find_model(name).defaults)


def train(pack: Pack) -> Iterator[Fits]:
    """Train every task of the pack. They come a few at a time, in any order."""
    return resolve_name(find_model(pack.settings.model).function)(pack)


def fit(pack: Pack) -> Iterator[Fit]:
    """The same one at a time, on the host, and in the order of the tasks."""
    batches, early = train(pack), dict[int, Fit]()
    for position in range(len(pack.tasks)):
        while position not in early:
            positions, scores, epochs = next(batches)
            early.update(zip(positions, map(Fit, on_host(scores), epochs), strict=True))
        yield early.pop(position)


def probabilities(
    graph: Graph, settings: Settings, seed: int, known: Labels, device: Device = CPU
) -> NDArray[np.floating]:
    """(nodes, classes) from one fit, with a column for each class among `known`, in ascending order."""
    seen, classes = np.unique(known.classes, return_inverse=True)
    (fitted,) = fit(Pack(graph, len(seen), [Task(Labels(known.nodes, classes), seed, settings)], device))
    return fitted.probabilities
