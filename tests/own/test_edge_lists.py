import codecs

import pytest

from raygal import InputError

PATH = {frozenset(pair) for pair in (("1", "2"), ("2", "3"), ("3", "4"))}

SAVED = {
    "semicolons and decimal commas": "source;target;weight\n1;2;0,5\n2;3;1,5\n3;4;2,5\n",
    "decimal commas without a header": "1;2;0,5\n2;3;1,5\n3;4;2,5\n",
    "spaces and decimal commas": "1 2 0,5\n2 3 1,5\n3 4 2,5\n",
    "bars": "from|to\n1|2\n2|3\n3|4",
    "tabs and spaces mixed": "1\t2\n2 3\n3\t4\n",
    "aligned": "  1   2\n  2   3\n  3   4\n",
    "byte-order mark": codecs.BOM_UTF8 + b"source,target\r\n1,2\r\n2,3\r\n3,4\r\n",
    "Excel's Unicode text": "source\ttarget\r\n1\t2\r\n2\t3\r\n3\t4\r\n".encode("utf-16"),
    "UTF-16 without its mark": "source,target\n1,2\n2,3\n3,4\n".encode("utf-16-le"),
    "old Mac line ends": "source,target\r1,2\r2,3\r3,4\r",
    "csv.writer on Windows": "source,target\r\r\n1,2\r\r\n2,3\r\r\n3,4\r\r\n",
    "case and spaces": " SOURCE , Target Node \n1 , 2\n2 , 3\n3 , 4\n",
    "quoted, with spaces": '"source" , "target"\n"1" , "2"\n"2", "3"\n"3","4" \n',
    "empty rows": "\n\nsource,target\n1,2\n,\n   \n2,3\n3,4\n,\n",
    "a title": "My network,\n,\nsource,target\n1,2\n2,3\n3,4\n",
    "a title and no header": "My network of friends\n\n1 2\n2 3\n3 4\n",
    "export details": "Exported by,Ann\nDate,2024-01-31\n\nsource,target\n1,2\n2,3\n3,4\n",
    "an unknown header": "caller,callee\n1,2\n2,3\n3,4\n",
    "a title and an unknown header": "Calls, by week\ncaller,callee\n1,2\n2,3\n3,4\n",
    "a sep line": "sep=;\nsource;target\n1;2\n2;3\n3;4\n",
    "a code fence": "```csv\nsource,target\n1,2\n2,3\n3,4\n```\n",
    "a row of units": "source,target,km\n-,-,(km)\n1,2,7\n2,3,8\n3,4,9\n",
    "trailing separators": "source,target\n1,2,\n2,3\n3,4,,\n",
    "totals": "source,target,km\n1,2,7\n2,3,8\n3,4,9\nTotal,,24\n",
    "two files joined": "source,target\n1,2\n2,3\nsource,target\n3,4\n",
    "other columns first": "weight,kind,target,source\n9,a,2,1\n8,b,3,2\n7,a,4,3\n",
    "times named start and end": "caller,callee,start,end\n1,2,5,6\n2,3,7,8\n3,4,9,10\n",
    "a column that cites a source": "source,sender,receiver\nweb,1,2\nweb,2,3\napp,3,4\n",
    "numbered scores": "caller,callee,score_1,score_2\n1,2,5,6\n2,3,7,8\n3,4,9,10\n",
    "a comment below a header": "source,target\n1,2\n#7,8\n2,3\n3,4\n",
    "numbered ends": "score,protein1,protein2\n9,1,2\n8,2,3\n7,3,4\n",
    "pandas' index": ",caller,callee\n0,1,2\n1,2,3\n2,3,4\n",
    "pandas' index and column numbers": ",0,1\n0,1,2\n1,2,3\n2,3,4\n",
    "R's row names": '"a" "b"\n"1" 1 2\n"2" 2 3\n"3" 3 4\n',
    "SNAP": '# A "graph, of 4\n# Nodes: 4 Edges: 3\n# FromNodeId\tToNodeId\n1\t2\n2\t3\n3\t4\n',
    "KONECT": "%sym unweighted\n% 3 4 4\n1 2 \n2 3 \n3 4 \n",
    "NumPy's header": "# weight,source,target\n9,1,2\n8,2,3\n7,3,4\n",
    "a header behind #": "#weight,source,target\n9,1,2\n8,2,3\n7,3,4\n",
    "an edge commented out": "1 2\n#7 8\n2 3\n# so far, so good\n3 4\n",
    "networkx's attributes": "1 2 {'weight': 3, 'kind': 'a'}\n2 3 {}\n3 4 {'weight': 1, 'kind': 'b'}\n",
    "a comment that names a column": "1 2\n# the target is next\n2 3\n3 4\n",
    "some weights": "1 2 0.5\n2 3\n3 4\n",
    "most weights": "1 2\n2 3 0.5\n3 4 7\n",
    "a size line": "9 9 3\n1 2\n2 3\n3 4\n",
    "a count of nodes": "4\n1 2\n2 3\n3 4\n",
    "NumPy's floats": "1.000000000000000000e+00 2.000000000000000000e+00\n2.000000000000000000e+00 "
    "3.000000000000000000e+00\n3.000000000000000000e+00 4.000000000000000000e+00\n",
    "unquoted quotations": 'source\ttarget\tnote\n1\t2\t"Hi" she said\n2\t3\t5" disk\n3\t4\t\n',
}


