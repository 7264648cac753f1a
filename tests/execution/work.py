"""Jobs for the tests. A worker must be able to import them."""

import os
import signal
import tempfile
import time


def forever(channel):
    """With a temporary file, as when an upload is read."""
    channel.report(f"{os.getpid()} {tempfile.mkstemp()[1]}", 0.5)
    time.sleep(600)


def five(_):
    print("noise, which must not reach the messages")
    return 5


def fault(_):
    return {}["secret"]


def killed(_):
    os.kill(os.getpid(), signal.SIGKILL)


def crashed(_):
    os.kill(os.getpid(), signal.SIGSEGV)


def greedy(_):
    return bytearray(2**60)
