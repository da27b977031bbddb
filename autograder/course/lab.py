"""What the grader is given to mark by."""

from dataclasses import dataclass, field
from functools import cached_property
from hashlib import sha256
from pathlib import Path
from typing import Any

from nbformat import NotebookNode
from traitlets.config import Config

from autograder.course.authoring import Check
from autograder.course.reference import run_solutions
from treekit.checking.exercise import Exercise


@dataclass(frozen=True, eq=False)
class Lab:
    """One notebook."""

    name: str
    notebook: NotebookNode  # the nbgrader source notebook; shared, so copy it before changing it
    exercises: list[Exercise]  # those that the kit checks, in the notebook's order
    files: dict[str, Path] = field(default_factory=dict)  # what lies beside it, by relative path
    path: Path = Path()  # the file that its author edits
    config: Config = field(default_factory=Config)  # nbgrader's
    checks: dict[str, Check] = field(default_factory=dict)  # the author's check cells, by exercise

    @cached_property
    def digest(self) -> str:
        """Changes with all that its marks depend on, outside the notebook and the kit."""
        files = dict(self.files)
        for check in self.checks.values():
            files |= check.files
        facts = [(name, sha256(path.read_bytes()).hexdigest()) for name, path in files.items()]
        facts += [(name, check.source) for name, check in self.checks.items()]
        return sha256(repr(sorted(facts)).encode()).hexdigest()

    @cached_property
    def recorded(self) -> dict[str, Any]:
        """For each of the author's own exercises, what the handout's public check needs."""
        own = [e for e in self.exercises if e.name in self.checks and self.checks[e.name].groups]
        return {exercise.name: self.checks[exercise.name].record(exercise) for exercise in own}

    def source(self, grade_id: str) -> str:
        """The text of a cell. An exercise's name gives its reference solution."""
        return next(cell.source for cell in self.notebook.cells if cell_id(cell) == grade_id)

    def reference(self) -> dict[str, Any]:
        """A namespace that holds the reference solutions, and what they need."""
        return run_solutions(self.notebook, self.path, self.files)


@dataclass(frozen=True, eq=False)
class Assignment:
    """What is handed out and marked under one name."""

    name: str
    labs: list[Lab]
    files: dict[str, Path]  # data files and helper modules, by relative path
    generated: bool = False  # treelab writes source/NAME; otherwise it is the instructor's

    @property
    def points(self) -> float:
        return sum(points_of(cell) for lab in self.labs for cell in lab.notebook.cells)


def has_tag(cell: NotebookNode, tag: str) -> bool:
    return tag in cell.metadata.get("tags", ())


def cell_id(cell: NotebookNode) -> str:
    """A cell's nbgrader id, or an empty string."""
    return str(cell.metadata.get("nbgrader", {}).get("grade_id", ""))


def is_marked(cell: NotebookNode) -> bool:
    facts = cell.metadata.get("nbgrader", {})
    return bool(facts.get("grade") or facts.get("task"))


def points_of(cell: NotebookNode) -> float:
    return float(cell.metadata.nbgrader.get("points", 0)) if is_marked(cell) else 0.0


def checked_by(cell: NotebookNode) -> str:
    """The name of the exercise whose check this cell is, or an empty string."""
    name = cell_id(cell).removeprefix("check-")
    calls_kit = "treekit.check(" in cell.source or "check_hidden(" in cell.source
    return name if is_marked(cell) and calls_kit and name != cell_id(cell) else ""
