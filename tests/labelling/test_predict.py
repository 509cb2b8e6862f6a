import networkx as nx
import numpy as np
import pandas as pd
import pytest
from scipy.special import softmax
from scipy.stats import binomtest

import raygal
from raygal import InputError
from raygal.graph import Labels
from raygal.labelling import trust


def filled(sheet, truth):
    return sheet.assign(label=truth[sheet["id"]].to_numpy())


def test_every_node_gets_a_label_and_given_ones_are_kept(graph, truth):
    given = truth[::6].to_dict() | {"n1": "blue"}
    table = raygal.predict(graph, labels=given).set_index("id")
    assert table[table["given"]]["label"].to_dict() == given
    guessed = table[~table["given"]]
    assert (guessed["label"] == truth[guessed.index]).mean() > 0.6
    assert (guessed["label"] != guessed["runner_up"]).all()
    assert guessed["confidence"].between(1 / 3, 1).all()


def test_probabilities_add_a_column_for_each_class(graph, truth):
    table = raygal.predict(graph, labels=truth[::6], probabilities=True)
    chances = table[["p_blue", "p_green", "p_red"]]
    assert chances.sum(axis=1).to_numpy() == pytest.approx(1, abs=1e-5)
    assert chances.idxmax(axis=1).tolist() == ("p_" + table["label"]).tolist()
    assert chances.max(axis=1).to_numpy() == pytest.approx(table["confidence"], abs=1e-4)


def test_predictions_carry_the_caption():
    nodes = pd.DataFrame({"id": [0, 1, 2], "name": ["Mill", "Dock", "Barn"]})
    table = raygal.predict(raygal.load(nx.path_graph(3), nodes=nodes), labels={0: "red", 2: "blue"})
    assert table["caption"].tolist() == ["Mill", "Dock", "Barn"]


def test_confidence_is_near_the_accuracy_and_higher_where_right(graph, truth):
    table = raygal.predict(graph, labels=truth[::3]).set_index("id").query("not given")
    right = table["label"] == truth[table.index]
    assert table["confidence"].mean() == pytest.approx(right.mean(), abs=0.1)
    assert table["confidence"][right].mean() > table["confidence"][~right].mean()


def test_nodes_that_no_label_can_reach_are_flagged():
    islands = nx.Graph([("a", "b"), ("b", "c"), ("c", "d"), ("x", "y")])
    table = raygal.predict(islands, labels={"a": "red", "d": "blue"}).set_index("id")
    assert table.query("not reachable")["confidence"].to_dict() == {"x": 0.5, "y": 0.5}
    assert table["label"][["b", "c"]].tolist() == ["red", "blue"]


def test_without_audit_labels_no_accuracy_is_claimed(graph, truth, capsys):
    assert raygal.predict(graph, labels=truth[::6]).attrs["accuracy"] is None
    assert "Accuracy: not known" in capsys.readouterr().err


def test_audit_labels_measure_the_predictions_and_change_none(graph, truth):
    sheet = filled(raygal.suggest(graph, 12, audit=40), truth)
    audited, blind = raygal.predict(graph, labels=sheet), raygal.predict(graph, labels=sheet[:12])
    rest = ~audited["given"]
    assert audited["label"][rest].equals(blind["label"][rest])
    right = (blind.set_index("id")["label"] == truth)[sheet["id"][12:]].sum()
    low, high = binomtest(right, 40).proportion_ci()
    expected = {"right": right, "audited": 40, "low": low, "high": high, "drawn_from": 180 - 12}
    assert {key: audited.attrs["accuracy"][key] for key in expected} == pytest.approx(expected)
    assert low < (blind["label"] == truth.to_numpy())[~blind["given"]].mean() < high
    assert raygal.predict(graph, labels=sheet, use_audit=True).attrs["accuracy"] is None


