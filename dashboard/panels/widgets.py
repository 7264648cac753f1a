"""Charts and tables as every page shows them."""

from collections.abc import Callable
from typing import Any

import pandas as pd
import plotly.graph_objects as go
import streamlit as st

_column = st.column_config
_COLUMNS: dict[str, Any] = {
    "rank": _column.NumberColumn("#", width=34),
    "case": _column.NumberColumn("Case", width=50),
    "kind": _column.TextColumn("Kind", width=104),
    "lead": _column.TextColumn("Lead", width=54, help="Strong is under 0.1 false alarms"),
    "false_alarms": _column.NumberColumn(
        "By luck",
        format="%.2f",
        width=62,
        help="False alarms: how many groups as strong a graph like this holds with no fraud",
    ),
    "size": _column.NumberColumn("Size", format="localized", width=48),
    "score": _column.NumberColumn("Score", format="%.2f", width=56),
    "amount": _column.NumberColumn("Amount", format="compact", width=68),
    "amounts": _column.TextColumn("Amounts", width=110),
    "known_bad": _column.NumberColumn(
        "Bad", width=42, help="Members labelled anomalous, or confirmed"
    ),
    "neighbours": _column.NumberColumn("Links", format="localized", width=52),
    "status": _column.TextColumn("Status", width=86),
    "node": "Node",
    "name": "Name",
    "label": "Label",
    "role": "Role",
    "first_rank": _column.NumberColumn("Rank in this run", format="localized"),
    "second_rank": _column.NumberColumn("Rank in the other", format="localized"),
    "likeness": _column.NumberColumn("Likeness", format="%.2f"),
}
GROUP_COLUMNS = [
    "rank",
    "case",
    "kind",
    "size",
    "status",
    "lead",
    "false_alarms",
    "known_bad",
    "amount",
    "amounts",
]
NODE_COLUMNS = [
    "rank",
    "node",
    "name",
    "role",
    "likeness",
    "score",
    "neighbours",
    "amount",
    "label",
    "status",
]


def chart(figure: go.Figure, key: str, legend: bool = True) -> None:
    """Without ``legend``, only the saved figure has one: the page has it elsewhere."""
    st.plotly_chart(figure, key=key if legend else f"keyed-apart-{key}", config=_saving(key))


def _saving(name: str) -> dict[str, Any]:
    return {
        "displaylogo": False,
        "modeBarButtons": [["toImage"]],
        "toImageButtonOptions": {"format": "svg", "filename": name},
    }


def clickable_chart(figure: go.Figure, key: str, on_click: Callable[[int], None]) -> None:
    """A click on a point or a bar calls back with its ``customdata``."""
    clicks, config = f"{key}-clicks", _saving(key)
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
        config=config,
    )


def clickable_table(
    table: pd.DataFrame,
    columns: list[str],
    key: str,
    on_click: Callable[[Any], None],
    height: int,
    styled: bool = True,
) -> None:
    """A click on any cell calls back with that row's index."""
    clicks = f"{key}-clicks"
    key = f"{key}-{st.session_state.get(clicks, 0)}"  # a new table, with nothing left selected

    def clicked() -> None:
        if cells := st.session_state[key]["selection"]["cells"]:
            st.session_state[clicks] = st.session_state.get(clicks, 0) + 1
            on_click(table.index[cells[0][0]])

    shown = table[[name for name in columns if name in table]]
    st.dataframe(
        shown,
        height=min(height, 32 * len(table) + 38),
        row_height=32,
        hide_index=True,
        column_config=_COLUMNS if styled else None,
        placeholder="",
        key=key,
        on_select=clicked,
        selection_mode="single-cell",
    )
