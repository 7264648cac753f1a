"""Whose runs and verdicts these are."""

import hashlib
import os
import re
import secrets
import threading
import time

import streamlit as st

from gadengine.store import visitors
from gadengine.store.library import Library, data_folder

_COOKIE = "gadengine_visitor"
_keep_cookie = st.components.v2.component(
    "gadengine_cookie",
    js=f"""export default ({{ data }}) => {{
        const secure = location.protocol === "https:" ? "; Secure" : "";
        const terms = "Max-Age=31536000; Path=/; SameSite=Lax";
        document.cookie = `{_COOKIE}=${{data.token}}; ${{terms}}${{secure}}`;
    }}""",
)


def hosted() -> bool:
    """A server that others can reach keeps its visitors apart, whether or not it was told to."""
    private = st.get_option("server.address") in ("127.0.0.1", "localhost", "::1")
    return not private or os.environ.get("GADENGINE_HOSTED") == "1"


def admit() -> None:
    """Know the visitor by their sign-in where one is set up, else by a random cookie."""
    if not hosted():
        return
    _expire_hourly()
    if st.secrets.load_if_toml_exists() and "auth" in st.secrets:
        if not st.user.is_logged_in:
            st.button("Sign in", type="primary", on_click=st.login)
            st.stop()
        st.session_state["visitor"] = f"{st.user.get('iss')} {st.user['sub']}"
        st.session_state["who"] = str(st.user.get("name") or st.user.get("email") or "")
        return
    if "visitor" not in st.session_state:
        token = st.context.cookies.get(_COOKIE, "")
        st.session_state["visitor"] = (
            token if re.fullmatch(r"[0-9a-f]{48}", token) else secrets.token_hex(24)
        )
        st.session_state["anonymous"] = True
        visitors.note_anonymous_visit(library().root)
    with st.container(key="unseen"):
        _keep_cookie(data={"token": st.session_state["visitor"]})


@st.cache_resource(show_spinner=False)
def _expire_hourly() -> None:
    def sweep() -> None:
        while True:
            time.sleep(3600)
            visitors.expire(folder)

    visitors.expire(folder := data_folder() / "visitors")
    threading.Thread(target=sweep, daemon=True).start()


def allowance() -> str:
    """In words."""
    used, days = visitors.used(library().root), visitors.expiry_days()
    expiry = f" They and your verdicts are deleted after {days:g} days without a visit."
    return (
        f"Only you see these. They take {used / 1e6:,.0f} of your {visitors.quota() / 1e6:,g} MB."
        + expiry * st.session_state.get("anonymous", False)
    )


def owner() -> str:
    return (
        hashlib.sha256(st.session_state["visitor"].encode()).hexdigest()[:32]
        if hosted()
        else "local"
    )


def library() -> Library:
    if not hosted():
        return Library()
    return Library(data_folder() / "visitors" / owner(), st.session_state.get("who", ""))
