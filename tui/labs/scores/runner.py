"""Scores the learners one after another in a worker, so that their lines fill in."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

from whyso.errors import UserError
from whyso.evaluation.curves import Curve
from whyso.evaluation.measures import Score
from whyso.evaluation.thresholds import Thresholds
from whyso.progress import Progress
from whyso.scoring.comparison import Comparison
from whyso.scoring.curves import REFITTED, curve
from whyso.scoring.flattery import Flattery, find_flattery
from whyso.scoring.results import Failure, Result, Verdict, first_result
from whyso.trees.tree import Tree
from whyso.tui.lab import Lab
from whyso.tui.views.comparison import Entry, Waiting

BY_HAND = "your tree"
STOPPED = "stopped; v goes on"


@dataclass(frozen=True)
class Scored:
    """One learner's line."""

    result: Result | Failure
    verdict: Verdict | None = None
    thresholds: Thresholds | None = None


class Runner:
    """`changed` is called whenever there is something new to show, and `failed` if no splits can be made."""

    def __init__(
        self, lab: Lab, changed: Callable[[], object], failed: Callable[[UserError], object]
    ) -> None:
        self._lab, self._changed, self._failed = lab, changed, failed
        self.comparison: Comparison | None = None
        self.names: Sequence[str] = ()
        self.by_hand: Tree | None = None
        self.scored: dict[str, Scored] = {}
        self.flattery: list[Flattery] | None = None
        self._curves: dict[tuple[str, str], Curve | str] = {}  # by learner and curve; or why there is none
        self._drawing: tuple[str, str] | None = None
        self.interrupted = False

    def start(self, comparison: Comparison, names: Sequence[str], by_hand: Tree | None) -> None:
        """A tree grown `by_hand` gets the second line."""
        comparison = comparison.reusing(self.comparison)
        self.clear()
        self.comparison, self.by_hand = comparison, by_hand
        self.names = [names[0], BY_HAND, *names[1:]] if by_hand else names
        self.resume()

    def clear(self) -> None:
        self.stop()
        self.comparison, self.names, self.scored, self.flattery, self._curves = None, (), {}, None, {}

    def stop(self) -> None:
        if self._lab.running("score") or self._lab.running("curve"):
            self.interrupted = True
        self._lab.cancel("score")
        self._lab.cancel("curve")

    def resume(self) -> None:
        """Start the next job: the first learner, then the search for what flatters it, then the others."""
        self.interrupted, name = False, self._next
        if (comparison := self.comparison) is None:
            return
        if self.scored and self.flattery is None:
            find = partial(find_flattery, comparison.experiment, comparison, self.by_hand)
            self._lab.run("score", find, self._found, failed=lambda error: self._found([]))
        elif name:
            self._lab.run("score", partial(self._score, comparison, name), self._done, failed=self._failed)
        self._changed()

    @property
    def expected(self) -> list[str]:
        """The learners that an export has: all, or after esc those that were scored."""
        return [*self.names] if self._lab.running("score") else [*self.scored]

    def entries(self) -> list[Entry]:
        def entry(name: str) -> Entry:
            if name in self.scored:
                return self.scored[name].result
            if self.interrupted:
                return Waiting(name, STOPPED)
            return Waiting(name, "scoring…" if name == self._next else "…")

        return [entry(name) for name in self.names]

    def verdicts(self) -> list[Verdict | None]:
        return [self.scored[name].verdict if name in self.scored else None for name in self.names]

    def curve(self, result: Result, name: str) -> Curve | str:
        """The curve, or words in its place. One that is not there yet is started."""
        if (key := (result.name, name)) in self._curves:
            return self._curves[key]
        if self.interrupted and name in REFITTED:
            return STOPPED

        def done(found: Curve | UserError) -> None:
            self._curves[key] = found if isinstance(found, Curve) else str(found)
            self._changed()

        if key != self._drawing or not self._lab.running("curve"):
            self._drawing, comparison = key, None if result.name == BY_HAND else self.comparison
            self._lab.run("curve", partial(curve, name, result, comparison), done, failed=done)
        return "fitting it again… esc stops" if name in REFITTED else ""

    def drawn(self, learner: str, name: str) -> Curve | None:
        return found if isinstance(found := self._curves.get((learner, name)), Curve) else None

    @property
    def _next(self) -> str | None:
        return next((name for name in self.names if name not in self.scored), None)

    def _score(self, comparison: Comparison, name: str, progress: Progress) -> Scored:
        result = score_line(comparison, name, self.by_hand, progress)
        if isinstance(result, Failure):
            return Scored(result)
        first, score = first_result(each.result for each in [*self.scored.values()]), result.score
        thresholds = None
        if isinstance(score, Score) and score.probabilities is not None:
            thresholds = Thresholds.of(score)
        return Scored(result, result.against(first) if first else None, thresholds)

    def _done(self, scored: Scored) -> None:
        self.scored[scored.result.name] = scored
        self.resume()

    def _found(self, flattery: list[Flattery]) -> None:
        self.flattery = flattery
        self.resume()


def score_line(
    comparison: Comparison, name: str, by_hand: Tree | None, progress: Progress
) -> Result | Failure:
    if name == BY_HAND and by_hand:
        return comparison.score_tree(name, by_hand)
    return comparison.score(name, progress)