@pytest.mark.parametrize("way", SAVED)
def test_an_edge_list_gives_one_graph_however_it_is_saved(read, pairs, way):
    graph = read(SAVED[way])
    assert (pairs(graph), graph.n_nodes) == (PATH, 4)


@pytest.mark.parametrize(
    ("content", "ids"),
    [
        ("source,target\nNA,null\nnull,None\n", {"NA", "null", "None"}),
        ("source,target\n#python,#rust\n#rust,% fat\n", {"#python", "#rust", "% fat"}),
        ("source,target\n#python,1\n2,1\n", {"#python", "1", "2"}),
        ("#python #rust\n#rust #go\n", {"#python", "#rust", "#go"}),
        ("source,target\n1.10,1.1\n1e3,TRUE\n", {"1.10", "1.1", "1e3", "TRUE"}),
        ("New York,Los Angeles\nLos Angeles,San Diego\n", {"New York", "Los Angeles", "San Diego"}),
        ("Lee, Ann;Ray, Bo\nRay, Bo;Fox, Di\n", {"Lee, Ann", "Ray, Bo", "Fox, Di"}),
        ("Flat 1\t2\nFlat 2\t2\n", {"Flat 1", "Flat 2", "2"}),
        ("person,friend\nann,bo\nbo,cy\n", {"ann", "bo", "cy"}),
        ("node1,node2\nnode3,node4\n", {"node1", "node2", "node3", "node4"}),
        ("node1,node2\nann,bo\n", {"ann", "bo"}),
        ("u,v\nann,bo\n", {"ann", "bo"}),
        ("0,1\nann,bo\n", {"ann", "bo"}),
        ("a,b\nc,d\n", {"a", "b", "c", "d"}),
        ("go,from\nfrom,to\nto,be\n", {"go", "from", "to", "be"}),
        ("source,target\nZo\u00eb,b\nZoe\u0308,c\n", {"Zo\u00eb", "b", "c"}),
    ],
)
def test_ids_are_text_as_written(read, content, ids):
    assert set(read(content).ids) == ids


@pytest.mark.parametrize(
    ("encoding", "names"),
    [
        ("cp1252", ["José Muñoz", "Åsa Ørsted", "Zoë"]),
        ("cp1251", ["Иван Петров", "Анна", "Мария Смирнова"]),
        ("cp932", ["山田さん", "すずき", "東京"]),
        ("utf-8", ["Lini 👩\u200d🎨", "37 ℃", "É"]),
    ],
)
def test_a_spreadsheets_encoding_is_read(read, encoding, names):
    content = "source,target\n" + "".join(f"{names[0]},{other}\n" for other in names[1:])
    assert set(read(content.encode(encoding)).ids) == set(names)


def test_lines_are_counted_past_blank_lines_and_cells_with_line_ends(read):
    content = 'source,target\n"a","b"\n\nb,c\nc,d\n"d","a long name,\non two lines"\nd,e\n'
    assert set(read(content).ids) == {*"abcde", "a long name,\non two lines"}
    with pytest.raises(InputError, match="line 9"):
        read(content + "e,\n")


