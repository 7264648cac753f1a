"""Text that may hold users' words. Streamlit's own text elements would read it as Markdown."""

import re
from collections.abc import Iterable
from html import escape

import pandas as pd
import streamlit as st

from gadengine.options import ReadOptions, RunOptions, flag, options_of

_CONTROLS = {
    "--nodes": "“Node table”",
    "--labels": "“Labels”",
    "--project": "“Project”",
    "--model": "“Model”",
} | {
    flag(name): f"“{option.label}”"
    for name, option in (options_of(ReadOptions) | options_of(RunOptions)).items()
}


def heading(words: str, about: str = "", level: int = 3, badge: str = "") -> None:
    mark = f'<span class="badge {escape(badge)}">{escape(badge)}</span>' if badge else ""
    below = f'<p class="gad muted">{escape(about)}</p>' if about else ""
    st.html(f'<h{level} class="gad">{escape(words)}{mark}</h{level}>{below}')


def muted(words: str, style: str = "") -> None:
    st.html(f'<p class="gad muted {style}">{escape(words)}</p>')


def notice(words: str) -> None:
    st.html(f'<p class="gad notice" role="status">{escape(_for_a_page(words))}</p>')


def problem(words: str) -> None:
    st.html(f'<p class="gad problem" role="alert">{escape(_for_a_page(words))}</p>')


def bullets(lines: Iterable[str]) -> None:
    items = (f"<li>{escape(_for_a_page(line))}</li>" for line in lines)
    st.html(f'<ul class="gad">{"".join(items)}</ul>')


def table(cells: pd.DataFrame) -> None:
    """Long text wraps, where a data grid would cut it."""
    html = cells.to_html(index=False, border=0, classes="gad-metrics", float_format="{:.3f}".format)
    st.html(f'<div class="gad-long">{html}</div>')


def _for_a_page(words: str) -> str:
    """The engine's messages name command-line flags; here they name the controls."""
    return re.sub(r"(?<![\w'-])--[a-z-]+", lambda found: _CONTROLS.get(found[0], found[0]), words)
