# %% [markdown]
# # Lab 7: Tuning, judging and explaining
#
# In this lab you write the tools that surround a model: cross-validation and a search to tune it,
# precision and recall to judge it, and Shapley values to explain it. Then you use them on an open task,
# which is to predict as well as you can which flights will be disrupted.
#
# Read chapter 13 before exercises 1 to 3, chapter 14 before 4 and 5, and chapter 15 before 6 and 7.
# The last exercise draws on chapter 6 or 7, and chapter 16 describes its table. You need no code from the
# earlier labs. Allow about four hours, in more than one sitting. There are {{total}} points.
#
# **How a lab works.** Run the cells in order. In each exercise, replace `raise NotImplementedError()`
# with your code, then run the check below it. The docstring states everything that is checked. If a
# check fails, it shows a small input to work through by hand; what your function prints is hidden
# during a check, so call it yourself on that input to see more. The hints are folded: open them one
# at a time. Your marks come from these cases and from new ones of the same kinds. Numbers need to
# agree to about six decimal places.
#
# Throughout, `X` is an array of shape `(n, d)` and `y` an array of shape `(n,)`. A row goes **left** when
# `X[:, j] <= t`. The kit gives you these:
#
# | Name | What it is |
# |---|---|
# | `fit_regression_tree(X, y, max_depth=None, weights=None, min_leaf=1)` | grows a tree with at least `min_leaf` rows in each leaf, and returns its root `Node` |
# | `tree.predict(X)` | the value of the leaf that each row reaches |
# | `node.is_leaf`, `node.value` | whether it is a leaf, and what it then predicts |
# | `node.feature`, `node.threshold`, `node.left`, `node.right` | the parts of a split |
# | `flights.sample()` | `X_train, X_test, y_train, y_test`: 6,000 flights, and 10,000 from other days |
# | `flights.training_days()` | the day of the year of each row of `X_train` |
#
# The flights come from Hadley Wickham's nycflights13, which is under the CC0 licence. A flight is
# *disrupted*, with the label 1, if it was cancelled or left more than an hour late. A regression tree that
# is fitted to such labels predicts a probability, and its mean squared error is the Brier score.

# %% tags=["setup"]
from collections.abc import Callable
from itertools import combinations, permutations
from math import factorial

import numpy as np

import treekit
from treekit import Node, fit_regression_tree, flights

# %% [markdown]
# ## Dealing the folds
#
# Cross-validation holds out each fold in turn. The folds should be of nearly equal size, and chosen at
# random, since a table often comes sorted.
#
# **Example.** For `n = 5` and `k = 2`, one possible answer is `[1, 0, 0, 1, 0]`. Fold 0 has rows 1, 2 and 4,
# and fold 1 has rows 0 and 3.
#
# <details><summary>Hint 1: a nudge</summary>
#
# Get the sizes right first, and worry about the order afterwards.
#
# </details>
#
# <details><summary>Hint 2: a tool</summary>
#
# `np.arange(n) % k` counts 0, 1, ..., k - 1 and begins again. `rng.permutation(a)` returns a
# shuffled copy of `a`.
#
# </details>
#
# <details><summary>Hint 3: a plan</summary>
#
# Deal the fold numbers out in turn, as you would deal cards. Return them shuffled.
#
# </details>


# %% tags=["exercise"]
def make_folds(n: int, k: int, rng: np.random.Generator) -> np.ndarray:
    """An array of n integers: the fold of each row, from 0 to k - 1, where 2 <= k <= n.

    The folds' sizes differ by at most 1. Draw from rng, so that any two rows have the same chance
    of sharing a fold. Do not call scikit-learn.
    """
    return rng.permutation(np.arange(n) % k)


# %% [markdown]
# ## Cross-validation
#
# For each fold, fit a fresh model to all the other rows, and take its mean squared error on that fold.
# The estimate is the mean of those losses.
#
# **Example.** The targets are (1, 3, 5, 7, 9, 11), their folds are (0, 1, 2, 0, 1, 2), and the model predicts
# the mean of its training targets. Without fold 0 it predicts 7, and its loss on 1 and 7 is 18. The other
# folds give 9 and 18, so the estimate is 15.
#
# <details><summary>Hint 1: a nudge</summary>
#
# `fit` is a function. You call it once for each fold, and it knows nothing about folds.
#
# </details>
#
# <details><summary>Hint 2: a tool</summary>
#
# `folds == k` is true on the rows of fold `k`, and `~` turns that round. `np.unique(folds)` lists
# the folds.
#
# </details>
#
# <details><summary>Hint 3: a plan</summary>
#
# For each fold, make the mask. Call `fit` on the rows outside it, and predict the rows inside it.
# Keep the mean of the squared misses. Return the mean of what you kept.
#
# </details>


