"""What authors really do to a lab's source, through the real commands."""

import nbformat
from nbformat.v4 import new_code_cell, new_notebook

from autograder.course import cell_id
from tests.autograder.helpers import (
    WRONG_GINI,
    answered,
    grade,
    hand_in,
    notebook,
    place,
    self_check,
    treelab,
)


def cell(grade_id, source, points=None):
    test = points is not None
    facts = {"grade_id": grade_id, "grade": test, "locked": test, "solution": not test}
    facts |= {"schema_version": 3} | ({"points": points} if test else {})
    return new_code_cell(source, metadata={"nbgrader": facts})


def solved(code):
    return f"### BEGIN SOLUTION\n{code}\n### END SOLUTION"


def release(root, *names):
    done = treelab("release", *names, "--class", "class", "--zip", "labs.zip", cwd=root)
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_a_function_written_twice_in_cells_with_other_names(tmp_path):
    first, second = "def f(x): return x + 1", "def f(x): return 10 * x"
    cells = [
        cell("q1", solved(first)),
        cell("t1", "assert f(1) == 2", 1),
        cell("q2", solved(second)),
        cell("t2", "assert f(1) == 10", 2),
    ]
    source = tmp_path / "class/source/twice/twice.ipynb"
    source.parent.mkdir(parents=True)
    nbformat.write(new_notebook(cells=cells), source)
    work = {"both": (first, second), "early": (first, first), "late": (second, second)}
    hand_in(tmp_path, {name: answered(source, q1=a, q2=b) for name, (a, b) in work.items()})
    marks = {
        name: (row["score"], row["status"]) for name, row in grade(tmp_path, lab="twice").items()
    }
    assert marks == {"both": ("3", "graded"), "early": ("1", "graded"), "late": ("2", "graded")}


def test_edits_to_a_built_in_lab_in_source_and_then_its_removal(tmp_path):
    assert treelab("new", "class", cwd=tmp_path).returncode == 0
    (tmp_path / "class/course.toml").write_text('labs = ["lab1", "lab2"]')
    release(tmp_path)
    path = tmp_path / "class/source/lab1/lab1.ipynb"

    source = nbformat.read(path, 4)
    source.metadata.kernelspec.name = "ml2"
    source.cells[place(source, "gini")].metadata.slideshow = {"slide_type": "slide"}
    nbformat.write(source, path)
    release(tmp_path, "lab1")
    for kept in (path, tmp_path / "class/release/lab1/lab1.ipynb"):
        made = nbformat.read(kept, 4)
        assert made.metadata.kernelspec.name == "ml2"
        assert made.cells[place(made, "gini")].metadata.slideshow == {"slide_type": "slide"}

    source.cells[place(source, "check-gini")].metadata.nbgrader.points = 5
    gone = ("score_multiway_split", "check-score_multiway_split")
    source.cells = [each for each in source.cells if cell_id(each) not in gone]
    nbformat.write(source, path)
    edited = path.read_bytes()
    (tmp_path / "class/course.toml").write_text('labs = ["lab1"]')
    assert "lab2 is no longer in the course" in release(tmp_path)
    assert path.read_bytes() == edited and not (tmp_path / "class/release/lab2").exists()

    right, wrong = notebook(), notebook(gini=WRONG_GINI)
    for made in (right, wrong):
        made.cells = [each for each in made.cells if cell_id(each) not in gone]
    hand_in(tmp_path, {"right": right, "wrong": wrong})
    graded = grade(tmp_path)
    # The slip keeps 2 of gini's 5 points.
    assert [graded[name]["score"] for name in ("right", "wrong")] == ["21", "18"]
    assert gone[0] not in graded["right"] and graded["right"]["status"] == "graded"
    assert "21 of 21 points" in self_check(tmp_path / "labs.zip", tmp_path / "in/right.ipynb")
