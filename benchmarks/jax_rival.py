"""A whole pack as a page of JAX would train it: jit(vmap(scan(step))) over dense matrices."""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import pairwise

import jax
import jax.numpy as jnp
import numpy as np
import optax

from raygal.cell import Settings
from raygal.graph import Graph, Nodes
from raygal.measures.propagation import propagate, propagation_matrix
from raygal.models.fused.draws import glorot


def prepare(
    view: Graph,
    classes: np.ndarray,
    settings: Settings,
    cells: Sequence[tuple[int, Nodes, Nodes]],
    half: bool,
) -> Callable[[], np.ndarray]:
    """A function that trains each (seed, training nodes, test nodes), and returns the test accuracies.

    Like raygal, it starts from the picks on the host. Propagating, raygal's initial weights, the test masks
    and compiling are done here, and so go untimed. With `half` the operands are bfloat16, and otherwise JAX
    chooses. The nodes are the last axis, and nodes and features are padded: that doubles its speed.
    """
    dtype, gcn = jnp.bfloat16 if half else jnp.float32, settings.model == "gcn"
    features = _padded(propagate(view, view.features.toarray(), 1 if gcn else settings.layers), 0, 1)
    hop = _padded(propagation_matrix(view).toarray(), 0, 1).astype(dtype) if gcn else None
    layers = []
    for layer, shape in enumerate(pairwise([view.n_features, *[settings.hidden] * gcn, classes.max() + 1])):
        weights = np.stack([glorot(seed, layer, shape).T for seed, _, _ in cells])
        layers.append(
            (jnp.asarray(weights) if layer else _padded(weights, 2), jnp.zeros((len(cells), shape[1], 1)))
        )
    shared = (features.T.astype(dtype), hop, _padded(classes, 0))

    def masks(nodes: Sequence[Nodes]) -> np.ndarray:
        mask = np.zeros((len(nodes), len(features)), bool)
        for row, chosen in zip(mask, nodes, strict=True):
            row[chosen] = True
        return mask

    _, train, test = zip(*cells, strict=True)
    each = (layers, jax.random.split(jax.random.key(0), len(cells)), jnp.asarray(masks(test)))
    every_cell = jax.vmap(partial(_cell, settings), in_axes=(None, None, None, 0, 0, 0, 0))
    compiled = jax.jit(every_cell).lower(*shared, *each, masks(train)).compile()
    return lambda: np.asarray(compiled(*shared, *each, masks(train)))


def _padded(array: np.ndarray, *axes: int) -> jax.Array:
    return jnp.pad(array, [(0, -size % 64 * (axis in axes)) for axis, size in enumerate(array.shape)])


def _cell(settings, features, hop, classes, layers, key, test, train):
    def logits(layers, key=None):
        (weights, bias), *rest = jax.tree.map(lambda array: array.astype(features.dtype), layers)
        values = weights @ features + bias
        for weights, bias in rest:
            values, kept = jax.nn.relu(values), 1 - settings.dropout
            if key is not None:
                values = jnp.where(jax.random.bernoulli(key, kept, values.shape), values / kept, 0)
            values = weights @ values @ hop + bias
        return values.astype(jnp.float32)

    def loss(layers, key):
        return -(jax.nn.log_softmax(logits(layers, key), axis=0) * one_hot * shares).sum()

    def step(state, key):
        layers, moments = state
        updates, moments = adam.update(jax.grad(loss)(layers, key), moments, layers)
        return (optax.apply_updates(layers, updates), moments), None

    shares = train / train.sum()
    one_hot = jax.nn.one_hot(classes, layers[-1][1].size, axis=0)
    first_layer = [(i == 0, i == 0) for i in range(len(layers))]
    adam = optax.chain(optax.add_decayed_weights(settings.weight_decay, first_layer), optax.adam(settings.lr))
    (layers, _), _ = jax.lax.scan(step, (layers, adam.init(layers)), jax.random.split(key, settings.epochs))
    return ((logits(layers).argmax(0) == classes) * test).sum() / test.sum()
