import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gadengine import InputError
from gadengine.io import ReadOptions, Upload, describe, read_graph


def weeks(*texts):
    return read_graph([Upload(f"week{n}.csv", text.encode()) for n, text in enumerate(texts)])


def test_a_row_is_known_by_its_id_and_the_later_file_stands():
    graph = weeks(
        "tx_id,from,to,amount,is_fraud\np,a,b,5,1\nq,a,b,5,\nr,b,c,7,0\n",
        "Amount;TX_ID;To;From;is_fraud\n5,25;q;b;a;1\n5;p;b;a;\n9;s;d;c;0\n",
    )
    rows = graph.events.assign(label=graph.event_labels).set_index("id").sort_index()
    assert rows[["amount", "label"]].to_numpy().tolist() == [[5, 1], [5.25, 1], [7, 0], [9, 0]]
    assert "2 repeated in a later file" in describe(graph)[1]


@given(st.lists(st.tuples(st.sampled_from("abc"), st.integers(1, 2)), min_size=3), st.data())
def test_overlapping_exports_without_ids_give_the_whole(payments, data):
    rows = pd.DataFrame(payments, columns=["from", "amount"]).assign(to="z")
    rows["step"] = np.arange(len(rows)) // 3
    cut = data.draw(st.integers(0, rows["step"].max()))
    # pandas numbers each file's rows afresh.
    parts = (rows[rows["step"] <= cut], rows[rows["step"] >= cut])
    joined = weeks(*(part.reset_index(drop=True).to_csv() for part in parts))
    whole = weeks(rows.to_csv(index=False))
    assert joined.events.drop(columns="row").equals(whole.events.drop(columns="row"))


def test_ids_that_only_number_each_files_rows_merge_nothing():
    graph = weeks("id,from,to,amount\n1,a,b,5\n2,b,c,6\n", "id,from,to,amount\n1,a,b,8\n2,b,c,6\n")
    assert graph.events["amount"].tolist() == [5, 8, 6]


def test_an_event_keeps_its_identity_in_another_export():
    first = weeks("from,to,amount\nb,c,5\nb,c,5\nc,d,1\n")
    second = weeks("from,to,amount\na,b,2\nc,d,1\nb,c,5\n")
    assert first.event_ids.is_unique
    assert [key in second.event_ids for key in first.event_ids] == [True, False, True]


def test_a_folder_of_mixed_formats_is_one_table(tmp_path, notes):
    rows = pd.DataFrame(
        {"from": [1, 2, 3], "to": [2, 3, 4], "amount": [1.5, 2.0, 3.0], "memo": "x"}
    )
    (tmp_path / "b").mkdir()
    rows[:2].to_parquet(tmp_path / "a[1].parquet")
    rows[1:].to_csv(tmp_path / "b" / "later.csv.gz", index=False)
    rows[:1].assign(amount=9).drop(columns="memo").to_json(
        tmp_path / "c.jsonl", orient="records", lines=True
    )
    (tmp_path / "README.txt").write_text("Exports")
    graph = read_graph(tmp_path)
    assert graph.events["amount"].tolist() == [1.5, 2, 3, 9]
    assert "c.jsonl lacks 'memo'" in notes(graph)
    assert len(graph.import_report.digests["graph"].split()) == 3


def test_a_name_with_brackets_is_that_file_and_no_pattern(tmp_path):
    (tmp_path / "e[1].csv").write_text("from,to\nright,b\n")
    (tmp_path / "e1.csv").write_text("from,to\nwrong,b\n")
    assert "right" in read_graph(tmp_path / "e[1].csv").ids


def test_files_with_other_columns_are_refused():
    with pytest.raises(InputError, match=r"week1\.csv: it has 'age'.*--nodes"):
        weeks("id,from,to\n1,a,b\n", "id,age\na,30\n")


def test_no_copy_of_an_upload_is_left_behind(tmp_path, monkeypatch):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    weeks("from,to\na,b\n")
    with pytest.raises(InputError):
        weeks("from,to\na,b\nb,c,d\nc,d\n")
    assert not list(tmp_path.iterdir())


def test_partition_folders_are_columns_and_an_empty_part_is_skipped(tmp_path):
    rows = pd.DataFrame({"from": ["a"], "to": ["b"], "amount": [5]})
    for day, part in enumerate([rows, rows, rows[:0]], 1):
        (folder := tmp_path / f"date=2024-01-0{day}").mkdir()
        part.to_parquet(folder / "part.parquet")
    assert read_graph(tmp_path).events["time"].dt.day.tolist() == [1, 2]


def test_a_row_left_out_by_its_later_state_does_not_return_in_its_earlier_one():
    texts = b"id,from,to,status\np,a,b,pending\nq,b,c,ok\n", b"id,from,to,status\np,a,b,failed\n"
    files = [Upload("week.csv", text) for text in texts]
    graph = read_graph(files, options=ReadOptions(leave_out="status=failed"))
    assert graph.events["id"].tolist() == ["q"]


def test_labels_cannot_name_rows_by_numbers_that_each_file_repeats():
    week = Upload("week.csv", b"tx_id,from,to\n1,a,b\n2,b,c\n")
    with pytest.raises(InputError, match="starts afresh"):
        read_graph([week, week], labels=Upload("labels.csv", b"tx_id,label\n1,1\n2,0\n"))


def test_a_number_that_the_files_may_spell_differently_is_not_guessed():
    with pytest.raises(InputError, match="decimal marks may differ"):
        weeks("from,to,amount\na,b,5.5\nb,c,7.25\n", "from;to;amount\nc;d;1.250\n")


def test_exports_that_print_an_iban_or_guard_an_id_name_the_same_nodes():
    graph = weeks(
        'from,to\nDE89 3704 0044 0532 0130 00,="007"\n', "from,to\n007,DE89370400440532013000\n"
    )
    assert list(graph.ids) == ["007", "DE89370400440532013000"]
