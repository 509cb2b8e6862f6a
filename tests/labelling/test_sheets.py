import csv
import shutil
import subprocess

import networkx as nx
import openpyxl
import pandas as pd
import pytest

import raygal
from raygal import InputError
from raygal.labelling.answers import gather
from raygal.labelling.output import Output

FRAGILE = ["=1+1", "+1", "-a", "@sum", "007", "12345678901234567890", "1e5", "1.10", "1/2", "SEPT2", "true"]
FRAGILE += ["2024-01-31", "12:30", "5%", "'007", "(5)", "#N/A"]
STURDY = ["7", "a;b", 'Lee, "Ann"', "'s-Hertogenbosch", "Zoë", "T-001"]


@pytest.fixture(scope="module")
def awkward():
    ring = nx.cycle_graph([*FRAGILE, *STURDY, "a;=1+1"])
    nx.set_node_attributes(ring, {node: f"=2+{place}" for place, node in enumerate(ring)}, "=caption_name")
    return raygal.load(ring)


def answers(graph, *sheets, **options):
    found = gather(graph, sheets, **options)
    return {graph.ids[node]: found.classes[found.labels[node]] for node in found.given.nonzero()[0]}


def write_sheet(graph, path, store):
    sheet = raygal.suggest(graph, graph.n_nodes, ranker="random")
    sheet["label"] = [f"0{place}" if place % 2 else f"=A{place}" for place in range(len(sheet))]
    Output(path, store).write(sheet)
    return dict(zip(sheet["id"], sheet["label"], strict=True))


@pytest.mark.parametrize("suffix", [".csv", ".tsv", ".xlsx", ".parquet"])
def test_awkward_ids_and_classes_join_when_they_come_back(awkward, tmp_path, store, suffix):
    expected = write_sheet(awkward, tmp_path / f"sheet{suffix}", store)
    assert answers(awkward, tmp_path / f"sheet{suffix}") == expected


def test_a_csv_cell_that_a_spreadsheet_would_change_gets_an_apostrophe(awkward, tmp_path, store):
    write_sheet(awkward, tmp_path / "sheet.csv", store)
    rows = list(csv.reader((tmp_path / "sheet.csv").read_text("utf-8-sig").splitlines()))
    assert {row[0] for row in rows[1:]} == {*(f"'{text}" for text in FRAGILE), *STURDY, "a;'=1+1"}
    assert not any(cell.startswith(tuple("=+-@")) for row in rows for cell in row)


def test_a_worksheets_text_is_typed_as_text(awkward, tmp_path, store):
    write_sheet(awkward, tmp_path / "sheet.xlsx", store)
    sheet = openpyxl.load_workbook(tmp_path / "sheet.xlsx").active
    assert {cell.value for cell in sheet["A"][1:]} == {*FRAGILE, *STURDY, "a;=1+1"}
    assert {(cell.data_type, cell.number_format) for cell in sheet["A"] + sheet["B"]} == {("s", "@")}


@pytest.mark.skipif(not shutil.which("soffice"), reason="needs LibreOffice")
def test_sheets_survive_a_real_spreadsheet(awkward, tmp_path, store):
    expected = write_sheet(awkward, tmp_path / "a.csv", store)
    write_sheet(awkward, tmp_path / "b.xlsx", store)
    profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
    command = ["soffice", profile, "--headless", "--convert-to", "xlsx", "--outdir", "saved"]
    # The filter splits on semicolons too, and turns on the detection of dates and other special numbers.
    for arguments in (["--infilter=CSV:44/59,34,76,1,,0,false,true", "a.csv"], ["b.xlsx"]):
        subprocess.run([*command, *arguments], cwd=tmp_path, check=True)
    for name in ("a.xlsx", "b.xlsx"):
        rows = openpyxl.load_workbook(tmp_path / "saved" / name).active.iter_rows()
        assert not any(cell.data_type == "f" for row in rows for cell in row)
        assert answers(awkward, tmp_path / "saved" / name) == expected


@pytest.mark.parametrize(
    "content",
    [
        b"id,why,label\nn1,pick 1,caf\xc3\xa9\nn2,pick 2,?\nn3,pick 3,\nn4,pick 4,red\n",
        b"Round 1;;\r\n;;\r\nLabel ;Why;ID\r\n red;pick 4;n4\r\ncaf\xe9;pick 1;n1\r\n;pick 3;n3\r\n;;\r\n",
        "id\tlabel\tnotes\nn1\tcafé\tnot sure\nn4\tred\t\n".encode("utf-16"),
        "n1,café\nn4,red\n".encode(),
        "id,label,runner up,confidence\nn1,café,red,high\nn4,red,,low\n".encode(),
        "id,label,confidence,given\nn1,café,1,TRUE\nn2,blue,0.6,FALSE\nn4,red,1,True\n".encode(),
    ],
)
def test_a_sheet_gives_its_answers_however_it_is_saved(graph, tmp_path, content):
    (tmp_path / "sheet.csv").write_bytes(content)
    assert answers(graph, tmp_path / "sheet.csv") == {"n1": "café", "n4": "red"}


