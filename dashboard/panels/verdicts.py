"""Confirming, dismissing, taking back, and learning from it."""

import time
from collections.abc import Callable
from functools import partial

import pandas as pd
import streamlit as st

from frame import analyses, jobs, text
from frame.header import View
from gadengine.errors import InputError
from gadengine.execution import tasks
from gadengine.review.cases import case_history, entry_in_words, subject_of

_DOUBLE_CLICK = 0.7  # seconds; its second half would land on the entry that comes up next
_SHOWN = 8


def verdict_form(subject: str, key: str, record: Callable[[str, str], None]) -> None:
    """``record`` takes the verdict and the note. A note that is not sent waits under ``key``."""
    note = f"note-{key}"

    def decide(verdict: str) -> None:
        if _once():
            record(verdict, st.session_state[note].strip())
            st.session_state[note] = ""

    # A form, so that a note typed just before the click is sent with it.
    with st.form(f"verdict-{key}", border=False, enter_to_submit=False):
        st.text_input(
            f"Note on {subject}",
            key=note,
            placeholder="Note (N to write, Esc to leave)",
            label_visibility="collapsed",
            max_chars=2000,
        )
        with st.container(horizontal=True, gap="xsmall"):
            for label, verdict, letter in (
                ("Confirm", "confirmed", "Y"),
                ("Dismiss", "dismissed", "D"),
            ):
                st.form_submit_button(
                    label,
                    type="primary" if label == "Confirm" else "secondary",
                    on_click=_guarded,
                    args=[partial(decide, verdict)],
                    shortcut=letter,
                    width="stretch",
                )


def history(view: View, nodes: pd.Index, case: int | None) -> None:
    entries = case_history(view.verdicts.history(), nodes, case).to_dict("records")[::-1]
    if len(entries) > _SHOWN and not st.toggle(f"Show all {len(entries):,} entries"):
        entries = entries[:_SHOWN]
    for entry in entries:
        with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
            text.muted(entry_in_words(entry))
            if pd.isna(entry["taken_back"]):
                take_back = partial(view.verdicts.undo, entry["entry"])
                st.button(
                    "Take back",
                    f"back-{entry['entry']}",
                    type="tertiary",
                    on_click=_guarded,
                    args=[take_back],
                )


def learning(view: View) -> None:
    if problem := st.session_state.pop("verdict-problem", None):
        text.problem(problem)
    if (log := view.verdicts.log()).empty:
        return
    latest = log.iloc[-1]
    text.muted(f"Latest: {latest['verdict']} {subject_of(latest)}", "latest")
    st.button(
        "Undo",
        on_click=_guarded,
        args=[lambda: view.verdicts.undo(latest["entry"]) if _once() else None],
        shortcut="U",
    )
    if st.button(
        "Learn from my verdicts",
        help="Re-ranks the rest in a new run.",
        disabled=analyses.is_provisional(),
    ):
        jobs.start_analysis(
            partial(tasks.learn_from, analyses.folder(), view.reviewed),
            "investigate",
            interim=False,
        )


def _once() -> bool:
    if time.monotonic() - st.session_state.get("decided", -_DOUBLE_CLICK) < _DOUBLE_CLICK:
        return False
    st.session_state["decided"] = time.monotonic()
    return True


def _guarded(action: Callable[[], object]) -> None:
    try:
        action()
    except InputError as error:
        st.session_state["verdict-problem"] = str(error)
