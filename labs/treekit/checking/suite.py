"""An exercise's cases, and the judging of an observation of them."""

import re
from collections.abc import Callable
from dataclasses import replace
from functools import cache, cached_property, lru_cache
from hashlib import sha256
from typing import Any

import numpy as np

from treekit.checking.answers import Wrong, compare, show
from treekit.checking.common import BARRED, OLD_VERSION, RAISE_LEFT, from_the_code
from treekit.checking.diagnosis import Clues, Diagnosis, diagnose, first_fit
from treekit.checking.exercise import Case, Exercise, Group, Trial
from treekit.checking.leads import lead
from treekit.checking.observe import SECONDS, Call, Request, Rng
from treekit.checking.paste import as_call
from treekit.checking.plain import decode, printable
from treekit.checking.verdict import GroupResult, Verdict
from treekit.drawing import tree_text

ALWAYS_BARRED = ("autograder", "treekit.checks", "treekit.checking.oracle")
LIBRARIES = ("sklearn", "xgboost", "lightgbm", "treekit.lent")
MOST_LEAVES_DRAWN = 16
SMALL_ENOUGH = 30  # characters of input
ROUNDS_OF_SHRINKING = 12

NOT_WRITTEN = "Not written yet. If you have written it, run its cell and then this check."
DEPRECATED = "DeprecationWarning: "
TOLD_AS = {
    "OutOfTime": "ran for too long, and was stopped.",
    "DeprecationWarning": "uses something that NumPy has deprecated: {}",
}

Ask = Callable[[Request], Any]


def draw_cases(exercise: Exercise, group: Group, seed: str) -> list[Case]:
    # Hashed, so that the cases give nothing away about the seed.
    digest = sha256(f"{seed}/{exercise.name}/{group.name}".encode()).digest()
    draw = group.hidden if group.hidden and seed != "public" else group.draw
    return list(draw(np.random.default_rng(int.from_bytes(digest))))


@cache
def _public_cases(exercise: Exercise) -> list[list[Case]]:
    return [[*group.examples, *draw_cases(exercise, group, "public")] for group in exercise.groups]


