"""Held-out scores that follow the tree, and the comparison of presets."""

from collections.abc import Callable
from dataclasses import dataclass

from rich.text import Text

from whyso.arrays import Ints
from whyso.bias.headline import headline
from whyso.errors import UserError
from whyso.evaluation.measures import Score
from whyso.progress import Progress
from whyso.reading.request import Request
from whyso.trees.experiment import Experiment
from whyso.trees.params import AUTO_ROWS, PRESETS
from whyso.tui.lab import Lab
from whyso.tui.views import style
from whyso.tui.views.flags import tree_command
from whyso.tui.views.layout import percent, table, wrap
from whyso.tui.views.safe import Part, line
from whyso.tui.views.scores import score_lines
from whyso.tui.widgets.dialogs import TextDialog
from whyso.workspace.history import History

MANY_CELLS = 1_000_000


@dataclass(frozen=True)
class HeldOut:
    name: str
    score: Score
    command: str
    arrivals: tuple[Ints, Ints] | None = None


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
            score = experiment.score(tree)
            assert score
            command = tree_command(request) if repeatable else ""
            return HeldOut(
                "hold-out" if experiment.holdout else "test", score, command, experiment.arrivals(tree)
            )

        def on_folds(progress: Progress) -> HeldOut:
            count = fold_count(experiment)
            found = HeldOut(
                f"{count}-fold",
                experiment.cross_validate(count, progress)[0],
                tree_command(request, cv=count),
            )
            self._folded = experiment, found
            return found

        jobs = self._lab.shell.jobs
        if experiment.test is not None:
            jobs.start("tree.score", on_test, self._scored, self._failed)
        elif not history.as_fitted or len(experiment.dataset) < 2:
            self.remark = "T picks rows to test this tree on"
        elif self._folded and self._folded[0] is experiment:
            self.held_out = self._folded[1]
        else:
            jobs.start("tree.score", on_folds, self._scored, self._failed)
        if "protected" in settings:
            jobs.start(
                "tree.gap", lambda _: headline(experiment, tree, settings), self._audited, lambda error: None
            )

    def summary(self) -> Text:
        if self.held_out is None:
            return line((self.remark, style.MUTED))
        score = self.held_out.score
        low, high = score.interval
        interval = f"({100 * low:.0f}–{100 * high:.0f})" if high - low > 0.03 else f"±{50 * (high - low):.1f}"
        figure = (percent(score.accuracy), style.KEY)
        return line(
            self.held_out.name,
            " ",
            figure,
            (f" {interval} baseline {score.baseline:.0%}", style.MUTED),
        )

    def lines(self, width: int) -> list[Text]:
        if self.held_out is None:
            return wrap((self.remark, style.MUTED), width)
        return score_lines(self.held_out.name, self.held_out.score, width)

    def command(self) -> str:
        return self.held_out.command if self.held_out else ""

    def compare(self, experiment: Experiment, request: Request) -> None:
        count = fold_count(experiment)

        def work(progress: Progress) -> dict[str, tuple[Score, float]]:
            results = {}
            for preset in PRESETS:
                with progress.part(preset):
                    results[preset] = experiment.with_params(preset=preset).cross_validate(count, progress)
            return results

        def show(results: dict[str, tuple[Score, float]]) -> None:
            command = "; ".join(
                tree_command(request.with_settings(preset=preset), cv=count) for preset in PRESETS
            )
            title = f"The presets on the same {count} folds"
            self._lab.ask(
                TextDialog(title, lambda width: _comparison(experiment, results, width), command=command)
            )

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


def _comparison(experiment: Experiment, results: dict[str, tuple[Score, float]], width: int) -> list[Text]:
    rows: list[list[Part]] = [
        [
            preset,
            (percent(score.accuracy), style.KEY),
            " to ".join(map(percent, score.interval)),
            f"{leaves:,.1f}",
        ]
        for preset, (score, leaves) in results.items()
    ]
    score = results["id3"][0]
    rows.append([(f"always '{score.commonest.label}'", style.MUTED), percent(score.baseline), "", "1.0"])
    lines = [
        *table(rows, "<>>>", header=("preset", "right", "95% interval", "mean leaves"), width=width),
        line(),
    ]
    lines += [
        each
        for name, preset in PRESETS.items()
        for each in wrap(line(name, (f": {preset.about}", style.MUTED)), width, 2)
    ]
    small = f"With under {AUTO_ROWS} rows, auto grows the id3 tree." * (len(experiment.dataset) < AUTO_ROWS)
    return [*lines, line(), *wrap((small, style.WARNING), width)]
