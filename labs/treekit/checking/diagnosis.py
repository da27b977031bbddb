"""Chooses the mistake to name. No name is better than a wrong one."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

from treekit.checking import common, errors
from treekit.checking.exercise import Exercise, Mistake, Trial
from treekit.checking.mistakes import Model

# Fewer failures than this fit too many stories to be told apart from the rest.
FEWEST_IN_A_PART = 3


@dataclass(frozen=True)
class Clues:
    """What the function's code showed."""

    unused: str = ""  # an argument that it never reads
    reads_global: bool = False
    old: tuple[str, ...] = ()  # a function, and the one of which it holds an old version


@dataclass(frozen=True)
class Diagnosis:
    mistake: Mistake | None
    trials: list[Trial]  # those that it accounts for
    whole: bool = True  # whether they hold every failure

    @property
    def keeps(self) -> float:
        """The share of the points that is kept. A constant fits many stories, and keeps none."""
        answers = {repr(trial.answer) for trial in self.trials}
        if not self.mistake or len(answers) < min(3, len(self.trials)):
            return 0
        return self.mistake.keeps / (1 if self.whole else 2)


def diagnose(exercise: Exercise, trials: list[Trial], clues: Clues) -> Diagnosis:
    # Failures first, so that a model that does not fit is dropped at once.
    trials = sorted((t for t in trials if t.kind != "skipped"), key=lambda trial: not trial.wrong)
    if clues.old:
        return Diagnosis(_filled(common.OLD_VERSION, *clues.old), trials)
    if clues.unused and clues.reads_global:
        return Diagnosis(_filled(common.READS_GLOBAL, clues.unused), trials)
    if found := _from_an_error(exercise, trials, errors.CERTAIN):
        return found
    known = [*common.FIRST, *exercise.mistakes, *common.LAST]
    if exercise.sealed:  # a hint would give away a single value
        known = list(exercise.mistakes)
    if mistake := first_fit(exercise, trials, known):
        return Diagnosis(mistake, trials)
    if clues.unused:
        return Diagnosis(_filled(common.UNUSED, clues.unused), trials)
    raised = _from_an_error(exercise, trials, errors.LIKELY)
    if raised and raised.whole:
        return raised
    models = [mistake for mistake in known if isinstance(mistake.fits, Model)]
    for part in _parts(exercise, trials):
        if mistake := first_fit(exercise, part, models):
            return Diagnosis(mistake, part, whole=False)
    return raised or Diagnosis(None, trials)


def first_fit(exercise: Exercise, trials: list[Trial], known: Iterable[Mistake]) -> Mistake | None:
    for mistake in known:
        try:
            if mistake.fits(exercise, trials):
                return mistake
        except Exception:  # a model that trips over a strange answer does not fit it
            continue
    return None


def _from_an_error(
    exercise: Exercise, trials: list[Trial], known: list[Mistake]
) -> Diagnosis | None:
    different = {trial.message: trial for trial in reversed(trials) if trial.error}
    for trial in reversed(different.values()):
        if mistake := first_fit(exercise, [trial], known):
            part = [t for t in trials if not t.wrong or mistake.fits(exercise, [t])]
            return Diagnosis(mistake, part, whole=len(part) == len(trials))
    return None


def _parts(exercise: Exercise, trials: list[Trial]) -> Iterator[list[Trial]]:
    """All that raised nothing; then each group that failed, with the groups that did not."""
    lost = {trial.group.name for trial in trials if trial.wrong}
    answered = [trial for trial in trials if not trial.error]
    parts = [answered] + [
        [t for t in answered if t.group is group or t.group.name not in lost]
        for group in exercise.groups
    ]
    sizes = {len(trials)}
    for part in parts:
        if sum(bool(t.wrong) for t in part) >= FEWEST_IN_A_PART and len(part) not in sizes:
            yield part
        sizes.add(len(answered))


def _filled(mistake: Mistake, *names: str) -> Mistake:
    return replace(mistake, nudge=mistake.nudge.format(*names))
