"""Who gets the blame when a worker stops."""

import json
import math
import os
import signal
import sys

import psutil
import pytest

from autograder.sandbox.handle import Sandbox, SandboxFailed
from treekit.running.limits import Disturbed, Limits, Stopped
from treekit.running.session import Session

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the sandbox needs Linux")


@pytest.fixture(scope="module")
def sandbox():
    with Sandbox(Limits(files_mb=1)) as sandbox:
        yield sandbox


def run(session, source, seconds=10):
    return session.ask(("run", {"source": source}), seconds, math.inf)


def test_sleeping_is_charged_where_the_system_calls_every_process_running(sandbox, monkeypatch):
    monkeypatch.setattr("treekit.running.session.TELLS_OF_SLEEP", False)
    monkeypatch.setattr(psutil.Process, "status", lambda self: psutil.STATUS_RUNNING)
    with pytest.raises(Stopped, match="more than 0.2 s"):
        run(Session(sandbox, {}), "import time; time.sleep(600)", 0.2)


def test_a_kill_from_outside_is_not_the_students_fault(sandbox):
    session = Session(sandbox, {})
    pid = int(json.loads(run(session, "import os; print(os.getpid())"))["printed"])
    os.kill(pid, signal.SIGKILL)
    with pytest.raises(Disturbed):
        run(session, "pass")


def test_a_library_that_one_notebook_needs_is_not_loaded_for_the_others():
    source = "import sys; print('scipy.special' in sys.modules)"
    with Sandbox(Limits()) as plain:
        laden = plain.having(["scipy.special"])
        sessions = [Session(each, {}) for each in (laden, plain.having([]))]
        assert [json.loads(run(each, source))["printed"] for each in sessions] == [
            "True\n",
            "False\n",
        ]
        for each in sessions:
            each.close()
    with pytest.raises(SandboxFailed):
        laden.preload(["json"])


def test_even_a_quick_cell_answers_for_what_it_leaves_behind(sandbox):
    with pytest.raises(Stopped, match="more than 1 MB"):
        run(Session(sandbox, {}), "for name in 'ab': open(name, 'w').truncate(2**20)")


def test_an_endless_reply_is_cut_off(sandbox):
    floods = """
import gc, socket
channel = next(o for o in gc.get_objects() if type(o) is socket.socket and o.fileno() > 0)
while True: channel.sendall(bytes(2**20))
"""
    with pytest.raises(Stopped, match="far too large"):
        run(Session(sandbox, {}), floods)
