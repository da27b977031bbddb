# %% [markdown]
# # Lab 6: Boosting for any loss
#
# In this lab you write three boosters. AdaBoost makes the rows that it gets wrong heavier. The second
# takes its loss as an argument, so it can shrug off outliers or draw a prediction interval. The third
# handles any number of classes.
#
# Read chapter 12 first. The three parts do not depend on each other, and you need no code from the
# earlier labs. Allow about three hours. There are {{total}} points.
#
# **How a lab works.** Run the cells in order. In each exercise, replace `raise NotImplementedError()`
# with your code, then run the check below it. The docstring states everything that is checked. If a
# check fails, it shows a small input to work through by hand; what your function prints is hidden
# during a check, so call it yourself on that input to see more. The hints are folded: open them one
# at a time. Your marks come from these cases and from new ones of the same kinds. Numbers need to
# agree to about six decimal places.
#
# Throughout, `X` is an array of shape `(n, d)` and `y` an array of shape `(n,)`. The kit gives you these:
#
# | Name | What it is |
# |---|---|
# | `fit_stump(X, y, weights)` | grows a classification tree with one split, on weighted rows |
# | `fit_regression_tree(X, y, max_depth)` | grows a regression tree, and returns its root `Node` |
# | `tree.predict(X)` | the value of the leaf that each row reaches |
# | `tree.route(X)` | yields each node, with the numbers of the rows that reach it |
# | `node.is_leaf`, `node.value` | whether it is a leaf, and what it predicts; you may assign to `value` |
# | `Boosted(start, learning_rate, trees)` | a container with those three attributes, and nothing else |

# %% tags=["setup"]
from collections.abc import Callable

import numpy as np

import treekit
from treekit import Boosted, Node, fit_regression_tree, fit_stump

# %% [markdown]
# ## One step of AdaBoost
#
# A stump's weighted error $\varepsilon$ is the share of the weight that lies on the rows that it gets
# wrong. Its say in the vote is
#
# $$\beta = \tfrac12 \ln \frac{1 - \varepsilon}{\varepsilon}.$$
#
# The wrong rows' weights are then multiplied by $e^{\beta}$ and the right rows' by $e^{-\beta}$, and all are
# divided by their sum.
#
# **Example.** Five rows weigh 0.2 each, and only the fourth is wrong. Then $\varepsilon = 0.2$ and
# $\beta = \ln 2 = 0.693$. Doubling and halving gives (0.1, 0.1, 0.1, 0.4, 0.1), whose sum is 0.8. The new
# weights are (0.125, 0.125, 0.125, 0.5, 0.125).
#
# <details><summary>Hint 1: a nudge</summary>
#
# Find the error first. Do the weights that you are given have to add up to 1?
#
# </details>
#
# <details><summary>Hint 2: a tool</summary>
#
# `weights[wrong]` keeps the weights of the wrong rows. `np.where(wrong, a, b)` gives `a` for those
# rows and `b` for the others.
#
# </details>
#
# <details><summary>Hint 3: a plan</summary>
#
# Divide the weight of the wrong rows by the whole weight. Work out the say. Make a new array of the
# weights times their factors, and divide it by its sum.
#
# </details>


# %% tags=["exercise"]
def adaboost_step(weights: np.ndarray, wrong: np.ndarray) -> tuple[float, np.ndarray]:
    """(say, new_weights), for a stump that errs on the rows where `wrong` is True.

    The weights are positive, and need not add up to 1. The new ones must. Some rows are wrong,
    and some are right. Leave both arrays unchanged, and do not call scikit-learn.
    """
    error = np.sum(weights[wrong]) / np.sum(weights)
    say = float(np.log((1 - error) / error) / 2)
    moved = weights * np.exp(np.where(wrong, say, -say))
    return say, moved / np.sum(moved)


