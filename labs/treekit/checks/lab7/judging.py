"""Checks for precision, recall and average precision."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from numpy.random import Generator

from treekit.book import Section
from treekit.checking.exercise import Case, Draw, Exercise, Group, Mistake
from treekit.checking.mistakes import gives, only_when, slip
from treekit.checking.samples import labels
from treekit.checking.shrink import fewer_rows


def ranking(y: Any, p: Any, **threshold: float) -> Case:
    return Case({"y": np.array(y), "p": np.array(p, float), **threshold})


def rankings(ties: bool = False, offset: float | None = None) -> Draw:
    """Given an `offset`, a threshold lies that far below one of the probabilities."""

    def draw(rng: Generator) -> Iterator[Case]:
        for n in (4, 5, 7, 9, 14, 25):
            p = rng.integers(1, 5, n) / 5 if ties else (1 + rng.choice(49, n, replace=False)) / 50
            case = ranking(labels(rng, n), p)
            yield case if offset is None else case.but(t=round(float(rng.choice(p)) - offset, 2))

    return draw


def matrix(case: Case, t: float) -> np.ndarray:
    """TN, FP, FN and TP."""
    return np.bincount(2 * case.y + (case.p >= t), minlength=4)


def on_flagged(tn: Any, fp: Any, fn: Any, tp: Any) -> Any:
    return tp / np.add(tp, [fp, fn])


EIGHT_ROWS = [1, 0, 1, 0, 0, 1, 0, 0], [0.9, 0.8, 0.6, 0.5, 0.4, 0.3, 0.2, 0.1]
precision_recall = Exercise(
    "precision_recall",
    Section("rare-class", "The confusion matrix"),
    [
        Group("between probabilities", 1.5, rankings(offset=0.01), [ranking(*EIGHT_ROWS, t=0.45)]),
        Group(
            "on a probability",
            0.5,
            rankings(offset=0),
            [ranking([1, 0, 1], [0.9, 0.5, 0.2], t=0.5)],
        ),
    ],
    expect=lambda c: on_flagged(*matrix(c, c.t)),
    mistakes=[
        slip(
            "precision and recall exchanged",
            "Your two numbers are right the other way round. Which divides by the flagged rows?",
            gives(lambda c: on_flagged(*matrix(c, c.t))[::-1]),
        ),
        slip(
            "> for >=",
            "It goes wrong only when a probability equals t. Is that row flagged?",
            only_when(lambda c: c.t in c.p),
        ),
        slip(
            "the low probabilities flagged",
            "You flag the rows below the threshold. Which rows are the likely ones?",
            gives(lambda c: on_flagged(*matrix(c, c.t)[[1, 0, 3, 2]])),
        ),
        slip(
            "true negatives counted",
            "You count every row that is judged rightly. Which of them belong on top?",
            gives(lambda c: (m := matrix(c, c.t))[[0, 3]].sum() / (m[3] + m[1:3])),
        ),
        Mistake(
            "the wrong rows in a ratio",
            "One of your numbers is right. Of the other, which rows are on top, and which below?",
            lambda exercise, trials: any(
                all(np.isclose(t.answer[k], exercise.expect(t.case)[k]) for t in trials)  # type: ignore[misc]
                for k in (0, 1)
            ),
            keeps=0.4,
        ),
    ],
    smaller=[fewer_rows("y", "p", valid=lambda c: c.y.any() and (c.p >= c.t).any())],
)


def curve(case: Case) -> np.ndarray:
    """Precision and recall at each different probability, from the highest down."""
    return np.array([on_flagged(*matrix(case, t)) for t in np.unique(case.p)[::-1]]).T


def area(case: Case) -> float:
    precision, recall = curve(case)
    return float(np.diff(recall, prepend=0) @ precision)


def trapezia(case: Case, first: Callable[[np.ndarray], Any] | None) -> float:
    precision, recall = curve(case)
    if first:
        precision, recall = np.append(first(precision), precision), np.append(0, recall)
    return float(np.diff(recall) @ (precision[1:] + precision[:-1]) / 2)


def has_ties(case: Case) -> bool:
    return len(set(case.p)) < len(case.p)


average_precision = Exercise(
    "average_precision",
    Section("rare-class", "Precision and recall"),
    [
        Group("different probabilities", 1.5, rankings(), [ranking([0, 1, 1], [0.6, 0.2, 0.9])]),
        Group(
            "equal probabilities",
            0.5,
            rankings(ties=True),
            [ranking(y, [0.5, 0.5]) for y in ([1, 0], [0, 1])],
        ),
    ],
    expect=area,
    mistakes=[
        Mistake(
            "equal probabilities",
            "It goes wrong only when rows have the same probability. "
            "Does a threshold flag them together, and does each count in the mean?",
            only_when(has_ties),
        ),
        Mistake(
            "a mean over all the rows",
            "You take a precision at every row. Which rows does the mean run over?",
            gives(lambda c: curve(c)[0].mean()),
        ),
        slip(
            "divided by the wrong count",
            "You add the right precisions. How many of them are there?",
            gives(lambda c: area(c) * c.y.sum(), lambda c: area(c) * c.y.mean()),
        ),
        slip(
            "sorted the wrong way",
            "You take the lowest probabilities first. Which rows does a threshold flag?",
            gives(lambda c: area(c.but(p=-c.p))),
        ),
        slip(
            "labels used as positions",
            "Your thresholds come from rows 0 and 1 alone. Is an array of 0s and 1s a mask?",
            gives(lambda c: np.mean([on_flagged(*matrix(c, c.p[k]))[0] for k in c.y])),
        ),
        Mistake(
            "the order given",
            "Your answer does not depend on p. Which rows come first?",
            gives(lambda c: area(c.but(p=-np.arange(len(c.p))))),
        ),
        slip(
            "recall for precision",
            "You average the recall. Which of the two numbers does the formula take?",
            gives(lambda c: np.diff(curve(c)[1], prepend=0) @ curve(c)[1]),
        ),
        Mistake(
            "straight lines between the points",
            "That is the area by the trapezium rule. Does the formula average neighbours?",
            gives(*(lambda c, f=f: trapezia(c, f) for f in (None, lambda p: 1, lambda p: p[0]))),  # type: ignore[misc]
        ),
    ],
    needs=["precision_recall"],
    smaller=[fewer_rows("y", "p", valid=lambda c: c.y.any())],
)
