"""The review queue: groups or nodes, filtered, sorted and cut to a budget."""

import pandas as pd
import streamlit as st

from frame import address, text
from frame.header import View
from gadengine.detectors.registry import title
from gadengine.review.exploration import search
from gadengine.review.queues import STATUSES, group_queue, node_queue
from panels.widgets import GROUP_COLUMNS, NODE_COLUMNS, clickable_table

MOST_BUDGET = 5_000
_SORTS = {
    "rank": "Rank",
    "size": "Size",
    "density": "Density",
    "amount": "Amount",
    "known_bad": "Known-bad members",
    "neighbours": "Links",
}


def open_group(group: int) -> None:
    address.put(**address.SELECTION | {"group": group})


def open_node(node: int) -> None:
    address.put(**address.SELECTION | {"centre": node, "node": node})


def queue(view: View) -> None:
    """Shows the queue, and opens its first entry if nothing is open."""
    run = view.run
    kinds = ["Groups", "Nodes"] if len(run.groups) else ["Nodes"]
    bar = st.container(horizontal=True, vertical_alignment="center")
    of_groups = (
        address.bound(
            bar.segmented_control,
            "Queue",
            "queue",
            address.choice("queue", kinds),
            options=kinds,
            required=True,
            label_visibility="collapsed",
            on_switch=address.SELECTION,
        )
        == "Groups"
    )
    with bar.popover("Filter"):
        table, budgeted = _filtered(view, of_groups)
    with bar:
        st.text_input(
            "Search",
            key="search",
            placeholder="Find any id",
            label_visibility="collapsed",
            on_change=lambda: _open_best_match(view),
        )
    with st.container():
        _other_matches(view)

    opener = open_group if of_groups else open_node
    if (
        address.number("group", len(run.groups) + 1) in (None, 0)
        and address.number("centre", len(run.graph)) is None
        and len(table)
    ):
        opener(table.index[0])
    current = (
        address.number("group", len(run.groups) + 1)
        if of_groups
        else address.number("centre", len(run.graph))
    )
    if table.empty:
        text.muted("Nothing in the queue passes these filters.")
        return
    clickable_table(
        table,
        GROUP_COLUMNS if of_groups else NODE_COLUMNS,
        "queue-table",
        opener,
        230,
        -1 if current is None else current,
    )

    # An entry that has left the queue, by a verdict or a search, leaves its place behind.
    if current in table.index:
        place = st.session_state["place"] = table.index.get_loc(current)
        steps = {"Previous": place - 1, "Next": place + 1}
    else:
        place = min(st.session_state.get("place", 0), len(table) - 1)
        steps = {"Previous": place - 1, "Next": place}
    done = budgeted["status"].isin(["confirmed", "dismissed"]).sum()
    filtered = " (filtered)" if address.get("status") or address.get("kind") else ""
    with st.container(horizontal=True, vertical_alignment="center"):
        text.muted(f"{done:,} of {len(budgeted):,} reviewed{filtered}")
        for label, target in steps.items():
            within = 0 <= target < len(table)
            st.button(
                label,
                disabled=not within,
                on_click=opener,
                args=[table.index[target] if within else 0],
            )


def _filtered(view: View, of_groups: bool) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The queue as shown, and everything within the budget whatever its status."""
    budget = address.bound(
        st.number_input,
        "Review budget: the top K",
        "budget",
        address.number("budget", MOST_BUDGET + 1) or 100,
        min_value=1,
        max_value=MOST_BUDGET,
        step=10,
    )
    if of_groups:
        table = group_queue(view.run, view.reviewed, view.alpha, view.ranking).set_index(
            "substructure", drop=False
        )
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
        table = _keep(table, "kind", sorted(table["kind"].unique())).head(budget)
    else:
        table = node_queue(view.run, view.reviewed, budget, view.alpha, view.ranking)
    shown = _keep(table, "status", list(STATUSES))
    sorts = [name for name in _SORTS if name in table]
    order = address.bound(
        st.selectbox,
        "Sort by",
        "sort",
        address.choice("sort", sorts),
        options=sorts,
        format_func=_SORTS.get,
    )
    return shown.sort_values(order, ascending=order == "rank", kind="stable"), table


def _keep(table: pd.DataFrame, column: str, options: list[str]) -> pd.DataFrame:
    chosen = [value for value in (address.get(column) or "").split(",") if value in options]
    address.bound(
        st.multiselect, column.capitalize(), column, chosen, options=options, placeholder="Any"
    )
    return table[table[column].isin(chosen)] if chosen else table


def _open_best_match(view: View) -> None:
    words = st.session_state["search"].strip()
    graph = view.run.graph
    found = graph.positions(search(graph, words)).tolist() if words else None
    st.session_state["matches"] = address.get("run"), found
    if found:
        open_node(found[0])


def _other_matches(view: View) -> None:
    searched, found = st.session_state.get("matches", (None, None))
    if searched != address.get("run") or found is None or not st.session_state["search"]:
        return
    if not found:
        text.muted("No id or name holds that text.")
    elif len(found) > 1 and max(found) < len(view.run.graph):
        st.selectbox(
            "Matches",
            found,
            format_func=view.run.graph.ids.__getitem__,
            key="match",
            label_visibility="collapsed",
            on_change=lambda: open_node(st.session_state["match"]),
        )
