"""Checks for folds, cross-validation and a search."""

from collections.abc import Callable, Iterator
from functools import lru_cache, partial
from typing import Any

import numpy as np
from numpy.random import Generator

from treekit.book import Section
from treekit.checking.answers import Wrong, as_parts, as_tree, close, contrast, is_index, same, show
from treekit.checking.chance import certify_count
from treekit.checking.errors import raises
from treekit.checking.exercise import Case, Draw, Exercise, Group, Mistake
from treekit.checking.mistakes import (
    always,
    every_failure,
    gives,
    mended_by,
    only_when,
    passes,
    require,
    slip,
)
from treekit.checking.observe import Rng
from treekit.checking.samples import distinct, generator, table, targets, varied
from treekit.checking.shrink import fewer_columns, fewer_rows, one_call
from treekit.lent import fit_regression_tree, fit_stump

SECTION = Section("tuning", "Cross-validation")
LENT = ["fit_regression_tree", "fit_stump"]


def dealing(n: int, k: int, rng: Rng, repeat: int) -> Case:
    return Case({"n": n, "k": k, "rng": rng}, {"must_draw": True}, repeat)


def dealings(*sizes: tuple[int, int, int]) -> Draw:
    return lambda rng: (dealing(n, k, generator(rng), repeat) for n, k, repeat in sizes)


def certify_folds(case: Case, answers: Any) -> None:
    n, k = case.n, case.k
    for folds in as_parts(answers, case.repeat, "a result for each call"):
        if not isinstance(folds, list) or len(folds) != n or not all(is_index(f, k) for f in folds):
            wanted = f"{n} integers, each from 0 to {k - 1}"
            raise Wrong(f"you returned {show(folds, 3, 100)}; it should be {wanted}.", "numbers")
        sizes = np.bincount(folds, minlength=k)
        if np.ptp(sizes) > 1:
            raise Wrong(
                f"you returned {show(folds)}, whose folds have {show(sizes)} rows.", "sizes"
            )
    if case.repeat > 1:
        chance = (sizes @ sizes - n) / (n * n - n)
        for a, b in ((0, 1), (0, k), (0, n - 1)):
            count = sum(folds[a] == folds[b] for folds in answers)
            certify_count(count, case.repeat, chance, f"rows {a} and {b} shared a fold", "pairs")


def from_lists_of_rows(folds: list[list[int]]) -> list[int]:
    return [k for _, k in sorted((row, k) for k, rows in enumerate(folds) for row in rows)]


make_folds = Exercise(
    "make_folds",
    SECTION,
    [
        Group("folds of equal size", 0.5, dealings((4, 2, 8), (9, 3, 8), (10, 5, 8))),
        Group("rows left over", 0.25, dealings((5, 3, 8), (8, 3, 8), (11, 4, 8))),
        Group("dealt at random", 1.25, dealings((4, 2, 150), (6, 3, 150))),
    ],
    certify=certify_folds,
    mistakes=[
        slip(
            "folds counted from 1",
            "Your folds are numbered from 1 to k. Which number does the first one have?",
            mended_by(lambda folds: [fold - 1 for fold in folds]),
        ),
        slip(
            "rows for each fold",
            "You list each fold's rows. What does the docstring ask for, for each row?",
            mended_by(from_lists_of_rows),
        ),
        Mistake(
            "never shuffled",
            "Every call gives the same folds. Is the shuffled array the one that you return?",
            always(lambda t: t.kind in ("", "pairs", "rng") and len({*map(tuple, t.answer)}) == 1),
        ),
        Mistake(
            "the rows left over",
            "It goes wrong only when k does not divide n. Can the sizes differ by more than 1?",
            only_when(lambda c: c.n % c.k),
        ),
        Mistake(
            "each row draws its fold",
            "Your folds' sizes vary from call to call. Could you fix the sizes first, and then "
            "shuffle?",
            every_failure("sizes"),
        ),
        Mistake(
            "neighbours not mixed",
            "Whether two rows share a fold depends on where they stand. Do you shuffle the rows, "
            "or only the folds' names?",
            every_failure("pairs"),
        ),
    ],
    smaller=[one_call],
)


def misses(case: Case, fitted_on: Callable[[np.ndarray], Any], **settings: Any) -> list[np.ndarray]:
    """For each fold, the misses on its rows. A row of weight 0 is one that the model never sees."""
    members = np.equal.outer(np.unique(case.folds), case.folds)
    models = (case.fit(case.X, case.y, weights=fitted_on(rows), **settings) for rows in members)
    return [(m.predict(case.X) - case.y)[rows] for m, rows in zip(models, members, strict=True)]


