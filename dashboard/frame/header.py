"""The top of a page: which analysis this is, which ranking it shows, and alpha."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
import streamlit as st

from frame import address, analyses, text, visitor
from gadengine.detectors.registry import title
from gadengine.experiments.sample import SAMPLE_TITLE
from gadengine.options import RunOptions, options_of
from gadengine.review.queues import group_queue
from gadengine.runs.run import Run
from gadengine.store.verdicts import Verdicts
from gadengine.wording import count

_ALPHAS = [str(step / 100) for step in range(101)]
_NO_ALPHA = (
    "Alpha weighs a score for groups against one for odd nodes. This ranking has no such pair."
)


@dataclass(frozen=True)
class View:
    run: Run
    ranking: str
    alpha: float
    verdicts: Verdicts
    reviewed: np.ndarray
    """The verdicts as labels by node position."""

    @cached_property
    def groups(self) -> pd.DataFrame:
        queue = group_queue(self.run, self.verdicts, self.alpha, self.ranking)
        return queue.set_index("substructure", drop=False)


def header(controls: bool = True) -> View:
    run = analyses.current()
    rankings = ["score", *run.detections]
    return header_for(run, rankings, address.choice("ranking", rankings), controls)


def header_for(run: Run, rankings: list[str], ranking: str, controls: bool = True) -> View:
    """With a picker among ``rankings``, if there are several."""
    graph = run.graph
    alpha = float(address.choice("alpha", [str(float(run.settings["alpha"])), *_ALPHAS]))
    about, picker, slider = st.columns([5, 1.5, 2.2], gap="medium")
    with about:
        why = run.describe_ranking(ranking)
        project = (
            f"Project {run.project.name}: "
            if run.project and run.project.name != graph.title
            else ""
        )
        badge = (
            "planted anomalies" if run.planted else "synthetic data" * (graph.title == SAMPLE_TITLE)
        )
        text.heading(
            graph.title,
            f"{project}{count(len(graph), 'node')}, {count(graph.edge_count, 'edge')}. {why}",
            1,
            badge,
        )
    if controls and len(rankings) > 1:
        address.bound(
            picker.selectbox,
            "Ranking",
            "ranking",
            ranking,
            on_switch=address.SELECTION | {"source": None},
            options=rankings,
            format_func=title,
        )
    if controls:
        moves = run.has_alpha(ranking)
        address.bound(
            slider.slider,
            "Alpha: from groups (0) to odd nodes (1)"
            if moves
            else "No alpha: this ranking has one score",
            "alpha",
            alpha,
            min_value=0.0,
            max_value=1.0,
            step=0.05,
            disabled=not moves,
            help=options_of(RunOptions)["alpha"].help if moves else _NO_ALPHA,
        )
    verdicts = visitor.library().verdicts(run if run.project and "case" in run.groups else graph)
    return View(run, ranking, alpha, verdicts, verdicts.labels())