# %% [markdown]
# ## AdaBoost
#
# Here the labels are −1 and +1. Begin with equal weights. In each round, fit a stump to the weighted
# rows, and take one step.
#
# **Example.** Let `X = [[1], [2], [3], [4], [5]]` and `y = [1, 1, -1, 1, -1]`.
#
# | Round | Weights | The stump cuts at | Wrong at | Say |
# |---|---|---|---|---|
# | 1 | (1, 1, 1, 1, 1) / 5 | 2.5 | $x = 4$ | 0.693 |
# | 2 | (1, 1, 1, 4, 1) / 8 | 4.5 | $x = 3$ | 0.973 |
#
# <details><summary>Hint 1: a nudge</summary>
#
# The weights are all that one round hands to the next.
#
# </details>
#
# <details><summary>Hint 2: a tool</summary>
#
# Comparing `stump.predict(X)` with `y` gives the array of booleans that `adaboost_step` wants.
#
# </details>
#
# <details><summary>Hint 3: a plan</summary>
#
# Give each row the weight 1 / n. In each round call `fit_stump` with the weights, find where it is
# wrong, and let `adaboost_step` give you the say and the next weights. Keep the stump and the say.
#
# </details>


# %% tags=["exercise"]
def fit_adaboost(X: np.ndarray, y: np.ndarray, n_trees: int) -> tuple[list[Node], list[float]]:
    """(stumps, says): two lists of n_trees entries, where n_trees is at least 1.

    y holds -1 and +1, and no stump gets every row right. Each stump is what fit_stump grows on
    that round's weights, and its leaves keep their labels.
    Leave X and y unchanged, and do not call scikit-learn.
    """
    weights = np.full(len(y), 1 / len(y))
    stumps, says = [], []
    for _ in range(n_trees):
        stump = fit_stump(X, y, weights)
        say, weights = adaboost_step(weights, stump.predict(X) != y)
        stumps.append(stump)
        says.append(say)
    return stumps, says


# %% [markdown]
# ## Your AdaBoost at work
#
# One stump can only draw a straight line through the moons. See what fifty can do.

# %% tags=["picture"]
from treekit import datasets, pictures

if treekit.ready("fit_adaboost"):
    moons, new_moons, sides, new_sides = datasets.moons()
    stumps, says = fit_adaboost(moons, 2 * sides - 1, 50)

    def voting(count: int) -> Callable[[np.ndarray], np.ndarray]:
        return lambda X: (
            np.greater(np.dot(says[:count], [s.predict(X) for s in stumps[:count]]), 0) * 1
        )

    panels = []
    for count, name in ((1, "One stump"), (50, "Fifty stumps")):
        title = f"{name}: held-out accuracy {np.mean(voting(count)(new_moons) == new_sides):.3f}"
        panels.append(pictures.regions(voting(count), moons, sides, title))
    pictures.show(*panels)

# %% [markdown]
# ## The pull of the Huber loss
#
# In this part, a loss is given by two functions of the residuals $y - f$. One gives each row's *pull*,
# which is its pseudo-residual. The other gives the best step for a leaf.
#
# | Loss | Pulls | Best step |
# |---|---|---|
# | Squared | the residuals themselves | `np.mean` |
# | Absolute | `np.sign` | `np.median` |
#
# The Huber loss lies between these two. A row's pull is its residual, cut off at $-\delta$ and $\delta$.
#
# **Example.** With $\delta = 5$, the residuals (−8, −1, 4, 70) pull by (−5, −1, 4, 5).
#
# <details><summary>Hint 1: a nudge</summary>
#
# A large negative residual still pulls downwards.
#
# </details>
#
# <details><summary>Hint 2: a tool</summary>
#
# Look up `np.clip`.
#
# </details>
#
# <details><summary>Hint 3: a plan</summary>
#
# Raise what is below minus delta to that, and lower what is above delta to that.
#
# </details>


# %% tags=["exercise"]
def huber_pulls(residuals: np.ndarray, delta: float) -> np.ndarray:
    """An array of shape (n,): how quickly each row's Huber loss falls as its prediction rises.

    delta is above 0.
    Leave the residuals unchanged, and do not call scikit-learn.
    """
    return np.clip(residuals, -delta, delta)


# %% [markdown]
# ## The pull of the quantile loss
#
# The quantile loss charges $\tau$ for each unit by which a prediction is too low, and $1 - \tau$ for each
# unit by which it is too high. A row's pull is how quickly its loss falls as the prediction rises.
#
# **Example.** With $\tau = 0.75$, the residuals (−3, 0, 2) pull by (−0.25, 0.75, 0.75).
#
# <details><summary>Hint 1: a nudge</summary>
#
# The loss is made of two straight lines, so there are only two different pulls.
#
# </details>
#
# <details><summary>Hint 2: a tool</summary>
#
# `np.where(condition, a, b)` chooses between two values for each row.
#
# </details>
#
# <details><summary>Hint 3: a plan</summary>
#
# A residual of 0 or more pulls by tau. Any other pulls by tau minus 1.
#
# </details>


