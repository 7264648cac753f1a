"""What surrounds every page."""

from pathlib import Path

import streamlit as st

from frame import address, analyses, jobs, text, visitor
from gadengine.errors import InputError
from gadengine.package import shipped


def prepare() -> None:
    logo = str(shipped("assets") / "logo.svg")
    st.set_page_config("gadengine", logo, "wide")
    st.logo(logo, size="large")
    st.html(Path(__file__).with_name("style.css"))


def serve(page: st.Page) -> None:
    visitor.admit()
    address.restore(analyses.GIVEN if analyses.given_folder() else analyses.SAMPLE)
    with st.container():
        jobs.follow_analysis()
    try:
        page.run()
    except InputError as error:
        text.problem(str(error))
        st.button("Open the sample", on_click=address.open_run, args=[analyses.SAMPLE])
