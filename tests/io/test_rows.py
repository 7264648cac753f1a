"""Rows as events: their ids, times, money, relations and labels."""

import pandas as pd
import pytest

from gadengine import InputError, detect
from gadengine.graph import TEST, TRAIN, VALIDATION
from gadengine.io import AmbiguousInput, describe, summary, to_pyg
from gadengine.review import source_rows


def test_a_self_transfer_is_an_event_and_no_link(read):
    graph = read("from,to,amount\na,a,900\na,b,5\n")
    assert (summary(graph)["rows"], graph.edge_count, len(graph.edges)) == (2, 1, 1)
    assert source_rows(graph, "a")["amount"].tolist() == [900, 5]


BANKS = "sender_bank,sender_account,receiver_bank,receiver_account\nN,1,S,{}\nS,2,N,3\n"


def test_one_number_at_two_banks_is_two_accounts_in_every_table(read, pairs, by_id):
    nodes = "account,bank_name,bank_id,age\n1,North,N,30\n1,South,S,40\n"
    graph = read(BANKS.format(1), nodes, "bank,account,is_fraud\nS,1,1\nN,1,0\n")
    assert pairs(graph) == [("N/1", "S/1"), ("S/2", "N/3")]
    assert by_id(graph, graph.labels) == {"N/1": 0, "S/1": 1, "S/2": -1, "N/3": -1}
    assert graph.attributes["age"][graph.positions("S/1")].item() == 40


def test_numbers_that_no_two_banks_share_stay_as_they_are_unless_asked(read, pairs):
    assert pairs(read(BANKS.format(9)))[0] == ("1", "9")
    spans = {"source": "sender_bank,sender_account", "target": ("3", "4")}
    assert pairs(read(BANKS.format(9), **spans))[0] == ("N/1", "S/9")
    with pytest.raises(InputError, match="set both"):
        read(BANKS.format(9), source=spans["source"])


@pytest.mark.parametrize("word", ["NULL", "\\N", "nan", "None", "#N/A"])
def test_a_word_for_nothing_is_a_blank_end(read, word):
    graph = read(f"from,to\nNA,b\nc,{word}\n{word},b\n")
    assert list(graph.ids) == ["b", "NA"]
    assert summary(graph)["rows_with_blank_end"] == 2


@pytest.mark.parametrize(
    "spellings",
    [
        ("7", "7.0"),
        ("0xabcdef0123456789abcd", "0xABCdef0123456789aBCD"),
        ("ann@example.org", "Ann@Example.org"),
        ("0f8fad5b-d9cb-469f-a165-70867728950e", "0F8FAD5B-D9CB-469F-A165-70867728950E"),
    ],
)
def test_two_spellings_of_one_id_are_one_node(read, by_id, spellings):
    usual, other = spellings
    graph = read(f"from,to\n{usual},x\ny,{other}\n", labels=f"id,label\n{other},1\nx,0\n")
    assert by_id(graph, graph.labels) == {usual: 1, "x": 0, "y": -1}


def test_other_ids_keep_their_case_and_their_decimals(read):
    assert len(read("from,to\nAb,ab\n1.10,1.1\n")) == 4
    assert len(read("n,m,p,q\n1,2,1.10,1.1\n1,2,2.5,2.50\n", source="p", target="q")) == 4
    assert "0xABCDEF0123456789AB" in read("from,to\n0xABCDEF0123456789AB,x\n").ids


@pytest.mark.parametrize(
    "columns",
    ["date,time\n2024-05-13,21:30", "date,at\n13/05/2024,9:30 PM", "hour,day\n21.5,2024-05-13"],
)
def test_a_time_may_span_a_date_and_an_hour(read, columns):
    names, cells = columns.split("\n")
    time = read(f"from,to,{names}\na,b,{cells}\n").events["time"][0]
    assert time == pd.Timestamp("2024-05-13 21:30")


@pytest.mark.parametrize(
    "text",
    [
        "account,counterparty,debit,credit\nme,shop,40,\nme,boss,,1500\n",
        "account,payee,paid out,paid in\nme,shop,40,0\nme,boss,0,1500\n",
        "account,counterparty,amount\nme,shop,-40\nme,boss,1500\n",
        'account,counterparty,amount\nme,shop,- $40.00\nme,boss,"+ $1,500.00"\n',
        "account,counterparty,amount\nme,shop,40 DR\nme,boss,1500 CR\n",
        "account,counterparty,amount,side\nme,shop,40,Debit\nme,boss,1500,Credit\n",
        "from,to,shipping amount,gross\nme,shop,3,\u221240\nboss,me,0,1500\n",
        "from,to,value_in(ETH),value_out(ETH)\nme,shop,0,40\nboss,me,1500,0\n",
    ],
)
def test_money_runs_the_same_way_however_it_is_written(read, pairs, text):
    graph = read(text)
    assert pairs(graph) == [("me", "shop"), ("boss", "me")]
    assert graph.edges["amount"].tolist() == [40, 1500]