# %% tags=["exercise"]
def quantile_pulls(residuals: np.ndarray, tau: float) -> np.ndarray:
    """An array of shape (n,): how quickly each row's quantile loss falls as its prediction rises.

    tau is between 0 and 1. A residual of 0 pulls as a positive one does.
    Leave the residuals unchanged, and do not call scikit-learn.
    """
    return np.where(residuals >= 0, tau, tau - 1)


# %% [markdown]
# ## The best step for a quantile
#
# The step that gives a leaf's rows the lowest quantile loss is the $\tau$-quantile of their residuals: the
# smallest residual that has at least the share $\tau$ of them at or below it.
#
# **Example.** For the residuals (2, −3, 10, 0, −1) and $\tau = 0.7$, we need 3.5 rows, and so 4, at or below
# the step. The fourth smallest is 2.
#
# <details><summary>Hint 1: a nudge</summary>
#
# Sort first. Then it is a matter of counting.
#
# </details>
#
# <details><summary>Hint 2: a tool</summary>
#
# `np.ceil` rounds up, and `int` turns its result into an index. `np.quantile` will not do as it
# comes, since it gives a value between two residuals.
#
# </details>
#
# <details><summary>Hint 3: a plan</summary>
#
# Sort a copy of the residuals. Round tau times their number up to a whole number k, and return the
# k-th smallest. The first has index 0.
#
# </details>


# %% tags=["exercise"]
def quantile_step(residuals: np.ndarray, tau: float) -> float:
    """The w that gives residuals - w the lowest quantile loss, where 0 < tau < 1.

    There is at least one residual. If several values of w tie, any will do.
    Leave the residuals unchanged, and do not call scikit-learn.
    """
    needed = int(np.ceil(tau * len(residuals)))
    return float(np.sort(residuals)[needed - 1])


# %% [markdown]
# ## One booster for any loss
#
# The pulls choose a tree's tests, and the best step chooses its leaves. The start is the best step from
# a prediction of 0, where the residuals are the targets themselves.
#
# **Example.** Take the absolute loss, `X = [[1], [2], [3], [4], [5], [6]]` and `y = [2, 4, 9, 11, 14, 80]`. The
# start is the median, 10. The residuals are (−8, −6, −1, 1, 4, 70), and their pulls are
# (−1, −1, −1, 1, 1, 1). A stump cuts those at 3.5. Its leaves become the medians of the *residuals*, −6
# and 4. With a learning rate of 0.5, the predictions move to 7 and 12.
#
# <details><summary>Hint 1: a nudge</summary>
#
# The residuals are used twice in a round: once through `pulls`, and once through `best_step`.
#
# </details>
#
# <details><summary>Hint 2: a tool</summary>
#
# In `for node, rows in tree.route(X):`, the residuals at that node are `residuals[rows]`. Your
# scores must hold floats, even when `y` holds integers.
#
# </details>
#
# <details><summary>Hint 3: a plan</summary>
#
# Start every score at `best_step(y)`. In each round, take the residuals, fit a tree to their pulls,
# and set each leaf to the best step of its rows' residuals. Only then add the tree's predictions,
# times the learning rate, to the scores.
#
# </details>


# %% tags=["exercise"]
def fit_any_loss(
    X: np.ndarray,
    y: np.ndarray,
    pulls: Callable[[np.ndarray], np.ndarray],
    best_step: Callable[[np.ndarray], float],
    n_trees: int,
    learning_rate: float,
    max_depth: int,
) -> Boosted:
    """A model of n_trees trees, at least one. pulls and best_step each take an array of residuals.

    Its start is best_step(y), and its learning_rate is the one given. Each tree has the splits of
    a regression tree with that max_depth, fitted to the pulls of the model before it. Each leaf
    holds the best_step of its rows' residuals, before the learning rate. y may hold floats or
    integers. Leave X and y unchanged, and do not call scikit-learn.
    """
    start = float(best_step(y))
    scores = np.full(len(y), start)
    trees = []
    for _ in range(n_trees):
        residuals = y - scores
        tree = fit_regression_tree(X, pulls(residuals), max_depth)
        for node, rows in tree.route(X):
            if node.is_leaf:
                node.value = best_step(residuals[rows])
        scores += learning_rate * tree.predict(X)
        trees.append(tree)
    return Boosted(start, learning_rate, trees)


