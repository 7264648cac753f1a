import csv
import gzip
import hashlib
import io
import unicodedata
import zipfile

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

import gadengine
from gadengine.io import AmbiguousInput, Upload, describe
from gadengine.io.ids import numbered

CLEAN = """sender,receiver,amount,date
Zoë,007,1234.5,2024-01-15
007,NA,20.25,2024-02-03
NA,C#,3000,2024-03-20
7,Zoë,15.75,2024-04-25
"""


def zipped(text):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("export/edges.csv", text)
        archive.writestr("README.txt", "Payments")
    return buffer.getvalue()


SAVED = {
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "byte-order mark": CLEAN.encode("utf-8-sig"),
    "utf-16 with tabs": CLEAN.replace(",", "\t").encode("utf-16"),
    "windows-1252": CLEAN.encode("cp1252"),
    "separate accents": unicodedata.normalize("NFD", CLEAN),
    "decimal commas": CLEAN.replace(",", ";").replace(".", ",").replace("1234", "1.234"),
    "pipes": CLEAN.replace(",", "|"),
    "aligned": CLEAN.replace(",", "   "),
    "spaces after commas": CLEAN.replace(",", ", ").replace("NA, 20", '"NA", 20'),
    "capitals": CLEAN.replace("sender,receiver,amount,date", "SENDER,Receiver ,AMOUNT,Date"),
    "no header": CLEAN.partition("\n")[2],
    "title": "Payments, spring 2024\n\n" + CLEAN,
    "padded title": "Payments,,,\nExported,2024-05-01,,\n,,,\n" + CLEAN,
    "title without header": "Payments,,,\n" + CLEAN.partition("\n")[2],
    "comments": "# made by hand\n% twice\n" + CLEAN.replace("NA,C#", "# a, b, c, d\n#x\nNA,C#"),
    "commented header": "# " + CLEAN,
    "empty rows": CLEAN.replace("NA,C#", "\n  \n,,,\nNA,C#") + ",,,\n\n",
    "trailing separator": CLEAN.replace("\n", ",\n"),
    "trailing separator below the header": CLEAN.replace("\n", ",\n").replace(",\n", "\n", 1),
    "currency": CLEAN.replace("1234.5", '"$1,234.50"'),
    "day first": pd.read_csv(io.StringIO(CLEAN), dtype=str, na_filter=False)
    .assign(date=["15/01/2024", "03/02/2024", "20/03/2024", "25/04/2024"])
    .to_csv(),
    "month names": CLEAN.replace("2024-01-15", "15 Jan 2024").replace("2024-02-03", "3-Feb-24"),
    "gzip": Upload("edges.csv.gz", gzip.compress(CLEAN.encode())),
    "mixed line ends": CLEAN.replace("\n", "\r\n", 2),
    "a total": CLEAN + "Total,,4270.5,\n",
    "day numbers": CLEAN.replace("date", "time")
    .replace("2024-01-15", "45306")
    .replace("2024-02-03", "45325")
    .replace("2024-03-20", "45371")
    .replace("2024-04-25", "45407"),
    "json lines": Upload(
        "edges",
        pd.read_csv(io.StringIO(CLEAN), dtype=str, na_filter=False)
        .to_json(orient="records", lines=True)
        .encode(),
    ),
    "zip": Upload("edges.zip", zipped(CLEAN)),
}


@pytest.mark.parametrize("way", SAVED)
def test_however_it_is_saved_the_graph_is_the_same(read, way):
    clean, graph = read(CLEAN), read(SAVED[way])
    assert list(graph.ids) == list(clean.ids) == ["7", "C#", "NA", "007", "Zoë"]
    pd.testing.assert_frame_equal(graph.edges, clean.edges)
    assert graph.edges["amount"].tolist() == [1234.5, 20.25, 3000, 15.75]