def test_a_refund_does_not_turn_all_purchases_round_and_a_weight_keeps_its_sign(read, pairs):
    purchases = "card,merchant,amount\nc,shop,40\nc,bar,12\nc,shop,-40\n"
    assert pairs(read(purchases))[0] == ("c", "shop")
    assert pairs(read(purchases, signed=True))[0] == ("shop", "c")
    assert read("from,to,weight\na,b,-0.5\n").edges["amount"].tolist() == [-0.5]
    with pytest.raises(InputError, match="row 1 has a debit and a credit"):
        read("account,counterparty,debit,credit\nme,shop,40,5\n")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("amount,currency\na,b,5,EUR\nb,c,6,eur\nc,d,7,EUR\nd,e,8,JPY", ["EUR"] * 3 + ["JPY"]),
        ("amount\na,b,€5\nb,c,€6\nc,d,€7\nd,e,¥8", ["€"] * 3 + ["¥"]),
        ("amount\na,b,5 EUR\nb,c,6 EUR\nc,d,7 EUR\nd,e,8 JPY", ["EUR"] * 3 + ["JPY"]),
    ],
)
def test_currencies_come_from_a_column_or_from_the_cells(read, text, expected):
    events = read("from,to," + text).events
    assert (events["amount"].tolist(), events["currency"].tolist()) == ([5, 6, 7, 8], expected)


def test_rows_can_be_left_out_by_a_value(read, notes):
    text = "from,to,amount,status\na,b,1,ok\nb,c,2,Declined\nc,d,3,ok\n"
    assert "--leave-out to 'status=Declined'" in notes(read(text))
    graph = read(text, leave_out="Status=declined")
    assert graph.events["row"].tolist() == [1, 3]
    assert describe(graph)[1].endswith("3 = 2 joining a new pair + 1 left out as asked.")


def test_a_type_is_the_relation_and_the_rest_are_named_row_attributes(read, notes):
    graph = read("from,to,type,balance,ref no\na,b,wire,9.5,x\na,b,card,8,x\nb,c,wire,7,x\n")
    assert summary(graph)["links_by_relation"] == {"card": 1, "wire": 2}
    assert graph.edge_count == 2
    assert graph.event_attributes["balance"].tolist() == [9.5, 8, 7]
    assert "not scored: 'balance', 'ref no'" in notes(graph)
    assert to_pyg(graph).edge_type.tolist() == [1, 0, 1]


@pytest.mark.parametrize("honest", ["", "normal", "none"])
def test_a_type_that_tells_fraud_from_the_rest_is_no_relation(read, honest):
    assert not read(f"from,to,type\na,b,cycle\nb,c,{honest}\nc,d,{honest}\n").relations


LABELLED = "from,to,is_laundering\na,b,1\nb,c,0\nd,e,0\ne,f,\ng,g,1\n"


def test_a_node_is_anomalous_on_any_such_row_and_normal_only_if_all_are(read, by_id):
    graph = read(LABELLED)
    assert graph.event_labels.tolist() == [1, 0, 0, -1, 1]
    assert by_id(graph, graph.labels) == dict(zip("abcdefg", [1, 1, 0, 0, -1, -1, 1], strict=True))
    assert read(LABELLED, label="").labels is read(LABELLED, row_label="").labels is None


def test_labels_on_rows_and_on_nodes_add_up(read):
    graph = read(LABELLED, labels="id,class\na,ok\nc,bad\nf,ok\n")
    assert graph.labels.tolist() == [1, 1, 1, 0, -1, 0, 1]


def test_an_export_with_no_anomalous_row_is_read_and_ranked(read):
    run = detect(read("from,to,is_fraud\na,b,0\nb,c,0\n"))
    assert list(run.detections) == ["rings"] and run.evaluate() is None


def test_a_flag_and_one_ends_label_are_not_the_rows_label(read):
    graph = read("from,to,isFlaggedFraud,sender_is_fraud,isFraud\na,b,1,1,0\nb,c,0,0,1\n")
    assert graph.event_labels.tolist() == [0, 1]


def test_a_label_table_may_be_about_rows(read):
    rows = "transaction_id,from,to\n1,2,3\n2,3,4\n3,5,6\n"
    graph = read(rows, labels="transaction_id,is_fraud\n3,1\n1,0\n")
    assert graph.event_labels.tolist() == [0, -1, 1]
    assert graph.ids[graph.labels == 1].tolist() == ["5", "6"]


def test_a_split_on_rows_is_obeyed(read):
    graph = read("from,to,is_fraud,split\na,b,1,train\nb,c,0,val\nc,d,1,test\n")
    assert graph.event_split.tolist() == [TRAIN, VALIDATION, TEST]
    assert graph.split.tolist() == [TRAIN, VALIDATION, TEST, TEST]


