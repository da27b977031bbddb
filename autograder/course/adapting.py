"""Passes over a source notebook: exercises dropped or given, and the points that students read."""

import re
from collections.abc import Collection, Iterator

from nbformat import NotebookNode

from autograder.course.lab import cell_id, checked_by, has_tag, is_marked, points_of

Cells = list[NotebookNode]
HEADING = re.compile(r"## +(?:\d+\. +)?(.*?)(?: +\([\d.]+ points?\))? *$", re.M)
TOTAL = re.compile(r"\{\{ *total *\}\}")


def mark_name(cell: NotebookNode) -> str:
    """What course.toml calls a marked cell."""
    return checked_by(cell) or (cell_id(cell) if is_marked(cell) else "")


def drop(notebook: NotebookNode, name: str, with_prose: bool) -> None:
    """Remove a mark's cells, and the text that introduces them."""
    for section in _sections(notebook.cells):
        gone = [cell for cell in section if name in (mark_name(cell), cell_id(cell))]
        if gone and with_prose:
            alone = not any(is_marked(cell) and mark_name(cell) != name for cell in section)
            gone += _introduction(section, gone[0], alone)
        _remove(notebook, gone)


def give(notebook: NotebookNode, name: str) -> None:
    """Turn an exercise into finished code that students only run."""
    for section in _sections(notebook.cells):
        for cell in (cell for cell in section if cell_id(cell) == name):
            cell.metadata.nbgrader.update(solution=False, locked=True)
            code = re.sub(
                r"(?m)^ *(### (BEGIN|END) SOLUTION|# Give your answer .*)\n?", "", cell.source
            )
            cell.source = f"# This one is written for you. Read it, and run it.\n{code.rstrip()}"
            _remove(notebook, [cell for cell in section if checked_by(cell) == name])
            if heading := HEADING.match(section[0].source):
                section[0].source = f"## {heading[1]}{section[0].source[heading.end() :]}"


def drop_pictures(notebook: NotebookNode, absent: Collection[str]) -> None:
    """Remove the pictures that wait for an exercise which the lab no longer has."""
    for section in _sections(notebook.cells):
        code = [cell for cell in section if cell.cell_type == "code"]
        gone = [
            cell
            for cell in code
            if has_tag(cell, "picture")
            and any(re.search(rf"(?<![\w.]){name}\(|\"{name}\"", cell.source) for name in absent)
        ]
        for cell in gone:
            _remove(notebook, [cell, *_introduction(section, cell, len(gone) == len(code))])


def write_points(notebook: NotebookNode, earlier_total: float) -> None:
    """Number each section that has marks and state its points; then state the total."""
    sections = [s for s in _sections(notebook.cells) if any(map(is_marked, s))]
    headed = [(s, heading) for s in sections if (heading := _heading(s[0]))]
    for number, (section, heading) in enumerate(headed, 1):
        points = sum(map(points_of, section))
        worth = f"{points:g} point{'' if points == 1 else 's'}"
        rest = section[0].source[heading.end() :]
        section[0].source = f"## {number}. {heading[1]} ({worth}){rest}"
    total = f"{sum(map(points_of, notebook.cells)):g}"
    stated = re.compile(rf"(?<=There are\s){earlier_total:g}(?=\spoints)")
    for cell in notebook.cells:
        if cell.cell_type == "markdown":
            cell.source = TOTAL.sub(total, stated.sub(total, cell.source))


def _heading(cell: NotebookNode) -> re.Match[str] | None:
    return HEADING.match(cell.source) if _is_prose(cell) else None


def _is_prose(cell: NotebookNode) -> bool:
    return cell.cell_type == "markdown" and not is_marked(cell)


def _sections(cells: Cells) -> Iterator[Cells]:
    starts = [0, *(number for number, cell in enumerate(cells) if number and _heading(cell))]
    return (cells[start:end] for start, end in zip(starts, [*starts[1:], None], strict=True))


def _introduction(section: Cells, cell: NotebookNode, whole: bool) -> Cells:
    """The section's text above a cell: all of it, or only the last piece, if that is no heading."""
    above = section[: next(number for number, each in enumerate(section) if each is cell)]
    if whole and _heading(section[0]):
        return list(filter(_is_prose, above))
    return list(filter(_is_prose, above[1:][-1:]))


def _remove(notebook: NotebookNode, gone: Cells) -> None:
    notebook.cells = [cell for cell in notebook.cells if not any(cell is each for each in gone)]
