"""The learners' lines, the plot, the threshold beside it, and the dialog of a learner's working."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from rich.text import Text
from textual.binding import Binding

from whyso.baselines.bayes import NaiveBayes
from whyso.evaluation.curves import Curve
from whyso.evaluation.measures import Score
from whyso.evaluation.thresholds import Outcomes
from whyso.scoring.comparison import Comparison
from whyso.scoring.flattery import Flattery
from whyso.scoring.results import Result, Verdict
from whyso.scoring.working import Working
from whyso.tables.numbers import show_number
from whyso.trees.params import TreeParams, costs_of
from whyso.trees.tree import Tree
from whyso.tui.labs.scores.runner import Scored
from whyso.tui.views import style
from whyso.tui.views.comparison import Entry, comparison_lines, plan_title, sample_note, threshold_lines
from whyso.tui.views.flags import with_flags
from whyso.tui.views.layout import hints, wrap
from whyso.tui.views.learner_working import working_lines
from whyso.tui.views.plot import plot_lines
from whyso.tui.views.safe import line
from whyso.tui.views.scores import flattery_lines, score_lines
from whyso.tui.widgets.dialogs import Prompt, TextDialog
from whyso.tui.widgets.pane import Pane


class Learners(Pane):
    def __init__(self) -> None:
        super().__init__("Scores", id="learners")
        self.name_tree(None)

    def name_tree(self, tree: Tree | None) -> None:
        """A reminder of which tree these scores are about, since it is drawn in another lab."""
        about = f" · the tree first splits on {tree.column(0).name}" if tree and len(tree) > 1 else ""
        self.set_status(hints(("enter", "working")), (about, style.MUTED))

    def present(
        self,
        comparison: Comparison,
        entries: Sequence[Entry],
        verdicts: Sequence[Verdict | None],
        flattery: Sequence[Flattery],
        costs: tuple[float, float] | None,
    ) -> None:
        entries = [
            replace(each, costs=costs) if costs and isinstance(each, Result) else each for each in entries
        ]

        def footer(width: int) -> list[Text]:
            note = sample_note(entries)
            notes = [*(wrap((note, style.MUTED), width) if note else ()), *flattery_lines(flattery, width)]
            self.styles.height = len(entries) + len(notes) + 3  # with the header and the frame
            return notes

        threshold = comparison.experiment.params.positive_from
        self.set_title(plan_title(comparison), "" if threshold is None else f" · threshold {threshold:.4g}")
        self.show(
            lambda width: comparison_lines(entries, verdicts, width)[1:],
            header=lambda width: comparison_lines(entries, verdicts, width)[:1],
            footer=footer,
            cursor=None,
        )


class ThresholdPane(Pane):
    """The threshold and the costs that are being tried. The tree has its own until one is applied."""

    def __init__(self) -> None:
        super().__init__("Threshold", cursor=False, id="threshold")
        self.threshold, self.costs, self._positive = 0.5, (1.0, 1.0), ""
        self.set_status(hints(("c", "costs"), ("b", "cheapest"), ("a", "use")))

    def take(self, params: TreeParams) -> None:
        self.threshold = 0.5 if params.positive_from is None else params.positive_from
        if params.cost:
            self.costs = costs_of(params.cost)

    def slide(self, hundredths: int) -> None:
        self.threshold = min(max(round(self.threshold * 100 + hundredths), 0), 100) / 100

    def costs_prompt(self) -> Prompt[tuple[float, float]]:
        hint = (
            f"Of wrongly saying '{self._positive}' (a false positive), "
            "and of missing it (a false negative), as in 1:9."
        )
        return Prompt(f"Costs (now {':'.join(map(show_number, self.costs))})", costs_of, hint=hint)

    def present(self, scored: Scored | None) -> Outcomes | None:
        """Show, and give, what the threshold makes of a learner's test rows."""
        form = ".2f" if round(self.threshold, 2) == self.threshold else "g"
        self.set_title("Threshold ", (f"◂ {self.threshold:{form}} ▸", style.KEY))
        score = scored.result.score if scored and isinstance(scored.result, Result) else None
        if not (scored and scored.thresholds and isinstance(score, Score)):
            self.say("")
            return None
        self._positive, outcomes = score.labels[score.positive], scored.thresholds.at(self.threshold)
        self.show(partial(threshold_lines, score, outcomes, self.costs))
        return outcomes


class Plot(Pane):
    def __init__(self, ascii_only: bool) -> None:
        super().__init__("Plot", cursor=False, id="plot")
        self._ascii_only = ascii_only
        self.curve: Curve | None = None
        self.set_status(hints(("v", "next plot"), ("s", "save")))

    def draw(
        self, learner: str, curve: Curve, trees: Curve | None, marker: tuple[float, float] | None
    ) -> None:
        """The tree's curve stays beside another learner's, if it has been drawn."""
        self.curve, beside = curve, None
        if trees and learner != "tree" and curve.kind == "line":
            curve = replace(curve, held_out=replace(curve.held_out, name=learner))
            beside = replace(trees.held_out, name="tree")
        self.set_title(curve.title, (f" · {learner}", style.MUTED))
        self.show(
            lambda width: plot_lines(
                curve, width, self.size.height, ascii_only=self._ascii_only, beside=beside, marker=marker
            )
        )

    def explain(self, title: str, message: str) -> None:
        """In place of a curve."""
        self.curve = None
        self.set_title(title)
        self.say(with_flags(message))


class WorkingDialog(TextDialog):
    BINDINGS = [Binding("left,h", "row(-1)"), Binding("right,l", "row(1)")]

    def __init__(self, result: Result, working: Working, plan: str, command: str) -> None:
        self._result, self._working, self._plan, self._place = result, working, plan, 0
        keys = [("←→", "another row")] if isinstance(working.model, NaiveBayes) else []
        super().__init__(result.name, self._all_lines, *keys, command=command)

    def action_row(self, step: int) -> None:
        self._place = (self._place + step) % len(self._working.examples)
        self.pane.relayout()

    def _all_lines(self, width: int) -> list[Text]:
        """A tree is in its own lab, so its scores come first."""
        result = self._result
        scores = score_lines(self._plan, result.score, width, result.interval)
        working = working_lines(self._working, width, self._place)
        return [*working, line(), *scores] if result.leaves is None else [*scores, line(), *working]
