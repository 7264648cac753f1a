"""Background work: one job at a time, behind a queue of bounded length."""

import gc
import logging
import secrets
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from typing import Any

from gadengine.errors import Cancelled, InputError
from gadengine.runs.run import Run

MOST_WAITING = 8
MOST_PER_OWNER = 2
_REMEMBERED = 100


@dataclass
class Job:
    owner: str
    id: str = field(default_factory=lambda: secrets.token_hex(8))
    stage: str = "waiting"
    share: float = 0.0
    cancel: threading.Event = field(default_factory=threading.Event)
    done: bool = False
    interim: Run | None = None
    """The first ranking, while slower detectors run."""
    result: Any = None
    error: str | None = None

    def report(self, stage: str, share: float) -> None:
        if self.cancel.is_set():
            raise Cancelled
        self.stage, self.share = stage, share

    def show(self, run: Run) -> None:
        self.interim = run


class JobQueue:
    def __init__(self) -> None:
        self._worker = ThreadPoolExecutor(1)
        self._jobs: dict[str, Job] = {}
        self._lock = threading.Lock()

    def submit(self, owner: str, work: Callable[[Job], Any]) -> Job:
        with self._lock:
            pending = [job for job in self._jobs.values() if not job.done]
            if sum(job.owner == owner for job in pending) >= MOST_PER_OWNER:
                raise InputError(
                    f"You have {MOST_PER_OWNER} runs under way. Wait for one, or cancel it."
                )
            if len(pending) > MOST_WAITING:
                raise InputError(
                    "The server is busy and its queue is full. Try again in a few minutes."
                )
            for old in [job for job in self._jobs.values() if job.done][:-_REMEMBERED]:
                del self._jobs[old.id]
            job = Job(owner)
            self._jobs[job.id] = job
            self._worker.submit(_perform, job, work)
        return job

    def find(self, owner: str, job_id: str) -> Job | None:
        job = self._jobs.get(job_id)
        return job if job is not None and job.owner == owner else None

    def ahead_of(self, job: Job) -> int:
        with self._lock:
            jobs = list(self._jobs)
            return sum(not self._jobs[earlier].done for earlier in jobs[: jobs.index(job.id)])


def _perform(job: Job, work: Callable[[Job], Any]) -> None:
    try:
        job.report("starting", 0)
        job.result = work(job)
    except Cancelled:
        job.error = "The run was cancelled."
    except InputError as error:
        job.error = str(error)
    except MemoryError:
        job.error = "The machine ran out of memory. Run fewer detectors, or use a larger machine."
    except Exception:
        logging.getLogger(__name__).exception("A job failed")
        job.error = "The run failed on a fault in gadengine. The server's log has the details."
    finally:
        job.done, job.interim = True, None
        gc.collect()
