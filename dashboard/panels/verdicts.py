"""Confirming, dismissing, undoing, and learning from it."""

from collections.abc import Callable
from functools import partial

import numpy as np
import pandas as pd
import streamlit as st

import gadengine
from frame import jobs, text
from frame.header import View
from gadengine.errors import InputError
from gadengine.graph import ANOMALOUS, NORMAL
from gadengine.wording import count


def verdict_buttons(view: View, nodes: pd.Index, subject: str) -> None:
    """``subject`` is "group" or "node"."""
    key = f"note-{subject}-{nodes[0]}-{len(nodes)}"

    def record(verdict: str) -> None:
        view.verdicts.record(nodes, verdict, st.session_state[key].strip())
        st.session_state[key] = ""

    # A form, so that a note typed just before the click is sent with it.
    with (
        st.form(f"verdict-{subject}", border=False, enter_to_submit=False),
        st.container(horizontal=True),
    ):
        st.text_input(
            f"Note on this {subject}",
            key=key,
            placeholder="Note (optional)",
            label_visibility="collapsed",
            max_chars=2000,
        )
        st.form_submit_button(
            f"Confirm {subject}",
            type="primary",
            on_click=_guarded,
            args=[partial(record, "confirmed")],
        )
        st.form_submit_button(
            f"Dismiss {subject}", on_click=_guarded, args=[partial(record, "dismissed")]
        )
    standing = view.verdicts.standing()
    for note in standing["note"][standing["node"].isin(nodes) & (standing["note"] != "")].unique()[
        -3:
    ]:
        text.muted(f"Note: {note}")


def learning(view: View) -> None:
    if problem := st.session_state.pop("verdict-problem", None):
        text.problem(problem)
    confirmed, dismissed = (int(np.sum(view.reviewed == label)) for label in (ANOMALOUS, NORMAL))
    if not confirmed + dismissed:
        return
    with st.container(horizontal=True, vertical_alignment="center", border=True):
        latest = view.verdicts.log().iloc[-1]
        what = (
            latest["nodes"][0] if len(latest["nodes"]) == 1 else count(len(latest["nodes"]), "node")
        )
        text.muted(
            f"{confirmed:,} confirmed, {dismissed:,} dismissed. Latest: {latest['verdict']} {what}."
        )
        st.button(
            "Undo",
            help="Take back the latest verdict",
            on_click=_guarded,
            args=[view.verdicts.undo],
        )
        wanted = st.button(
            "Learn from my verdicts",
            help=(
                "Re-ranks the rest in a new run. AMNet and the trees need a few "
                "dismissed nodes as well as confirmed ones."
            ),
        )
    if wanted:
        jobs.start_analysis(
            partial(gadengine.learn, view.run, view.reviewed), "investigate", interim=False
        )


def _guarded(action: Callable[[], None]) -> None:
    try:
        action()
    except InputError as error:
        st.session_state["verdict-problem"] = str(error)
