"""Background work: one job at a time in a worker process, behind a queue of bounded length."""

import gc
import logging
import secrets
import threading
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from gadengine.errors import InputError
from gadengine.machine.limits import free_memory
from gadengine.machine.worker import OUT_OF_MEMORY, RESERVE, Work, Worker

MOST_WAITING = 8
MOST_PER_OWNER = 2
CANCELLED = "The run was cancelled."
_REMEMBERED = 100


@dataclass(eq=False)
class Job:
    owner: str
    work: Work | None
    """It must pickle. It is let go at the end, and with it any files that it holds."""
    id: str = field(default_factory=lambda: secrets.token_hex(8))
    stage: str = "waiting"
    share: float = 0.0
    ended: threading.Event = field(default_factory=threading.Event)
    interim: Path | None = None
    """The folder of the first ranking, while slower detectors run."""
    result: Any = None
    error: str | None = None

    @property
    def done(self) -> bool:
        return self.ended.is_set()

    def end(self) -> None:
        self.work = self.interim = None
        self.ended.set()


class JobQueue:
    def __init__(self) -> None:
        self._jobs: dict[str, Job] = {}
        self._changed = threading.Condition()
        self._worker: Worker | None = None
        self._running: Job | None = None
        threading.Thread(target=self._serve, daemon=True).start()

    def submit(self, owner: str, work: Work) -> Job:
        with self._changed:
            pending = self._pending()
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
            job = Job(owner, work)
            self._jobs[job.id] = job
            self._changed.notify()
        return job

    def warm_up(self, work: Work) -> None:
        """Starts the worker on this, unless it has started already."""
        with self._changed:
            if self._worker is None and not self._pending():
                self.submit("", work)

    def stop(self, job: Job, why: str = CANCELLED) -> None:
        with self._changed:
            if not job.done:
                job.error = why
                if job is self._running and self._worker:
                    self._worker.process.kill()
                else:
                    job.end()

    def find(self, owner: str, job_id: str) -> Job | None:
        job = self._jobs.get(job_id)
        return job if job is not None and job.owner == owner else None

    def ahead_of(self, job: Job) -> int:
        with self._changed:
            pending = [other for other in self._pending() if other.owner]
            return pending.index(job) if job in pending else 0

    def _pending(self) -> list[Job]:
        return [job for job in self._jobs.values() if not job.done]

    def _serve(self) -> None:
        while True:
            with self._changed:
                job = self._running = self._changed.wait_for(self._pending)[0]
                job.stage = "starting"
            threading.Thread(target=self._watch_memory, args=[job], daemon=True).start()
            try:
                self._perform(job)
            except Exception:  # the queue must outlive any job
                logging.getLogger(__name__).exception("A job could not be run")
                if self._worker:  # it may have got half a message
                    self._worker.process.kill()
                    self._worker.process.wait()
                job.error = "The run could not be started. The server's log has the details."
            job.end()
            gc.collect()

    def _perform(self, job: Job) -> None:
        with self._changed:
            if self._worker and self._worker.process.poll() is not None:
                self._worker.end()
                self._worker = None
            # Threads that spin as they wait are several times slower on cores that a server shares.
            worker = self._worker = self._worker or Worker(OMP_WAIT_POLICY="PASSIVE")
            if job.error or job.work is None:
                return
        outcome = {}
        for kind, content in worker.perform(job.work):
            if kind == "progress":
                job.stage, job.share = content
            elif kind == "interim":
                job.interim = content
            else:
                outcome[kind] = content
        with self._changed:
            if job.error or not outcome:
                self._worker, cause = None, worker.end()
                job.error = job.error or cause
            if outcome:  # it may have got to its end just before it was stopped
                job.result, job.error = outcome.get("result"), outcome.get("error")
            job.end()

    def _watch_memory(self, job: Job) -> None:
        while not job.ended.wait(0.1):
            if free_memory() < RESERVE:
                self.stop(job, OUT_OF_MEMORY)
