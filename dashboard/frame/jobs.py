"""Starting background work, and showing how far it is."""

from collections.abc import Callable
from functools import partial

import streamlit as st

from frame import address, text, visitor
from gadengine.detectors.registry import title
from gadengine.errors import InputError
from gadengine.execution import tasks
from gadengine.execution.jobs import CANCELLED, Job, JobQueue
from gadengine.machine.worker import Work
from gadengine.runs.run import Run
from gadengine.store import visitors
from gadengine.wording import count

READING, RUNNING = "reading", "running"


@st.cache_resource
def queue(lane: str) -> JobQueue:
    """Uploads are read in a lane of their own, so that they need not wait for a run."""
    return JobQueue()


def watched(key: str) -> Job | None:
    return queue(RUNNING).find(visitor.owner(), address.get(key) or "")


def start(key: str, work: Work) -> bool:
    """The job's id goes into the address, where a refresh finds it again."""
    try:
        address.put(**{key: queue(RUNNING).submit(visitor.owner(), work).id})
    except InputError as error:
        text.problem(str(error))
        return False
    return True


def start_analysis(
    analyse: Callable[..., Run], page: str = "overview", interim: bool = True
) -> None:
    """``analyse`` is as for ``tasks.analyse``. Its run is saved, then opened."""
    quota = visitors.quota() if visitor.hosted() else None
    work = partial(tasks.analyse, visitor.library(), analyse, interim, quota)
    if start("job", work):
        st.session_state["again"] = analyse, page, interim
        st.session_state.pop("failed", None)
        address.go(page)


def follow_analysis() -> None:
    job = watched("job")
    if address.get("job") and job is None:
        address.put(job=None)
        text.problem(
            "That run is no longer under way. If it finished, it is under Runs and exports."
        )
    elif job is not None:
        if job.interim is not None and address.get("first") != job.id:
            address.put(first=job.id, alpha=None, ranking=None, source=None, **address.SELECTION)
        if not job.done:
            progress(job, job.interim is not None)
            return
        kept = (
            {key: address.get(key) for key in (*address.SELECTION, "alpha")}
            if address.get("first")
            else {}
        )
        address.put(job=None, first=None)
        if job.error:
            st.session_state["failed"] = job.error
        else:
            st.session_state.pop("again", None)
            address.open_run(job.result)
            address.put(**kept)
    _offer_again()


def _offer_again() -> None:
    """The work is at hand, so no file needs to be given twice."""
    if "failed" not in st.session_state:
        return
    with st.container(horizontal=True, vertical_alignment="center"):
        text.problem(st.session_state["failed"])
        again = "again" in st.session_state and st.button("Try again")
        if st.button("Close") or again:
            del st.session_state["failed"]
            work = st.session_state.pop("again", None)
            if again:
                start_analysis(*work)
            st.rerun()


@st.fragment(run_every=0.5)
def progress(job: Job, showing_interim: bool = False, lane: str = RUNNING) -> None:
    if job.done or (job.interim is not None and not showing_interim):
        st.rerun()
    if job.error:
        words = "Cancelling"
    elif job.stage == "waiting":
        ahead = queue(lane).ahead_of(job)
        words = f"Waiting behind {count(ahead, 'run')}" if ahead else "Loading the engine"
    elif lane == READING:
        words = "Reading"
    elif showing_interim:
        words = f"Running: {title(job.stage)}. The first ranking is below."
    else:
        words = f"Running: {title(job.stage)}"
    cancelled = "The reading was cancelled." if lane == READING else CANCELLED
    with st.container(horizontal=True, vertical_alignment="center", border=True):
        st.progress(min(job.share, 1.0), words)
        st.button(
            "Cancel", key=f"cancel-{job.id}", on_click=queue(lane).stop, args=[job, cancelled]
        )
