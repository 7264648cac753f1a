"""Widgets for declared options, with the command line's own help."""

import math
from typing import Any

import streamlit as st

from gadengine.options import Option, options_of


def option_form(values: Any, key: str, columns: int = 1, section: str = "") -> dict[str, Any]:
    """A widget for each option in a section of a dataclass, starting from its values."""
    chosen = {}
    offered = [pair for pair in options_of(values).items() if pair[1].section == section]
    for place, (name, option) in enumerate(offered):
        if place % columns == 0:
            row = st.columns(columns, vertical_alignment="bottom")
        with row[place % columns]:
            chosen[name] = widget(option, getattr(values, name), key=f"{key}-{name}")
    return chosen


def widget(option: Option, value: Any, **common: Any) -> Any:
    common |= {"label": option.label, "help": option.help}
    if option.kind is bool:
        return st.toggle(value=value, **common)
    if option.choices:
        return st.selectbox(options=option.choices, index=option.choices.index(value), **common)
    least, most = (
        option.kind(bound) if math.isfinite(bound) else None
        for bound in (0 if option.positive else option.least, option.most)
    )
    if option.kind is float and None not in (least, most, value):
        return st.slider(min_value=least, max_value=most, value=value, step=0.05, **common)
    step = 10.0 ** math.floor(math.log10(min(abs(value or 1), 0.1)))
    shape = {"step": 1} if option.kind is int else {"step": step, "format": "%g"}
    common["placeholder"] = "Optional"
    return st.number_input(min_value=least, max_value=most, value=value, **shape, **common)