# %% tags=["exercise"]
def cross_validate(fit: Callable, X: np.ndarray, y: np.ndarray, folds: np.ndarray) -> float:
    """The mean, over the folds, of each fold's mean squared error when it is held out.

    fit(X, y) returns a model, and model.predict(X) its predictions. folds is as make_folds returns
    it. Every fold counts the same, whatever its size.
    Leave the arrays unchanged, and do not call scikit-learn.
    """
    losses = []
    for fold in np.unique(folds):
        held_out = folds == fold
        model = fit(X[~held_out], y[~held_out])
        losses.append(np.mean((y[held_out] - model.predict(X[held_out])) ** 2))
    return float(np.mean(losses))


# %% [markdown]
# ## A search
#
# A search cross-validates each candidate on the same folds, and keeps the one with the lowest loss. The
# models that were fitted on the way are thrown away, and the winner is fitted afresh to all the rows.
#
# **Example.** Let `X = [[0], [1], [4], [5]]`, `y = [0, 2, 8, 10]` and `folds = [0, 1, 0, 1]`. With
# `{"max_depth": 0}` the loss is 20, and with `{"max_depth": 1}` it is 4. So the answer is `{"max_depth": 1}`,
# with a stump that predicts 1 and 9.
#
# <details><summary>Hint 1: a nudge</summary>
#
# `cross_validate` wants a function of `X` and `y` alone. Can you make one for each candidate?
#
# </details>
#
# <details><summary>Hint 2: a tool</summary>
#
# `fit(X, y, **settings)` passes the entries of a dict as named arguments. `lambda A, b: fit(A, b,
# **settings)` is a function of two arguments that does so.
#
# </details>
#
# <details><summary>Hint 3: a plan</summary>
#
# Work out the loss of each candidate. Take the candidate whose loss is lowest, call `fit` once more
# with it on all of `X` and `y`, and return both.
#
# </details>


# %% tags=["exercise"]
def search(
    fit: Callable, X: np.ndarray, y: np.ndarray, folds: np.ndarray, candidates: list[dict]
) -> tuple[dict, Node]:
    """(settings, model): the candidate with the lowest cross-validated loss, and its fit to X, y.

    Each candidate is a dict, perhaps empty, for fit(X, y, **candidate). Among tied candidates
    any will do. Leave the arguments unchanged, and do not call scikit-learn.
    """

    def loss_of(settings: dict) -> float:
        return cross_validate(lambda A, b: fit(A, b, **settings), X, y, folds)

    best = min(candidates, key=loss_of)
    return best, fit(X, y, **best)


# %% [markdown]
# ## Precision and recall
#
# A row is flagged when its probability is at or above the threshold, $p \ge t$. Precision is the share of
# the flagged rows that are of class 1. Recall is the share of the rows of class 1 that are flagged.
#
# **Example.** Let `y = [1, 0, 1, 0, 0, 1]`, `p = [0.9, 0.8, 0.6, 0.5, 0.4, 0.3]` and `t = 0.5`. Four rows are
# flagged, and two of them are of class 1, which has three rows. The precision is 2/4, and the recall is 2/3.
#
# <details><summary>Hint 1: a nudge</summary>
#
# The two ratios have the same number on top.
#
# </details>
#
# <details><summary>Hint 2: a tool</summary>
#
# `p >= t` is an array of booleans. Its sum counts the true ones, and `&` combines two such arrays.
#
# </details>
#
# <details><summary>Hint 3: a plan</summary>
#
# Count the rows that are both flagged and of class 1. Divide that by the number of flagged rows,
# and by the number of rows of class 1.
#
# </details>


# %% tags=["exercise"]
def precision_recall(y: np.ndarray, p: np.ndarray, t: float) -> tuple[float, float]:
    """(precision, recall), when the rows with p >= t are flagged.

    y holds the integers 0 and 1. At least one row is flagged, and at least one is of class 1.
    Leave y and p unchanged, and do not call scikit-learn.
    """
    flagged = p >= t
    caught = np.sum(flagged & (y == 1))
    return float(caught / np.sum(flagged)), float(caught / np.sum(y))


