"""The queue's list: it marks the open entry, and reports clicks, ticks and sorting."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd
import streamlit as st

_HERE = Path(__file__).parent
_view = st.components.v2.component(
    "gadengine_worklist",
    html=(_HERE / "view.html").read_text("utf-8"),
    css=(_HERE / "view.css").read_text("utf-8"),
    js=(_HERE / "view.js").read_text("utf-8"),
)


class Column(NamedTuple):
    key: str
    label: str
    width: str = ""
    kind: str = ""
    """``number``, ``state``, ``what`` or nothing."""
    words: Callable[[Any], str] = str


def show(
    table: pd.DataFrame,
    columns: list[Column],
    current: int | None,
    sort: str,
    ticked: list[int] | None,
    **handlers: Callable[[Any], None],
) -> None:
    """``handlers`` are for ``opened``, ``sorted`` and ``picked``. Entries go by their index."""
    columns = [column for column in columns if column.key in table]
    cells = [
        ["" if pd.isna(value) else column.words(value) for value in table[column.key]]
        for column in columns
    ]
    leads = table["lead"] if "lead" in table else [""] * len(table)
    rows = [
        {"id": entry, "lead": lead, "cells": own}
        for entry, lead, *own in zip(table.index.tolist(), leads, *cells, strict=True)
    ]

    def relay(event: str) -> Callable[[], None]:
        def callback() -> None:
            if (value := st.session_state["worklist"].get(event)) is not None:
                handlers[event](value)

        return callback

    _view(
        key="worklist",
        data={
            "columns": [column._asdict() | {"words": None} for column in columns],
            "rows": rows,
            "current": current,
            "sort": sort,
            "picks": ticked is not None,
            "picked": ticked or [],
        },
        on_opened_change=relay("opened"),
        on_sorted_change=relay("sorted"),
        on_picked_change=relay("picked"),
    )
