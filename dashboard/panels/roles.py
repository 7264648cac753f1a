"""The column roles that an import proposes, for the user to change."""

from collections.abc import Sequence
from typing import Any

import streamlit as st

from frame import text
from gadengine.io import Preview
from gadengine.io.options import DATE_ORDERS, DECIMAL_MARKS

_WORDS = {"": "None", True: "Yes", False: "No"}


def questions(found: Preview, choices: dict[str, Any]) -> None:
    for question in found.questions[:1]:  # the answer may settle those behind it
        text.notice(question.text)
        _pick(choices, question.option, "Your answer", question.choices, None, "answer")


def roles(found: Preview, choices: dict[str, Any]) -> None:
    def pick(option: str, label: str, options: Sequence[Any]) -> None:
        _pick(choices, option, label, options, getattr(found.options, option))

    for role, table in found.tables.items():
        columns = list(table.columns)
        text.heading({"graph": "Edges", "nodes": "Node table", "labels": "Labels"}[role])
        st.dataframe(table.head(4), hide_index=True, placeholder="")
        with st.container(horizontal=True):
            if role == "graph":
                pick("source", "Source", columns)
                pick("target", "Target", columns)
                for option in ("amount", "rating", "time"):
                    pick(option, option.capitalize(), ["", *columns])
            else:
                pick("node_id" if role == "nodes" else "label_id", "Node id", columns)
            if role == "nodes":
                pick("name", "Display name", ["", *columns])
            if role == ("labels" if "labels" in found.tables else "nodes"):
                pick("label", "Label", ["", *columns])
                if found.label_values:
                    pick("anomalous", "Value that means anomalous", list(found.label_values))
            pick("header" if role == "graph" else f"{role}_header", "Has a header", [True, False])
        if role == "nodes" and len(columns) <= 100:
            proposed = found.options.attributes
            taken = {
                found.options.node_id,
                found.options.name,
                found.options.label,
                *found.left_out,
            }
            _pick(
                choices,
                "attributes",
                "Attributes",
                columns,
                [c for c in columns if c not in taken] if proposed is None else list(proposed),
            )
    with st.container(horizontal=True):
        pick("directed", "Directed", [True, False])
        pick("bipartite", "Bipartite: sources and targets are separate ids", [False, True])
        pick("decimal", "Decimal mark", DECIMAL_MARKS)
        pick("dates", "Dates", DATE_ORDERS)


def _pick(
    choices: dict[str, Any],
    option: str,
    label: str,
    options: Sequence[Any],
    value: Any,
    prefix: str = "role",
) -> None:
    """Only what the user changes becomes an option; the rest is proposed afresh."""
    key, many = f"{prefix}-{option}", isinstance(value, list)

    def keep() -> None:
        chosen = st.session_state[key]
        if option.endswith("header"):
            choices.clear()  # the columns' names change with it
            chosen = {"yes": True, "no": False}.get(chosen, chosen)
        choices[option] = tuple(chosen) if many else chosen

    st.session_state[key] = (
        [v for v in value if v in options] if many else value if value in options else None
    )
    if many:
        st.multiselect(label, options, key=key, on_change=keep)
    else:
        st.selectbox(
            label,
            options,
            None,
            lambda v: _WORDS.get(v, v),
            key,
            on_change=keep,
            placeholder="Choose" if prefix == "answer" else "Automatic",
        )