@pytest.mark.parametrize("suffix", [".csv", ".tsv"])
def test_even_a_plain_ascii_sheet_has_a_byte_order_mark(tmp_path, store, suffix):
    Output(tmp_path / f"sheet{suffix}", store).write(pd.DataFrame({"id": ["a"], "label": [""]}))
    assert (tmp_path / f"sheet{suffix}").read_bytes().startswith(b"\xef\xbb\xbfid")


@pytest.mark.parametrize(("label", "encoding"), [("Płatności", "cp1250"), ("año", "cp1252"), ("账单", "gbk")])
def test_a_class_in_a_legacy_code_page_is_never_guessed(graph, tmp_path, label, encoding):
    (tmp_path / "sheet.csv").write_text(f"id,label\nn1,red\nn2,{label}\n", encoding)
    with pytest.raises(InputError, match=r"line 3: .* may be misread.*--encoding"):
        gather(graph, tmp_path / "sheet.csv")
    assert answers(graph, tmp_path / "sheet.csv", encoding=encoding) == {"n1": "red", "n2": label}


@pytest.mark.parametrize(
    "label", ["??", "P?atno?ci", "#WERT!", "#¿NOMBRE?", "#¡DIV/0!", "#ЗНАЧ!", "#N/D", "#NV", "Fehler:502"]
)
def test_what_a_spreadsheet_has_spoiled_is_no_class(graph, label):
    with pytest.raises(InputError, match=r"row 2: .*(lost letters|spreadsheet's error)"):
        gather(graph, {"n1": "#python", "n2": label, "n3": "spam?"})


@pytest.mark.parametrize(
    "content",
    [
        'id,why,label;\nn1,pick 1,;red\n"n2,""pick 2, lowest first"",";dark, blue\nn3,pick 3,;\n',
        "id,why,label\nn3,pick 3,\nn1,pick 1,;red\nn2,pick 2,;dark, blue\n",
        'id,why,label\n"n1,""a, b"",red"\n"n2,c,""dark, blue"""\n"n3,""d, e"","\n',
        '"id,why,label";"label"\n"n1,pick 1,";"red"\n"n2,pick 2,";"dark, blue"\n',
        'id,title,label;;\n"n1,""a";" b"",";red\n"n2,""two";;\n"lines"",";dark, blue;\n',
    ],
)
def test_a_sheet_that_was_opened_as_one_column_gives_its_answers(graph, tmp_path, content):
    (tmp_path / "sheet.csv").write_text(content)
    assert answers(graph, tmp_path / "sheet.csv") == {"n1": "red", "n2": "dark, blue"}


def test_commas_in_ids_and_answers_do_not_shift_a_row_of_one_column(awkward, tmp_path):
    (tmp_path / "sheet.csv").write_text('id,why,label;\n"Lee, ""Ann"",pick 1,";red\n7,pick 2,dark, blue;\n')
    assert answers(awkward, tmp_path / "sheet.csv") == {'Lee, "Ann"': "red", "7": "dark, blue"}


def test_two_answers_in_a_row_of_one_column_are_refused(graph, tmp_path):
    (tmp_path / "sheet.csv").write_text("id,why,label;\nn1,pick 1,red;blue\n")
    with pytest.raises(InputError, match=r"line 2: .* several answers"):
        gather(graph, tmp_path / "sheet.csv")


@pytest.mark.skipif(not shutil.which("soffice"), reason="needs LibreOffice")
def test_a_sheet_survives_a_real_spreadsheet_that_splits_at_semicolons(awkward, tmp_path, store):
    expected = write_sheet(awkward, tmp_path / "a.csv", store)
    profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
    command = ["soffice", profile, "--headless", "--infilter=CSV:59,34,76", "--convert-to", "xlsx", "a.csv"]
    subprocess.run(command, cwd=tmp_path, check=True)
    rows = openpyxl.load_workbook(tmp_path / "a.xlsx").active.iter_rows()
    assert not any(cell.data_type == "f" for row in rows for cell in row)
    assert answers(awkward, tmp_path / "a.xlsx") == expected


