"""The class folder is a real nbgrader course, and stock nbgrader gives the same marks."""

import csv
import shutil
from copy import deepcopy

import nbformat
from nbformat.v4 import new_code_cell, new_markdown_cell
from nbgrader.api import Gradebook

from autograder.classroom.folder import ClassFolder, write_file
from autograder.course import Course, lab_names, load_lab
from autograder.course.install import install
from autograder.course.release import student_notebook
from autograder.course.synthetic import submission
from tests.autograder.helpers import WRONG_GINI, grade, hand_in, nbgrader, place, solution

STOCK = "c = get_config()\nc.CourseDirectory.course_id = 'treelab'\n"
# Stock nbgrader's time limit is on the clock, which a busy machine could run down.
STOCK += "c.Execute.timeout = 600\n"


def scores(folder, lab):
    with Gradebook(f"sqlite:///{folder}/gradebook.db") as book:
        return {
            handed_in.student.id: {g.name: g.auto_score for g in handed_in.notebooks[0].grades}
            for handed_in in book.find_assignment(lab).submissions
        }


def installed(folder, name):
    install(folder.course, folder.course.assignment(name))
    return folder.course.assignment(name).labs[0]


def graded_cell(make, source, grade_id, points, solution=False):
    flags = {"grade": True, "solution": solution, "locked": not solution, "schema_version": 3}
    return make(source, metadata={"nbgrader": flags | {"grade_id": grade_id, "points": points}})


def test_stock_nbgrader_gives_each_solution_full_marks_and_each_release_none(tmp_path):
    folder = ClassFolder.create(tmp_path)
    (tmp_path / "nbgrader_config.py").write_text(STOCK)
    for name in lab_names():
        lab = installed(folder, name)
        for student, work in (("solved", submission(lab)), ("untouched", student_notebook(lab))):
            path = folder.place("submitted", name, student) / f"{name}.ipynb"
            write_file(path, nbformat.writes(work).encode())
    nbgrader(tmp_path, "generate_assignment", "lab*", "--force")
    nbgrader(tmp_path, "autograde", "lab*")
    for name in lab_names():
        full = {f"check-{each.name}": each.points for each in load_lab(name).exercises}
        assert scores(tmp_path, name) == {"solved": full, "untouched": dict.fromkeys(full, 0)}


def test_marks_equal_stock_nbgraders_with_an_instructors_own_cells(tmp_path):
    folder = ClassFolder.create(tmp_path / "class")
    source = deepcopy(installed(folder, "lab1").notebook)
    hidden = "### BEGIN HIDDEN TESTS\nassert gini(np.array([4711])) == 0\n### END HIDDEN TESTS"
    check = source.cells[place(source, "check-entropy")]
    check.source = f"assert 'bits' in entropy.__doc__\n{check.source}"
    source.cells += [
        graded_cell(new_code_cell, hidden, "pure", 1),
        graded_cell(new_code_cell, "round(gini(np.array([1, 2, 3, 4])) / 0.75, 2)", "partial", 1),
        graded_cell(new_code_cell, "entropy(np.array([1]))\nprint('done')", "quiet", 1),
        graded_cell(new_code_cell, "assert treekit.check('gini') == 2", "again", 1),
        graded_cell(new_markdown_cell, "Splits can tie.", "why", 2, solution=True),
    ]
    nbformat.write(source, (folder.root / "source/lab1/lab1.ipynb"))
    edited = (folder.root / "source/lab1/lab1.ipynb").read_bytes()
    lab = Course.load(folder.root).assignment("lab1").labs[0]
    warns = solution("entropy").replace(
        "### BEGIN SOLUTION", "import sys; print(1, file=sys.stderr)"
    )
    strict = solution("predict").replace("<= node.threshold else", "< node.threshold else")
    terse = solution("entropy").replace("in bits", "")
    # nbgrader adds marks in the order of their random ids. Without predict's, every order of this
    # student's gives the same float.
    blank = {"predict": "raise NotImplementedError()", "why": "YOUR ANSWER HERE"}
    work = {
        "wrong-gini": submission(lab, {"gini": WRONG_GINI, "entropy": terse} | blank),
        "partly": submission(lab, {"entropy": warns, "predict": strict, "why": "They tie."}),
    }
    hand_in(tmp_path, work)
    graded = grade(tmp_path, "--no-follow-through")
    assert (folder.root / "source/lab1/lab1.ipynb").read_bytes() == edited
    assert {row["status"] for row in graded.values()} == {"graded"}
    own_cells = ("pure", "partial", "quiet", "why")
    assert [graded["partly"][name] for name in own_cells] == ["1", "1", "0", ""]
    assert [graded["wrong-gini"][name] for name in own_cells] == ["0", "0.33", "1", "0"]
    assert "Not marked yet: why" in graded["partly"]["note"]
    assert graded.lost("wrong-gini")[:3] == ["gini", "entropy", "score_split"]
    assert "calls gini" in graded.feedback("wrong-gini")

    stock = tmp_path / "stock"
    shutil.copytree(folder.root, stock, ignore=shutil.ignore_patterns("autograded"))
    (stock / "nbgrader_config.py").write_text(STOCK)
    with Gradebook(f"sqlite:///{stock}/gradebook.db") as book:
        for student in work:
            book.remove_submission("lab1", student)
    nbgrader(stock, "autograde", "lab1")
    assert scores(stock, "lab1") == scores(folder.root, "lab1")

    nbgrader(folder.root, "generate_feedback", "lab1")
    stock_page = (folder.root / "feedback/wrong-gini/lab1/lab1.html").read_text(encoding="utf-8")
    for page in (stock_page, graded.feedback("wrong-gini")):
        assert "gini: 0.8 of 2 points" in page
        assert "4711" not in page
    nbgrader(folder.root, "export")
    with open(folder.root / "grades.csv") as file:
        exported = {row["student_id"]: float(row["score"]) for row in csv.DictReader(file)}
    assert exported == {student: float(row["score"]) for student, row in graded.items()}