# %% [markdown]
# ## Outliers, and an interval
#
# On the left, your booster meets the noisy sine with two losses. (For the Huber loss, the median stands
# in for the best step.) On the right, two quantile boosters draw a band that should hold 80% of the
# targets of a wave whose noise grows. The title gives the share that it really holds.

# %% tags=["picture"]
from functools import partial

from treekit import datasets, pictures

if treekit.ready("huber_pulls", "quantile_pulls", "quantile_step", "fit_any_loss"):

    def boosted(
        X: np.ndarray, y: np.ndarray, *loss: Callable
    ) -> Callable[[np.ndarray], np.ndarray]:
        model = fit_any_loss(X, y, loss[0], loss[1], 60, 0.1, 2)
        return lambda rows: (
            model.start + 0.1 * np.sum([t.predict(rows) for t in model.trees], axis=0)
        )

    line = np.linspace(0, 5, 300)[:, None]
    wave, heights = datasets.noisy_sine()
    fits = {
        "squared": boosted(wave, heights, np.positive, np.mean)(line),
        "Huber": boosted(wave, heights, partial(huber_pulls, delta=0.2), np.median)(line),
    }
    outliers = pictures.curves(line[:, 0], fits, "Two losses", "x", "y", points=(wave, heights))

    draws = np.random.default_rng(0)
    places = draws.uniform(0, 5, (3300, 1))
    values = np.sin(places[:, 0]) + draws.normal(0, 0.05 + places[:, 0] / 8)
    seen = places[:300], values[:300]
    low, high = (
        boosted(*seen, partial(quantile_pulls, tau=tau), partial(quantile_step, tau=tau))
        for tau in (0.1, 0.9)
    )
    inside = (low(places) <= values) & (values <= high(places))
    title = (
        f"Holds {inside[:300].mean():.0%} of these rows, and {inside[300:].mean():.0%} of new ones"
    )
    edges = {"tau = 0.1": low(line), "tau = 0.9": high(line)}
    pictures.show(outliers, pictures.curves(line[:, 0], edges, title, "x", "y", points=seen))

# %% [markdown]
# ## The softmax
#
# With $K$ classes, each row has $K$ sums $f_1, \dots, f_K$. Its probability of class $k$ is
#
# $$p_k = \frac{e^{f_k}}{e^{f_1} + \dots + e^{f_K}}.$$
#
# **Example.** The sums $(\ln 2, 0, 0)$ give (0.5, 0.25, 0.25). So do $(1000 + \ln 2, 1000, 1000)$, although
# $e^{1000}$ is too large for a computer.
#
# <details><summary>Hint 1: a nudge</summary>
#
# Adding one number to all of a row's sums changes nothing. Which number makes every exponent 0 or
# less?
#
# </details>
#
# <details><summary>Hint 2: a tool</summary>
#
# `sums.max(axis=1, keepdims=True)` has shape `(n, 1)`, so it can be taken from each row. `sum` has
# the same two options.
#
# </details>
#
# <details><summary>Hint 3: a plan</summary>
#
# Subtract each row's largest sum from that row. Take the exponential. Divide each row by its own
# total.
#
# </details>


# %% tags=["exercise"]
def softmax(sums: np.ndarray) -> np.ndarray:
    """The probabilities for an array of sums of shape (n, K). Each row of the result adds up to 1.

    The sums may be huge, and of either sign.
    Leave them unchanged, and do not call scikit-learn or scipy.special.
    """
    powers = np.exp(sums - np.max(sums, axis=1, keepdims=True))
    return powers / np.sum(powers, axis=1, keepdims=True)