# %% [markdown]
# ## Average precision
#
# To judge the order of the rows without choosing a threshold, put the threshold at each row of class 1 in
# turn, and take the mean of the precisions.
#
# **Example.** For the six rows above, the thresholds are 0.9, 0.6 and 0.3. Their precisions are 1/1, 2/3 and
# 3/6, and the mean is 0.722.
#
# <details><summary>Hint 1: a nudge</summary>
#
# You have already written most of this.
#
# </details>
#
# <details><summary>Hint 2: a tool</summary>
#
# `p[y == 1]` holds the thresholds.
#
# </details>
#
# <details><summary>Hint 3: a plan</summary>
#
# For each of those probabilities, call `precision_recall` and keep the first number. Return the
# mean.
#
# </details>


# %% tags=["exercise"]
def average_precision(y: np.ndarray, p: np.ndarray) -> float:
    """The mean, over the rows of class 1, of the precision at that row's probability.

    y holds the integers 0 and 1, with at least one 1. Rows with equal probabilities are always
    flagged together. Leave y and p unchanged, and do not call scikit-learn.
    """
    return float(np.mean([precision_recall(y, p, t)[0] for t in p[y == 1]]))


# %% [markdown]
# ## Your tools on the flights
#
# The cell draws twelve candidates at random, and lets your search choose a tree. It then judges that tree
# on the held-out flights, beside one that is grown in full. The kit's trees take no missing values, so
# those are replaced by −1, which is below every real value of their columns.

# %% tags=["picture"]
from treekit import pictures

if treekit.ready("make_folds", "search", "precision_recall", "average_precision"):
    past, later, late, later_late = flights.sample()
    past, later = np.nan_to_num(past, nan=-1), np.nan_to_num(later, nan=-1)
    draws = np.random.default_rng(0)
    trials = [
        {"max_depth": int(draws.integers(1, 8)), "min_leaf": int(10 ** draws.uniform(0, 2.5))}
        for _ in range(12)
    ]
    dealt = np.asarray(make_folds(len(late), 3, draws))
    chosen, tuned = search(fit_regression_tree, past, late, dealt, trials)
    print("Your search chose", chosen)

    cutoffs, panels = np.linspace(0.02, 0.5, 25), []
    for name, grown in (("Tuned", tuned), ("Grown in full", fit_regression_tree(past, late))):
        chances = grown.predict(later)
        measures = np.transpose([precision_recall(later_late, chances, t) for t in cutoffs])
        title = f"{name}: average precision {average_precision(later_late, chances):.2f}"
        named = {"precision": measures[0], "recall": measures[1]}
        panels.append(pictures.curves(cutoffs, named, title, "threshold"))
    pictures.show(*panels, same_y=True)

# %% [markdown]
# ## Predicting with features unknown
#
# Walk down from the root. At a test on a known feature, go the way that the row goes. At a test on an
# unknown one, go both ways, and weight each side by its share of the training rows *that reach that node*.
#
# **Example.** The root tests rain (column 0), and both its children test evening (column 1). Of the eight
# training rows, three reach the leaf 4, three the leaf 12, one the leaf 16 and one the leaf 48. The row is
# `[1, 1]`, which leads to 48.
#
# | `known` | The walk | Result |
# |---|---|---|
# | `set()` | (3 × 4 + 3 × 12 + 16 + 48) / 8 | 14 |
# | `{0}` | ½ × 16 + ½ × 48 | 32 |
# | `{1}` | ¾ × 12 + ¼ × 48 | 21 |
# | `{0, 1}` | | 48 |
#
# <details><summary>Hint 1: a nudge</summary>
#
# A child is a smaller tree, with a smaller table of training rows. That is so at a known test too.
#
# </details>
#
# <details><summary>Hint 2: a tool</summary>
#
# `tree.feature in known` tells you which kind of test it is. The mean of an array of booleans is
# the share that are true.
#
# </details>
#
# <details><summary>Hint 3: a plan</summary>
#
# At a leaf, return its value. Otherwise cut `X` by the node's test. If the feature is known, call
# yourself on the row's side, with that side's rows. If not, call yourself on both sides, and weight
# the two results.
#
# </details>


# %% tags=["exercise"]
def expected_value(tree: Node, X: np.ndarray, row: np.ndarray, known: set[int]) -> float:
    """What the tree predicts for `row`, of shape (d,), when only the columns in `known` are known.

    X holds the tree's training rows, of which at least one reaches every leaf. At a test of an
    unknown column, each side counts by its share of the rows that reach that test.
    Leave the arguments unchanged, and do not call scikit-learn.
    """
    if tree.is_leaf:
        return tree.value
    goes_left = X[:, tree.feature] <= tree.threshold
    share = np.mean(goes_left)
    if tree.feature in known:
        share = float(row[tree.feature] <= tree.threshold)
    left = expected_value(tree.left, X[goes_left], row, known)
    right = expected_value(tree.right, X[~goes_left], row, known)
    return float(share * left + (1 - share) * right)


