import time
from threading import Event

import pytest

from gadengine import InputError
from gadengine.execution.jobs import MOST_PER_OWNER, MOST_WAITING, JobQueue


def finished(job):
    for _ in range(1000):
        if job.done:
            return job
        time.sleep(0.01)
    raise TimeoutError


def test_the_queue_is_bounded_for_each_owner_and_in_all():
    queue, release = JobQueue(), Event()
    try:
        jobs = [queue.submit("a", lambda _: release.wait()) for _ in range(MOST_PER_OWNER)]
        with pytest.raises(InputError, match="under way"):
            queue.submit("a", print)
        jobs += [queue.submit(str(n), lambda _: 5) for n in range(MOST_WAITING + 1 - len(jobs))]
        with pytest.raises(InputError, match="busy"):
            queue.submit("late", print)
        assert queue.ahead_of(jobs[-1]) == MOST_WAITING
        assert queue.find("b", jobs[0].id) is None
        jobs[-2].cancel.set()
    finally:
        release.set()
    assert finished(jobs[-1]).result == 5
    assert jobs[-2].error == "The run was cancelled."


def test_a_fault_reaches_the_log_and_not_the_visitor(caplog):
    job = finished(JobQueue().submit("a", lambda _: {}["secret"]))
    assert "secret" in caplog.text
    assert "secret" not in job.error