@pytest.mark.parametrize("suffix", [".csv", ".xlsx"])
def test_a_label_corrected_in_a_file_of_predictions_counts(graph, truth, tmp_path, store, suffix):
    table = raygal.predict(graph, labels=truth[::30]).set_index("id")
    (third,) = {"red", "green", "blue"} - {*table.loc["n1", ["label", "runner_up"]]}
    corrections = {"n1": third, "n2": "amber"}
    table.loc[list(corrections), "label"] = list(corrections.values())
    table["given"] = table["given"].map({True: "WAHR", False: "FALSCH"})
    Output(tmp_path / f"out{suffix}", store).write(table.reset_index())
    assert answers(graph, tmp_path / f"out{suffix}") == truth[::30].to_dict() | corrections


def test_predictions_from_the_first_release_still_give_their_answers(graph, tmp_path):
    rows = ["n1,red,1,,True,True", "n2,red,0.6,blue,False,True", "n3,blue,0.6,blue,False,True"]
    (tmp_path / "out.csv").write_text("\n".join(["id,label,confidence,runner_up,given,reachable", *rows]))
    assert answers(graph, tmp_path / "out.csv") == {"n1": "red", "n3": "blue"}


@pytest.mark.parametrize("slip", ["produtc", "prodct", "products", "Produkt", "rpoduct"])
def test_a_rare_near_miss_is_refused_by_line_unless_it_is_meant(graph, slip):
    labels = {f"n{node}": "product" for node in range(40)} | {"n40": slip}
    with pytest.raises(InputError, match=f'row 41: "{slip}" is one letter from the class "product".*--class'):
        gather(graph, labels)
    assert answers(graph, labels, classes=[slip])["n40"] == slip


@pytest.mark.parametrize(
    ("usual", "other", "times"),
    [
        ("cat", "car", 1),
        ("type A", "type B", 1),
        ("tier12", "tier21", 1),
        ("male", "female", 1),
        ("spam", "scam", 9),
    ],
)
def test_classes_that_only_look_alike_are_taken(graph, usual, other, times):
    labels = {f"n{node}": usual if node < 40 else other for node in range(40 + times)}
    assert answers(graph, labels) == labels


def test_nodes_that_are_gone_can_be_passed_over_with_a_count(graph, capsys):
    labels = {"n1": "red", "gone": "blue", "left": "?", "never asked": ""}
    with pytest.raises(InputError, match="--skip-unknown"):
        gather(graph, labels)
    assert answers(graph, labels, skip_unknown=True) == {"n1": "red"}
    assert capsys.readouterr().err.endswith('1 answer, 2 not in the graph, new classes: "red".\n')
    with pytest.raises(InputError, match='mean "n2"'):
        gather(graph, {"N2": "red"}, skip_unknown=True)


def test_every_fault_is_reported_by_its_line(graph, tmp_path):
    (tmp_path / "a.csv").write_text("id,label\nn1,dark red\nn2,blue\n")
    rows = [
        "id,label",
        "N7,blue",
        "n2,green",
        "n3,Dark  Red",
        "1.23457E+19,blue",
        ",blue",
        "n4,#NAME?",
        "n1,dark red",
    ]
    (tmp_path / "b.csv").write_text("\n".join(rows))
    with pytest.raises(InputError) as refusal:
        gather(graph, [tmp_path / "a.csv", tmp_path / "b.csv"])
    causes = ['mean "n7"', "a.csv, line 3", 'nearly the class "dark red"', "rounded", "no id", "error"]
    for line, (fault, cause) in enumerate(zip(str(refusal.value).splitlines(), causes, strict=True), 2):
        assert f"b.csv, line {line}: " in fault
        assert cause in fault


def test_an_answer_may_not_contradict_the_graphs_own_label():
    with pytest.raises(InputError, match=r'"Mr\. Hi" in the graph'):
        gather(raygal.load("karate"), {0: "Officer"})


def test_a_spreadsheets_true_is_the_class_true(graph):
    assert answers(graph, {"n1": "true"}, {"n2": "TRUE"}) == {"n1": "true", "n2": "true"}


@pytest.mark.parametrize("name", ["sheet.csv", "predictions.xlsx"])
def test_only_a_file_that_raygal_wrote_and_nobody_changed_is_replaced(tmp_path, store, name):
    path, table = tmp_path / name, pd.DataFrame({"id": ["a"], "label": [""]})
    Output(path, store).write(table)
    late = Output(path, store)
    Output(path, store).write(table.assign(id="b"))
    path.write_bytes(answered := path.read_bytes() + b"c,red\n")
    for attempt in (lambda: Output(path, store), lambda: late.write(table)):
        with pytest.raises(InputError, match="not overwritten"):
            attempt()
    assert path.read_bytes() == answered
