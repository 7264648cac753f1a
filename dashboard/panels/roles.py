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
_HEADINGS = {"graph": "Edges", "nodes": "Node table", "labels": "Labels"}
_WORDS = {"": "None", True: "Yes", False: "No"}
_MOST_COLUMNS = 100  # to list as attributes


def questions(found: Preview, choices: dict[str, Any]) -> None:
    for question in found.questions[:1]:  # the answer may settle those behind it
        text.notice(question.text)
        asked = replace(_OPTIONS[question.option], label="Your answer")
        _pick(choices, asked, question.choices, None, "answer")


def roles(found: Preview, choices: dict[str, Any]) -> None:
    for role in (*found.tables, None):
        if role is not None:
            text.heading(_HEADINGS[role])
            st.dataframe(found.tables[role].head(4), hide_index=True, placeholder="")
        options = [option for option in _OPTIONS.values() if _table_of(option, found) == role]
        with st.container(horizontal=True):
            for option in options:
                if option.kind is not tuple:
                    _offer(option, found, role, choices)
        for option in options:
            if option.kind is tuple and len(found.tables[str(role)].columns) <= _MOST_COLUMNS:
                _attributes(option, found, choices)


def _table_of(option: Option, found: Preview) -> str | None:
    """Without a label table, the node table holds the labels."""
    its_own = option.name.startswith(("labels_", "label_"))
    if option.table == "labels" and "labels" not in found.tables and not its_own:
        return "nodes"
    return option.table


def _offer(option: Option, found: Preview, role: str | None, choices: dict[str, Any]) -> None:
    value = getattr(found.options, option.name)
    if option.kind is int:
        if found.label_values:
            key = f"role-{option.name}"
            widget(
                option,
                value or 0,
                key=key,
                on_change=lambda: choices.update({option.name: st.session_state[key]}),
            )
        return
    offered: Sequence[Any] = (True, False) if option.kind is bool else option.choices
    if option.metavar == "COLUMN":
        offered = [*[""] * (not option.required), *found.tables[str(role)].columns]
    elif option.metavar == "VALUE":
        offered = list(found.label_values)
    elif option.metavar == "SHEET" and len(found.sheets[str(role)]) > 1:
        offered = found.sheets[str(role)]
    if offered:
        _pick(choices, option, offered, value)


def _attributes(option: Option, found: Preview, choices: dict[str, Any]) -> None:
    columns, proposed = list(found.tables["nodes"].columns), found.options
    taken = {proposed.node_id, proposed.name, proposed.label, *found.left_out}
    free = [column for column in columns if column not in taken]
    _pick(choices, option, columns, free if proposed.attributes is None else [*proposed.attributes])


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
        if option.name.endswith(("header", "sheet")):  # the columns' names change with it
            for stale in [name for name in choices if not name.endswith("sheet")]:
                del choices[stale]
        if option.kind is bool:
            chosen = {"yes": True, "no": False}.get(chosen, chosen)
        choices[option.name] = tuple(chosen) if many else chosen
        if chosen is None:
            del choices[option.name]

    st.session_state[key] = (
        [v for v in value if v in offered] if many else value if value in offered else None
    )
    if many:
        st.multiselect(option.label, offered, key=key, help=option.help, on_change=keep)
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
        )