class Suite:
    """The public cases and, given a class's secret seed, as many hidden ones again."""

    def __init__(self, exercise: Exercise, seed: str | None = None) -> None:
        self.exercise = exercise
        self.cases: list[tuple[Case, Group, bool]] = []
        self.reference: list[Any] | None = None  # the reference solution's answers
        self.passes: dict[bytes, Verdict] = {}  # by the digest of what was observed
        for group, public in zip(exercise.groups, _public_cases(exercise), strict=True):
            self.cases += [(case, group, False) for case in public]
            if seed is not None:
                self.cases += [(case, group, True) for case in draw_cases(exercise, group, seed)]

    @cached_property
    def request(self) -> Request:
        # The same public calls are watched in the notebook and in grading: each group's last.
        last = {group.name: case for case, group, hidden in self.cases if not hidden}
        calls = [
            Call(c.args, c.repeat, c is last.get(g.name), g.name, c.call) for c, g, _ in self.cases
        ]
        lent = tuple(f"treekit.lent.{name}" for name in self.exercise.lends)
        libraries = LIBRARIES if self.exercise.bars_libraries else ()
        barred = (*ALWAYS_BARRED, *libraries, *self.exercise.bars)
        seconds = self.exercise.seconds or SECONDS
        return Request(self.exercise.name, calls, barred, lent, tuple(self.exercise.needs), seconds)

    def examine(self, ask: Ask) -> Verdict:
        """The verdict, where `ask` has a request observed.

        A pass asks once, for `self.request`. A failure may go on to ask about smaller cases.
        """
        return self.judge(ask(self.request), ask)

    def refusal(self, problem: str, attempted: bool = True) -> Verdict:
        """No points, for a reason that concerns no one case, such as running out of time."""
        groups = [GroupResult(group.name, 0, group.points) for group in self.exercise.groups]
        name, section = self.exercise.name, self.exercise.section
        return Verdict(name, groups, section, attempted, problem=problem)

    @np.errstate(all="ignore")  # an answer may hold any number at all
    def judge(self, observation: Any, ask: Ask | None = None) -> Verdict:
        """The verdict on any JSON data at all. An exception from here is the check's own fault."""
        name = self.exercise.name
        match observation:
            case {"missing": True}:
                what = "answer named" if self.exercise.sealed else "function"
                return self.refusal(f"There is no {what} {name}. Run its cell.", attempted=False)
            case {"barred": str(called)} if called:
                called = printable(called)
                libraries = (bar for bar in self.request.barred if called.startswith(f"{bar}."))
                library = called if called.startswith("treekit") else next(libraries, called)
                verdict = self.refusal(f"Your answer calls {library}, which this exercise bars.")
                return replace(verdict, mistake=BARRED.name, nudge=BARRED.nudge)
            case {"outcomes": list(outcomes)} if len(outcomes) == len(self.cases):
                trials = [
                    self._trial(Trial(*entry), outcome, number)
                    for number, (entry, outcome) in enumerate(
                        zip(self.cases, outcomes, strict=True)
                    )
                ]
                return self._verdict(trials, observation, ask)
        return self.refusal("The check's record of your function was damaged while it ran.")

    def _trial(self, trial: Trial, outcome: Any, number: int | None = None) -> Trial:
        match outcome:
            case {"error": str(error), "message": str(message), "line": str(line)}:
                trial.error, trial.line = printable(error), printable(line)
                trial.message = "OutOfTime" if error == "OutOfTime" else printable(message)
                what = TOLD_AS.get(error, "raised {}").format(
                    trial.message.removeprefix(DEPRECATED)
                )
                trial.wrong = Wrong(f"your code {what}", "error")
            case {"skipped": True}:
                trial.wrong = Wrong("your code was not run.", "skipped")
            case {"answer": answer, "changed": list(changed), "printed": bool(printed)}:
                trial.answer, trial.printed = decode(answer), printed
                trial.wrong = self._fault(trial, changed, number)
            case _:
                trial.wrong = Wrong("the record of your answer was damaged.", "type")
        return trial

    def _fault(self, trial: Trial, changed: list[Any], number: int | None) -> Wrong | None:
        case, wrong = trial.case, None
        try:
            self.exercise.examine(case, trial.answer)
            if trial.hidden and self.reference and self.exercise.expect and number is not None:
                compare(trial.answer, self.reference[number])
        except Wrong as found:
            wrong = found.with_traceback(None)
        for name, value in case.args.items():
            if name in changed and not isinstance(value, Rng):
                message = f"your function changed its argument {name}."
                return Wrong(message, "changed", otherwise_right=not wrong)
        if not wrong and case.known.get("must_draw") and "rng" not in changed:
            return Wrong("your function drew nothing from rng.", "rng")
        return wrong

    def _verdict(self, trials: list[Trial], seen: dict[str, Any], ask: Ask | None) -> Verdict:
        exercise = self.exercise
        lost = {trial.group.name for trial in trials if trial.wrong}
        groups = [
            GroupResult(g.name, 0 if g.name in lost else g.points, g.points, g.name not in lost)
            for g in exercise.groups
        ]
        if not lost:
            sealed = exercise.sealed and not any(trial.hidden for trial in trials)
            return Verdict(exercise.name, groups, exercise.section, sealed=sealed)
        stub = ("", f"In {exercise.name}: raise NotImplementedError()")
        at_stub = [t.error == "NotImplementedError" and t.line in stub for t in trials if t.wrong]
        if all(at_stub) and len(at_stub) == len(trials) and seen.get("begun") is not True:
            return self.refusal(NOT_WRITTEN, attempted=False)

        if all(at_stub):
            found = Diagnosis(RAISE_LEFT, trials)
        else:
            found = diagnose(exercise, trials, self._clues(seen))
        mistake = found.mistake
        # A public case, if there is one: the learner can run the check and meet it again.
        failed = [t for t in found.trials if t.wrong] or [t for t in trials if t.wrong]
        shown = min(failed, key=lambda t: (t.hidden, t.group is not exercise.groups[0], _effort(t)))
        if ask and shown.error not in ("OutOfTime", "MemoryError"):
            shown = self._shrunk(shown, found, ask)
        tree, node = shown.facts.get("tree"), shown.facts.get("node")
        drawn = tree is not None and tree.n_leaves <= MOST_LEAVES_DRAWN
        raised = list(dict.fromkeys(trial.message for trial in trials if trial.message))[:5]
        called = _listed(seen, "called") + re.findall(r"name '(\w+)' is not", " ".join(raised))
        old = mistake and mistake.name == OLD_VERSION.name  # its lines are no longer in any cell
        return Verdict(
            exercise.name,
            groups,
            (mistake and mistake.section) or exercise.section,
            failing_input=as_call(exercise.name, shown.case, _listed(seen, "parameters")),
            problem=str(shown.wrong),
            line="" if old else shown.line,
            tree_text=tree_text(shown.facts["tree"], marked=node) if drawn else "",
            mistake=mistake.name if mistake else "",
            nudge=mistake.nudge if mistake else "",
            lead="" if mistake or exercise.sealed else lead(found.trials),
            kept=round(
                max(found.keeps, exercise.often_right * _is_often_right(trials)) * exercise.points,
                2,
            ),
            notes=[] if found.whole else ["Some other cases fail in another way."],
            failed_in_public=any(trial.wrong and not trial.hidden for trial in trials),
            raised=raised,
            called=[name for name in exercise.needs if name in called],
        )

    def _clues(self, seen: dict[str, Any]) -> Clues:
        """Only names that the exercise knows get through, since nudges are never redacted."""
        longest = max(
            (case.args for case, _, _ in self.cases if not case.call), key=len, default={}
        )
        unused = (name for place, name in enumerate(longest) if place in _listed(seen, "unused"))
        old, names = _listed(seen, "old"), [self.exercise.name, *self.exercise.needs]
        is_old = len(old) == 2 and all(name in names for name in old)
        return Clues(next(unused, ""), seen.get("reads_global") is True, tuple(old) * is_old)

    def _shrunk(self, shown: Trial, found: Diagnosis, ask: Ask) -> Trial:
        """The smallest case within reach that fails in the same way."""
        # What the code itself showed holds for any case. Another mistake must fit the new one too.
        judged = [m for m in [found.mistake] if m and m.fits is not from_the_code]
        for _ in range(ROUNDS_OF_SHRINKING if self.exercise.smaller else 0):
            if _effort(shown) <= SMALL_ENOUGH:
                break
            cases = [case for way in self.exercise.smaller for case in way(shown.case)]
            calls = [Call(case.args, case.repeat, False, "", case.call) for case in cases]
            try:
                outcomes = ask(replace(self.request, calls=calls, seconds=1.0))["outcomes"]
                pairs = zip(cases, outcomes, strict=True)
                trials = (self._trial(Trial(c, shown.group, shown.hidden), o) for c, o in pairs)
                fault = shown.kind, shown.error, shown.line
                shown = next(
                    trial
                    for trial in trials
                    if (trial.kind, trial.error, trial.line) == fault
                    and (not judged or first_fit(self.exercise, [trial, *found.trials], judged))
                )
            except Exception:  # there is none, or the asking failed; the marks are settled anyway
                break
        return shown


def _effort(trial: Trial) -> float:
    """Roughly the work of doing a case by hand. The chosen examples have easier numbers."""
    return _length(trial.case) / (2 if trial.case in trial.group.examples else 1)


def _length(case: Case) -> int:
    return len(_text(case)) + case.repeat


@lru_cache(maxsize=4096)
def _text(case: Case) -> str:
    return "".join(show(value, limit=10_000) for value in case.args.values())


def _is_often_right(trials: list[Trial]) -> bool:
    """Whether a third of the new cases pass, with more answers than a constant could give."""
    public = {_text(t.case) for t in trials if not t.hidden}
    new = [t for t in trials if t.hidden and _text(t.case) not in public] or trials
    passed = [t for t in new if not t.wrong]
    return 3 * len(passed) >= len(new) and len({show(t.answer) for t in passed}) >= 4


def _listed(seen: dict[str, Any], key: str) -> list[Any]:
    return value if isinstance(value := seen.get(key), list) else []