# %% [markdown]
# ## Shapley values
#
# Reveal the features one at a time, and credit each with the change that it makes to `expected_value`. A
# feature's Shapley value is its mean credit over all the orders. With $v(S)$ for the value when the set $S$
# is known, that is
#
# $$\phi_j = \sum_{S \text{ without } j} \frac{|S|! \; (d - |S| - 1)!}{d!} \Big( v(S \cup \{j\}) - v(S) \Big).$$
#
# **Example.** In the table above, rain adds 32 − 14 = 18 if it comes first, and 48 − 21 = 27 if it comes
# second. Evening adds 7 or 16. The answer is `[22.5, 11.5]`, and 14 + 22.5 + 11.5 = 48.
#
# <details><summary>Hint 1: a nudge</summary>
#
# You may loop over the orders, or over the sets with their weights. The tables here have at most
# four columns, so either is quick enough.
#
# </details>
#
# <details><summary>Hint 2: a tool</summary>
#
# `permutations(range(d))` yields every order, and `combinations(others, size)` every set of that
# size. `factorial` is imported too.
#
# </details>
#
# <details><summary>Hint 3: a plan</summary>
#
# Start each column's total at 0. For each order, begin with nothing known, and add the columns one
# by one. Add each change in `expected_value` to the total of the column that made it. Divide by the
# number of orders.
#
# </details>


# %% tags=["exercise"]
def shapley_values(tree: Node, X: np.ndarray, row: np.ndarray) -> np.ndarray:
    """An array of shape (d,): each column's exact Shapley value for the tree's prediction of `row`.

    The arguments are as for expected_value. X and row hold floats, and d is at most 4.
    Leave them unchanged, and do not call scikit-learn.
    """
    d = len(row)
    totals = np.zeros(d)
    for order in permutations(range(d)):
        values = [expected_value(tree, X, row, set(order[:size])) for size in range(d + 1)]
        totals[list(order)] += np.diff(values)
    return totals / factorial(d)


# %% [markdown]
# ## Why this flight?
#
# A tree is fitted to four of the columns. The cell explains the held-out flight that it thinks is most at
# risk. A regression tree predicts a probability directly, so here the shares are parts of a probability.

# %% tags=["picture"]
from treekit import pictures

if treekit.ready("expected_value", "shapley_values"):
    names = ["hour", "humid", "visib", "backlog"]
    columns = [flights.FEATURES.index(name) for name in names]
    past, later, late, _ = flights.sample()
    past, later = (np.nan_to_num(part[:, columns], nan=-1) for part in (past, later))
    small = fit_regression_tree(past, late, max_depth=4, min_leaf=50)
    flight = later[np.argmax(small.predict(later))]
    base, risk = (expected_value(small, past, flight, known) for known in (set(), {0, 1, 2, 3}))
    labels = [f"{name} = {value:g}" for name, value in zip(names, flight, strict=True)]
    title = f"From a base value of {base:.2f} to a prediction of {risk:.2f}"
    pictures.show(pictures.bars(labels, shapley_values(small, past, flight), title, "share"))

