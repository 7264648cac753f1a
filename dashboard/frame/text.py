"""Text that may hold users' words. Streamlit's own text elements would read it as Markdown."""

from collections.abc import Iterable
from html import escape

import streamlit as st


def heading(words: str, about: str = "", level: int = 3, badge: str = "") -> None:
    mark = f'<span class="badge {escape(badge)}">{escape(badge)}</span>' if badge else ""
    below = f'<p class="gad muted">{escape(about)}</p>' if about else ""
    st.html(f'<h{level} class="gad">{escape(words)}{mark}</h{level}>{below}')


def muted(words: str) -> None:
    st.html(f'<p class="gad muted">{escape(words)}</p>')


def notice(words: str) -> None:
    st.html(f'<p class="gad notice" role="status">{escape(words)}</p>')


def problem(words: str) -> None:
    st.html(f'<p class="gad problem" role="alert">{escape(words)}</p>')


def bullets(lines: Iterable[str]) -> None:
    st.html(f'<ul class="gad">{"".join(f"<li>{escape(line)}</li>" for line in lines)}</ul>')
