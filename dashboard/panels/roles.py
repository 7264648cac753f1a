"""The reading options that an import proposes, for the user to change."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import streamlit as st

from frame import text
from gadengine.io import Preview
from gadengine.options import Option, ReadOptions, options_of
from panels.options import widget

_OPTIONS = options_of(ReadOptions)
_HEADINGS = {"graph": "Edges", "nodes": "Node table", "labels": "Labels", None: "All files"}
_WORDS = {"": "None", True: "Yes", False: "No"}
_MOST_COLUMNS = 100  # to list as attributes or links
_WIDTH = 212


def questions(found: Preview, choices: dict[str, Any]) -> None:
    for question in found.questions[:1]:  # the answer may settle those behind it
        text.notice(question.text)
        asked = replace(_OPTIONS[question.option], label="Your answer")
        _pick(choices, asked, question.choices, None, "answer")


def roles(found: Preview, choices: dict[str, Any]) -> None:
    for role in (*found.tables, None):
        text.heading(_HEADINGS[role])
        if role is not None:
            st.dataframe(found.tables[role].head(4), hide_index=True, placeholder="")
        with st.container(horizontal=True):
            for option in _OPTIONS.values():
                if _table_of(option, found) == role:
                    _offer(option, found, role, choices)


def _table_of(option: Option, found: Preview) -> str | None:
    """Without a label table, the node table holds the labels."""
    its_own = option.name.startswith(("labels_", "label_", "allow_"))
    if option.table == "labels" and "labels" not in found.tables and not its_own:
        return "nodes"
    return option.table


def _offer(option: Option, found: Preview, role: str | None, choices: dict[str, Any]) -> None:
    value, key = getattr(found.options, option.name), f"role-{option.name}"

    def keep() -> None:
        choices[option.name] = st.session_state[key]

    if option.kind is int:
        if found.label_values:
            widget(option, value or 0, key=key, on_change=keep, width=_WIDTH)
    elif option.metavar == "COLUMN=VALUE,...":
        hint = "Such as Status=failed"
        st.text_input(
            option.label,
            ",".join(value),
            key=key,
            help=option.help,
            on_change=keep,
            placeholder=hint,
            width=_WIDTH,
        )
    elif offered := _offered(option, found, role):
        if option.name == "attributes" and value is None:
            taken = {found.options.node_id, found.options.name, found.options.label}
            taken |= {*found.left_out, *(found.options.link_by or ())}
            value = tuple(column for column in offered if column not in taken)
        if "..." in (option.metavar or ""):
            value = [value] if isinstance(value, str) else list(value or ())
        _pick(choices, option, offered, value)


def _offered(option: Option, found: Preview, role: str | None) -> Sequence[Any]:
    tables = [
        found.tables[name]
        for name in ([role] if role else ("graph", "nodes"))
        if name in found.tables
    ]
    columns = list(dict.fromkeys(column for table in tables for column in table))
    sheets = found.sheets.get(str(role), ())
    by_metavar: dict[str | None, Sequence[Any]] = {
        "COLUMN": ["", *columns],
        "COLUMN[,...]": columns,
        "COLUMN,...": columns * (len(columns) <= _MOST_COLUMNS),
        "VALUE": list(found.label_values)
        * (option.name == "anomalous" or len(found.label_values) > 2),
        "SHEET": sheets * (len(sheets) > 1),
    }
    return (True, False) if option.kind is bool else by_metavar.get(option.metavar, option.choices)


def _pick(
    choices: dict[str, Any],
    option: Option,
    offered: Sequence[Any],
    value: Any,
    prefix: str = "role",
) -> None:
    """Only what the user changes becomes an option; the rest is proposed afresh."""
    key, many = f"{prefix}-{option.name}", isinstance(value, list)

    def keep() -> None:
        chosen = st.session_state[key]
        if option.name.endswith(("header", "sheet", "layout")):  # the columns' names change with it
            for stale in [name for name in choices if not name.endswith("sheet")]:
                del choices[stale]
        choices[option.name] = tuple(chosen) if many else chosen
        if chosen is None:
            del choices[option.name]

    st.session_state[key] = (
        [v for v in value if v in offered] if many else value if value in offered else None
    )
    if many:
        width = 2 * _WIDTH + 16 if len(value) > 1 else _WIDTH
        st.multiselect(
            option.label,
            offered,
            key=key,
            help=option.help,
            on_change=keep,
            placeholder="None",
            width="stretch" if len(value) > 2 else width,
        )
    else:
        st.selectbox(
            option.label,
            offered,
            None,
            lambda v: _WORDS.get(v, v),
            key,
            option.help,
            keep,
            placeholder="Choose" if prefix == "answer" else "Automatic",
            width=_WIDTH,
        )