@pytest.mark.parametrize(
    ("fraud", "hidden", "verdict"),
    [(0, 2, " The model is no better than that."), (2, 1, " The audit is too small"), (8, 1, "\n")],
)
def test_accuracy_stands_beside_the_commonest_class_and_each_classs_counts(capsys, fraud, hidden, verdict):
    """Of 50 audit nodes, `fraud` lie in a ring of their own, and `hidden` are frauds among honest nodes."""
    rings = nx.disjoint_union(nx.complete_graph(60), nx.complete_graph(20))
    honest = 50 - fraud - hidden
    audit = [*range(honest + hidden), *range(60, 60 + fraud)]
    sheet = pd.DataFrame({"id": audit, "why": "audit", "label": ["ok"] * honest + ["fraud"] * (50 - honest)})
    table = raygal.predict(rings, labels=[{58: "ok", 59: "ok", 78: "fraud", 79: "fraud"}, sheet])
    assert table.attrs["accuracy"]["commonest"] == honest
    assert table.attrs["accuracy"]["classes"] == {
        "fraud": {"audited": fraud + hidden, "right": fraud, "predicted": fraud},
        "ok": {"audited": honest, "right": honest, "predicted": honest + hidden},
    }
    notes = capsys.readouterr().err
    assert f'"ok", the commonest class in the audit, gets {honest} right ({2 * honest}%).{verdict}' in notes
    assert f'"fraud": found {fraud} of {fraud + hidden}' in notes


@pytest.mark.parametrize("removed", [0, 30])
def test_an_audit_does_not_vouch_for_nodes_added_since(truth, capsys, removed):
    ids = truth.index
    old = filled(raygal.suggest(nx.path_graph(ids[:150]), 12, audit=20), truth)
    grown, options = raygal.load(nx.path_graph(ids[removed:])), {"skip_unknown": True}
    assert raygal.predict(grown, labels=old, **options).attrs["accuracy"] is None
    notes = capsys.readouterr().err
    assert f"there were 150, and there are {180 - removed}" in notes and "interval" not in notes
    new = filled(raygal.suggest(grown, 0, audit=7, labels=old, **options), truth)
    assert raygal.predict(grown, labels=[new, old], **options).attrs["accuracy"]["audited"] == 7


def test_the_interval_says_how_many_predicted_nodes_it_does_not_cover(graph, truth, capsys):
    sheet = filled(raygal.suggest(graph, 12, audit=20, exclude=truth.index[:25]), truth)
    raygal.predict(graph, labels=sheet)
    notes = capsys.readouterr().err
    assert "for the 143 nodes that the audit was drawn from" in notes and "not cover 25 or more" in notes


def test_a_blank_audit_row_that_is_later_answered_as_a_pick_is_no_audit(graph, truth, capsys):
    sheet = filled(raygal.suggest(graph, 12, audit=5), truth)
    later = truth[sheet["id"][15:]]
    sheet.loc[15:, "label"] = ""
    assert raygal.predict(graph, labels=[sheet, later]).attrs["accuracy"]["audited"] == 3
    assert "The audit lacks 2 answers" in capsys.readouterr().err


def test_a_class_that_only_the_audit_found_counts_as_an_error(graph, truth):
    sheet = filled(raygal.suggest(graph, 12, audit=3), truth)
    sheet.loc[12:, "label"] = "amber"
    assert raygal.predict(graph, labels=sheet).attrs["accuracy"]["right"] == 0


@pytest.mark.parametrize("labels", [None, {"n1": "red", "n2": "red"}])
def test_fewer_than_two_classes_are_refused(graph, labels):
    with pytest.raises(InputError, match="two classes"):
        raygal.predict(graph, labels=labels)


def test_the_temperature_that_made_the_labels_is_found_again():
    random = np.random.default_rng(0)
    scores = random.normal(scale=5, size=(4000, 3))
    classes = random.multinomial(1, softmax(scores / 4, axis=1)).argmax(axis=1)
    assert trust.temperature(scores, classes) == pytest.approx(4, rel=0.1)


def test_folds_hold_each_label_out_once_and_leave_every_class_in():
    classes = np.repeat([0, 1, 2], [1, 2, 25])
    folds = trust.folds(Labels(np.arange(28), classes), seed=0)
    assert np.sum(folds, axis=0).tolist() == [0] + [1] * 27
    assert all(set(classes[~fold]) == {0, 1, 2} for fold in folds)


def test_more_classes_than_memory_can_score_are_refused(small, monkeypatch):
    monkeypatch.setattr("raygal.models.solved.available_memory", lambda: 1000)
    with pytest.raises(raygal.InputError, match="3 classes"):
        raygal.predict(small)


def test_one_label_for_each_class_makes_no_prediction_certain():
    table = raygal.predict("karate", labels={"0": "left", "33": "right"}, hide_labels=True)
    assert 0.5 < table.query("not given")["confidence"].max() <= 0.75
