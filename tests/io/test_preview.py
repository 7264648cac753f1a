from gadengine.io import ReadOptions, Upload, preview, previews

EDGES = Upload("edges.csv", b"payer,payee,sum\n007,b,1\nb,c,2\n")


def test_roles_rows_and_left_out_columns():
    nodes = Upload("nodes.csv", b"id,age,land,is_fraud\n007,30,x,yes\nb,40,x,no\nc,50,x,no\n")
    found = preview(EDGES, nodes)
    assert found.tables["graph"].iloc[0].tolist() == ["007", "b", "1"]
    options = found.options
    assert (options.source, options.amount, options.time) == ("payer", "sum", "")
    assert (options.label, options.anomalous, options.attributes) == ("is_fraud", "yes", ("age",))
    assert found.label_values == {"no": 2, "yes": 1}
    assert found.left_out == {"land": "it has one value"}


def test_all_questions_are_listed_and_left_open():
    edges = Upload("edges.csv", b"p,q,r,date\n1,2,3,1/2/2024\n2,3,1,3/4/2024\n")
    found = preview(edges, labels=Upload("labels.csv", b"1,-1\n2,1\n"))
    assert [question.option for question in found.questions] == [
        "source",
        "target",
        "dates",
        "anomalous",
    ]
    assert found.options.source is found.options.anomalous is found.options.dates is None
    assert list(found.tables["labels"]) == ["1", "2"]


def test_a_wrong_choice_still_shows_the_tables():
    found = preview(EDGES, options=ReadOptions(source="nobody"))
    assert "no column 'nobody'" in found.problem and "graph" in found.tables


def test_only_the_start_of_a_large_file_is_read(monkeypatch):
    monkeypatch.setattr(previews, "HEAD_ROWS", 100)
    text = "from,to\n" + "".join(f"é{node},é{node + 1}\n" for node in range(999)) + "a,b,c,d\n"
    labels = Upload("labels.csv", "é900\n".encode())
    for encoding in ("utf-8", "utf-16"):
        found = preview(Upload("edges.csv", text.encode(encoding)), labels=labels)
        assert found.problem is None and found.tables["graph"].iloc[0].tolist() == ["é0", "é1"]
