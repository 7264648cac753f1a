import networkx as nx
import numpy as np
import pandas as pd
import pytest

import gadengine
from gadengine import InputError, detect
from gadengine.io import ReadOptions, Upload, as_graph, describe


def links(graph):
    return {
        "".join(sorted(graph.ids[[u, v]])) for u, v in zip(*graph.adjacency.nonzero(), strict=True)
    }


def test_a_table_of_records_is_a_graph_with_attributes_and_labels(read):
    graph = read(
        "customer_id,device,Phone Number,home_address,age,is_fraud\n"
        "a,X1,(555) 010-2233,1 Elm St.,30,1\nb,x1,,2 Oak St,41,0\n"
        "c,X2,555 0102233,,52,0\nd,X3,,2  oak st,63,\ne,X4,555-7,9 Ash St,20,0\n"
    )
    assert links(graph) == {"ab", "ac", "bd"}
    assert (list(graph.attributes), graph.labels.tolist()) == (["age"], [1, 0, 0, -1, 0])
    assert describe(graph)[1] == "Rows read: 5 = 5 records."


def test_several_records_of_a_node_are_its_rows(read):
    graph = read(
        "order_id,customer,billing_address,shipping_address,amount,is_fraud\n"
        "o1,a,here,here,5,0\no2,a,here,there,7,1\no3,b,there,there,1,0\no4,c,far,far,2,0\n"
    )
    assert links(graph) == {"ab"}
    assert graph.labels.tolist() == [1, 0, 0]
    assert detect(graph).activity["total amount moved"].tolist() == [12, 1, 2]


@pytest.mark.parametrize(
    "nothing",
    [
        "",
        "N/A",
        "unknown",
        "0",
        "000-000-0000",
        "0.0.0.0",
        "9999999999",
        "none@none.com",
        "**** 1234",
        "---",
    ],
)
def test_a_placeholder_links_nobody(read, nothing):
    assert links(read(f"user,device,age\na,{nothing},1\nb,{nothing},2\nc,k,3\nd,k,4\n")) == {"cd"}


def test_on_rows_a_value_belongs_to_the_sender_unless_it_is_named_for_the_receiver(read):
    rows = "sender,receiver,ip,receiver_phone\na,x,1.0.0.7,551\nb,y,1.0.0.7,552\nc,z,1.0.0.9,552\n"
    assert links(read(rows)) - links(read(rows, link_by=())) == {"ab", "yz"}
    assert links(read(rows, link_by="IP")) - links(read(rows, link_by=())) == {"ab"}
    assert read(rows).fingerprint == read(rows, link_by=()).fingerprint


def test_rows_and_nodes_share_their_values_and_any_column_can_be_chosen(read):
    rows, nodes = (
        "from,to,card\na,x,4111 2222\n",
        "id,card_number,school\nb,41112222,s\nc,,s\na,,t\n",
    )
    assert links(read(rows, nodes)) == {"ax", "ab"}
    assert links(read(rows, nodes, link_by="school")) == {"ax", "bc"}
    with pytest.raises(InputError, match="--link-by names 'nope'"):
        read(rows, nodes, link_by="nope")


def test_a_kind_of_device_or_a_brand_of_card_is_an_attribute():
    nodes = pd.DataFrame(
        {
            "id": range(200),
            "device_type": ["a", "b"] * 100,
            "card": ["visa", "amex"] * 100,
            "has_phone": [0, 1] * 100,
        }
    )
    graph = as_graph(nx.path_graph(200), nodes)
    assert graph.identifiers is None
    assert list(graph.attributes) == ["device_type", "card", "has_phone"]


def test_a_user_and_a_device_alone_or_a_card_and_a_merchant_stay_an_edge_list(read, pairs):
    assert pairs(read("user,device\na,k\nb,k\n")) == [("a", "k"), ("b", "k")]
    assert pairs(read("card,merchant,amount\na,m,1\n")) == [("a", "m")]
    assert links(read("user,device\na,k\nb,k\n", target="")) == {"ab"}


def test_records_that_share_nothing_are_refused(read):
    with pytest.raises(InputError, match="no shared identifier"):
        read("user,device,age\na,k,1\nb,m,2\n")


def test_a_crowd_is_never_expanded_and_a_farm_leads_the_ranking(notes):
    rng, size = np.random.default_rng(0), 30_000
    signups = pd.DataFrame(
        {
            "user": range(size),
            "device": rng.integers(10 * size, size=size) + 10,
            "ip": [f"10.1.{n // 250}.{n % 250}" for n in range(size)],
            "age": rng.normal(40, 9, size),
        }
    )
    signups.loc[:19_999, "ip"], signups.loc[25_000:25_039, "device"] = "100.64.0.1", 7
    graph = as_graph(signups)
    holders = signups["device"].value_counts()
    assert graph.edge_count == (holders * (holders - 1) // 2).sum()
    assert "link nobody: '100.64.0.1'" in notes(graph)
    run = detect(graph)
    assert (
        set(run.members_of(1))
        == set(run.scores()["node"][:40])
        == set(map(str, range(25_000, 25_040)))
    )
    assert "All 40 share the device '7'." in gadengine.group_reasons(run, 1)
    assert (
        "It shares the IP address '100.64.0.1' with 19,999 other nodes."
        in gadengine.node_reasons(run, 5)
    )


def test_many_large_values_make_no_more_links_than_the_table_can_bear():
    size = 60_000
    signups = pd.DataFrame(
        {"user": range(size), "office": np.arange(size) // 400, "desk": np.arange(size) // 2}
    )
    graph = as_graph("n" + signups.astype(str), options=ReadOptions(link_by="office,desk"))
    assert graph.edge_count == size // 2


def test_numbered_phones_are_identifiers_but_an_addresss_second_line_is_not():
    rows = "user,phone1,phone2,street2\na,555 0101,555 0102,Flat 1\nb,555 0102,555 0103,Flat 2\n"
    graph = as_graph(Upload("users.csv", f"{rows}c,555 0104,555 0105,Flat 1\n".encode()))
    assert graph.degree.tolist() == [1, 1, 0]
