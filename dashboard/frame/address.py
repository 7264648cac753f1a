"""The view lives in the page's address, so it can be bookmarked and survives a refresh."""

import math
from collections.abc import Callable, Sequence
from datetime import date
from typing import Any

import streamlit as st

SELECTION = dict.fromkeys(["group", "centre", "node", "row", "follow", "open", "trace"])
FILTERS = dict.fromkeys(["status", "kind", "least", "since", "until"])


def restore(default_run: str) -> None:
    """Streamlit empties the address when the page changes."""
    if "run" not in st.query_params:
        st.query_params.update(st.session_state.get("address", {"run": default_run}))
    st.session_state["address"] = st.query_params.to_dict()
    if page := st.session_state.pop("leaving", None):
        go(page)


def get(key: str) -> str | None:
    return st.query_params.get(key)


def choice(key: str, options: Sequence[str]) -> str:
    return value if (value := get(key) or "") in options else options[0]


def numbers(key: str, below: int) -> list[int]:
    """Anyone can edit an address, so what is out of range is dropped."""
    parts = (get(key) or "").split(",")
    return [int(p) for p in parts if p.isdecimal() and len(p) < 12 and int(p) < below]


def number(key: str, below: int) -> int | None:
    return next(iter(numbers(key, below)), None)


def real(key: str) -> float | None:
    try:
        return value if math.isfinite(value := float(get(key) or "")) else None
    except ValueError:
        return None


def day(key: str) -> date | None:
    try:
        return max(date.fromisoformat(get(key) or ""), date(1970, 1, 1))
    except ValueError:
        return None


def put(**changes: object) -> None:
    """None removes a key."""
    merged = st.session_state.get("address", {}) | changes
    st.session_state["address"] = {
        key: str(value) for key, value in merged.items() if value is not None
    }
    st.query_params.from_dict(st.session_state["address"])


def open_run(run: str) -> None:
    view = dict.fromkeys(["alpha", "ranking", "source", "study", "versus", "region", "picked"])
    put(run=run, **view, **FILTERS, **SELECTION)


def go(page: str, **changes: object) -> None:
    put(**changes)
    st.switch_page(f"app_pages/{page}.py", query_params=st.session_state["address"])


def leave_for(page: str, **changes: object) -> None:
    """For a callback, which cannot change the page itself."""
    put(**SELECTION | changes)
    st.session_state["leaving"] = page


def bound(
    widget: Callable[..., Any],
    label: str,
    key: str,
    value: Any,
    on_switch: dict[str, Any] | None = None,
    **options: Any,
) -> Any:
    """A widget that shows ``value`` and writes its changes to the address, with ``on_switch``."""

    def write() -> None:
        chosen = st.session_state[key]
        put(
            **{key: (",".join(chosen) or None) if isinstance(chosen, list) else chosen},
            **on_switch or {},
        )

    st.session_state[key] = value
    return widget(label, key=key, on_change=write, **options)


def switch(label: str, key: str, options: Sequence[str], **more: Any) -> str:
    """A row of buttons, of which one is always chosen."""
    more |= {"options": options, "required": True, "label_visibility": "collapsed"}
    return bound(st.segmented_control, label, key, choice(key, options), **more)