# %% [markdown]
# ## Boosting many classes
#
# Each class has a model of its own, which starts at the logarithm of the class's share of the rows. A
# round works out all the probabilities **once**, and then grows a tree for each class $k$. The tree is
# fitted to the residuals $y_k - p_k$, where $y_k$ is 1 for a row of class $k$, and 0 for any other. A leaf gets
#
# $$w = \frac{K - 1}{K} \cdot \frac{\sum_n (y_{nk} - p_{nk})}{\sum_n p_{nk} (1 - p_{nk})},$$
#
# where the sums run over its rows.
#
# **Example.** Let `X = [[1], [2], [3], [4]]` and `y = [0, 0, 1, 2]`. The starts are $\ln 0.5$, $\ln 0.25$ and
# $\ln 0.25$. Class 2's residuals are (−0.25, −0.25, −0.25, 0.75), and its first stump cuts at 3.5. The right
# leaf becomes $\frac23 \cdot 0.75 / (0.25 \cdot 0.75) = 2.667$, and the left one −0.889.
#
# <details><summary>Hint 1: a nudge</summary>
#
# Keep the sums of the training rows in one array of shape `(n, K)`, and a list of trees for each
# class.
#
# </details>
#
# <details><summary>Hint 2: a tool</summary>
#
# `y[:, None] == np.arange(K)` has a column for each class, which is true on its rows. `[[] for _ in
# range(K)]` makes K separate lists; `[[]] * K` makes one list K times.
#
# </details>
#
# <details><summary>Hint 3: a plan</summary>
#
# Fill each column of the sums with its class's start. In each round, call `softmax` once. Then for
# each class, fit a tree to its residuals, set the leaves, and add the tree's predictions, times the
# learning rate, to that class's column.
#
# </details>


# %% tags=["exercise"]
def fit_multiclass(
    X: np.ndarray, y: np.ndarray, n_trees: int, learning_rate: float, max_depth: int
) -> list[Boosted]:
    """A list of K models, one for each class, each of n_trees trees, at least one.

    y holds every one of the integers from 0 to K - 1, and K is at least 2. Model k starts at the
    logarithm of the share of class k, and has the given learning_rate. Each tree has the splits of
    a regression tree with that max_depth, fitted to its class's residuals at the start of the
    round. Its leaves hold w, before the learning rate.
    Leave X and y unchanged, and do not call scikit-learn.
    """
    K = int(np.max(y)) + 1
    is_class = y[:, None] == np.arange(K)
    starts = np.log(np.mean(is_class, axis=0))
    models = [Boosted(float(start), learning_rate, []) for start in starts]
    sums = np.tile(starts, (len(y), 1))
    for _ in range(n_trees):
        probabilities = softmax(sums)
        for k, model in enumerate(models):
            p = probabilities[:, k]
            residuals, curvatures = is_class[:, k] - p, p * (1 - p)
            tree = fit_regression_tree(X, residuals, max_depth)
            for node, rows in tree.route(X):
                if node.is_leaf:
                    node.value = (K - 1) / K * np.sum(residuals[rows]) / np.sum(curvatures[rows])
            sums[:, k] += learning_rate * tree.predict(X)
            model.trees.append(tree)
    return models


# %% [markdown]
# ## Three species
#
# Your booster learns the species of an iris from the length of its petal alone. The softmax turns its
# three sums into probabilities.

# %% tags=["picture"]
from treekit import datasets, pictures

if treekit.ready("softmax", "fit_multiclass"):
    flowers, species = datasets.iris()
    models = fit_multiclass(flowers[:, [2]], species, 20, 0.2, 1)
    lengths = np.linspace(1, 7, 300)
    totals = np.transpose(
        [
            m.start + 0.2 * np.sum([t.predict(lengths[:, None]) for t in m.trees], axis=0)
            for m in models
        ]
    )
    panels = []
    for title, columns in (("Sums", totals), ("Probabilities", np.asarray(softmax(totals)))):
        named = dict(zip(datasets.IRIS_SPECIES, columns.T, strict=True))
        panels.append(pictures.curves(lengths, named, title, "petal length (cm)"))
    pictures.show(*panels)

# %% [markdown]
# ## To think about
#
# **1.** After `adaboost_step`, what share of the weight lies on the wrong rows? What would happen if the
# next round fitted the same stump again?
#
# <details><summary>Answer</summary>
#
# Exactly half, whatever the error was. So the same stump would have an error of 0.5 and a say of 0.
# Each round is forced to find something new.
#
# </details>

# %% [markdown]
# **2.** Your band holds fewer of the new rows than of those that it was fitted to. Would more rounds close
# the gap?
#
# <details><summary>Answer</summary>
#
# No, the gap would grow. Each round bends the edges towards the training rows, so the band grows
# narrower than the noise is. Use fewer rounds or larger leaves, and then widen the band until it
# holds 80% of some rows that the boosters have not seen.
#
# </details>

# %% [markdown]
# **Before you hand in,** save the notebook and run the cell below. It runs the saved file afresh, as
# the grader will, and repeats every check. If you have renamed the file, change the name here too.

# %%
treekit.check_file("lab6.ipynb")
