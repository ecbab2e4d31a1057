"""Stepping the tree a leaf smaller or larger, beside a plot of the held-out score against size."""

from bisect import bisect_left
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from rich.text import Text

from whyso.errors import UserError
from whyso.evaluation.measures import NumberScore
from whyso.progress import Progress
from whyso.scoring.comparison import MANY_CELLS, fold_count
from whyso.scoring.curves import size_scores
from whyso.trees.experiment import Experiment
from whyso.trees.held_out import AnyScore
from whyso.trees.params import CONFIDENCE
from whyso.tui.jobs import UNTIL_DONE
from whyso.tui.labs.tree.settings import settings_of
from whyso.tui.tree_editing_lab import TreeEditingLab
from whyso.tui.views import style
from whyso.tui.views.bars import level
from whyso.tui.views.safe import line
from whyso.workspace.edits import Grow
from whyso.workspace.history import History, TreeVersion

SIZES = (*range(1, 11), 12, 14, 16, 20, 24, 32, 48, 64, 128, 256)
CONFIDENCES = (0.0001, 0.001, 0.01, 0.05, 0.1, 0.15, 0.25, 0.35, 0.5)
LOWEST_BAR = 1 / 8


@dataclass(frozen=True)
class Curve:
    measure: str
    sizes: tuple[int, ...]
    values: tuple[float, ...]

    @property
    def heights(self) -> list[float]:
        """From 0 to 1. One leaf is so much the worst that it would flatten the rest, so it sets no scale."""
        low, high = min(self.values[1:] or self.values), max(self.values)
        return [
            max((value - low) / (high - low), 0) if high > low else float(value == high)
            for value in self.values
        ]


class SizeDial:
    def __init__(self, lab: TreeEditingLab, changed: Callable[[], object]) -> None:
        self._lab, self._changed = lab, changed
        self._plotted: object = None
        self._curve: Curve | None = None

    def turn(self, history: History, step: int) -> None:
        """A step of 0 leaves the size to the preset."""
        experiment = history.experiment
        if history.now.edited:
            raise UserError(
                "The size keys choose among the trees that the learner grows, and this one was "
                f"{'opened from a file' if history.now.edited == 'reopened' else 'made by you'}. "
                "To change its size, x cuts a branch and s splits a leaf. "
                "To get the learner's tree back, press r on the top line; u then brings this one back."
            )
        if not step:
            self._set(experiment, max_leaves=None, confidence=None, unpruned=False)
        elif experiment.params.algorithm.pruner == "pessimistic":
            self._set(experiment, **_next_confidence(experiment, step))
        else:
            self._resize(history, step)

    def _set(self, experiment: Experiment, **changes: Any) -> None:
        self._lab.apply_settings(**settings_of(experiment.asked.changed(**changes)))

    def _resize(self, history: History, step: int) -> None:
        experiment, lab = history.experiment, self._lab
        lab.trees.stop()
        now = history.tree.leaves
        wanted = max(now + step, 1)

        def work(progress: Progress) -> History:
            sized = experiment.with_params(max_leaves=wanted)
            sizes = sized.sizes(progress)
            most, widest = wanted, int(sizes.draft.children[1].max())
            while step > 0 and sizes.tree(most).leaves <= now and most < now + 2 * widest:
                most += 1  # a split of several branches takes several leaves
            sized = sized.with_params(max_leaves=sizes.tree(most).leaves)
            return History(sized, TreeVersion(sized.fit(progress), (Grow(),), finished=True))

        def done(resized: History) -> None:
            if resized.tree.leaves == now:
                lab.notify(
                    "It is one leaf already." if step < 0 else "No leaf more would help.", severity="warning"
                )
            lab.change_settings(max_leaves=resized.experiment.asked.max_leaves)
            lab.workspace.set_history(lab.trees.request, resized)
            lab.trees.changed()

        lab.run("size", work, done, holds_keys=UNTIL_DONE)

    def follow(self, history: History) -> None:
        """Plot the curve once for these rows and settings."""
        experiment = history.experiment
        if _subject(history) is self._plotted:
            return
        self._curve = None
        if not (history.as_fitted and _is_worth_plotting(experiment)):
            return
        self._plotted = _subject(history)

        def work(progress: Progress) -> Curve:
            most = experiment.with_params(max_leaves=SIZES[-1]).sizes(progress).tree(SIZES[-1]).leaves
            sizes = SIZES[: bisect_left(SIZES, most) + 1]
            measured = [*map(_measure, size_scores(experiment, sizes, fold_count(experiment), progress))]
            return Curve(measured[0][0], sizes, tuple(value for _, value in measured))

        def done(curve: Curve) -> None:
            self._curve = curve
            self._changed()

        self._lab.run(
            "curve", work, done, failed=lambda error: None, subject=lambda: _subject(self._lab.trees.history)
        )

    def stop(self) -> None:
        self._lab.cancel("size")
        if self._lab.running("curve"):
            self._lab.cancel("curve")
            self._plotted = None

    def plot(self, history: History | None, width: int) -> list[Text]:
        """One line, with the tree's own size between brackets."""
        curve = self._curve
        if not (curve and history and history.as_fitted and _subject(history) is self._plotted):
            return []
        here = min(bisect_left(curve.sizes, history.tree.leaves), len(curve.sizes) - 1)
        name = f" {curve.measure} by size"
        room = max(width - len(name) - 2, 3)
        first = max(min(here - room // 2, len(curve.sizes) - room), 0)
        cells = [level(LOWEST_BAR + (1 - LOWEST_BAR) * height) for height in curve.heights]
        before, after = "".join(cells[first:here]), "".join(cells[here + 1 : first + room])
        return [
            line(
                (before, style.ACCENT),
                (f"[{cells[here]}]", style.KEY),
                (after, style.ACCENT),
                (name, style.MUTED),
            )
        ]


def _is_worth_plotting(experiment: Experiment) -> bool:
    """Once the dial has been turned, or unasked for a pruned tree where that is quick. c45 has no sizes."""
    dataset, params = experiment.dataset, experiment.params
    if params.algorithm.pruner == "pessimistic":
        return False
    is_quick = len(dataset) * len(dataset.attributes) <= MANY_CELLS
    return bool(params.max_leaves or (params.algorithm.pruner and is_quick))


def _subject(history: History | None) -> object:
    """What stays the same while the dial turns."""
    return history and history.experiment.memo


def _measure(score: AnyScore) -> tuple[str, float]:
    """Accuracy hardly moves where one of two classes is rare."""
    if isinstance(score, NumberScore):
        return "R²", score.r2 or 0.0
    if len(score.labels) == 2 and score.auc is not None:
        return "AUC", score.auc
    return "accuracy", score.accuracy


def _next_confidence(experiment: Experiment, step: int) -> dict[str, Any]:
    """Past the highest, the tree is unpruned."""
    now = 1 if experiment.params.unpruned else experiment.params.confidence or CONFIDENCE
    if step < 0:
        return {"confidence": max((each for each in CONFIDENCES if each < now), default=now)}
    higher = [each for each in CONFIDENCES if each > now]
    return {"confidence": higher[0]} if higher else {"unpruned": True}
