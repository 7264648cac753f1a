import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest

from gadengine import InputError
from gadengine.execution.jobs import MOST_PER_OWNER, MOST_WAITING, JobQueue
from tests.execution import work


def finished(job):
    assert job.ended.wait(60)
    return job


def under_way(job):
    """Its process, and its temporary file."""
    while job.share == 0:
        assert not job.ended.wait(0.01)
    process, path = job.stage.split(" ", 1)
    return psutil.Process(int(process)), Path(path)


def test_the_queue_is_bounded_for_each_owner_and_in_all():
    queue = JobQueue()
    jobs = [queue.submit("a", work.forever) for _ in range(MOST_PER_OWNER)]
    with pytest.raises(InputError, match="under way"):
        queue.submit("a", work.five)
    jobs += [queue.submit(str(n), work.five) for n in range(MOST_WAITING + 1 - len(jobs))]
    with pytest.raises(InputError, match="busy"):
        queue.submit("late", work.five)
    assert queue.ahead_of(jobs[-1]) == MOST_WAITING
    assert queue.find("b", jobs[0].id) is None
    queue.stop(jobs[1])
    assert jobs[1].done and jobs[1].error == "The run was cancelled."
    queue.stop(jobs[0])
    assert finished(jobs[-1]).result == 5


def test_cancelling_ends_a_job_that_never_looks_up_and_clears_its_files():
    queue = JobQueue()
    process, path = under_way(job := queue.submit("a", work.forever))
    queue.stop(job)
    assert finished(job).error == "The run was cancelled."
    assert not process.is_running() and not path.exists()


@pytest.mark.parametrize(
    ("job", "words"),
    [
        (work.killed, "lack of memory"),
        (work.crashed, "Segmentation fault"),
        (work.greedy, "ran out of memory"),
    ],
)
def test_a_job_that_dies_says_why_and_the_next_one_runs(job, words):
    queue = JobQueue()
    first, second = queue.submit("a", job), queue.submit("a", work.five)
    assert finished(second).result == 5
    assert words in first.error


def test_a_job_is_stopped_before_it_takes_the_last_of_the_memory(monkeypatch):
    under_way(job := JobQueue().submit("a", work.forever))
    monkeypatch.setattr("gadengine.execution.jobs.free_memory", lambda: 1000)
    assert "ran out of memory" in finished(job).error


def test_a_fault_reaches_the_log_and_not_the_visitor(capfd):
    job = finished(JobQueue().submit("a", work.fault))
    assert "secret" in capfd.readouterr().err
    assert "secret" not in job.error


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGKILL])
def test_the_server_ends_in_the_middle_of_a_job_and_its_worker_with_it(how):
    script = """
import signal, time
from gadengine.execution.jobs import JobQueue
from tests.execution import work
signal.signal(signal.SIGINT, signal.default_int_handler)
job = JobQueue().submit("a", work.forever)
while not job.share: time.sleep(0.01)
print(job.stage, flush=True)
for _ in range(600): time.sleep(0.1)  # a signal just before one long sleep would wait for its end
"""
    root = Path(__file__).parents[2]
    with subprocess.Popen(
        [sys.executable, "-c", script], cwd=root, stdout=subprocess.PIPE
    ) as server:
        process, path = server.stdout.readline().decode().strip().split(" ", 1)
        worker = psutil.Process(int(process))
        os.kill(server.pid, how)
        server.wait(30)
    for _ in range(300):
        if not worker.is_running() or worker.status() == psutil.STATUS_ZOMBIE:
            break
        time.sleep(0.1)
    else:
        pytest.fail("The worker lives on.")
    assert not Path(path).exists()


def test_a_job_that_cannot_be_sent_holds_up_no_other():
    queue = JobQueue()
    first, second = queue.submit("a", lambda _: 1), queue.submit("a", work.five)
    assert finished(second).result == 5
    assert "could not be started" in first.error