def test_every_row_is_accounted_for(read):
    text = "from,to,memo\na,b,x\nb,a,y\nc,c,z\nd,,w\na,e,v\n"
    graph = read(text)
    assert list(graph.ids) == ["a", "b", "c", "e"]
    assert graph.edges["row"].tolist() == [1, 2, 5]
    assert graph.events["row"].tolist() == [1, 2, 3, 5]
    assert graph.event_attributes["memo"].tolist() == ["x", "y", "z", "v"]
    assert graph.import_report.digests == {"graph": hashlib.sha256(text.encode()).hexdigest()}
    assert describe(graph)[1] == (
        "Rows read: 5 = 2 joining a new pair + 1 joining a pair again + 1 self-transfers "
        "+ 1 with a blank end."
    )


IDS = st.one_of(
    st.sampled_from(["007", "7", "NA", "nil", "C#", "#tag", "1e5", "4801400152730384780", "a b"]),
    st.text(st.characters(categories=["L", "N", "P", "S"]), min_size=1, max_size=8)
    .map(lambda text: unicodedata.normalize("NFC", text))
    .filter(lambda text: text.lower() not in ("-", "nan", "null", "none", "n/a")),
)


@given(
    rows=st.lists(st.tuples(IDS, IDS, st.floats(0, 1e9)), max_size=30),
    separator=st.sampled_from(",;\t|"),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
)
def test_random_tables_come_back(read, pairs, rows, separator, encoding, quoting):
    rows = [("first", "second", 0.5), *rows]
    text = io.StringIO()
    writer = csv.writer(text, delimiter=separator, quoting=quoting)
    writer.writerows([("source", "target", "amount"), *rows])
    graph = read(text.getvalue().encode(encoding))
    assert pairs(graph) == [(u, v) for u, v, _ in rows if u != v]
    assert graph.edges["amount"].tolist() == [amount for u, v, amount in rows if u != v]
    assert set(graph.ids) == {node for row in rows for node in row[:2]}


@pytest.mark.parametrize(
    ("text", "first"),
    [
        ("id,amount,Payee,Payer\n1,5,b,a\n2,6,c,a\n", ("a", "b")),
        ("step,nameOrig,oldbalanceOrig,nameDest\n1,a,0.5,b\n1,c,0.5,b\n", ("a", "b")),
        ("From Bank,Account,To Bank,Account\n1,a,2,b\n1,c,2,b\n", ("a", "b")),
        ("product,user,rating\nb,a,5\nb,c,4\n", ("a", "b")),
        ("from,to,subject\na,b,hi\nb,c,yo\n", ("a", "b")),
        ("payer,payee,n\na,b,1\ncustomer,merchant,2\nb,c,3\n", ("a", "b")),
        ("a likes b\nb likes c\n", ("a", "b")),
        ("#a,#b\n#b,#c\n", ("#a", "#b")),
        ("user_1,user_2\nuser_2,user_3\n", ("user_1", "user_2")),
        ("bank,2,5\n3,2,1\n4,3,1\n", ("bank", "2")),
        ("#Directed graph\n#Nodes: 3\n1 2\n2 3\n", ("1", "2")),
        ("".join(f"{node},{node + 1},3\n" for node in range(9)), ("0", "1")),
        ("1,901,5\n1,902,1\n5,901,2\n", ("1", "901")),
        ("1.0 2.0 0.5\n2.0 3.0 0.25\n", ("1", "2")),
    ],
)
def test_the_ends_are_found(read, pairs, text, first):
    assert pairs(read(text))[0] == first


def test_unclear_ends_are_asked_for(read, pairs):
    text = "p,q,r\n1,2,3\n2,3,1\n"
    with pytest.raises(AmbiguousInput, match="--source: 'p', 'q', 'r'") as doubt:
        read(text)
    assert (doubt.value.option, doubt.value.choices) == ("source", ("p", "q", "r"))
    assert pairs(read(text, source="R", target="1"))[0] == ("3", "1")


@pytest.mark.parametrize(
    ("column", "cells", "option", "choice", "expected"),
    [
        ("amount", ["1.234", "5"], "decimal", ",", 1234),
        ("amount", ["1,234", "5"], "decimal", ",", 1.234),
        ("time", ["01/02/2024", "3/4/2024"], "dates", "day-first", pd.Timestamp("2024-02-01")),
        ("time", ["01/02/2024", "3/4/2024"], "dates", "month-first", pd.Timestamp("2024-01-02")),
    ],
)
def test_unclear_spellings_are_asked_for(read, column, cells, option, choice, expected):
    text = f"from;to;{column}\na;b;{cells[0]}\nb;c;{cells[1]}\n"
    with pytest.raises(AmbiguousInput, match=f"--{option}"):
        read(text)
    assert read(text, **{option: choice}).edges[column][0] == expected


