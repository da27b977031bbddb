"""Watches the learner's code run: for how long, and what it calls.

A trace function does it all, since a browser has neither threads nor signals.
"""

import dis
import sys
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from functools import lru_cache
from math import inf
from time import monotonic, process_time
from types import CodeType, FrameType
from typing import Any

BACKWARD_JUMPS = {code for name, code in dis.opmap.items() if "JUMP_BACKWARD" in name}
JUMP_TO_ITSELF = bytes([dis.opmap["JUMP_BACKWARD"], 1])  # `while True: pass` starts no line in 3.11
# A call is timed by what it computes, so that a busy machine fails nobody. One that sleeps is
# stopped after this many times as long on the clock.
PATIENCE = 4


class OutOfTime(BaseException):
    """Not an Exception, so that `except Exception` lets it through."""

    def __init__(self, watch: "Watch") -> None:
        self.watch = watch

    def __del__(self) -> None:
        # Python drops a trace function that raises. If a bare `except` swallowed this, go on.
        self.watch.resume()


class Watch:
    def __init__(self, namespace: dict[str, Any], seconds: float | None) -> None:
        self.namespace = namespace
        self.left = inf if seconds is None else seconds
        self.ran: dict[CodeType, Any] = {}  # the learner's code that ran, and how each is traced
        self.outside: set[str] = set()  # the dotted names of what it called elsewhere
        self._tracer: Any = None

    def one_call(self, caller: CodeType | None) -> AbstractContextManager[None]:
        """It may use half of the time that is left, so that later calls get their turn.

        Given the code that will make the call, also note what is called outside the notebook.
        """
        return self._traced(caller) if caller or self.left < inf else nullcontext()

    @contextmanager
    def _traced(self, caller: CodeType | None) -> Iterator[None]:
        self._start()
        self._caller, earlier = caller, sys.gettrace()
        self._tracer = self._on_any_call if caller else self._on_call
        sys.settrace(self._tracer)
        try:
            yield
        finally:
            self._tracer = None
            sys.settrace(earlier)
            self.left -= min(process_time() - self._cpu, self.left / 2)

    def resume(self) -> None:
        frame: FrameType | None = sys._getframe()
        while self._tracer and frame:
            if frame.f_globals is self.namespace and frame.f_code in self.ran:
                frame.f_trace = self.ran[frame.f_code]
                sys.settrace(self._tracer)
            frame = frame.f_back

    def _start(self) -> None:
        self._clock, self._cpu, self._modules = monotonic(), process_time(), len(sys.modules)
        self._due = self._clock + self.left / 2

    def _on_call(self, frame: FrameType, event: str, _: Any) -> Any:
        if frame.f_globals is not self.namespace:
            return None
        code = frame.f_code
        if code not in self.ran:
            self.ran[code] = self._on_line if _loops(code) else None
        if self.ran[code] and JUMP_TO_ITSELF in code.co_code:
            frame.f_trace_opcodes = True
        if monotonic() > self._due:
            self._stop_if_due()
        return self.ran[code]

    def _on_any_call(self, frame: FrameType, event: str, _: Any) -> Any:
        if frame.f_globals is self.namespace:
            return self._on_call(frame, event, None)
        back = frame.f_back
        if back and (back.f_globals is self.namespace or back.f_code is self._caller):
            self.outside.add(f"{frame.f_globals.get('__name__')}.{frame.f_code.co_qualname}")
        return None

    def _on_line(self, frame: FrameType, event: str, _: Any) -> None:
        if monotonic() > self._due and event in ("line", "opcode"):
            self._stop_if_due()

    def _stop_if_due(self) -> None:
        allowed = self.left / 2
        if len(sys.modules) > self._modules:  # a first import can be slow, and is not a loop
            self._start()
        elif process_time() - self._cpu > allowed or monotonic() - self._clock > PATIENCE * allowed:
            raise OutOfTime(self)
        else:
            self._due = monotonic() + allowed / 20


@lru_cache(maxsize=1024)
def _loops(code: CodeType) -> bool:
    """Only these need watching line by line."""
    return not BACKWARD_JUMPS.isdisjoint(code.co_code[::2])
