"""Synthetic classes to time, in which no two answers have the same code."""

import ast
import shutil
from collections.abc import Iterator
from pathlib import Path
from random import Random

import nbformat
import nbgrader
from nbformat import NotebookNode

from autograder.classroom.folder import ClassFolder, write_file
from autograder.course import Course, cell_id
from autograder.course.install import install
from autograder.course.lab import has_tag
from autograder.course.synthetic import sample_class
from benchmarks.timing import timed

PLAIN = "ps1"  # nbgrader's own example, of two notebooks with plain tests
GUIDE = Path(nbgrader.__file__).parent / "docs/source/user_guide"


def make_class(root: Path, name: str, count: int) -> None:
    """A released assignment with its work in submitted/, which either grader can mark."""
    if name == PLAIN:
        shutil.copytree(GUIDE / "source" / PLAIN, root / "source" / PLAIN)
        works = _plain_work(count)
    else:
        course = ClassFolder.create(root).course
        install(course, course.assignment(name))
        _drop_pictures(root / "source" / name / f"{name}.ipynb")
        lab = Course.load(root).assignment(name).labs[0]
        built_in = sample_class(Course.load().assignment(name).labs[0], count)
        kept = {cell.id for cell in lab.notebook.cells}
        works = ({f"{name}.ipynb": _only(kept, notebook)} for notebook in built_in)
    (root / "nbgrader_config.py").write_text("")  # nbgrader's own defaults
    timed(root, "-m", "nbgrader", "generate_assignment", name, "--force")
    for number, work in enumerate(works):
        for file, notebook in work.items():
            for cell in notebook.cells:
                if cell.cell_type == "code" and cell.metadata.get("nbgrader", {}).get("solution"):
                    cell.source = _signed(cell.source, number)
            place = root / "submitted" / f"s{number:04}" / name / file
            write_file(place, nbformat.writes(notebook).encode())


def _plain_work(count: int) -> Iterator[dict[str, NotebookNode]]:
    """Each answer is that of one of the example's two students."""
    random = Random(0)
    given = sorted(GUIDE.glob(f"submitted/*/{PLAIN}"))
    for _ in range(count):
        work = {}
        for file in sorted(path.name for path in given[0].glob("*.ipynb")):
            work[file], other = (nbformat.read(folder / file, 4) for folder in given)
            answers = {cell_id(cell): cell.source for cell in other.cells}
            for cell in work[file].cells:
                if cell.metadata.get("nbgrader", {}).get("solution") and random.random() < 0.5:
                    cell.source = answers[cell_id(cell)]
        yield work


def _drop_pictures(path: Path) -> None:
    notebook = nbformat.read(path, 4)
    kept = {cell.id for cell in notebook.cells if not has_tag(cell, "picture")}
    nbformat.write(_only(kept, notebook), path)


def _only(kept: set[str], notebook: NotebookNode) -> NotebookNode:
    notebook.cells = [cell for cell in notebook.cells if cell.id in kept]
    return notebook


def _signed(source: str, number: int) -> str:
    """With a statement of this student's own in each function that they have written."""
    module = ast.parse(source)
    functions = [each for each in module.body if isinstance(each, ast.FunctionDef)]
    written = [each for each in functions if not isinstance(each.body[-1], ast.Raise)]
    for function in written:
        function.body.insert(-1, ast.parse(f"synthetic = {number}").body[0])
    return ast.unparse(module) if written else source
