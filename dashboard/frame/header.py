"""The top of a page: which analysis this is, which ranking it shows, and alpha."""

from dataclasses import dataclass

import numpy as np
import streamlit as st

from frame import address, analyses, text, visitor
from gadengine.runs.run import Run
from gadengine.store.verdicts import Verdicts
from gadengine.wording import count, title

_ALPHAS = [str(step / 100) for step in range(101)]


@dataclass(frozen=True)
class View:
    run: Run
    ranking: str
    alpha: float
    verdicts: Verdicts
    reviewed: np.ndarray
    """The verdicts as labels by node position."""


def header(controls: bool = True) -> View:
    run = analyses.current()
    graph = run.graph
    rankings = ["score", *run.detections]
    ranking = address.choice("ranking", rankings)
    alpha = float(address.choice("alpha", [str(float(run.settings["alpha"])), *_ALPHAS]))
    about, picker, slider = st.columns([5, 1.5, 2.2], gap="medium")
    with about:
        why = run.describe_ranking(ranking)
        badge = (
            "planted anomalies"
            if run.planted
            else "synthetic data" * (graph.title == analyses.SAMPLE_TITLE)
        )
        text.heading(
            graph.title,
            f"{count(len(graph), 'node')}, {count(graph.edge_count, 'edge')}. {why}",
            1,
            badge,
        )
    if controls:
        address.bound(
            picker.selectbox,
            "Ranking",
            "ranking",
            ranking,
            on_switch=address.SELECTION | {"source": None},
            options=rankings,
            format_func=title,
        )
        address.bound(
            slider.slider,
            "Alpha: from groups (0) to odd nodes (1)",
            "alpha",
            alpha,
            min_value=0.0,
            max_value=1.0,
            step=0.05,
            help=(
                "Re-fuses the topology and attribute scores of Rings "
                "and ARISE. Nothing is retrained."
            ),
        )
    verdicts = visitor.library().verdicts(graph)
    return View(run, ranking, alpha, verdicts, verdicts.labels())