def test_of_more_than_two_labels_it_asks_which_are_normal(read):
    rows, labels = "from,to\na,b\nc,d\n", "id,class\na,A\nb,B\nc,C\nd,B\n"
    with pytest.raises(AmbiguousInput, match="--normal: 'b', 'c', 'b,c'"):
        read(rows, labels=labels, anomalous="A")
    assert read(rows, labels=labels, anomalous="A", normal="B").labels.tolist() == [1, 0, -1, 0]
    assert read(rows, labels=labels, anomalous="A,C").labels.tolist() == [1, 0, 1, 0]


@pytest.mark.parametrize(
    "text",
    [
        "customer_id,customer_name,merchant_id,merchant_name\nc,Ann,m,Shop\n",
        "customer_id,card_number,merchant_id\nc,4111,m\n",
        "customer_id,account_age,merchant_id\nc,3,m\n",
        "source,account_id,counterparty_id\nweb,c,m\n",
        "source,from,to\nweb,c,m\n",
        "user,source,target\nclerk,c,m\n",
    ],
)
def test_a_detail_of_a_party_is_no_end(read, pairs, text):
    assert pairs(read(text)) == [("c", "m")]


@pytest.mark.parametrize("detail", ["user_name", "account_age", "source", "signup_source"])
def test_a_detail_of_a_sign_up_is_no_counterparty(read, detail):
    assert list(read(f"user_id,{detail},device\nu,x,d1\nv,y,d1\nw,z,d2\n").ids) == ["u", "v", "w"]


@pytest.mark.parametrize(
    ("text", "sources"),
    [
        ("card,merchant,amount,card_type\nme,a,5,credit\nme,b,6,debit", ["me", "me"]),
        ("account,counterparty,amount,side\nme,a,5,CR\nme,b,6,CR", ["a", "b"]),
        (
            "account,counterparty,amount,type\nme,a,5,Debit\nme,b,6,Credit\nme,c,1,Fee",
            ["me", "b", "me"],
        ),
        ("account,counterparty,debit,credit\nme,a,5,\nme,b,6,0\nme,a,-5,0", ["me", "me", "a"]),
        ("account,counterparty,debit,credit\nme,a,-5,\nme,b,,6", ["me", "b"]),
    ],
)
def test_which_rows_of_a_statement_run_towards_the_account(read, pairs, text, sources):
    assert [source for source, _ in pairs(read(text))] == sources


@pytest.mark.parametrize("names", ["id,name,friend_name", "user,source,recipient"])
def test_columns_that_share_ids_are_ends_whatever_stands_beside_them(read, pairs, names):
    assert pairs(read(f"{names}\n1,a,b\n2,b,c\n")) == [("a", "b"), ("b", "c")]


def test_a_magnitude_is_no_currency(read, notes):
    graph = read("from,to,amount\na,b,1.5K\nb,c,2M\nc,d,7 EUR\nd,e,8 EUR\n")
    assert graph.events["amount"].isna().tolist() == [True, True, False, False]
    assert "currency" not in graph.events and "'1.5K'" in notes(graph)


@pytest.mark.parametrize(
    "columns",
    ["account_created_date,booked\n2020-01-01,2024-05-13 21:30", "timestamp\n20240513213000"],
)
def test_the_time_is_the_rows_own(read, columns):
    names, cells = columns.split("\n")
    time = read(f"from,to,{names}\na,b,{cells}\n").events["time"][0]
    assert time == pd.Timestamp("2024-05-13 21:30")


def test_a_label_table_about_rows_is_read_like_one_about_nodes(read, notes):
    rows = "tx_id,from,to\np,a,b\nq,c,d\nr,e,f\n"
    graph = read(rows, labels="tx_id,tx_label,split,why\np,0,train,x\np,1,train,x\nq,0,test,y\n")
    assert graph.event_labels.tolist() == [1, 0, -1]
    assert graph.event_split[:2].tolist() == [TRAIN, TEST]
    assert "not used: 'why'" in notes(graph)
    with pytest.raises(InputError, match="no row has its 'tx_id'"):
        read(rows, labels="tx_id,label\nx,1\ny,0\n")


@pytest.mark.parametrize(
    "text", ["from,to,amount\na,b,5.5\nfrom,to,amount\nb,c,6\n", "from,to\n----,--\na,b\nb,c\n"]
)
def test_a_repeated_header_or_a_rule_under_it_is_no_row(read, pairs, notes, text):
    assert pairs(graph := read(text)) == [("a", "b"), ("b", "c")]
    assert "skipped 1 line of headings" in notes(graph)


def test_a_row_that_reads_like_a_header_of_numbers_stays(read, pairs):
    assert pairs(read("0,1\n0,1\n1,2\n", header=True)) == [("0", "1"), ("1", "2")]
