"""Files as common tools write them give the right graph, or a refusal that names the cause."""

import io

import networkx as nx
import numpy as np
import pandas as pd
import pytest

import raygal
from raygal import InputError
from raygal.graph import TEST, TRAIN, UNUSED, VALIDATION

PATH = {frozenset("12"), frozenset("23"), frozenset("34")}
RING = "source,target\n" + "".join(f"{node},{(node + 1) % 30}\n" for node in range(30))


def written(write, *arguments, **options):
    write(*arguments, file := io.BytesIO(), **options)
    return file.getvalue()


def nodes(**columns):
    return pd.DataFrame(columns).to_csv(index_label="id")


@pytest.mark.parametrize(
    "content",
    [
        "source_name,target_name,source_id,target_id\na,a,1,2\na,b,2,3\nb,b,3,4\n",
        "source,target_label,target\n1,a,2\n2,b,3\n3,b,4\n",
        "src_port,dst_port,src_ip,dst_ip\n80,22,1,2\n22,80,2,3\n80,80,3,4\n",
        "nonce,from_address,to_address\n2,1,2\n3,2,3\n1,3,4\n",
        "caller,callee,duration\n1,2,3\n2,3,2\n3,4,1\n",
        "u,v,w\n1,2,3\n2,3,2\n3,4,1\n",
        "v,w\n1,2\n2,3\n3,4\n",
    ],
)
def test_the_ends_are_found_beside_names_and_small_numbers(read, pairs, content):
    assert pairs(read(content)) == PATH


@pytest.mark.parametrize(
    ("content", "n_edges"),
    [
        ("V1,V2\nann,bo\nbo,cy\n", 2),
        ("V1,V2\nV2,V3\n", 2),
        ("subject,predicate,object\nann,likes,bo\nbo,knows,cy\n", 2),
        ("student,teacher\nteacher,school\nschool,student\n", 3),
    ],
)
def test_a_header_is_told_from_an_edge_between_words(read, content, n_edges):
    graph = read(content)
    assert (graph.n_nodes, graph.n_edges) == (3, n_edges)


def test_a_header_in_any_language_is_the_only_row_that_meets_no_other(read):
    network = nx.les_miserables_graph()
    rows = written(nx.write_edgelist, network, delimiter=";", data=False).decode()
    assert read(rows).n_edges == read(f"Откуда;Куда\n{rows}").n_edges == network.number_of_edges()
    with pytest.raises(InputError, match="could be a header or data"):
        read(f"Ann;Bo\n{rows}Cy;Di\n")


@pytest.mark.parametrize("delimiter", ",;\t")
def test_networkxs_edge_list_keeps_its_weights_with_any_delimiter(read, pairs, delimiter):
    network = nx.Graph([("Ann Lee", "Bo", {"kind": "a", "weight": 2}), ("Bo", "Cy", {"weight": 5})])
    graph = read(written(nx.write_edgelist, network, delimiter=delimiter))
    assert pairs(graph) == set(map(frozenset, network.edges))
    assert [sorted(weights) for weights in graph.edge_table.columns.values()] == [[2, 5]]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (written(nx.write_multiline_adjlist, nx.karate_club_graph()), "adjacency list"),
        (written(lambda file: np.savetxt(file, [[0, 2, 3], [2, 0, 5], [3, 5, 0]])), "adjacency matrix"),
        ("".join(f"{row}\t{row % 2}\t{(row + 7) % 30}\n" for row in range(30)), "--source-column"),
        ('source,target\n1,"[2, 3]"\n2,"[3, 4]"\n', "line 2.*list of nodes"),
        ("from,to\na@x.org,b@x.org\nb@x.org,a@x.org; c@x.org\n", "line 3.*list of nodes"),
        (written(nx.write_edgelist, nx.davis_southern_women_graph()), "--source-column"),
        ("(1, 2)\n(2, 3)\n", "line 1.*list of nodes"),
        ("1 January\n2 March\n3 April\n#\n1 2\n2 3\n", "Trivial Graph Format"),
        ("x,y\na,b\nb,c\nc,a\n", "could be a header or data"),
        ("digraph G {\n a -> b;\n}\n", "DOT"),
        (b"SQLite format 3\0" + bytes(99), "SQLite"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 25 else "",
)
def test_another_layout_is_not_taken_for_an_edge_list(read, content, message):
    with pytest.raises(InputError, match=message):
        read(content)


def test_ages_that_meet_some_node_numbers_are_no_ids(read):
    with pytest.raises(InputError, match="--id-column"):
        read(RING, pd.DataFrame({"age": range(18, 48), "label": ["a", "b"] * 15}).to_csv(index=False))


@pytest.mark.parametrize(
    "columns",
    [
        {"part": ["Train", "valid", "test", ""]},
        {"train_mask": [True, False, False, False], "val_mask": [0, 1, 0, 0], "is_test": [0, 0, 1, None]},
    ],
)
def test_a_split_is_the_public_split_and_no_feature(save, columns):
    for table in (pd.DataFrame(columns), save("nodes.csv", nodes(**columns))):
        graph = raygal.load(nodes=table)
        assert (graph.public_split.tolist(), graph.blocks) == ([TRAIN, VALIDATION, TEST, UNUSED], ())


def test_a_way_to_travel_is_no_split_and_a_numbered_split_is_no_feature(read):
    graph = read(RING, nodes(mode=["train", "bus", "test"] * 10, split=[0, 1] * 15))
    assert (graph.public_split, [block.name for block in graph.blocks]) == (None, ["mode"])


@pytest.mark.parametrize(
    "spelling",
    ["tensor([{}, {}])", "[np.float64({}), np.float64({})]", "array([[{}, {}]], dtype=float32)", "{}|{}"],
)
def test_an_embedding_is_read_as_python_prints_it(read, spelling):
    vectors = np.random.default_rng(0).normal(size=(30, 2)).round(3)
    (block,) = read(RING, nodes(vector=[spelling.format(*vector) for vector in vectors])).blocks
    np.testing.assert_allclose(block.values, vectors, rtol=1e-6)


def test_a_column_that_marks_one_class_under_its_name_is_no_feature(read):
    assert read(RING, nodes(is_red=[1, 0, 0] * 10, label=["red", "blue", "green"] * 10)).blocks == ()


def test_a_list_that_begins_with_a_class_is_no_class(read):
    with pytest.raises(InputError, match=r"line 4.*several classes"):
        read(RING, nodes(label=["red", "blue", "red|pink"] * 10))


def test_chinese_text_with_digits_is_no_code(read):
    (block,) = read(RING, nodes(title=[f"第{row}篇关于图的论文" for row in range(30)])).blocks
    assert block.kind == "text"