# %% [markdown]
# ## The capstone: your best model
#
# Build the best model that you can of which flights will be disrupted. Use NumPy, the kit's
# `fit_regression_tree`, and anything that you have written here or care to copy from your earlier labs.
# `flights.FEATURES` names the twelve columns. `carrier` and `origin` are codes for categories, and some
# values of `pressure`, `backlog` and the weather are missing, as NaN. The kit's trees cannot use
# those, so fill them in, in both tables.
#
# Your model is judged by its Brier score, the mean of $(p - y)^2$, against three baselines that are
# fitted to the same 6,000 rows. To beat one, your score must be at least 2% lower than its score.
#
# | Beat | It is | Your score must be below | Share of the points |
# |---|---|--:|--:|
# | the constant | the share of disrupted flights | 0.0888 | 20% |
# | the stump | a regression tree of depth 1 | 0.0809 | 60% |
# | the tree | one of depth 4, with at least 50 rows in a leaf | 0.0773 | 100% |
#
# Those figures are for the 10,000 held-out flights of `flights.sample()`, which the check uses. Your mark
# needs the same on 19,000 more flights of those days, which you never see. There the baselines are scored
# afresh. So choose your settings by cross-validation on the training rows, with folds of whole days, and
# treat the check as a final test. Do your searching in a cell of its own, and write the settings that won
# into `best_model`.
#
# **Example.** `np.full(len(X_new), y.mean())` has the right form. It is the constant, so it beats nothing.
#
# <details><summary>Hint 1: a nudge</summary>
#
# One tree has a high variance, or else a high bias. Two chapters of the book are about getting
# round that.
#
# </details>
#
# <details><summary>Hint 2: a tool</summary>
#
# `np.nan_to_num(X, nan=-1)` fills the holes in a copy. The squared error is the Brier score, so a
# booster for regression, as in chapter 7, will do. Small trees with large leaves suit a rare class.
#
# </details>
#
# <details><summary>Hint 3: a plan</summary>
#
# Fill the holes of both tables in the same way. Start every prediction at the mean label. Some
# dozens of times, fit a tree of depth 2 or 3 to the residuals, and add a tenth of its predictions
# to those of the training rows and of the new rows. Keep the result between 0 and 1. Then try other
# settings, a random half of the rows for each tree, or new columns.
#
# </details>


# %% tags=["exercise"]
def best_model(X: np.ndarray, y: np.ndarray, X_new: np.ndarray) -> np.ndarray:
    """Learn from X and y, and return each new row's probability of disruption, with shape (m,).

    Each is from 0 to 1. Learn from no other labels. Seed any random generator, so that your mark
    is the same every time. A call may take 20 seconds, but aim at a few: a browser is slower.
    You may call the kit's trees, but not scikit-learn, XGBoost or LightGBM.
    """
    X, X_new = np.nan_to_num(X, nan=-1), np.nan_to_num(X_new, nan=-1)
    rng = np.random.default_rng(0)
    fitted, predicted = np.full(len(X), np.mean(y)), np.full(len(X_new), np.mean(y))
    for _ in range(40):
        rows = rng.permutation(len(X))[: len(X) // 3]
        tree = fit_regression_tree(X[rows], (y - fitted)[rows], max_depth=3, min_leaf=30)
        fitted += 0.1 * tree.predict(X)
        predicted += 0.1 * tree.predict(X_new)
    return np.clip(predicted, 0, 1)


# %% tags=["check"]
@hidden_cases("beats all three baselines")  # type: ignore[name-defined]  # noqa: F821
def unseen_flights(rng):  # type: ignore[no-untyped-def]
    from treekit.checks.lab7.capstone import unseen

    rows = np.loadtxt("hidden/flights.csv.gz", delimiter=",", skiprows=1)
    yield unseen(rows[:, 1:-1], rows[:, -1])


# %% [markdown]
# ## Can its probabilities be believed?
#
# The held-out flights are sorted by your probability, and cut into ten equal bins. If your model is
# calibrated, the points lie on the diagonal.

# %% tags=["picture"]
from treekit import pictures

if treekit.ready("best_model"):
    past, later, late, later_late = flights.sample()
    chances = np.asarray(best_model(past, late, later))
    bins = np.argsort(chances).reshape(10, -1)
    said, happened = chances[bins].mean(axis=1), later_late[bins].mean(axis=1)
    title = f"Brier score {np.mean((chances - later_late) ** 2):.4f}"
    pictures.show(
        pictures.scatter(said, happened, title, "mean probability", "share disrupted", True)
    )

# %% [markdown]
# ## To think about
#
# **1.** Your folds deal out single flights, and the held-out flights come from other days. Which gives the
# more hopeful score?
#
# <details><summary>Answer</summary>
#
# For a flexible model, the folds. Flights of one day share their weather and their luck, so a held-out flight
# has near twins among the training rows, which a flexible model can remember. To rehearse the real
# task, deal out whole days: `flights.training_days()` gives each training row's day.
#
# </details>

# %% [markdown]
# **2.** Suppose that you change `best_model` fifty times, run the check each time, and keep the version
# with the best score. What is wrong with that score?
#
# <details><summary>Answer</summary>
#
# You have run a search on the held-out rows, so they have become a validation set, and the winner's
# score holds some luck. That is why your mark also needs rows that you have never seen.
#
# </details>

# %% [markdown]
# **Before you hand in,** save the notebook and run the cell below. It runs the saved file afresh, as
# the grader will, and repeats every check. If you have renamed the file, change the name here too.

# %%
treekit.check_file("lab7.ipynb")
