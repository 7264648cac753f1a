"""What each queue holds, once it is cut to the budget, filtered and sorted."""

from datetime import date
from typing import NamedTuple

import pandas as pd
import streamlit as st

from frame import address, text
from frame.header import View
from gadengine.detectors.registry import title
from gadengine.review.queues import node_queue, row_queue
from gadengine.review.stopping import audit
from gadengine.wording import count, number

GROUPS, NODES, ROWS, SAMPLE = "Groups", "Nodes", "Transactions", "Spot check"
MOST_BUDGET = 5_000
_SHOWN = ("to review", "all", "confirmed", "dismissed")


class Listed(NamedTuple):
    table: pd.DataFrame
    """Indexed by a group's number, or a node's or row's position."""
    about: str
    sort: str


def listed(view: View, queue: str) -> Listed:
    """It draws the filters' controls."""
    budget = address.bound(
        st.number_input,
        "Review budget: the top K",
        "budget",
        address.number("budget", MOST_BUDGET + 1) or 100,
        min_value=1,
        max_value=MOST_BUDGET,
        step=10,
    )
    run, ranked = view.run, (view.alpha, view.ranking)
    if queue == SAMPLE:
        found = audit(run, view.reviewed, budget, 100, *ranked)
        return Listed(_with_state(found.sample), str(found), "rank")
    if queue == ROWS:
        table = row_queue(run, budget, *ranked)
        table["parties"] = table["source"] + " → " + table["target"]
        about = f"The top {count(len(table), 'row')}"
    else:
        table = (
            _groups(view).head(budget)
            if queue == GROUPS
            else node_queue(run, view.reviewed, budget, *ranked)
        )
        table = _with_state(table)
        about = f"{(~table['to_review']).sum():,} of {len(table):,} reviewed"
    if len(table):
        text.muted(f"The budget ends at a score of {number(table['score'].min())}.")
    table = _by_date(view, _by_amount(_by_status(table)))
    sort = address.choice("sort", ["rank", *table])
    about += " (filtered)" * any(map(address.get, address.FILTERS))
    return Listed(table.sort_values(sort, ascending=sort == "rank", kind="stable"), about, sort)


def _groups(view: View) -> pd.DataFrame:
    table = view.groups
    sources = sorted(
        table["detector"].unique(), key=lambda name: name != view.run.proposer(view.ranking)
    )
    source = address.bound(
        st.selectbox,
        "Found by",
        "source",
        address.choice("source", sources),
        on_switch=address.SELECTION,
        options=sources,
        format_func=title,
    )
    table = table[table["detector"] == source]
    kinds = sorted(table["kind"].unique())
    chosen = [kind for kind in (address.get("kind") or "").split(",") if kind in kinds]
    address.bound(st.multiselect, "Kind", "kind", chosen, options=kinds, placeholder="Any")
    return table[table["kind"].isin(chosen or kinds)]


def _with_state(table: pd.DataFrame) -> pd.DataFrame:
    """The one word that says most about an entry."""
    if "to_review" not in table:
        table = table.assign(to_review=table["status"] == "unreviewed", change="same")
    return table.assign(
        state=table["change"].replace("same", "").where(table["to_review"], table["status"])
    )


def _by_status(table: pd.DataFrame) -> pd.DataFrame:
    if "to_review" not in table:
        return table
    shown = address.bound(
        st.selectbox,
        "Show",
        "status",
        address.choice("status", _SHOWN),
        options=_SHOWN,
        format_func=str.capitalize,
    )
    return (
        table
        if shown == "all"
        else table[table["to_review"] if shown == _SHOWN[0] else table["status"] == shown]
    )


def _by_amount(table: pd.DataFrame) -> pd.DataFrame:
    if "amount" not in table:
        return table
    least = address.bound(
        st.number_input, "Amount, at least", "least", address.real("least"), step=100.0, format="%g"
    )
    return table if least is None else table[table["amount"] >= least]


def _by_date(view: View, table: pd.DataFrame) -> pd.DataFrame:
    """Those that were active at some time within the range."""
    if not {"time", "last_time"} & set(table):
        return table
    with st.container(horizontal=True):
        for key, label, end in (("since", "From", "last_time"), ("until", "To", "first_time")):
            times = table[end if end in table else "time"]
            if view.run.graph.dated:
                times = times.dt.date
                limit = address.bound(
                    st.date_input,
                    label,
                    key,
                    address.day(key),
                    min_value=date(1970, 1, 1),
                    format="YYYY-MM-DD",
                )
            else:
                limit = address.bound(
                    st.number_input, label, key, address.real(key), step=1.0, format="%g"
                )
            if limit is not None:
                table = table[times >= limit if key == "since" else times <= limit]
    return table