def test_an_encoding_can_be_named(read):
    assert "Łódź" in read("source,target\nŁódź,b\n".encode("cp1250"), encoding="windows-1250").ids


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "no rows"),
        ("source,target\n", "no edges"),
        ("source,target\n\na,b\nb\n", 'line 4, column "target": the cell is blank'),
        ('source,target,note\na,b,"two\nlines"\n,c,x\n', 'line 4, column "source"'),
        (
            "source,target\n1,2\n2,NA\n",
            'line 3, column "target": "NA" is blank, or stands for a missing value',
        ),
        ("1,2\n#N/A,2\n2,3\n", 'line 2, column 1: "#N/A"'),
        ("source,target\na,b\nLee, Ann,b\n", "line 3: it has 3 cells"),
        ("b,c\nLee, Ann,b\nc,d\n", "line 2: it has 3 cells"),
        ('source,target\na,b\n"b,c\nc,d\n', "line 3: a quotation mark is not closed"),
        ("1 2 3 4 5\n2 3\n3 4 5\n4 5\n", "line 1: it has 5 cells"),
        ("source,target\n1,2.0\n2,3.0\n", '"2.0" is also written without'),
        ("source,target\nAnn Lee,b\nAnn\xa0Lee,c\n", "line 3.*other spaces"),
        ("source,target\nO'Neil,b\nO\u2019Neil,c\n", "line 3.*apostrophes"),
        ("ann,bo\ncy,di\n", "line 1.*could be a header or data"),
        ("ann knows bo\nbo likes cy\ncy knows ann\n", "column 2: knows.*--source-column"),
        (",a,b,c\na,0,1,0\nb,1,0,1\nc,0,1,0\n", "adjacency matrix"),
        ("0,1,1\n1,0,0\n1,0,0\n", "adjacency matrix"),
        ("id,age,label\na,30,red\nb,40,red\n", "node table"),
        ("user_id,item_id\n1,2\n2,1\n", "line 2.*--bipartite"),
        ("source,weight\na,1\nb,2\n", "which two columns"),
        ("a\nb\nc\n", "an edge needs two"),
        ('{"nodes": [{"id": 1}, {"id": 2}], "links": []}', "JSON"),
        ('{\n "nodes": [\n  {"id": 1},\n  {"id": 2}\n ],\n "links": []\n}', "JSON"),
        ("version https://git-lfs.github.com/spec/v1\noid sha256:ab12\nsize 12\n", "Git LFS"),
        ("<!DOCTYPE html>\n<html><body>Not found</body></html>", "not GraphML"),
        (bytes(range(256)) * 4, "not text"),
    ],
)
def test_an_unclear_or_damaged_edge_list_is_refused_with_its_place(read, content, message):
    with pytest.raises(InputError, match=f"edges.csv.*{message}"):
        read(content)


@pytest.mark.parametrize(
    ("content", "options", "ids"),
    [
        ("ann,bo\ncy,di\n", {"header": True}, {"cy", "di"}),
        ("ann,bo\ncy,di\n", {"header": False}, {"ann", "bo", "cy", "di"}),
        ("ann knows bo\nbo likes cy\n", {"source_column": 1, "target_column": 3}, {"ann", "bo", "cy"}),
        ("a,b,c\n1,2,3\n", {"source_column": "C", "target_column": "a"}, {"1", "3"}),
        ("source,target\na,b\nc,\n", {"skip_incomplete": True}, {"a", "b"}),
        ("user_id,item_id\n1,1\n", {"bipartite": True}, {"left-1", "right-1"}),
        ("a:b\nb:c\n", {"separator": ":"}, {"a", "b", "c"}),
    ],
)
def test_options_settle_what_is_unclear(read, content, options, ids):
    assert set(read(content, **options).ids) == ids


def test_a_node_table_settles_whether_there_is_a_header(read):
    assert read("ann,bo\ncy,di\n", "id\nann\nbo\ncy\ndi\n").n_edges == 2
    assert read("caller,callee\ncy,di\n", "id\ncy\ndi\n").n_nodes == 2


def test_the_two_sides_of_a_konect_bipartite_graph_stay_apart(read):
    assert set(read("% bip unweighted\n1 1\n1 2\n").ids) == {"left-1", "right-1", "right-2"}


def test_what_was_dropped_is_printed(read, capsys):
    read("id,source,target,weight,kind\n7,a,b,1,x\n8,b,a,2,y\n9,c,c,3,x\n")
    summary = capsys.readouterr().err
    assert 'edges: directed, with "weight"' in summary
    assert 'dropped: 1 loop, edge column "id", edge column "kind"' in summary


def test_an_edge_column_with_a_stray_word_is_left_out_with_the_cause(read, capsys):
    assert not read("source,target,km\na,b,1.5\nb,c,about 2\nc,d,3\n").edge_table.columns
    assert 'line 3, column "km": "about 2" is not a number' in capsys.readouterr().err
