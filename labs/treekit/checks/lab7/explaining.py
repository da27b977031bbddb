"""Checks for a tree's prediction with some features unknown, and for Shapley values."""

from collections.abc import Callable, Iterator
from functools import lru_cache, partial
from typing import Any

import numpy as np
from numpy.random import Generator

from treekit.book import Section
from treekit.checking.exercise import Case, Draw, Exercise, Group, Mistake
from treekit.checking.mistakes import gives, only_when, slip
from treekit.checking.samples import repeating, table
from treekit.checking.shrink import one_branch
from treekit.lent import fit_regression_tree
from treekit.models import Node

Share = Callable[[np.ndarray, np.ndarray], float]  # of the left side, from a node's rows and test


def own_rows(rows: np.ndarray, passes: np.ndarray) -> float:
    return float(passes[rows].mean())


@lru_cache(maxsize=1000)
def leaves(case: Case, share: Share = own_rows) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each leaf's value, and its factor for each feature if that is known, and if it is not."""
    factors = {case.tree: np.ones((2, len(case.row)))}
    for node, rows in case.tree.route(case.X):
        if not node.is_leaf:
            j, t = node.feature, node.threshold
            left = np.array([case.row[j] <= t, share(rows, case.X[:, j] <= t)])
            for child, part in ((node.left, left), (node.right, 1 - left)):
                factors[child] = factors[node].copy()
                factors[child][:, j] *= part
    ends = [node for node in factors if node.is_leaf]
    known, unknown = np.stack([factors[node] for node in ends], axis=1)
    return np.array([node.value for node in ends]), known, unknown


def blended(case: Case, knowledge: np.ndarray, share: Share = own_rows) -> float:
    """The prediction if each feature is known with this chance."""
    values, known, unknown = leaves(case, share)
    return float(values @ (unknown + knowledge * (known - unknown)).prod(axis=1))


def value_of(case: Case, share: Share = own_rows) -> float:
    return blended(case, np.isin(range(len(case.row)), list(case.args["known"])), share)


def unnarrowed(case: Case) -> float:
    """Without its known tests, the tree is simply run on the training rows."""
    X, known = case.X.copy(), list(case.args["known"])
    X[:, known] = case.row[known]
    return float(case.tree.predict(X).mean())


def is_sound(case: Case) -> bool:
    return all(len(rows) for _, rows in case.tree.route(case.X))


def explaining(tree: Node, X: np.ndarray, row: Any, **known: set[int]) -> Case:
    return Case({"tree": tree, "X": X, "row": np.array(row, float), **known})


def trees(*sizes: tuple[int, int, int], known: bool = False, on_thresholds: bool = False) -> Draw:
    def draw(rng: Generator) -> Iterator[Case]:
        for n, d, depth in sizes:
            X = repeating(rng, n, d, 4) * 2
            tree = fit_regression_tree(X, rng.integers(40, size=n), depth)
            for node, _ in tree.route(X):
                node.value = round(node.value) * 1.0 if node.is_leaf else None
            case = explaining(tree, X, rng.integers(7, size=d) + 0.5)
            chosen = set(rng.permutation(d)[: rng.integers(d)].tolist())
            if on_thresholds and not tree.is_leaf:
                case.row[tree.feature] = tree.threshold
                chosen.add(tree.feature)
            yield case.but(known=chosen) if known else case

    return draw


RAIN = Node(
    None,
    0,
    0.5,
    Node(None, 1, 0.5, Node(4.0), Node(12.0)),
    Node(None, 1, 0.5, Node(16.0), Node(48.0)),
)
FLIGHTS = table([[0, 0]] * 3 + [[0, 1]] * 3 + [[1, 0], [1, 1]], [0] * 8)[0]
LOPSIDED = table([[0, 0], [0, 0], [0, 1], [1, 0], [1, 1]], [0] * 5)[0]
SIZES = (5, 2, 1), (7, 2, 2), (8, 2, 2), (9, 3, 2), (12, 3, 3), (14, 3, 3), (16, 4, 4)
SMALLER = [lambda case: filter(is_sound, one_branch("tree")(case))]

