"""The dashboard's entry: navigation only."""

import streamlit as st

from frame import shell

shell.prepare()
page = st.navigation(
    [
        st.Page("app_pages/overview.py", title="Overview", default=True),
        st.Page("app_pages/investigate.py", title="Investigate"),
        st.Page("app_pages/arise.py", title="Inside ARISE"),
        st.Page("app_pages/amnet.py", title="Inside AMNet"),
        st.Page("app_pages/experiments.py", title="Experiments"),
        st.Page("app_pages/runs.py", title="Runs and exports"),
        st.Page("app_pages/upload.py", title="Upload a graph", icon=":material/upload:"),
    ],
    position="top",
)
shell.serve(page)
