"""The drawing of what is open, with its time range, and the rows that go with it."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import streamlit as st

import network
from frame import address, text
from frame.header import View
from gadengine.exports.drawing import draw
from gadengine.review import group_rows, source_rows
from gadengine.review.exploration import nearest_paths, rows_at
from gadengine.review.queues import known_bad
from gadengine.review.trails import can_follow, trail
from gadengine.runs.run import member_positions
from gadengine.wording import count, listing
from panels.details import expand
from panels.evidence import MOST_ROWS

_MOST_STOPS = 200


class Subject(NamedTuple):
    nodes: np.ndarray
    rows: pd.DataFrame
    drawn: dict[str, Any]
    """As ``draw`` takes it."""
    notes: list[str]


def subject_of(view: View, group: int | None, centre: int | None, row: int | None) -> Subject:
    run, graph = view.run, view.run.graph
    if group is not None:
        return Subject(
            member_positions(run, group),
            group_rows(run, group, MOST_ROWS),
            {"substructure": group},
            [],
        )
    if row is None:
        nodes = np.array([centre])
        return Subject(nodes, source_rows(graph, graph.ids[nodes], MOST_ROWS), {"node": centre}, [])
    way, rows, notes = address.get("follow"), np.array([row]), []
    if way and can_follow(graph):
        rows = np.array([*trail(graph, row, way == "backwards")])
        later = "earlier" if way == "backwards" else "later"
        notes = [
            f"Followed through {count(len(rows) - 1, f'{later} row')}, the largest at each account."
        ]
    elif within := run.by_row.substructure.to_numpy(int, na_value=0)[row]:
        return subject_of(view, within, None, None)._replace(
            drawn={"substructure": within, "marked": row},
            notes=[f"It is in orange, within group {within}."],
        )
    nodes = np.unique(graph.events[["source", "target"]].iloc[rows])
    return Subject(nodes, rows_at(graph, rows), {"rows": rows, "marked": row}, notes)


def picture(view: View, subject: Subject, node: int | None, score: np.ndarray) -> None:
    run, bad = view.run, known_bad(view.run, view.reviewed)
    paths, notes = _traced(view, subject.nodes, bad)
    expanded = address.numbers("open", len(run.graph))[:12]
    # A trace is part of the subject, so that the view is fitted to its paths.
    key = " ".join(
        address.get(key) or "-" for key in ("run", "group", "centre", "row", "follow", "trace")
    )
    canvas, below = st.container(), st.container(horizontal=True, vertical_alignment="center")
    with below:
        during = _time_range(subject.rows, key)
    drawing = draw(run, score, **subject.drawn, expanded=expanded, paths=paths, during=during)
    with canvas:
        network.show(
            drawing,
            key,
            node,
            bad,
            view.reviewed,
            lambda clicked: address.put(node=clicked),
            expand,
        )
    if expanded or paths:
        below.button("Collapse", on_click=address.put, kwargs={"open": None, "trace": None})
    with st.container():
        if said := subject.notes + notes + drawing.notes:
            text.muted(" ".join(said))


def _time_range(rows: pd.DataFrame, key: str) -> tuple[Any, Any] | None:
    """None until it is narrowed."""
    if "time" not in rows or len(times := rows["time"].dropna().drop_duplicates().tolist()) < 2:
        return None
    stops = [times[at] for at in np.unique(np.linspace(0, len(times) - 1, _MOST_STOPS).astype(int))]
    chosen = st.select_slider(
        "Time range",
        range(len(stops)),
        (0, len(stops) - 1),
        lambda at: (
            f"{stops[at]:%d %b %y %H:%M}"
            if isinstance(stops[at], pd.Timestamp)
            else f"{stops[at]:,.12g}"
        ),
        key=f"during {key}",
        label_visibility="collapsed",
    )
    return None if chosen == (0, len(stops) - 1) else (stops[chosen[0]], stops[chosen[1]])


def _traced(view: View, members: np.ndarray, bad: np.ndarray) -> tuple[list[np.ndarray], list[str]]:
    start = address.numbers("trace", len(bad))
    if not start and address.get("trace") != "group":
        return [], []
    paths = nearest_paths(view.run.graph, np.array(start[:1]) if start else members, bad)
    if not paths:
        return [], [
            "No other known-bad node can be reached. Labels and confirmed nodes count as known bad."
        ]
    steps = listing([str(len(path) - 1) for path in paths])
    return paths, [
        f"Shortest paths to the nearest {count(len(paths), 'known-bad node')}, in steps: {steps}."
    ]
