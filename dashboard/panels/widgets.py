"""Charts and tables as every page shows them."""

from collections.abc import Callable
from typing import Any

import pandas as pd
import plotly.graph_objects as go
import streamlit as st

_column = st.column_config
_COLUMNS: dict[str, Any] = {
    "open": _column.TextColumn("", width=24),
    "rank": _column.NumberColumn("#", width=34),
    "substructure": _column.NumberColumn("Group", width=50),
    "kind": _column.TextColumn("Kind", width=58),
    "lead": _column.TextColumn("Lead", width=54, help="Strong is under 0.1 false alarms"),
    "false_alarms": _column.NumberColumn(
        "By luck",
        format="%.2f",
        width=62,
        help="False alarms: how many groups as strong a graph like this holds with no fraud",
    ),
    "size": _column.NumberColumn("Size", format="localized", width=48),
    "score": _column.NumberColumn("Score", format="%.2f", width=56),
    "density": _column.NumberColumn(
        "Density", format="%.2f", width=64, help="Links seen, of all possible"
    ),
    "expected_density": _column.NumberColumn(
        "Expected", format="%.3f", width=72, help="The density that the members' degrees predict"
    ),
    "amount": _column.NumberColumn("Amount", format="compact", width=68),
    "amounts": _column.TextColumn("Amounts", width=110),
    "known_bad": _column.NumberColumn(
        "Bad", width=42, help="Members labelled anomalous, or confirmed"
    ),
    "neighbours": _column.NumberColumn("Links", format="localized", width=52),
    "status": _column.TextColumn("Status", width=74),
    "node": "Node",
    "name": "Name",
    "label": "Label",
}
GROUP_COLUMNS = [
    "rank",
    "substructure",
    "kind",
    "size",
    "status",
    "lead",
    "false_alarms",
    "known_bad",
    "amount",
    "amounts",
    "density",
    "expected_density",
]
NODE_COLUMNS = ["rank", "node", "name", "score", "neighbours", "amount", "label", "status"]


def chart(figure: go.Figure, key: str) -> None:
    st.plotly_chart(figure, key=key, config={"displayModeBar": False})


def clickable_chart(figure: go.Figure, key: str, on_click: Callable[[int], None]) -> None:
    """A click on a point or a bar calls back with its ``customdata``."""
    clicks = f"{key}-clicks"
    key = f"{key}-{st.session_state.get(clicks, 0)}"  # a new chart, with nothing left selected

    def clicked() -> None:
        if points := st.session_state[key]["selection"]["points"]:
            st.session_state[clicks] = st.session_state.get(clicks, 0) + 1
            on_click(int(points[0]["customdata"]))

    st.plotly_chart(
        figure,
        key=key,
        on_select=clicked,
        selection_mode="points",
        config={"displayModeBar": False},
    )


def clickable_table(
    table: pd.DataFrame,
    columns: list[str],
    key: str,
    on_click: Callable[[Any], None],
    height: int,
    current: Any = None,
) -> None:
    """A click on any cell calls back with that row's index."""

    def clicked() -> None:
        if cells := st.session_state[key]["selection"]["cells"]:
            on_click(table.index[cells[0][0]])

    shown = table[[name for name in columns if name in table]]
    if current is not None:
        shown.insert(0, "open", ["▶" * bool(index == current) for index in table.index])
    key = f"{key}-{current}"  # a new table, so that a cell clicked earlier can be clicked again
    st.dataframe(
        shown,
        height=min(height, 32 * len(table) + 38),
        row_height=32,
        hide_index=True,
        column_config=_COLUMNS,
        placeholder="",
        key=key,
        on_select=clicked,
        selection_mode="single-cell",
    )