expected_value = Exercise(
    "expected_value",
    Section("shapley", "Predicting with some features unknown"),
    [
        Group(
            "off the thresholds",
            1.5,
            trees(*SIZES, known=True),
            [explaining(RAIN, LOPSIDED, [1, 1], known=k) for k in (set(), {0}, {1}, {0, 1})],
        ),
        Group(
            "on a threshold",
            0.5,
            trees(*SIZES[:4], known=True, on_thresholds=True),
            [explaining(RAIN.left, LOPSIDED + 0.5, [0, 0.5], known=k) for k in ({1}, set())],
        ),
    ],
    expect=value_of,
    mistakes=[
        Mistake(
            "both sides count the same",
            "At an unknown test you take the plain mean of the two sides. How many rows has each?",
            gives(partial(value_of, share=lambda rows, passes: 0.5)),
        ),
        slip(
            "shares of the whole table",
            "Your shares come from all the training rows. Which rows reach this node?",
            gives(partial(value_of, share=lambda rows, passes: passes.mean())),
        ),
        slip(
            "rows not narrowed at a known test",
            "Below a known test, you still count the rows that went the other way. "
            "Which rows reach this node?",
            gives(unnarrowed),
        ),
        slip(
            "weights swapped",
            "Each side is weighted by the rows that are not in it. Whose share goes with whom?",
            gives(partial(value_of, share=lambda rows, passes: 1 - own_rows(rows, passes))),
        ),
        slip(
            "known and unknown exchanged",
            "You follow the row where the feature is unknown. Which features does `known` list?",
            gives(lambda c: value_of(c.but(known=set(range(len(c.row))) - c.args["known"]))),
        ),
        slip(
            "< for <=",
            "It goes wrong only when a row lies on a threshold. Which way does it go?",
            only_when(lambda c: not c.tree.is_leaf and c.row[c.tree.feature] == c.tree.threshold),
        ),
    ],
    smaller=SMALLER,
)


def steps(case: Case, others_known: float) -> np.ndarray:
    """What each feature adds, if each of the others is known with this chance."""
    own = np.eye(len(case.row))
    rest = others_known * (1 - own)
    return np.array(
        [blended(case, a + b) - blended(case, a) for a, b in zip(rest, own, strict=True)]
    )


def from_the_base(case: Case, others_known: float) -> np.ndarray:
    own = np.eye(len(case.row))
    reached = [blended(case, known) for known in own + others_known * (1 - own)]
    return np.array(reached) - blended(case, 0 * case.row)


def shares_of(case: Case, step: Callable[[Case, float], np.ndarray] = steps) -> np.ndarray:
    """Owen's form: that step, averaged over the chance. Gauss's rule is exact for a polynomial."""
    places, weights = np.polynomial.legendre.leggauss(3)
    return weights / 2 @ np.array([step(case, (place + 1) / 2) for place in places])


def in_one_order(case: Case) -> np.ndarray:
    return np.diff([blended(case, known) for known in np.tri(len(case.row) + 1, len(case.row), -1)])


shapley_values = Exercise(
    "shapley_values",
    Section("shapley", "Shapley values"),
    [
        Group(
            "two features",
            0.75,
            trees((5, 2, 1), (7, 2, 2), (8, 2, 2), (10, 2, 3)),
            [explaining(RAIN, FLIGHTS, [1, 1])],
        ),
        Group(
            "more features", 1.25, trees((8, 3, 3), (10, 3, 3), (12, 3, 4), (14, 4, 4), (16, 4, 4))
        ),
    ],
    expect=shares_of,
    mistakes=[
        Mistake(
            "every set counts the same",
            "You take the plain mean over the sets. Is it the sets that count equally, "
            "or the orders?",
            gives(partial(steps, others_known=0.5)),
        ),
        Mistake(
            "one order only",
            "Those are the steps of a single order. How many orders are there?",
            gives(in_one_order, partial(steps, others_known=0), partial(steps, others_known=1)),
        ),
        slip(
            "a sum instead of a mean",
            "You add up the steps of all the orders, or of all the sets. What do you divide by?",
            gives(
                lambda c: shares_of(c) * np.prod(range(1, len(c.row) + 1)),
                lambda c: steps(c, 0.5) * 2 ** (len(c.row) - 1),
            ),
        ),
        slip(
            "every step from the base value",
            "You credit a feature with the whole change so far. Where does its own step begin?",
            gives(partial(shares_of, step=from_the_base)),
        ),
        slip(
            "one size of set left out",
            "No feature ever comes first, or none comes last. "
            "How few of the others can be known before it, and how many?",
            gives(
                lambda c: shares_of(c) - steps(c, 0) / len(c.row),
                lambda c: shares_of(c) - steps(c, 1) / len(c.row),
            ),
        ),
        Mistake(
            "the shares do not add up",
            "Your shares do not lead from the base value to the prediction. "
            "Is every set, or every order, counted once, with weights that add up to 1?",
            lambda _, trials: all(
                len(t.answer) == len(t.case.row)
                and not np.isclose(sum(t.answer), shares_of(t.case).sum())
                for t in trials
                if t.wrong
            ),
        ),
    ],
    needs=["expected_value"],
    smaller=SMALLER,
)
