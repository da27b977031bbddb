"""A lab's outline, which is all that the kit's reader knows of it."""

import ast
from contextlib import suppress

from nbformat import NotebookNode

from autograder.course.lab import Lab, cell_id, has_tag, is_marked, points_of
from treekit.running.outline import Outline, Slot, digest
from treekit.running.statements import UNPARSED, parse, split

CHECK_CALLS = ("treekit.check", "check_hidden")


def outline_of(lab: Lab, handout: NotebookNode, hidden: bool) -> Outline:
    """With `hidden`, the tests hold their hidden parts, so it must not leave the grader."""
    exercises = [exercise.name for exercise in lab.exercises]
    pairs = list(zip(lab.notebook.cells, handout.cells, strict=True))
    slots = [
        _slot(cell, released.source, cell.source if hidden else released.source, exercises)
        for cell, released in pairs
        if cell_id(cell)
    ]
    texts = [digest(cell.source) for cell in handout.cells]
    pictures = [digest(released.source) for cell, released in pairs if has_tag(cell, "picture")]
    return Outline(lab.name, slots, texts, pictures, sorted(lab.files))


def _slot(cell: NotebookNode, released: str, code: str, exercises: list[str]) -> Slot:
    name, kind = cell_id(cell), "code" if cell.cell_type == "code" else "markdown"
    points = points_of(cell) if is_marked(cell) else None
    facts = cell.metadata.nbgrader
    if facts.get("solution"):
        defined, is_value = _defined(cell, released, exercises) if kind == "code" else ("", False)
        return Slot(name, "answer", kind, released, points, defined, is_value)
    if facts.get("task") or (facts.get("grade") and kind != "code"):
        return Slot(name, "task", kind, released, points, code=code if kind == "code" else "")
    if facts.get("grade"):
        checks, rest = _without_check(code, exercises)
        return Slot(name, "test", kind, released, points, checks, code=rest)
    code, may_fail = code if kind == "code" else "", has_tag(cell, "raises-exception")
    return Slot(name, "given", kind, released, code=code, may_fail=may_fail)


def _defined(cell: NotebookNode, released: str, exercises: list[str]) -> tuple[str, bool]:
    """The name by which an answer is known, and whether it is a plain value."""
    statements = split(cell.source)
    bound = [name for name in exercises if any(name in each.binds for each in statements)]
    functions = [each.name for each in split(released) if each.is_function]
    names = bound or functions
    name = cell_id(cell) if cell_id(cell) in names else next(iter(names), "")
    return name, bool(name) and not any(s.is_function and s.name == name for s in statements)


def _without_check(code: str, exercises: list[str]) -> tuple[str, str]:
    """The exercise that a test cell checks, if any, and what an instructor has added to it."""
    checked, rest = "", []
    with suppress(*UNPARSED):
        for node in parse(code):
            match node:
                case ast.Expr(value=ast.Call(func=call, args=[ast.Constant(value=str(name)), *_])):
                    if ast.unparse(call) in CHECK_CALLS and name in exercises:
                        checked = name
                        continue
                case ast.ImportFrom(module="autograder.hidden"):
                    continue
            rest.append(ast.unparse(node))
    return (checked, "\n".join(rest)) if checked else ("", code)
