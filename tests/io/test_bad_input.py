import contextlib
import gzip
import io
import zipfile

import numpy as np
import openpyxl
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

from gadengine.errors import InputError
from gadengine.io import Upload, limits, preview, read_graph

EDGES = "from,to\na,b\nb,c\n"
MARKET = b"%%MatrixMarket matrix coordinate pattern general\n"
NOISE = np.random.default_rng(0).bytes(4000)


def saved(save):
    buffer = io.BytesIO()
    save(buffer)
    return buffer.getvalue()


def far_off_cell(buffer):
    book = openpyxl.Workbook()
    book.active["A1"] = book.active["XFD1048576"] = "x"
    book.save(buffer)


@pytest.mark.parametrize(
    ("name", "data", "cause"),
    [
        ("e.csv", b" \n", "is empty"),
        ("e.csv", b"from,to\n", "no rows"),
        ("e.csv", b"# nothing\n", "no rows"),
        ("e.csv", NOISE, "not text"),
        ("e.csv", b"a\nb\n", "one column"),
        ("e.csv", b"from,to\na,a\n,b\n", "no edge"),
        ("e.csv", b"from,to,amount\na,b,1\nb,c,2\nc,", "cut short"),
        ("e.csv", b"from,to\na,b\nb,c,d\nc,d\n", "'b,c,d' has 3 cells"),
        ("e.csv", b"from,to,amount\na,b,1,5\nb,c,2,25\n", "3 column names above rows of 4"),
        ("e.csv", b'from,to,memo\na,b,x\nb,c,"y\nc,d,z\n', "never closed"),
        ("e.csv", b"from,to,amount\na,b,1\nb,c,inf\n", "infinite in row 2"),
        ("e.csv", b"from,to\n4.8014E+18,4.76E+18\n", "rounded"),
        ("e.csv.gz", gzip.compress(NOISE)[:-20], "cut short"),
        ("g.mtx", MARKET + b"9999999999 9999999999 1\n1 2\n", "limit"),
        ("g.mtx", MARKET + b"90000000 90000000 1\n1 2\n", "for only 1 edge"),
        ("g.mtx", MARKET + b"9 9 99999999\n1 2\n", "more than it holds"),
        ("g.net", b"*Vertices 99999999999\n*Edges\n1 2\n", "limit"),
        ("g.graphml", b'<!DOCTYPE g [<!ENTITY a "b">]><graphml/>', "entities"),
        ("g.json", b'{"nodes": []}', "links"),
        ("g.mat", b"MATLAB 7.3 MAT-file", "-v7"),
        ("g.npz", saved(lambda file: np.savez(file, other=[1])), "no graph"),
        ("g.npz", saved(lambda file: np.savez(file, edges=np.array([{}]))), "pickle"),
        ("g.pt", saved(lambda file: torch.save(io.StringIO, file)), "could run code"),
        ("g.xlsx", saved(far_off_cell), "cells on one sheet"),
        *[
            (f"g.{suffix}", NOISE, "")
            for suffix in ["mat", "npz", "mtx", "pt", "gexf", "gml", "json", "xlsx", "parquet"]
        ],
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_the_message_names_file_and_cause(name, data, cause):
    with pytest.raises(InputError, match=f"^{name}.*{cause}"):
        read_graph(Upload(name, data))


@pytest.mark.parametrize(
    ("labels", "cause"),
    [
        ("id,label\na,0\nb,0\nc,0\n", "two classes"),
        ("a\nb\nc\n", "two classes"),
        ("id,label\nx,1\ny,0\n", "no id in column 'id' is a node"),
        ("id,label,split\na,1,later\nb,0,train\n", "train, val or test"),
    ],
)
def test_unusable_labels(read, labels, cause):
    with pytest.raises(InputError, match=f"^labels.csv.*{cause}"):
        read(EDGES, labels=labels)


def test_a_missing_file_or_column(read, tmp_path):
    with pytest.raises(InputError, match="cannot be opened"):
        read_graph(tmp_path / "absent.csv")
    with pytest.raises(InputError, match="--amount to one of 'from', 'to'"):
        read(EDGES, amount="sum")


def test_archives_that_unpack_beyond_reason(monkeypatch):
    monkeypatch.setattr(limits, "MAX_BYTES", 2**20)
    zeros = b"0" * 2**21

    def pack(buffer):
        with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
            archive.writestr("edges.csv", zeros)

    for name, data in {
        "e.gz": gzip.compress(zeros),
        "e.zip": saved(pack),
        "e.xlsx": saved(pack),
    }.items():
        with pytest.raises(InputError, match="unpacks to more than"):
            read_graph(Upload(name, data))


PIECES = [
    "a",
    "b",
    "1",
    "2",
    "0",
    "-1",
    ".5",
    "id",
    "label",
    "to",
    "date",
    "amount",
    "1/2/2024",
    "é",
]
SCRAPS = st.lists(st.sampled_from([*PIECES, *',,,,;\t "#\n\n\n\r']), max_size=40).map("".join)


@settings(max_examples=150)
@given(text=SCRAPS, role=st.sampled_from(["graph", "nodes", "labels"]))
def test_any_text_gives_a_graph_or_a_message(text, role):
    files = {"graph": Upload("edges.csv", EDGES.encode()), role: Upload("x.csv", text.encode())}
    for attempt in (read_graph, preview):
        with contextlib.suppress(InputError):
            attempt(**files)
