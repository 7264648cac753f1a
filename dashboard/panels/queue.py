"""The review queue: groups, nodes or rows, and the way from one entry to the next."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import pandas as pd
import streamlit as st

import worklist
from frame import address, text
from frame.header import View
from gadengine.review.exploration import search
from panels.filters import GROUPS, NODES, ROWS, SAMPLE, Listed, listed
from worklist import Column


def open_group(group: int) -> None:
    address.put(**address.SELECTION | {"group": group})


def open_node(node: int) -> None:
    address.put(**address.SELECTION | {"centre": node, "node": node})


def open_row(row: int) -> None:
    address.put(**address.SELECTION | {"row": row})


def _short(amount: float) -> str:
    for size, unit in ((1e9, "B"), (1e6, "M"), (1e3, "k")):
        if abs(amount) >= 0.9995 * size:
            return f"{amount / size:.3g}{unit}"
    return f"{amount:.3g}"


def _day(time: Any) -> str:
    return f"{time.day} {time:%b %y}" if isinstance(time, pd.Timestamp) else f"{time:,g}"


_RANK, _STATE = Column("rank", "#", "1.4rem", "number"), Column("state", "State", "4.7rem", "state")
_AMOUNT = Column("amount", "Amount", "3.3rem", "number", _short)
_NODE_COLUMNS = [
    _RANK,
    Column("node", "Node"),
    Column("neighbours", "Links", "3rem", "number"),
    _AMOUNT,
    _STATE,
]
_COLUMNS = {
    GROUPS: [
        _RANK,
        Column("kind", "Kind", kind="what"),
        Column("size", "Size", "1.9rem", "number"),
        _AMOUNT,
        Column("last_time", "Last", "3.9rem", "number", _day),
        _STATE,
    ],
    NODES: _NODE_COLUMNS,
    SAMPLE: _NODE_COLUMNS,
    ROWS: [
        _RANK,
        Column("parties", "From and to"),
        _AMOUNT,
        Column("time", "When", "4.3rem", "number", _day),
    ],
}


@dataclass(frozen=True)
class Queue:
    name: str
    listed: Listed
    current: int | None
    open: Callable[[int], None]

    def step(self, by: int) -> int | None:
        """An entry that has left the queue, by a verdict or a search, leaves its place behind."""
        entries = self.listed.table.index
        if self.current in entries:
            place = entries.get_loc(self.current) + by
        else:
            place = min(st.session_state.get("place", 0), len(entries) - 1) + min(by, 0)
        return int(entries[place]) if 0 <= place < len(entries) else None

    @property
    def picked(self) -> list[int]:
        return [
            entry for entry in address.numbers("picked", 10**11) if entry in self.listed.table.index
        ]

    def move_on(self, decided: list[int]) -> None:
        """To the next entry that is still to review, or else the one before."""
        table = self.listed.table
        place = (
            table.index.get_loc(self.current)
            if self.current in table.index
            else st.session_state.get("place", 0)
        )
        ahead = pd.concat([table[place:], table[:place][::-1]]).drop(decided, errors="ignore")
        address.put(picked=None)
        if len(waiting := ahead.index[ahead["to_review"]]):
            self.open(int(waiting[0]))


def controls(view: View) -> Queue:
    """Which queue, its filters and the search. It opens the first entry if nothing is open."""
    run = view.run
    names = [GROUPS] * bool(len(run.groups)) + [NODES] + [ROWS] * run.has_rows + [SAMPLE]
    afresh = address.SELECTION | {"picked": None, "sort": None}
    name = address.switch("Queue", "queue", names, on_switch=afresh)
    with st.popover("Filter"):
        found = listed(view, name)
        st.button("Clear the filters", on_click=address.put, kwargs=address.FILTERS)
    st.text_input(
        "Search",
        key="search",
        placeholder="Find any id",
        label_visibility="collapsed",
        on_change=partial(_open_best_match, view),
        width=170,
    )
    _other_matches(view)

    opener = {GROUPS: open_group, ROWS: open_row}.get(name, open_node)
    if all(entry is None for entry in opened(view).values()) and len(found.table):
        opener(found.table.index[0])
    current = opened(view)[{GROUPS: "group", ROWS: "row"}.get(name, "centre")]
    if current in found.table.index:
        st.session_state["place"] = found.table.index.get_loc(current)
    return Queue(name, found, current, opener)


def opened(view: View) -> dict[str, int | None]:
    graph = view.run.graph
    return {
        "group": address.number("group", len(view.run.groups) + 1) or None,
        "centre": address.number("centre", len(graph)),
        "row": address.number("row", len(graph.events)),
    }


def entries(queue: Queue) -> None:
    table, about, sort = queue.listed
    if table.empty:
        text.notice("Nothing is left to review here. Filter can show more, or raise the budget.")
    else:
        worklist.show(
            table,
            _COLUMNS[queue.name],
            queue.current,
            sort,
            None if queue.name == ROWS else queue.picked,
            opened=queue.open,
            sorted=lambda column: address.put(sort=column),
            picked=lambda chosen: address.put(picked=",".join(map(str, chosen)) or None),
        )
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        for label, by, key in (("Previous", -1, "K"), ("Next", 1, "J")):
            target = queue.step(by)
            st.button(
                label, disabled=target is None, on_click=queue.open, args=[target], shortcut=key
            )
        if queue.name != SAMPLE:
            text.muted(about)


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
            width=190,
        )
