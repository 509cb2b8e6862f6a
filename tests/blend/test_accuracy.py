"""The default model is sound on graphs of every kind, with one setting."""

from dataclasses import replace

import networkx as nx
import numpy as np
import pytest
from scipy import sparse

from raygal import blend, models
from raygal.blocks import Block
from raygal.errors import InputError
from raygal.graph import Graph, Labels
from raygal.measures.features import blind_view
from raygal.models.pack import Device, Pack, Task

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")

N = 400
CLASSES = np.arange(N) % 4
BLEND = models.default_settings("blend")


def edges_where(linked, degree=10):
    pairs = np.random.default_rng(0).integers(N, size=(2 * degree * N, 2))
    return pairs[linked(*CLASSES[pairs].T)]


def words(classes):
    """Each class favours 10 of 200 words."""
    chance = 0.02 + 0.4 * (np.arange(200) // 10 == classes[:, None])
    return sparse.csr_array(np.random.default_rng(1).random(chance.shape) < chance)


def noise(columns):
    return np.random.default_rng(2).normal(size=(N, columns))


def accuracy(edges, features=None, kind="words", classes=CLASSES, n_labels=40, **more):
    graph = Graph.build("g", N, edges, features=features, feature_kind=kind, labels=classes, **more)
    known, rest = np.split(np.random.default_rng(3).permutation(N), [n_labels])
    (fit,) = models.fit(Pack(blind_view(graph), len(graph.classes), [Task(graph.labels_of(known), 0, BLEND)]))
    return (fit.scores.argmax(axis=1) == graph.labels)[rest].mean()


def test_it_follows_the_edges_without_features():
    assert accuracy(edges_where(np.equal)) > 0.95


def test_it_follows_the_edges_when_the_features_are_noise():
    assert accuracy(edges_where(np.equal), noise(10), "embedding") > 0.95


def test_it_follows_the_features_when_neighbours_disagree():
    assert accuracy(edges_where(np.not_equal, degree=1), words(CLASSES)) > 0.9


def test_it_learns_classes_that_link_only_to_another_class():
    assert accuracy(edges_where(lambda ours, theirs: ours == theirs ^ 1)) > 0.95


def test_it_reaches_along_a_long_thin_graph():
    assert accuracy(list(nx.path_graph(N).edges), classes=np.arange(N) // 100) > 0.85


def test_it_draws_a_curved_border_in_a_few_numbers():
    points = noise(2)
    inside = np.hypot(*points.T) < 1.18  # half of the points
    assert accuracy([], points, "embedding", inside, n_labels=80) > 0.85


def test_columns_of_noise_beside_words_do_little_harm():
    assert accuracy([], words(CLASSES), blocks=[Block("noise", "numbers", noise(5))]) > 0.9


def test_names_that_say_nothing_do_not_drown_a_number_that_does():
    names = [f"first{a} last{b}" for a, b in np.random.default_rng(5).integers(60, size=(N, 2))]
    blocks = [Block("name", "text", names), Block("size", "numbers", CLASSES + noise(1)[:, 0] / 10)]
    assert accuracy(edges_where(np.not_equal), blocks=blocks) > 0.9


def test_it_tells_long_texts_from_short_ones():
    long = np.random.default_rng(4).random(N) < 0.5
    counts = np.random.default_rng(1).random((N, 2000)) < np.where(long, 0.03, 0.01)[:, None]
    assert accuracy(edges_where(np.equal), sparse.csr_array(counts), classes=long, n_labels=20) > 0.9


def test_faint_scores_are_not_hardened_by_self_training():
    """Guesses from them would give most nodes to the class that has a few labels more."""
    graph = Graph.build("g", N, edges_where(np.not_equal), features=words(np.arange(N)), labels=CLASSES)
    classes, random = np.repeat(range(4), [13, 9, 9, 9]), np.random.default_rng(0)
    fits = [
        blend.fit(blind_view(graph), Labels(np.arange(40), random.permutation(classes))) for _ in range(9)
    ]
    assert np.mean([fit.logits().argmax(axis=1) == 0 for fit in fits]) < 0.5


def test_it_tells_senders_from_receivers():
    edges = edges_where(lambda ours, theirs: (ours % 2 == 0) & (theirs % 2 == 1), degree=4)
    edges = np.vstack([edges, np.random.default_rng(6).integers(N, size=(N // 2, 2))])
    assert accuracy(edges, classes=CLASSES % 2, directed=True) > 0.9
    assert accuracy(edges, classes=CLASSES % 2) < 0.9


def test_it_learns_from_the_ratings_that_a_node_receives():
    random = np.random.default_rng(7)
    edges = random.integers(N, size=(10 * N, 2))
    columns = {"rating": random.normal(2 * (edges[:, 1] % 2)), "time": 1e9 + 1e6 * random.random(len(edges))}
    assert accuracy(edges, classes=CLASSES % 2, directed=True, edge_columns=columns) > 0.95


def test_it_follows_the_heavy_edges():
    edges = np.random.default_rng(8).integers(N, size=(20 * N, 2))
    weights = np.where(np.equal(*CLASSES[edges].T), 30, 1)
    assert accuracy(edges, edge_columns={"weight": weights}) > 0.9


def test_it_keeps_to_the_commonest_class_when_nothing_predicts():
    rare = np.random.default_rng(4).random(N) < 0.15
    assert accuracy(edges_where(np.not_equal), words(CLASSES), classes=rare) > 1 - rare.mean() - 0.03


def test_it_finds_a_rare_class_that_can_be_told_apart():
    rare = (np.arange(N) % 20 == 0).astype(int)
    assert accuracy([], words(rare), classes=rare, n_labels=100) > 0.98


@pytest.mark.parametrize("edges", [[], [(0, 1)]])
@pytest.mark.parametrize("classes", [[1], [0, 2]])
def test_two_nodes_are_enough_and_only_labelled_classes_are_predicted(edges, classes):
    task = Task(Labels(np.arange(len(classes)), np.array(classes)), 0, BLEND)
    (fit,) = models.fit(Pack(Graph.build("g", 2, edges), 3, [task]))
    assert np.isfinite(fit.scores).all()
    assert set(fit.scores.argmax(axis=1)) <= set(classes)


def test_the_order_of_the_labels_changes_nothing():
    graph, nodes = Graph.build("g", N, edges_where(np.equal), labels=CLASSES), np.arange(300)
    one, other = (models.probabilities(graph, BLEND, 0, graph.labels_of(n)) for n in (nodes, nodes[::-1]))
    np.testing.assert_array_equal(one, other)


def test_a_cell_that_cannot_fit_in_memory_is_refused(small):
    pack = Pack(blind_view(small), 3, [Task(small.labels_of(np.arange(9)), 0, BLEND)])
    with pytest.raises(InputError, match="needs about"):
        next(models.fit(replace(pack, device=Device(memory=1000))))