@lru_cache(maxsize=2000)
def losses(case: Case, fitted_on: Any = np.logical_not, **settings: Any) -> np.ndarray:
    return np.array([miss @ miss / len(miss) for miss in misses(case, fitted_on, **settings)])


def validation(fit: Any, X: np.ndarray, y: np.ndarray, folds: Any) -> Case:
    return Case({"fit": fit, "X": X, "y": y, "folds": np.array(folds)})


def validations(fit: Any, *sizes: tuple[int, int]) -> Draw:
    def draw(rng: Generator) -> Iterator[Case]:
        for number, (n, k) in enumerate(sizes):
            y = rng.integers(3, size=n) * 2.0 if fit is fit_stump else targets(rng, n)
            yield validation(fit, distinct(rng, n, 1 + number % 2), y, rng.permutation(n) % k)

    return draw


def has_every_fold(case: Case) -> bool:
    return len(set(case.folds)) == case.folds.max() + 1 > 1


def pooled(case: Case) -> float:
    return float(np.average(losses(case), weights=np.bincount(case.folds)))


def exchanged(case: Case) -> float:
    members = np.equal.outer(np.unique(case.folds), case.folds)
    guesses = np.array([case.fit(case.X, case.y, weights=rows).predict(case.X) for rows in members])
    return float(np.average((guesses - case.y) ** 2, axis=1, weights=~members).mean())


NO_FEATURES = table([0] * 6, [1.0, 3.0, 5.0, 7.0, 9.0, 11.0])
cross_validate = Exercise(
    "cross_validate",
    SECTION,
    [
        Group(
            "folds of equal size",
            2,
            validations(fit_regression_tree, (4, 2), (6, 3), (8, 2), (12, 4), (15, 5)),
            [validation(fit_regression_tree, *NO_FEATURES, [0, 1, 2, 0, 1, 2])],
        ),
        Group(
            "folds of different sizes",
            0.5,
            validations(fit_regression_tree, (5, 2), (7, 3), (10, 4)),
            [validation(fit_regression_tree, *table([0] * 3, [0.0, 2.0, 8.0]), [0, 1, 0])],
        ),
        Group("another fit", 0.5, validations(fit_stump, (8, 2), (9, 3), (12, 3), (16, 4))),
    ],
    expect=lambda c: losses(c).mean(),
    mistakes=[
        Mistake(
            "measured on the rows that it was fitted to",
            "Your models have seen the rows on which you measure them. Which rows does fit get?",
            gives(lambda c: losses(c, np.ones_like).mean(), lambda c: losses(c, np.asarray).mean()),
        ),
        slip(
            "fitted on the fold, and measured on the rest",
            "Your models learn from one fold only. Which of the two parts is held out?",
            gives(exchanged),
        ),
        slip(
            "rows pooled",
            "Your larger folds count for more. Is it a mean over the rows, or over the folds?",
            gives(pooled),
        ),
        slip(
            "a sum instead of a mean",
            "Your answer grows with the number of folds, or of rows. What is it a mean of?",
            gives(
                lambda c: losses(c).sum(),
                lambda c: losses(c) @ np.bincount(c.folds) / len(losses(c)),
            ),
        ),
        slip(
            "divided by the wrong count",
            "You add the right losses. How many folds are there, and is that what you divide by?",
            gives(
                lambda c: losses(c).sum() / len(c.folds),
                lambda c: losses(c).sum() / c.folds.max(),
            ),
        ),
        slip(
            "one fold only",
            "That is the loss of one fold. Does your loop reach its end, and keep them all?",
            gives(lambda c: losses(c)[0], lambda c: losses(c)[-1]),
        ),
        slip(
            "the last fold left out",
            "One fold is never held out. If the largest fold number is 4, how many are there?",
            gives(lambda c: losses(c)[:-1].mean()),
        ),
        slip(
            "another loss",
            "Your losses are in the units of y. What are the units of a squared error?",
            gives(
                lambda c: np.sqrt(losses(c)).mean(),
                lambda c: np.sqrt(losses(c).mean()),
                lambda c: np.mean([np.abs(miss).mean() for miss in misses(c, np.logical_not)]),
            ),
        ),
        slip(
            "squared after the mean",
            "Your misses cancel before they are squared. Which of the two steps comes first?",
            gives(lambda c: np.mean([miss.mean() ** 2 for miss in misses(c, np.logical_not)])),
        ),
        slip(
            "the losses not averaged",
            "You return each fold's loss. What makes one number of them?",
            gives(losses),
        ),
    ],
    lends=LENT,
    smaller=[fewer_rows("X", "y", "folds", valid=has_every_fold), fewer_columns("X")],
)


