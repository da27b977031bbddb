"""The grader's handle on the sandbox: it starts and ends workers."""

import json
import os
import socket
import subprocess
import sys
from collections.abc import Iterable, Sequence
from copy import copy
from dataclasses import asdict
from functools import cached_property, partial
from pathlib import Path
from threading import RLock
from typing import Any, Self

from autograder.errors import UserError
from treekit.running.host import ENVIRONMENT, End, Host
from treekit.running.limits import Limits

PASSED_ON = ("LD_LIBRARY_PATH", "PYTHONHOME", "PYTHONDONTWRITEBYTECODE", "PYTHONPYCACHEPREFIX")
SETTINGS = {"LANG": "C.UTF-8", "MALLOC_ARENA_MAX": "1", "PYTHONHASHSEED": "0"}


class SandboxFailed(UserError):
    """The sandbox itself broke, so no mark can be trusted until it is started again."""


class Sandbox(Host):
    """Starts to warm up at once. `private` paths stay unreadable even inside a library's folder."""

    def __init__(self, limits: Limits, private: Sequence[Path] = (), user: str | None = None):
        super().__init__(limits)
        self._lock = RLock()
        self._server = None
        self._loaded: frozenset[str] = frozenset()
        self._laden: Self | None = None
        if sys.platform != "linux":
            return
        self.has_groups = True
        if user:
            self.home.chmod(0o711)
        self._control, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
        hidden = [str(path.resolve()) for path in private]
        settings = {"limits": asdict(limits), "private": hidden, "user": user}
        self._control.send(json.dumps(settings).encode())
        environment = {name: os.environ[name] for name in PASSED_ON if name in os.environ}
        environment |= ENVIRONMENT | SETTINGS
        entries = (str(Path(entry).resolve()) for entry in sys.path)
        path = os.pathsep.join(entry for entry in entries if entry not in hidden)
        with theirs, open(self.home / "log", "wb") as log:
            self._server = subprocess.Popen(
                [sys.executable, "-P", "-m", "autograder.sandbox.server", str(theirs.fileno())],
                env=environment | {"HOME": str(self.home), "PYTHONPATH": path},
                cwd=self.home,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                pass_fds=[theirs.fileno()],
                start_new_session=True,  # so that it outlives Ctrl-C, and ends its workers
            )

    def stop(self) -> None:
        """End every worker. Sessions that are under way raise SandboxFailed."""
        with self._lock:
            self.closed = True
            if self._server:
                self._let_go()
                if "missing" not in vars(self):  # still warming up, so it has no workers
                    self._server.kill()
                self._server.wait()

    @cached_property
    def missing(self) -> list[str]:
        """The kernel's locks that this system lacks. Waits for the server to be ready."""
        return self._answer() if self._server else ["Landlock", "seccomp"]

    def preload(self, modules: Iterable[str]) -> None:
        """Import these once, in the server, so that no worker has to."""
        for module in modules:
            if self._server and module not in self._loaded:
                self._loaded |= {module}
                self._ask("import", module)

    def having(self, modules: Sequence[str]) -> Self:
        """A sandbox with these imported too. It is a second one, as libraries slow every fork."""
        if not self._server or self._loaded.issuperset(modules):
            return self
        with self._lock:
            if not self._laden:
                own = self._new_server()
                laden = copy(self)
                laden._connect(own)
                self._laden = laden
            self._laden.preload(modules)
            return self._laden

    def branch(self) -> None:
        """In a fork of the grader: go on with a server of its own, which ends when it does."""
        own = self._new_server()
        self._let_go()
        self._connect(own)

    def _new_server(self) -> socket.socket:
        own, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
        with theirs:
            self._send("branch", channels=[theirs.fileno()])
        return own

    def _connect(self, control: socket.socket) -> None:
        self._control, self._lock, self._laden = control, RLock(), None
        self._answer()

    def _let_go(self) -> None:
        self._control.close()
        if self._laden:
            self._laden.closed = True
            self._laden._control.close()

    def start(self, channel: socket.socket, scratch: Path) -> tuple[int, End]:
        if not self._server:
            return super().start(channel, scratch)
        pid = self._ask("start", str(scratch), channels=[channel.fileno()])
        return pid, partial(self._ask, "end", pid)

    def failure(self) -> SandboxFailed:
        log = self.home / "log"
        lines = log.read_text(errors="replace").strip().splitlines() if log.exists() else []
        cause = f" ({lines[-1]})" if lines else ""
        return SandboxFailed(f"The sandbox stopped{cause}. Run the command again to finish.")

    def _ask(self, *message: Any, channels: Sequence[int] = ()) -> Any:
        with self._lock:
            self._send(*message, channels=channels)
            return self._answer()

    def _send(self, *message: Any, channels: Sequence[int]) -> None:
        _ = self.missing
        try:
            socket.send_fds(self._control, [json.dumps(message).encode()], channels)
        except OSError as error:
            raise self.failure() from error

    def _answer(self) -> Any:
        try:
            return json.loads(self._control.recv(4096))
        except (OSError, ValueError) as error:
            raise self.failure() from error
