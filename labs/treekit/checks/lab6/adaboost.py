"""Checks for AdaBoost."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np
from numpy.random import Generator

from treekit.book import Section
from treekit.checking.answers import Wrong, as_parts, as_tree, close, contrast, same, show
from treekit.checking.certificate import Place, Rules, as_test
from treekit.checking.exercise import Case, Draw, Exercise, Group, Mistake
from treekit.checking.mistakes import (
    Fit,
    always,
    as_if,
    blemish,
    every_failure,
    fails_only,
    gives,
    only_when,
    passes,
    slip,
)
from treekit.checking.samples import distinct, table
from treekit.checking.shrink import fewer_columns, fewer_rows, lower
from treekit.lent import fit_stump
from treekit.lent.grower import indicators, partition

SECTION = Section("any-loss", "AdaBoost")


def error_of(weights: np.ndarray, wrong: np.ndarray) -> float:
    return float(np.average(wrong, weights=weights))


def say_of(weights: np.ndarray, wrong: np.ndarray) -> float:
    return float(np.arctanh(1 - 2 * error_of(weights, wrong)))


def evened(weights: np.ndarray, wrong: np.ndarray) -> np.ndarray:
    """The wrong rows get half of the weight, and the right rows the other half."""
    return weights / np.bincount(wrong, weights)[wrong * 1] / 2


def weighing(weights: Any, wrong: Any) -> Case:
    return Case({"weights": np.array(weights, float), "wrong": np.array(wrong, bool)})


def weighings(weights: Callable[[Generator, int], np.ndarray]) -> Draw:
    def draw(rng: Generator) -> Iterator[Case]:
        for n in (3, 4, 5, 8, 10, 16):
            yield weighing(weights(rng, n), rng.permutation(n) < rng.integers(1, (n + 1) // 2))

    return draw


def shares(rng: Generator, n: int) -> np.ndarray:
    return (1 + rng.multinomial(50 - n, np.ones(n) / n)) / 50


def say_is(*formulas: Callable[[float, Case], Any]) -> Fit:
    """Whatever became of the weights. A formula gets the right say, and the case."""

    def fit(formula: Callable[[float, Case], Any]) -> Fit:
        return always(lambda t: same(t.answer[0], formula(say_of(**t.case.args), t.case)))

    def wrongly(trials: list[Any]) -> bool:
        return any(not same(t.answer[0], say_of(**t.case.args)) for t in trials)

    return lambda e, trials: wrongly(trials) and any(fit(each)(e, trials) for each in formulas)


def factors_are(right: float, wrong: float, scaled: bool = True) -> Callable[[Case], Any]:
    """A model in which the two kinds of row are multiplied by these powers of e ** say."""

    def model(case: Case) -> Any:
        say = say_of(**case.args)
        weights = case.weights * np.exp(say * np.array([right, wrong]))[case.wrong * 1]
        return [say, weights / (weights.sum() if scaled else 1)]

    return model


adaboost_step = Exercise(
    "adaboost_step",
    SECTION,
    [
        Group(
            "weights that add up to 1",
            1.5,
            weighings(shares),
            [weighing([0.2] * 5, [0, 0, 0, 1, 0]), weighing([0.5, 0.3, 0.2], [0, 1, 0])],
        ),
        Group(
            "weights of any size",
            0.5,
            weighings(lambda rng, n: rng.integers(1, 9, n)),
            [weighing([3, 1], [0, 1])],
        ),
    ],
    expect=lambda c: [say_of(**c.args), evened(**c.args)],
    mistakes=[
        slip(
            "the half left out",
            "Your say is twice what it should be, as scikit-learn's is. Does this lab's formula "
            "have a factor in front?",
            say_is(lambda say, c: 2 * say),
        ),
        slip(
            "the odds upside down",
            "Your say has the wrong sign. Should a stump with a small error count for or against?",
            say_is(lambda say, c: -say),
        ),
        slip(
            "the odds lack a bracket",
            "Your logarithm does not cover the whole ratio. Where do your brackets close?",
            say_is(lambda say, c: np.log(1 - error_of(**c.args)) / error_of(**c.args) / 2),
        ),
        slip(
            "the wrong logarithm",
            "Your says are all off by the same factor. Which logarithm undoes the exponential?",
            say_is(lambda say, c: say / np.log(2), lambda say, c: say / np.log(10)),
        ),
        Mistake(
            "the error ignores the weights",
            "You count the wrong rows. How much does each of them count?",
            say_is(lambda say, c: say_of(np.ones(len(c.wrong)), c.wrong)),
        ),
        slip(
            "the weights not rescaled",
            "Your new weights are in the right proportions. What should they add up to?",
            gives(factors_are(-1, 1, scaled=False), factors_are(0, 2, scaled=False)),
        ),
        slip(
            "wrong rows made lighter",
            "You take weight from the wrong rows. Which rows should the next stump attend to?",
            gives(factors_are(1, -1)),
        ),
        slip(
            "only one kind of row moves",
            "Your wrong rows gain too little. What happens to the weights of both kinds of row?",
            gives(factors_are(0, 1)),
        ),
        Mistake(
            "assumes that the weights add up to 1",
            "It goes wrong only when the weights do not add up to 1. The error is a share of what?",
            only_when(lambda c: not close(float(c.weights.sum()), 1)),
        ),
    ],
    smaller=[fewer_rows("weights", "wrong", valid=lambda c: 0 < c.wrong.sum() < len(c.wrong))],
)


@dataclass(frozen=True, eq=False)
class WeightedRules(Rules):
    weights: np.ndarray = field(kw_only=True)

    def left_over(self, X: np.ndarray, y: np.ndarray) -> float:
        cells = partition(X, indicators(y)[1], self.weights, 1)
        return sum(cell.spread * cell.mass for cell in cells[1:]) / cells[0].mass

    def split(self, place: Place) -> None:
        left = place.X[:, [place.node.feature]] <= place.node.threshold
        test = f"its split X[:, {place.node.feature}] <= {show(place.node.threshold, 6)}"
        if left.all() or not left.any():
            raise Wrong(f"{test} leaves one side empty.", "empty side")
        yours, lowest = self.left_over(left * 1.0, place.y), self.left_over(place.X, place.y)
        if not close(yours, lowest):
            best = fit_stump(place.X, place.y, self.weights)
            better = as_test(place.X, place.X[:, best.feature] <= best.threshold)
            high, low = contrast(yours, lowest)
            raise Wrong(f"{test} scores {high}; the best split, {better}, scores {low}.", "split")

    def right_values(self, place: Place) -> list[Any]:
        lean = self.weights[place.rows] @ place.y
        return [label for label in (-1, 1) if label * lean > -1e-9]


Update = Callable[[np.ndarray, np.ndarray], np.ndarray]


def certify_adaboost(case: Case, answer: Any, update: Update = evened, scale: float = 1) -> None:
    stumps, says = as_parts(answer, 2, "a pair (stumps, says)")
    for name, part in (("stumps", stumps), ("says", says)):
        if not isinstance(part, list) or len(part) != case.n_trees:
            found = len(part) if isinstance(part, list) else f"{show(part, 3, 100)} as your"
            raise Wrong(f"you returned {found} {name}; there should be {case.n_trees}.", "count")
    weights = np.full(len(case.y), 1 / len(case.y))
    for number, (stump, say) in enumerate(zip(stumps, says, strict=True), 1):
        story = f"the first wrong round is round {number}, whose weights should be"
        story += f" {show(weights, 3)}. For these,"
        as_tree(stump, case.X.shape[1], f"your stump for round {number}")
        try:
            WeightedRules("gini", 1, weights=weights).certify(case.X, case.y, stump, "its stump")
        except Wrong as fault:
            raise Wrong(f"{story} {fault}", fault.kind, **fault.facts, round=number) from None
        wrong = stump.predict(case.X) != case.y
        if not close(say, right := scale * say_of(weights, wrong)):
            yours, wanted = contrast(say, right)
            raise Wrong(f"{story} your say is {yours}; it should be {wanted}.", "say", round=number)
        weights = update(weights, wrong)


def has_no_perfect_stump(case: Case) -> bool:
    return bool((fit_stump(case.X, case.y).predict(case.X) != case.y).any())


def boostings(*sizes: tuple[int, int]) -> Draw:
    def draw(rng: Generator) -> Iterator[Case]:
        for number, (n, n_trees) in enumerate(sizes):
            while True:
                data = {"X": distinct(rng, n, 1 + number % 2), "y": rng.choice([-1, 1], n)}
                if has_no_perfect_stump(case := Case(data | {"n_trees": n_trees})):
                    yield case
                    break

    return draw


def five_rows(n_trees: int) -> Case:
    X, y = table([1, 2, 3, 4, 5], [1, 1, -1, 1, -1])
    return Case({"X": X, "y": y, "n_trees": n_trees})


def mirrored(weights: np.ndarray, wrong: np.ndarray) -> np.ndarray:
    moved = weights**2 / evened(weights, wrong)
    return moved / moved.sum()


def updates(*ways: Update) -> Fit:
    return passes(*(partial(certify_adaboost, update=way) for way in ways))


def moves_the_wrong_way(exercise: Exercise, trials: list[Any]) -> bool:
    short = [t for t in trials if t.case.n_trees <= 3]  # later, the error is lost in rounding
    return any(t.wrong for t in short) and updates(mirrored)(exercise, short)


fit_adaboost = Exercise(
    "fit_adaboost",
    SECTION,
    [
        Group("the first round", 1.5, boostings((5, 1), (7, 1), (9, 1), (12, 1)), [five_rows(1)]),
        Group(
            "later rounds",
            2.5,
            boostings((5, 2), (7, 3), (9, 4), (12, 6)),
            [five_rows(2), five_rows(3)],
        ),
    ],
    certify=certify_adaboost,
    mistakes=[
        Mistake(
            "the weights never change",
            "Every round begins from equal weights. What does a round hand on to the next?",
            updates(lambda weights, wrong: weights),
        ),
        slip(
            "the right rows grow heavier",
            "Your weights move the wrong way. Which rows should the next stump attend to?",
            moves_the_wrong_way,
        ),
        Mistake(
            "the same stump in every round",
            "Your stump never changes. Does fit_stump get each round's new weights?",
            always(lambda t: len({*map(show, t.answer[0])}) == 1 and t.facts.get("round", 2) > 1),
        ),
        slip(
            "earlier rounds forgotten",
            "Your weights depend on the latest stump alone. Which weights do you update?",
            updates(lambda weights, wrong: evened(np.ones_like(weights), wrong)),
        ),
        slip(
            "right and wrong exchanged",
            "Your says have the wrong sign. Do you mark the rows that the stump gets wrong, "
            "or those that it gets right?",
            passes(partial(certify_adaboost, scale=-1)),
        ),
        blemish(
            "rounds off by one",
            "You are always one stump out. How often does your loop run?",
            as_if(lambda c: c.but(n_trees=c.n_trees - 1), lambda c: c.but(n_trees=c.n_trees + 1)),
        ),
        Mistake(
            "the wrong number of stumps",
            "Your lists are not n_trees long. Does every round run, and add to both?",
            every_failure("count"),
        ),
        Mistake(
            "the weights go wrong between rounds",
            "Your first round is always right, and later ones are not. "
            "Are the next weights just those that adaboost_step gives for this stump?",
            fails_only(lambda t: t.facts.get("round", 0) > 1),
        ),
    ],
    needs=["adaboost_step"],
    lends=["fit_stump", "fit_classification_tree"],
    smaller=[
        lower("n_trees"),
        fewer_columns("X", has_no_perfect_stump),
        fewer_rows("X", "y", valid=has_no_perfect_stump),
    ],
)
