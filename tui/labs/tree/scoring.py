"""Held-out scores that follow the tree, and the comparison of presets."""

from collections.abc import Callable
from dataclasses import dataclass

from rich.text import Text

from whyso.arrays import Floats, Ints
from whyso.bias.headline import headline
from whyso.errors import UserError
from whyso.evaluation.measures import NumberScore
from whyso.progress import Progress
from whyso.reading.request import Request
from whyso.trees.experiment import Experiment
from whyso.trees.held_out import AnyScore
from whyso.trees.params import PRESETS
from whyso.tui.lab import Lab
from whyso.tui.labs.tree.settings import with_params
from whyso.tui.views import style
from whyso.tui.views.flags import tree_command
from whyso.tui.views.layout import percent, table, wrap
from whyso.tui.views.safe import Part, line
from whyso.tui.views.scores import score_lines, show_error, show_measure
from whyso.tui.widgets.dialogs import TextDialog
from whyso.workspace.history import History

MANY_CELLS = 1_000_000
STOPPED = "scoring was stopped; v scores again"


@dataclass(frozen=True)
class HeldOut:
    name: str
    score: AnyScore
    command: str
    arrivals: tuple[Ints, Floats] | None = None


def fold_count(experiment: Experiment) -> int:
    """Fewer on a large table, where each takes long and the figure is firm anyway."""
    return min(
        len(experiment.dataset),
        10 if len(experiment.dataset) * len(experiment.dataset.attributes) <= MANY_CELLS else 3,
    )


class ScoreController:
    def __init__(self, lab: Lab, changed: Callable[[], object]) -> None:
        self.held_out: HeldOut | None = None
        self.remark = ""  # why there is none
        self.gap: str | None = None  # the Bias lab's headline
        self._lab, self._changed = lab, changed
        self._told = ""  # the last failure, which one dialog is enough for
        self._folded: tuple[Experiment, HeldOut] | None = None

    def clear(self, remark: str = "") -> None:
        self._lab.cancel("score")
        self._lab.cancel("gap")
        self.held_out, self.remark, self.gap = None, remark, None

    def follow(self, history: History, request: Request) -> None:
        """Folds score the learner, so they are shown only for the tree that it gives."""
        experiment, tree, settings = history.experiment, history.tree, request.settings
        self.clear("scoring…")
        repeatable = history.as_fitted

        def on_test(progress: Progress) -> HeldOut:
            held, name = experiment.test_set, "hold-out" if experiment.holdout else "test"
            assert held
            command = tree_command(request) if repeatable else ""
            return HeldOut(name, _measured(held.score(tree)), command, held.arrivals(tree))

        def on_folds(progress: Progress) -> HeldOut:
            count = fold_count(experiment)
            found = HeldOut(
                f"{count}-fold",
                _measured(experiment.cross_validate(count, progress)[0]),
                tree_command(request, cv=count),
            )
            self._folded = experiment, found
            return found

        if experiment.test is not None:
            self._lab.run("score", on_test, self._scored, failed=self._failed)
        elif not history.as_fitted or len(experiment.dataset) < 2:
            self.remark = "T picks rows to test this tree on"
        elif self._folded and self._folded[0] is experiment:
            self.held_out = self._folded[1]
        else:
            self._lab.run("score", on_folds, self._scored, failed=self._failed)
        if "protected" in settings:
            self._lab.run(
                "gap",
                lambda _: headline(experiment, tree, settings),
                self._audited,
                failed=lambda error: None,
            )

    def stop(self) -> None:
        if self._lab.running("score"):
            self.clear(STOPPED)
            self._changed()

    @property
    def stopped(self) -> bool:
        return self.remark == STOPPED

    def summary(self, width: int) -> Text:
        if self.held_out is None:
            return line((self.remark, style.MUTED))
        score = self.held_out.score
        if isinstance(score, NumberScore):
            figure, beside = f"R² {show_measure(score.r2)}", [f"RMSE {show_error(score, score.rmse)}"]
            beside.append(f"baseline {show_error(score, score.baseline.rmse)}")
        else:
            (low, high), figure = score.interval, percent(score.accuracy)
            wide = high - low > 0.03
            beside = [f"({100 * low:.0f}–{100 * high:.0f})" if wide else f"±{50 * (high - low):.1f}"]
            beside.append(f"baseline {score.baseline:.0%}")
            beside += [f"AUC {score.auc:.2f}"] if len(score.labels) == 2 and score.auc is not None else []
        text = line(self.held_out.name, " ", (figure, style.KEY))
        for each in beside:
            text = line(text, (f" {each}", style.MUTED)) if text.cell_len + len(each) < width else text
        return text

    def lines(self, width: int) -> list[Text]:
        if self.held_out is None:
            return wrap((self.remark, style.MUTED), width)
        return score_lines(self.held_out.name, self.held_out.score, width)

    def command(self) -> str:
        return self.held_out.command if self.held_out else ""

    def compare(self, experiment: Experiment, request: Request) -> None:
        count = fold_count(experiment)
        presets = [name for name, each in PRESETS.items() if each.numbers or not experiment.dataset.numeric]
        others = {name: experiment.with_params(preset=name) for name in presets}

        def work(progress: Progress) -> dict[str, tuple[AnyScore, float]]:
            results = {}
            for preset, other in others.items():
                with progress.part(preset):
                    results[preset] = other.cross_validate(count, progress)
            return results

        def show(results: dict[str, tuple[AnyScore, float]]) -> None:
            requests = (with_params(request, each.asked) for each in others.values())
            command = "; ".join(tree_command(each, cv=count) for each in requests)
            title = f"The presets on the same {count} folds"
            self._lab.ask(TextDialog(title, lambda width: _comparison(results, width), command=command))

        self._lab.run("compare", work, show)

    def _scored(self, found: HeldOut) -> None:
        self.held_out = found
        self._changed()

    def _failed(self, error: UserError) -> None:
        if str(error) != self._told:
            self._lab.shell.show_error(error)
        self.remark, self._told = "these rows cannot be scored; T picks others", str(error)
        self._changed()

    def _audited(self, gap: str | None) -> None:
        self.gap = gap
        self._changed()


def _measured(score: AnyScore) -> AnyScore:
    """With its slower measures worked out, so that the screen does not wait for them."""
    _ = (
        (score.r2, score.baseline.rmse)
        if isinstance(score, NumberScore)
        else (score.auc, score.brier, score.confusion)
    )
    return score


def _comparison(results: dict[str, tuple[AnyScore, float]], width: int) -> list[Text]:
    def figures(score: AnyScore) -> list[Part]:
        if isinstance(score, NumberScore):
            return [(show_error(score, score.rmse), style.KEY), show_measure(score.r2)]
        return [(percent(score.accuracy), style.KEY), " to ".join(map(percent, score.interval))]

    rows = [[preset, *figures(score), f"{leaves:,.1f}"] for preset, (score, leaves) in results.items()]
    if isinstance(score := results["id3"][0], NumberScore):
        names, baseline = ("RMSE", "R²"), [("always the mean", style.MUTED), *figures(score.baseline)]
    else:
        names = "right", "95% interval"
        baseline = [(f"always '{score.commonest.label}'", style.MUTED), percent(score.baseline), ""]
    lines = table([*rows, [*baseline, "1.0"]], "<>>>", header=("preset", *names, "mean leaves"), width=width)
    about = (wrap(line(name, (f": {PRESETS[name].about}", style.MUTED)), width, 2) for name in results)
    return [*lines, line(), *(each for wrapped in about for each in wrapped)]
