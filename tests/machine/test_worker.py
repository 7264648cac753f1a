import os
import time

import cloudpickle
import psutil
import pytest

from gadengine.machine.worker import Worker


@pytest.mark.parametrize("crash", [False, True])
def test_a_process_that_a_job_forks_neither_outlives_the_server_nor_hides_a_crash(crash):
    def fork(channel):
        if not (pid := os.fork()):
            time.sleep(60)
            os._exit(0)
        channel.send("child", pid)
        if crash:
            os._exit(3)

    worker = Worker()
    messages = dict(worker.perform(PickledByValue(fork)))
    child = psutil.Process(messages["child"])
    if crash:
        assert child.status() != psutil.STATUS_ZOMBIE and "exit status 3" in worker.end()
        child.kill()
    else:
        worker.process.stdin.close()  # as when the server is killed
        worker.process.wait()
        child.wait(20)
        assert not child.is_running()
        worker.end()


class PickledByValue:
    def __init__(self, function):
        self.function = function

    def __reduce__(self):
        return cloudpickle.loads, (cloudpickle.dumps(self.function),)