def scores(case: Case, **how: Any) -> list[float]:
    return [float(losses(case, **how, **settings).mean()) for settings in case.candidates]


def winners(case: Case) -> set[str]:
    lowest = min(scores(case))
    return {repr(c) for c, s in zip(case.candidates, scores(case), strict=True) if close(s, lowest)}


def certify_choice(case: Case, settings: Any, **how: Any) -> None:
    if settings not in case.candidates:
        raise Wrong(
            f"your settings are {show(settings, 3, 100)}; they should be one of the candidates.",
            "entry",
        )
    found = scores(case, **how)
    yours, best = found[case.candidates.index(settings)], case.candidates[np.argmin(found)]
    if not close(yours, min(found)):
        high, low = contrast(yours, min(found))
        raise Wrong(
            f"you chose {show(settings)}, whose loss is {high}; {best} has {low}.", "choice"
        )


def certify_search(case: Case, answer: Any) -> None:
    settings, model = as_parts(answer, 2, "a pair (settings, model)")
    certify_choice(case, settings)
    yours = as_tree(model, case.X.shape[1], "your model").predict(case.X)
    if not same(yours.tolist(), right := case.fit(case.X, case.y, **settings).predict(case.X)):
        raise Wrong(
            f"your model predicts {show(yours, 2)} for X. Fitted to all the rows with "
            f"{show(settings)}, it would predict {show(right, 2)}.",
            "model",
        )


def searches(*lists: list[dict[str, int]]) -> Draw:
    def draw(rng: Generator) -> Iterator[Case]:
        for candidates in lists:
            for steps, noise in ((1, 3.0), (2, 1.5), (4, 0.2)):
                order = rng.permutation(10)
                y = rng.permutation(steps)[order * steps // 10] * 6 + rng.normal(0, noise, 10)
                case = validation(
                    fit_regression_tree,
                    *table(order.tolist(), y.round().tolist()),
                    rng.permutation(10) % 2,
                )
                yield case.but(candidates=[candidates[k] for k in rng.permutation(len(candidates))])

    return varied(draw, winners)


def is_the_worst(case: Case, answer: Any) -> None:
    require(close(scores(case)[case.candidates.index(answer[0])], max(scores(case))))


def is_a_position(case: Case, answer: Any) -> None:
    certify_search(case, [case.candidates[answer[0]], answer[1]])


def entry_is(place: int, case: Case, answer: Any) -> None:
    require(answer[0] == case.candidates[place])


DEPTHS = [{"max_depth": depth} for depth in (0, 1, 3)]
MIXED = [{"max_depth": 1, "min_leaf": 2}, {"min_leaf": 3}, {"max_depth": 0}, {}]
search = Exercise(
    "search",
    Section("tuning", "Random search"),
    [
        Group(
            "one setting",
            1.5,
            searches(DEPTHS, DEPTHS),
            [
                validation(fit_regression_tree, *table([0, 1, 4, 5], y), [0, 1, 0, 1]).but(
                    candidates=DEPTHS[:2]
                )
                for y in ([0.0, 2.0, 8.0, 10.0], [0.0, 8.0, 6.0, 2.0])
            ],
        ),
        Group("any settings", 0.5, searches(MIXED)),
    ],
    certify=certify_search,
    mistakes=[
        slip(
            "the winner not fitted afresh",
            "You choose well, but return another model. Is it fitted to all the rows, with the "
            "settings that won?",
            every_failure("model"),
        ),
        slip(
            "keeps the highest loss",
            "Your settings have the highest loss on offer. Is a high loss good or bad?",
            passes(is_the_worst),
        ),
        slip(
            "a position instead of the settings",
            "You return the winner's place in the list. What does the caller need?",
            passes(is_a_position),
        ),
        Mistake(
            "always the same entry",
            "You always return the first candidate, or always the last. Does each fit get its own "
            "settings, and is the best so far kept?",
            passes(partial(entry_is, 0), partial(entry_is, -1)),
        ),
        Mistake(
            "measured on the rows that it was fitted to",
            "You choose as if the most flexible model were always best. Where do the folds go?",
            passes(lambda c, answer: certify_choice(c, answer[0], fitted_on=np.ones_like)),
        ),
        Mistake(
            "the dict passed whole",
            "fit gets the whole dict as its max_depth. What does ** do in a call?",
            raises("'dict'"),
        ),
        Mistake(
            "knows only one setting",
            "It goes wrong only when a candidate holds more than max_depth, or less. "
            "How do you pass a whole dict as named arguments?",
            only_when(lambda c: {} in c.candidates),
        ),
    ],
    needs=["make_folds", "cross_validate"],
    lends=LENT,
    smaller=[fewer_rows("X", "y", "folds", valid=has_every_fold)],
)
