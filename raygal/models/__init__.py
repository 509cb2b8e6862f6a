"""Ways to predict the unlabelled nodes. A model is a function from a `Pack` to the `Fits` of its tasks."""

from collections.abc import Iterator
from itertools import repeat
from pkgutil import resolve_name

import numpy as np
from numpy.typing import NDArray

from raygal import plugins
from raygal.cell import Settings
from raygal.errors import InputError, unknown
from raygal.graph import Graph, Labels
from raygal.method import BelowOne, Count, Method, Positive, Share
from raygal.models.pack import CPU, Device, Fit, Fits, Pack, Task, on_host, seen_classes

_ADAM = {"patience": None, "batch_size": None}
_SGC = _ADAM | {"layers": 2, "lr": 0.2, "weight_decay": 5e-6, "epochs": 100}
_GCN = _ADAM | {"layers": 2, "lr": 0.01, "weight_decay": 5e-4, "epochs": 200, "hidden": 16}
_GCN |= {"dropout": 0.5, "input_dropout": 0.0, "batch_norm": False}
_MODULE = {
    key: _GCN[key] for key in ("layers", "lr", "weight_decay", "epochs", "hidden", "dropout", "patience")
}
_PYG = _MODULE | {"hidden": 64}

MODELS = {
    "blend": Method(
        "raygal.models.blend:blend",
        "regression on features and edges, as the labels weigh them",
        multi_label=True,
        version=3,
    ),
    "sgc": Method(
        "raygal.models.fused:sgc", "logistic regression on propagated features", _SGC, multi_label=True
    ),
    "gcn": Method("raygal.models.fused:gcn", "graph convolutional network", _GCN, multi_label=True),
    "mlp": Method(
        "raygal.models.pyg:mlp", "multi-layer perceptron, without the edges", _PYG, multi_label=True
    ),
    "appnp": Method(
        "raygal.models.pyg:appnp",
        "a perceptron's predictions, spread by personalised PageRank",
        _PYG | {"model.steps": 10, "model.alpha": 0.1},
        kinds={"model.steps": Count, "model.alpha": Share},
        multi_label=True,
    ),
    "sage": Method("raygal.models.pyg:sage", "GraphSAGE", _PYG, multi_label=True),
    "gat": Method(
        "raygal.models.pyg:gat",
        "graph attention network",
        _PYG | {"lr": 0.005, "dropout": 0.6, "model.heads": 8},
        kinds={"model.heads": Count},
        multi_label=True,
    ),
    "correct_and_smooth": Method(
        "raygal.models.correct_and_smooth:correct_and_smooth",
        "logistic regression, with its errors and then its results spread along the edges",
        {"model.l2": 0.1, "model.correct": 0.8, "model.smooth": 0.8},
        kinds={"model.l2": Positive, "model.correct": BelowOne, "model.smooth": BelowOne},
    ),
    "propagation": Method("raygal.models.communities:propagation", "labels diffused along the edges"),
    "community": Method(
        "raygal.models.communities:community",
        "clusters of many Louvain runs, refined by modularity",
        version=2,
    ),
}
DEFAULT_MODEL = "blend"


def find_model(model: plugins.Named) -> Method:
    """A built-in model, a plug-in named as "my_file.py:my_function", or a function."""
    name = plugins.name_of(model, "model")
    if plugins.is_plugin(name):
        return _plugin(name)
    if name not in MODELS:
        raise InputError(unknown(name, "a model", MODELS))
    return MODELS[name]


def _plugin(name: str) -> Method:
    """A function of two arguments predicts by itself. One that also takes the settings builds a module."""
    parameters = plugins.parameters(name)
    n_required = sum(p.default is p.empty and p.kind <= p.POSITIONAL_OR_KEYWORD for p in parameters)
    names = [parameter.name for parameter in parameters]
    inputs: tuple[str, ...]
    if names[:1] == ["graph"] or (n_required in (1, 2) and "settings" not in names):
        function, inputs, training = "function", ("graph", "known"), {}
    else:
        function, inputs, training = "module", ("n_features", "n_classes", "settings"), _MODULE
    defaults, kinds = plugins.options(name, "model", inputs)
    return Method(
        f"raygal.models.plugin:{function}", "a plug-in", training | defaults, kinds=kinds, multi_label=True
    )


def default_settings(model: plugins.Named) -> Settings:
    return Settings.of(model=plugins.name_of(model, "model"), **find_model(model).defaults)


def train(pack: Pack) -> Iterator[Fits]:
    """Train every task of the pack. They come a few at a time, in any order."""
    model = find_model(pack.settings.model)
    return resolve_name(model.function)(pack, **model.arguments(pack.settings.model_options))


def fit(pack: Pack) -> Iterator[Fit]:
    """As `train`, but one task at a time, on the host, and in the order of the tasks."""
    batches, early = train(pack), dict[int, Fit]()
    for position in range(len(pack.tasks)):
        while position not in early:
            positions, scores, epochs = next(batches)
            fits = map(Fit, on_host(scores), epochs, repeat(pack.multi_label))
            early.update(zip(positions, fits, strict=True))
        yield early.pop(position)


def probabilities(
    graph: Graph, settings: Settings, seed: int, known: Labels, device: Device = CPU
) -> NDArray[np.floating]:
    """(nodes, classes) from one fit, with a column for each class among `known`, in ascending order."""
    seen, renumbered = seen_classes(known)
    (fitted,) = fit(Pack(graph, len(seen), [Task(renumbered, seed, settings)], device))
    return fitted.probabilities
