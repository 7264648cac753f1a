"""A process that does jobs, so that one which dies or is killed takes nothing else with it.

The two processes pickle their own messages to each other, over the worker's standard streams.
"""

import gc
import logging
import os
import pickle
import queue
import shutil
import signal
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import IO, Any

import psutil

from gadengine.errors import InputError
from gadengine.machine.scratch import tidy

OUT_OF_MEMORY = "The machine ran out of memory. Run fewer detectors, or use a larger machine."
RESERVE = 128 << 20  # bytes; with less free, a container may be killed whole
Message = tuple[str, Any]
"""A job's own kinds, such as ``progress``, and at the end ``result`` or ``error``."""


class Channel:
    """What a job is given, to tell how far it is."""

    def __init__(self, stream: IO[bytes]) -> None:
        self._stream, self._stage, self._told = stream, "", 0.0

    def send(self, kind: str, content: Any) -> None:
        self._stream.write(pickle.dumps((kind, content)))
        self._stream.flush()

    def report(self, stage: str, share: float) -> None:
        if stage != self._stage or time.monotonic() - self._told > 0.1:
            self._stage, self._told = stage, time.monotonic()
            self.send("progress", (stage, share))


Work = Callable[[Channel], Any]


class Worker:
    def __init__(self, **environment: str) -> None:
        # All its temporary files go here, to be cleared however it ends.
        self._scratch = tempfile.TemporaryDirectory(prefix="gadengine-", ignore_cleanup_errors=True)
        own = {"TMPDIR": self._scratch.name, "PYTHONPATH": os.pathsep.join(sys.path)}
        self.process = subprocess.Popen(
            [sys.executable, "-P", "-m", __name__],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=environment | dict(os.environ) | own,
            start_new_session=True,  # Ctrl+C is for the server, whose end ends this too
        )

    def perform(self, work: Work) -> Iterator[Message]:
        """The messages stop short if the process ends."""
        assert self.process.stdin and self.process.stdout
        with suppress(EOFError, OSError, pickle.UnpicklingError):
            pickle.dump(work, self.process.stdin)
            self.process.stdin.flush()
            kind = ""
            while kind not in ("result", "error"):
                kind, content = pickle.load(self.process.stdout)
                yield kind, content

    def kill(self) -> None:
        """With any processes that it started, which would hold its streams open."""
        if self.process.poll() is None:
            _kill_children(self.process.pid)
        self.process.kill()

    def end(self) -> str:
        """Why it ended, for where that was unasked."""
        with suppress(subprocess.TimeoutExpired):  # a crash closes its streams before it ends
            self.process.wait(0.5)
        self.kill()
        with suppress(OSError), self.process:  # closes its streams, and waits
            pass
        self.process.wait()
        self._scratch.cleanup()
        return _cause_of_death(self.process.returncode)


def _kill_children(pid: int) -> None:
    with suppress(psutil.Error):
        for child in psutil.Process(pid).children(recursive=True):
            with suppress(psutil.NoSuchProcess):  # one that has ended must not spare the rest
                child.kill()


def _cause_of_death(status: int) -> str:
    if status == -getattr(signal, "SIGKILL", 9):
        return (
            "The system stopped the run, most likely for lack of memory. "
            "Run fewer detectors, or use a larger machine."
        )
    how = signal.strsignal(-status) if status < 0 else f"exit status {status}"
    return f"The run's process crashed ({how}). The log may say more."


def _serve() -> None:
    stream = os.fdopen(os.dup(1), "wb")
    if hasattr(os, "register_at_fork"):  # a detector's pool would hold it open past a crash
        os.register_at_fork(after_in_child=stream.close)
    channel, requests = Channel(stream), queue.SimpleQueue[Work]()
    os.dup2(2, 1)  # what libraries print goes to the log
    with suppress(OSError):  # Linux then takes this process first when memory runs out
        Path("/proc/self/oom_score_adj").write_text("1000")
    threading.Thread(target=_listen, args=[requests], daemon=True).start()
    while True:
        channel.send(*_outcome(requests.get(), channel))
        gc.collect()
        tidy()


def _listen(requests: queue.SimpleQueue[Work]) -> None:
    try:
        while True:
            requests.put(pickle.load(sys.stdin.buffer))
    except EOFError:  # the server is gone
        pass
    except Exception:
        logging.getLogger("gadengine").exception("A job could not be received")
    _kill_children(os.getpid())
    shutil.rmtree(os.environ["TMPDIR"], ignore_errors=True)
    os._exit(1)


def _outcome(work: Work, channel: Channel) -> Message:
    try:
        return "result", work(channel)
    except InputError as error:
        return "error", str(error)
    except MemoryError:
        return "error", OUT_OF_MEMORY
    except Exception:
        logging.getLogger("gadengine").exception("A job failed")
        return "error", "The run failed on a fault in gadengine. The server's log has the details."


if __name__ == "__main__":
    _serve()
