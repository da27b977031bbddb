"""Checks for the softmax, and a booster for many classes."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from numpy.random import Generator

from treekit.book import Section
from treekit.checking.answers import Wrong, as_parts
from treekit.checking.exercise import Case, Draw, Exercise, Group, Mistake
from treekit.checking.mistakes import (
    ANYTHING,
    Fit,
    always,
    gives,
    only_when,
    passes,
    shown_by,
    slip,
)
from treekit.checking.samples import distinct, labels, table
from treekit.checking.shrink import fewer_rows
from treekit.checks.rounds import (
    ROUND_STEPS,
    ROUNDS,
    RoundRules,
    boosting,
    certify_round,
    newton_step,
    with_right_parts,
)
from treekit.lent.grower import indicators

SECTION = Section("any-loss", "More than two classes")


def chances(sums: np.ndarray, axis: Any = 1) -> np.ndarray:
    return np.exp(sums - np.logaddexp.reduce(sums, axis=axis, keepdims=True))


def sum_tables(reach: int) -> Draw:
    def draw(rng: Generator) -> Iterator[Case]:
        for n, k in ((1, 2), (2, 3), (3, 3), (4, 2), (5, 4)):
            levels = reach * np.resize([1, -1, 0], n)[:, None]
            yield Case({"sums": (levels + rng.uniform(-3, 3, (n, k))).round(1)})

    return draw


def is_large(case: Case) -> bool:
    return bool(np.abs(case.sums).max() > 100)


def on_moderate(formula: Callable[[np.ndarray], Any]) -> Callable[[Case], Any]:
    return lambda c: ANYTHING if is_large(c) else formula(c.sums)


def totals_of_other_rows(_: Exercise, trials: list[Any]) -> bool:
    """What dividing (n, K) by (n,) does: an error, unless n is 1 or K."""
    mismatched = [t for t in trials if len(t.case.sums) not in (1, t.case.sums.shape[1])]
    return all("broadcast" in t.message for t in mismatched)


softmax = Exercise(
    "softmax",
    SECTION,
    [
        Group("moderate sums", 1.5, sum_tables(0), [Case({"sums": np.array([[1.0, 0], [2, 2]])})]),
        Group("huge sums", 0.5, sum_tables(900), [Case({"sums": np.array([[1000.0, 1000]])})]),
    ],
    expect=lambda c: chances(c.sums),
    mistakes=[
        slip(
            "normalised along the wrong axis",
            "Your columns add up to 1, or the whole table does. What should add up to 1?",
            gives(*(on_moderate(partial(chances, axis=axis)) for axis in (0, None))),
        ),
        slip(
            "a row's total has lost its axis",
            "You combine shape (n, K) with shape (n,). What does keepdims=True do?",
            totals_of_other_rows,
        ),
        Mistake(
            "a sigmoid for each class",
            "Each of your probabilities depends on its own sum alone. Do a row's add up to 1?",
            gives(on_moderate(lambda sums: 0.5 + np.tanh(sums / 2) / 2)),
        ),
        slip(
            "the sums mirrored",
            "Your largest sum gets the lowest probability. Which sign does the exponent have?",
            gives(on_moderate(lambda sums: chances(-sums))),
        ),
        Mistake(
            "overflow",
            "It goes wrong only when the sums are huge. What can you take from each row, "
            "without changing its probabilities?",
            only_when(is_large),
        ),
    ],
    bars=["scipy.special"],
    smaller=[fewer_rows("sums")],
)


@dataclass(frozen=True)
class Recipe:
    """What makes this booster right. Each other value of a field models a mistake."""

    start: Callable[[np.ndarray], np.ndarray] = np.log
    factor: Callable[[int], float] = lambda classes: 1 - 1 / classes
    from_zero: bool = False
    newton: bool = True
    rate: float | None = None
    once: bool = True  # whether a round works out its probabilities once
    link: Callable[[np.ndarray], np.ndarray] = chances

    def certify(self, case: Case, answer: Any) -> None:
        marks = indicators(case.y)[1]
        starts = self.start(marks.mean(axis=0))
        answer = as_parts(
            answer, len(starts), f"a list of {len(starts)} models, one for each class"
        )
        models = [
            with_right_parts(case, model, start, f"class {k}")
            for k, (model, start) in enumerate(zip(answer, starts, strict=True))
        ]
        sums, rate = (
            0 * marks + (0 if self.from_zero else starts),
            case.learning_rate if self.rate is None else self.rate,
        )
        for number, trees in enumerate(zip(*(model.trees for model in models), strict=True), 1):
            before = sums.copy() if self.once else sums
            for k, tree in enumerate(trees):
                p = self.link(before)[:, k]
                h = (p - p * p if self.newton else 1 + 0 * p) / self.factor(len(starts))
                if not h.min() > 0:  # only a mistaken recipe gets this far out
                    raise Wrong("")
                leaf = partial(_leaf, p - marks[:, k], h)
                rules = RoundRules("squared_error", case.max_depth, leaf=leaf)
                certify_round(
                    rules, case.X, marks[:, k] - p, tree, number, f"residuals for class {k}"
                )
                sums[:, k] += rate * tree.predict(case.X)


def _leaf(g: np.ndarray, h: np.ndarray, rows: np.ndarray) -> float:
    return newton_step(g[rows], h[rows])


def follows(*changes: dict[str, Any]) -> Fit:
    return passes(*(Recipe(**change).certify for change in changes))


def boostings(*sizes: tuple[int, int, int, float, int]) -> Draw:
    def draw(rng: Generator) -> Iterator[Case]:
        for number, (n, classes, n_trees, rate, depth) in enumerate(sizes):
            X, y = distinct(rng, n, 1 + number % 2), labels(rng, n, classes)
            yield boosting(X, y, n_trees, rate, depth)

    return draw


FOUR_ROWS = table([1, 2, 3, 4], [0, 0, 1, 2])
fit_multiclass = Exercise(
    "fit_multiclass",
    SECTION,
    [
        Group(
            "the start and the first round",
            1.75,
            boostings((5, 3, 1, 0.5, 1), (7, 2, 1, 0.1, 2), (9, 4, 1, 0.3, 2)),
            [boosting(*FOUR_ROWS, 1, 0.5, 1)],
        ),
        Group(
            "later rounds",
            2.25,
            boostings((5, 3, 2, 0.5, 1), (8, 4, 3, 0.1, 1), (10, 3, 3, 0.3, 2)),
            [boosting(*FOUR_ROWS, 2, 0.5, 1)],
        ),
    ],
    certify=Recipe().certify,
    mistakes=[
        slip(
            "the wrong start",
            "Your sums begin from 0, from the shares, or from their log-odds. "
            "Which sums have the classes' shares as their softmax?",
            follows(
                *(
                    {"start": way}
                    for way in (np.zeros_like, np.positive, lambda s: np.log(s / (1 - s)))
                )
            ),
        ),
        slip(
            "the leaves' factor is wrong",
            "Your leaves are off by a factor that depends on the number of classes. "
            "What stands in front of the Newton value?",
            follows(
                *({"factor": way} for way in (lambda k: 1, lambda k: k / (k - 1), lambda k: 1 / k))
            ),
        ),
        Mistake(
            "leaves without the Newton step",
            "Your leaves use the residuals alone. Where does the curvature come in?",
            follows({"newton": False}, {"newton": False, "factor": lambda k: 1}),
        ),
        slip(
            "probabilities change within a round",
            "Each class's tree sees what the earlier classes' trees of this round have done. "
            "How often does a round work out the probabilities?",
            follows({"once": False}),
        ),
        Mistake(
            "a sigmoid for each class",
            "Each class is boosted against the rest, by itself. What ties the classes together?",
            follows({"link": lambda sums: 0.5 + np.tanh(sums / 2) / 2}),
        ),
        slip(
            "the learning rate missing",
            "Your probabilities are what they would be if each tree counted in full. "
            "How much of a tree does the finished model use?",
            follows({"rate": 1}),
        ),
        Mistake(
            "residuals never updated",
            "Every round has the first round's probabilities. What should change in between?",
            follows({"rate": 0}),
        ),
        slip(
            "the start left out",
            "Your models have the right starts, but your first trees are grown as if every sum "
            "were 0. Where do your running sums begin?",
            follows({"from_zero": True}),
        ),
        Mistake(
            "one list for all the classes",
            "Each of your models holds every class's trees. Do they share one list?",
            always(lambda t: len(t.answer[0].trees) == len(t.answer) * t.case.n_trees),
        ),
        *ROUND_STEPS,
        Mistake(
            "the leaves hold the wrong values",
            "Your splits are right at first, and what the leaves hold is not. "
            "Does each leaf use its own rows, and its own class's probabilities?",
            shown_by(lambda t: t.kind == "leaf"),
        ),
    ],
    needs=["softmax"],
    lends=["fit_regression_tree"],
    smaller=[*ROUNDS, fewer_rows("X", "y", valid=lambda c: len(set(c.y)) == c.y.max() + 1 > 1)],
)