@pytest.mark.parametrize(
    "cell",
    [
        "1706659200",
        "1706659200000",
        "20240131",
        "45322",
        "2024/01/31",
        "31.01.2024",
        "1/31/2024 12:00 AM",
        "2024-01-31T01:00:00+01:00",
        '"January 31, 2024"',
    ],
)
def test_dates(read, cell):
    assert read(f"from,to,date\na,b,{cell}\nb,c,\n").edges["time"][0] == pd.Timestamp("2024-01-31")


def test_steps_scores_and_unreadable_cells(read):
    edges = read("from,to,weight,time\na,b,-3,1\nb,c,2,2\n").edges
    assert edges["rating"].tolist() == [-3, 2] and edges["time"].tolist() == [1, 2]
    assert "amount" not in read("from,to,amount\na,b,3\n", amount="").edges
    graph = read("from,to,amount\na,b,(5)\nb,c,7-\nc,d,#REF!\n")
    np.testing.assert_array_equal(graph.edges["amount"], [5, 7, np.nan])
    np.testing.assert_array_equal(graph.event_attributes["sign of amount"], [-1, -1, np.nan])
    assert any("#REF!" in note for note in graph.import_report.notes)


def test_direction(read):
    assert read("1,2\n2,3\n").directed
    assert not read("1,2\n2,1\n").directed
    assert read("1,2\n2,1\n", directed=True).directed
    assert read("from,to,amount\na,b,1\nb,a,9\n").directed
    assert not read("Source,Target,Type\na,b,Undirected\n").directed


def test_bipartite_sides(read, pairs):
    assert pairs(read("1,1\n2,1\n", bipartite=True)) == [("1", "1 (target)"), ("2", "1 (target)")]
    assert pairs(read("u,i\nv,i\n", bipartite=True)) == [("u", "i"), ("v", "i")]


@pytest.mark.parametrize("node", ["88l№8№", "kдµд1", "Ã©"])
def test_odd_ids_do_not_change_the_encoding(read, node):
    assert set(read(f"from,to\n{node},{node}{node}\n").ids) == {node, node * 2}


def test_a_rare_spelling_of_an_id_is_tidied_in_every_part_of_a_long_file(monkeypatch):
    monkeypatch.setattr("gadengine.machine.parts.ROWS_A_PART", 30_000)
    rows = pd.DataFrame({"bank": "b", "from": [f"a{n}" for n in range(30_002)], "to": "shop"})
    rows.loc[[1, 30_001], "from"] = "DE89 3704 0044 0532 0130 00"
    options = gadengine.ReadOptions(source=("bank", "from"), target="to")
    assert len(gadengine.as_graph(rows, options=options)) == 30_002


@pytest.mark.parametrize("distinct", [1, 300, 100_000])
@pytest.mark.parametrize("many", [0, 10**9])
def test_ids_are_numbered_as_pandas_numbers_them(distinct, many, monkeypatch):
    monkeypatch.setattr("gadengine.io.ids._MANY", many)
    drawn = np.random.default_rng(distinct).integers(0, distinct, 200_000)
    texts = [f"{'é' * (number % 12)}{number}" for number in drawn]
    numbers, first, found = numbered(
        [pa.array(texts[:7])[3:], pa.array([], "str"), pa.array(texts[7:])]
    )
    expected, spellings = pd.factorize(np.array(texts[3:], object))
    assert (numbers == expected).all() and found.to_pylist() == list(spellings)
    assert [texts[3 + place] for place in first] == list(spellings)


def test_a_windows_file_may_end_on_an_accent():
    file = gadengine.io.Upload("a.csv", "source,target\na,b\nb,José".encode("cp1252"))
    assert "José" in gadengine.read_graph(file).ids
