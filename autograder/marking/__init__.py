"""One submission -> its marks. Nothing here stores anything about a student."""

import json
import math
import sys
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field
from functools import cached_property, partial
from hashlib import sha256
from importlib.metadata import version
from pathlib import Path

from autograder.course import Lab
from autograder.course.peers import confirm
from autograder.course.synthetic import submission
from autograder.marking.annotate import autograded_notebook
from autograder.marking.libraries import libraries_of, likely_libraries
from autograder.marking.marking import Marking
from autograder.marking.proof import once, require_full_marks
from autograder.marking.scheme import Scheme
from autograder.paths import KIT
from autograder.results import Mark, Status
from autograder.sandbox.handle import Sandbox
from treekit.running.cells import Cell, Unreadable, cells_of, read_cells
from treekit.running.examiner import Examiner
from treekit.running.limits import Limits
from treekit.running.outline import likeliest, outlines
from treekit.running.session import Session

Files = Mapping[str, Path]  # by their paths beside the notebook


@dataclass(frozen=True)
class Marked:
    status: Status
    notes: list[str]
    marks: list[Mark] = field(default_factory=list)  # empty when unreadable
    notebook: bytes = b""  # for formgrader
    final: bool = True  # if not, the next run tries again


class Marker:
    """Marks one lab's notebooks. With no seed, by the public cases alone."""

    def __init__(
        self, lab: Lab, seed: str | None, sandbox: Sandbox, follow_through: bool = True
    ) -> None:
        self.lab, self.sandbox, self.follow_through = lab, sandbox, follow_through
        self.scheme = Scheme(lab, seed)

    @cached_property
    def fingerprint(self) -> str:
        """Everything but the submission that a mark depends on."""
        return _digest([self._setting, self.scheme.seed, self.follow_through])

    @cached_property
    def _setting(self) -> str:
        grader = Path(__file__).parents[1]
        code = [*KIT.rglob("*.py"), *KIT.glob("data/*.*"), grader / "hidden.py"]
        code += [
            path
            for part in ("course", "marking", "sandbox")
            for path in (grader / part).glob("*.py")
        ]
        return _digest(
            [
                [[cell.cell_type, cell.source, cell.metadata] for cell in self.lab.notebook.cells],
                self.lab.digest,
                sorted(sha256(path.read_bytes()).hexdigest() for path in code),
                [sys.version_info[:2], version("numpy"), version("scikit-learn")],
                [exercise.points for exercise in self.lab.exercises],
                asdict(self.sandbox.limits),
            ]
        )

    def prove(self) -> None:
        """Raise UserError unless the lab's own solution gets full marks. Call it before `mark`."""
        self.prove_once()
        self.sandbox.preload(libraries_of(self.lab))
        _ = self.scheme.suites, self.scheme.solutions

    def prove_once(self) -> None:
        """The part of `prove` that an unchanged lab is spared."""
        with once(_digest([self._setting, self.scheme.seed is None, sys.prefix])) as needed:
            # The public cases come first, since the hidden ones need a solution that runs.
            schemes = [Scheme(self.lab, None), self.scheme][self.scheme.seed is None :]
            for scheme in schemes if needed else ():
                self.sandbox.preload(libraries_of(self.lab))
                with self._marking(cells_of(submission(self.lab).cells), scheme, {}) as marking:
                    require_full_marks(marking)
        with once(_digest([self._setting, self.scheme.seed, "peers"])) as needed:
            if needed:
                confirm(self.lab, self.scheme.suites.values())

    def mark(
        self, content: bytes, files: Files | None = None, deadline: float = math.inf
    ) -> Marked:
        """`files` were handed in, and replace the lab's. `deadline` is by time.monotonic."""
        try:
            cells = read_cells(content)
            self._refuse_other_work(cells)
        except Unreadable as cause:
            return Marked("unreadable", [str(cause)])
        with self._marking(cells, self.scheme, files or {}, deadline) as marking:
            marks = [marking.mark(slot) for slot in self.scheme.outline.marked]
        repairs = marking.examiner.notes
        if marking.cleaned:
            repairs.append(f"Marked without the other cells: {', '.join(marking.cleaned)}.")
        stops = [f"{name} {why}." for name, why in marking.stopped.items()]
        status: Status = "review" if marking.for_review else "repaired" if repairs else "graded"
        notebook = autograded_notebook(marking.examiner, marks, self.scheme)
        notes = [*marking.for_review, *repairs, *stops]
        return Marked(status, notes, marks, notebook, marking.final)

    @contextmanager
    def _marking(
        self, cells: list[Cell], scheme: Scheme, files: Files, deadline: float = math.inf
    ) -> Iterator[Marking]:
        sandbox = self.sandbox.having(likely_libraries(cells))
        start, limits = partial(Session, sandbox, {**self.lab.files, **files}), sandbox.limits
        with Examiner(cells, scheme.outline, scheme.suites, start, limits, deadline) as examiner:
            yield Marking(cells, scheme, examiner, self.follow_through)

    def _refuse_other_work(self, cells: list[Cell]) -> None:
        own = self.scheme.outline
        others = [outline for outline in outlines() if outline.lab != own.lab]
        found = likeliest(cells, [own, *others])
        if found and found is not own:
            raise Unreadable(f"This notebook is {found.lab}, not {own.lab}.")
        if not found and any(slot.is_answer for slot in own.slots):
            raise Unreadable(f"This notebook holds none of the exercises of {own.lab}.")


def prove_labs(labs: Iterable[Lab], limits: Limits, seed: str = "any will do") -> None:
    """Raise UserError unless each lab's own solution gets full marks."""
    with Sandbox(limits) as sandbox:
        for lab in labs:
            Marker(lab, seed, sandbox).prove_once()


def _digest(facts: object) -> str:
    return sha256(json.dumps(facts, sort_keys=True).encode()).hexdigest()
