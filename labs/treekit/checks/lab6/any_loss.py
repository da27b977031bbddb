"""Checks for pseudo-residuals, the best step for a leaf, and a booster that takes any of them."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from numpy.random import Generator

from treekit.book import Section
from treekit.checking.answers import Wrong, close, contrast, is_number, show
from treekit.checking.exercise import Case, Draw, Exercise, Group, Mistake
from treekit.checking.mistakes import (
    TRUNCATES,
    Fit,
    as_if,
    blemish,
    fails_only,
    gives,
    only_when,
    passes,
    shown_by,
    slip,
)
from treekit.checking.samples import distinct, table, varied
from treekit.checking.shrink import fewer_rows
from treekit.checks.rounds import (
    ROUND_STEPS,
    ROUNDS,
    AnySplits,
    RoundRules,
    certify_round,
    sound_but_for_one_part,
    with_right_parts,
)

QUANTILE = Section("any-loss", "Quantile loss")
ROWS = [fewer_rows("residuals")]


def given(residuals: Any, **setting: float) -> Case:
    return Case({"residuals": np.array(residuals, float), **setting})


def residual_lists(name: str, *values: float, zero: bool = False) -> Draw:
    def draw(rng: Generator) -> Iterator[Case]:
        for n, value in zip((3, 5, 6, 7, 11, 13), values, strict=True):
            sizes = rng.choice(60, n, replace=False) + 1
            residuals = rng.permutation(np.resize([1, -1], n)) * sizes / 4
            yield given(rng.permutation([*residuals, *[0] * zero]), **{name: value})

    return draw


def cut_off(case: Case) -> np.ndarray:
    ends = -case.delta, case.delta
    return np.interp(case.residuals, ends, ends)


def outside_is(value: Callable[[Case], Any]) -> Callable[[Case], Any]:
    return lambda c: np.where(cut_off(c) == c.residuals, c.residuals, value(c))


huber_pulls = Exercise(
    "huber_pulls",
    Section("any-loss", "Huber loss"),
    [
        Group(
            "any residuals",
            1,
            residual_lists("delta", 5.0, 2.5, 0.5, 7.0, 3.0, 10.0),
            [given([-8, -1, 4, 70], delta=5.0)],
        )
    ],
    expect=cut_off,
    mistakes=[
        slip(
            "cut off on one side only",
            "Large residuals of one sign get through. Where is the other cut-off?",
            gives(*(lambda c, way=way: way(c.residuals, cut_off(c)) for way in (np.fmin, np.fmax))),  # type: ignore[misc]
        ),
        slip(
            "large residuals lose their sign",
            "A large negative residual pulls upwards in your answer. Which way should it pull?",
            gives(outside_is(lambda c: c.delta)),
        ),
        slip(
            "large residuals pull by 1",
            "Beyond the cut-off you give the sign alone. How steep is the straight part?",
            gives(outside_is(lambda c: np.sign(c.residuals))),
        ),
        Mistake(
            "large residuals dropped",
            "Beyond the cut-off you give 0. Does an outlier pull less, or not at all?",
            gives(outside_is(lambda c: 0)),
        ),
        Mistake(
            "the loss for its slope",
            "That is each row's loss. How does it change as the prediction rises?",
            gives(lambda c: cut_off(c) * (c.residuals - cut_off(c) / 2)),
        ),
    ],
    smaller=ROWS,
)


def tilted(case: Case) -> np.ndarray:
    return np.heaviside(case.residuals, 1) + (case.tau - 1)


TAUS = 0.75, 0.1, 0.9, 0.3, 0.6, 0.25
MIRRORED = slip(
    "tau and 1 - tau exchanged",
    "Your answers are right for 1 - tau. With tau = 0.9, is it worse to be too low, or too high?",
    as_if(lambda c: c.but(tau=1 - c.tau)),
)
quantile_pulls = Exercise(
    "quantile_pulls",
    QUANTILE,
    [
        Group("off the corner", 0.75, residual_lists("tau", *TAUS), [given([-3, 2], tau=0.75)]),
        Group(
            "a residual of 0", 0.25, residual_lists("tau", *TAUS, zero=True), [given([0], tau=0.75)]
        ),
    ],
    expect=tilted,
    mistakes=[
        MIRRORED,
        slip(
            "every row pulls upwards",
            "A row below the prediction pulls it up in your answer. Is that 1 - tau, or tau - 1?",
            gives(lambda c: np.abs(tilted(c))),
        ),
        Mistake(
            "the loss for its slope",
            "Your answers grow with the residuals. Does the slope of a straight line?",
            gives(lambda c: tilted(c) * c.residuals, lambda c: np.abs(tilted(c)) * c.residuals),
        ),
        Mistake(
            "the corner",
            "It goes wrong only at a residual of 0. To which side does the docstring give it?",
            only_when(lambda c: 0 in c.residuals),
        ),
    ],
    smaller=ROWS,
)


def total_loss(case: Case, step: float) -> float:
    left = case.but(residuals=case.residuals - step)
    return float(tilted(left) @ left.residuals)


def best_steps(case: Case) -> set[float]:
    lowest = min(total_loss(case, step) for step in case.residuals)
    return {float(step) for step in case.residuals if close(total_loss(case, step), lowest)}


def certify_step(case: Case, answer: Any) -> None:
    if not is_number(answer):
        raise Wrong(f"you returned {show(answer, 3, 100)}; it should be one number.", "type")
    best = min(best_steps(case))
    if not close(total_loss(case, answer), total_loss(case, best)):
        yours, lowest = contrast(total_loss(case, answer), total_loss(case, best))
        raise Wrong(
            f"you returned {show(answer, 3)}, where the loss is {yours}; at {best} it is {lowest}."
        )


def at_place(shift: int, ordered: Callable[[np.ndarray], np.ndarray] = np.sort) -> Fit:
    def rule(case: Case, answer: Any) -> None:
        places = np.searchsorted(np.sort(case.residuals), sorted(best_steps(case))) + shift
        if answer not in ordered(case.residuals).take(places, mode="clip"):
            raise Wrong("")

    return lambda exercise, trials: passes(rule)(exercise, [t for t in trials if not t.error])


quantile_step = Exercise(
    "quantile_step",
    QUANTILE,
    [
        Group(
            "any leaf",
            2,
            varied(residual_lists("tau", *TAUS), best_steps),
            [given([2, -3, 10, 0, -1], tau=0.7), given([4, 1], tau=0.25), given([7], tau=0.9)],
        )
    ],
    certify=certify_step,
    mistakes=[
        MIRRORED,
        slip(
            "between two residuals",
            "Your answer lies between two residuals, as np.quantile's does by default. "
            "The loss is made of straight pieces: where is its lowest point?",
            gives(lambda c: np.quantile(c.residuals, c.tau)),
        ),
        slip(
            "tau taken for a percentage",
            "You stay near the smallest residual. Does np.percentile count to 1, or to 100?",
            gives(lambda c: np.percentile(c.residuals, c.tau)),
        ),
        slip(
            "one place out",
            "Your answer is the residual next to the right one. "
            "How many rows must be at or below it, and at which index is the last of those?",
            lambda exercise, trials: any(at_place(k)(exercise, trials) for k in (1, -1)),
        ),
        slip(
            "the residuals not sorted",
            "You count to the right place, but in the order given. Are those the smallest?",
            at_place(0, np.asarray),
        ),
        slip(
            "the count rounded the wrong way",
            "Your answer is sometimes the residual next to the right one. "
            "If tau times n is not whole, how many rows make at least that share?",
            gives(
                lambda c: np.sort(c.residuals)[max(round(c.tau * len(c.residuals)) - 1, 0)],
                lambda c: np.quantile(c.residuals, c.tau, method="lower"),
                lambda c: np.quantile(c.residuals, c.tau, method="higher"),
                lambda c: np.quantile(c.residuals, c.tau, method="nearest"),
            ),
        ),
    ],
    smaller=ROWS,
)


@dataclass(frozen=True)
class Recipe:
    """What makes this booster right. Each other value of a field models a mistake."""

    splits_on_residuals: bool = False
    leaf: Callable[[Case, np.ndarray], Any] = lambda case, left: case.best_step(left)
    of_targets: bool = False
    rate: float | None = None
    moves_by_pulls: bool = False
    any_splits: bool = False

    def certify(self, case: Case, answer: Any, start: float | None = None) -> None:
        start = float(case.best_step(case.y)) if start is None else start
        left = case.y - start
        for number, tree in enumerate(with_right_parts(case, answer, start).trees, 1):
            pulls = left if self.splits_on_residuals else case.pulls(left)
            leaf = partial(self._leaf, case, case.y if self.of_targets else left)
            kind = AnySplits if self.any_splits else RoundRules
            rules = kind("squared_error", case.max_depth, leaf=leaf)
            certify_round(rules, case.X, pulls, tree, number, "pseudo-residuals")
            step = tree.predict(case.X)
            if self.moves_by_pulls:
                for _, rows in tree.route(case.X):
                    step[rows] = pulls[rows].sum() / max(len(rows), 1)
            left = left - (case.learning_rate if self.rate is None else self.rate) * step

    def _leaf(self, case: Case, left: np.ndarray, rows: np.ndarray) -> float:
        return float(self.leaf(case, left[rows]))


def follows(*changes: dict[str, Any]) -> Fit:
    return passes(*(Recipe(**change).certify for change in changes))


ABSOLUTE = np.sign, np.median


def boosting(X: np.ndarray, y: np.ndarray, loss: Any, *settings: float) -> Case:
    names = "X", "y", "pulls", "best_step", "n_trees", "learning_rate", "max_depth"
    return Case(dict(zip(names, (X, y, *loss, *settings), strict=True)))


def boostings(loss: Any, kind: type, *sizes: tuple[int, int, float, int]) -> Draw:
    """Whole targets and rates that halve keep the arithmetic exact, so a sign is never in doubt."""

    def draw(rng: Generator) -> Iterator[Case]:
        for number, (n, *settings) in enumerate(sizes):
            y: Any = (rng.choice(7 * n, n, replace=False) ** 2 // (7 * n)).astype(kind)
            yield boosting(distinct(rng, n, 1 + number % 2), y, loss, *settings)

    return draw


SIX_ROWS = table([1, 2, 3, 4, 5, 6], [2.0, 4.0, 9.0, 11.0, 14.0, 80.0])
fit_any_loss = Exercise(
    "fit_any_loss",
    Section("any-loss", "A leaf for any loss"),
    [
        Group(
            "the start and the first round",
            1.25,
            boostings(ABSOLUTE, float, (5, 1, 0.5, 1), (8, 1, 0.25, 2), (11, 1, 1.0, 3)),
            [boosting(*SIX_ROWS, ABSOLUTE, 1, 0.5, 1)],
        ),
        Group(
            "later rounds",
            2,
            boostings(ABSOLUTE, float, (6, 3, 0.5, 1), (9, 3, 0.25, 2), (12, 5, 0.5, 1)),
            [boosting(*SIX_ROWS, ABSOLUTE, n_trees, 0.5, 1) for n_trees in (2, 3)],
        ),
        Group(
            "another loss",
            0.5,
            boostings(
                (np.positive, np.mean), float, (5, 1, 0.5, 1), (7, 1, 0.5, 1), (9, 2, 0.5, 2)
            ),
            [boosting(*SIX_ROWS, (np.positive, np.mean), 1, 0.5, 1)],
        ),
        Group(
            "integer targets",
            0.25,
            boostings(ABSOLUTE, int, (6, 3, 0.25, 1), (8, 3, 0.5, 1)),
            [boosting(SIX_ROWS[0], SIX_ROWS[1].astype(int), (np.sign, np.min), 2, 0.25, 1)],
        ),
    ],
    certify=Recipe().certify,
    mistakes=[
        TRUNCATES,
        Mistake(
            "the leaves keep their means",
            "Your leaves hold the mean pseudo-residual, as the regression tree left them. "
            "Does that say how far to move?",
            follows({"leaf": lambda case, left: case.pulls(left).mean()}),
        ),
        slip(
            "the best step of the wrong numbers",
            "Your leaves hold best_step of the targets, or of the pseudo-residuals. "
            "What is left for a leaf to make up?",
            follows({"of_targets": True}, {"leaf": lambda c, left: c.best_step(c.pulls(left))}),
        ),
        Mistake(
            "splits fitted to the residuals",
            "Your splits follow the residuals themselves, outliers and all. Where does pulls go?",
            follows({"splits_on_residuals": True}),
        ),
        slip(
            "scores updated before the leaves",
            "Your scores move by the mean pseudo-residuals, though your leaves hold the best "
            "steps. Which of the two comes first?",
            follows({"moves_by_pulls": True}),
        ),
        slip(
            "the learning rate missing",
            "Your residuals are what would be left if each tree counted in full. "
            "How much of a tree does the finished model use?",
            follows({"rate": 1}),
        ),
        Mistake(
            "residuals never updated",
            "Every tree is fitted to the first round's residuals. What should change in between?",
            follows({"rate": 0}),
        ),
        slip(
            "one loss for all",
            "It goes wrong only for another loss. Do you call the functions that are passed in?",
            fails_only(lambda t: t.case.best_step is not np.median),
        ),
        blemish(
            "rounds off by one",
            "You are always one tree out. Does the start count as a tree?",
            as_if(lambda c: c.but(n_trees=c.n_trees - 1), lambda c: c.but(n_trees=c.n_trees + 1)),
        ),
        *sound_but_for_one_part(Recipe().certify),
        *ROUND_STEPS,
        Mistake(
            "the leaves hold the wrong values",
            "Your first tree's splits are right, and what its leaves hold is not. "
            "Does each leaf get best_step of its own rows' residuals, and no more?",
            shown_by(lambda t: t.kind == "leaf"),
        ),
        Mistake(
            "splits fitted to the wrong targets",
            "Your leaves suit their rows, but your splits are not those of the pseudo-residuals. "
            "What do you hand to fit_regression_tree, and with which depth?",
            follows({"any_splits": True}),
        ),
    ],
    lends=["fit_regression_tree"],
    smaller=[*ROUNDS, fewer_rows("X", "y")],
)
