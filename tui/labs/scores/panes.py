"""The learners' lines, the plot, the threshold beside it, and the dialog of a learner's working."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from rich.text import Text
from textual.binding import Binding

from whyso.baselines.bayes import NaiveBayes
from whyso.baselines.neighbours import Neighbours
from whyso.evaluation.curves import Curve
from whyso.evaluation.measures import Score
from whyso.evaluation.thresholds import EQUAL_COSTS, USUAL_THRESHOLD, Costs, Outcomes
from whyso.scoring.comparison import Comparison
from whyso.scoring.flattery import Flattery
from whyso.scoring.results import Result, Verdict
from whyso.scoring.working import Working
from whyso.trees.params import TreeParams, costs_of
from whyso.trees.tree import Tree
from whyso.tui.labs.scores.runner import Scored
from whyso.tui.views import style
from whyso.tui.views.comparison import Entry, comparison_lines, plan_title, result_lines, sample_note
from whyso.tui.views.flags import with_flags
from whyso.tui.views.layout import hints, wrap
from whyso.tui.views.learner_working import working_lines
from whyso.tui.views.plot import plot_lines
from whyso.tui.views.safe import line
from whyso.tui.views.scores import flattery_lines
from whyso.tui.views.threshold import show_costs, threshold_lines
from whyso.tui.widgets.dialogs import Prompt, TextDialog
from whyso.tui.widgets.pane import Pane

HEADER_AND_FRAME = 3  # lines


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
    ) -> None:
        """The pane is as tall as its lines."""

        def footer(width: int) -> list[Text]:
            note = sample_note(entries)
            notes = [*(wrap((note, style.MUTED), width) if note else ()), *flattery_lines(flattery, width)]
            self.styles.height = len(entries) + len(notes) + HEADER_AND_FRAME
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
    """The threshold that is being tried. The learners' lines and the tree keep theirs until it is applied."""

    def __init__(self) -> None:
        super().__init__("Threshold", cursor=False, id="threshold")
        self.tried: float | None = None  # `None` while it is the one in use
        self.costs = EQUAL_COSTS
        self._in_use, self._positive = USUAL_THRESHOLD, ""
        self.set_status(hints(("C", "costs"), ("B", "best"), ("Y", "use")))

    @property
    def value(self) -> float:
        return self._in_use if self.tried is None else self.tried

    def take(self, params: TreeParams) -> None:
        self.tried = None
        self._in_use = USUAL_THRESHOLD if params.positive_from is None else params.positive_from
        if params.cost:
            self.costs = costs_of(params.cost)

    def slide(self, hundredths: int) -> None:
        moved = min(max(round(self.value * 100 + hundredths), 0), 100) / 100
        self.tried = None if moved == self._in_use else moved

    def costs_prompt(self) -> Prompt[Costs]:
        hint = (
            f"The cost of wrongly saying '{self._positive}' (a false positive), "
            "and that of missing it (a false negative), as in 1:9."
        )
        return Prompt(f"Costs (now {show_costs(self.costs)})", costs_of, hint=hint)

    def present(self, scored: Scored | None) -> Outcomes | None:
        """Show, and give, what the threshold makes of a learner's test rows."""
        score = scored.result.score if scored and isinstance(scored.result, Result) else None
        shown = f"{self.value:{'.2f' if round(self.value, 2) == self.value else '.4g'}}"
        if isinstance(score, Score) and len(score.labels) > 2 and self.tried is None:
            shown = "none"  # the likeliest class wins
        self.set_title("Threshold ", (f"◂ {shown} ▸", style.KEY))
        if not (scored and scored.thresholds and isinstance(score, Score)):
            self.say("")
            return None
        # Until it is moved, the learner's own answers are shown, since each breaks ties in its own way.
        outcomes = Outcomes.of(score) if self.tried is None else scored.thresholds.at(self.tried)
        self._positive = score.labels[score.positive]
        self.show(partial(threshold_lines, score, outcomes, self.costs))
        return outcomes


class Plot(Pane):
    def __init__(self, ascii_only: bool) -> None:
        super().__init__("Plot", cursor=False, id="plot")
        self._ascii_only = ascii_only
        self.curve: Curve | None = None
        self.set_status(hints(("P", "plot"), ("e", "export")))

    def draw(
        self, learner: str, curve: Curve, of_tree: Curve | None, marker: tuple[float, float] | None
    ) -> None:
        """The tree's curve stays beside another learner's, if it has been drawn."""
        self.curve, beside = curve, None
        if of_tree and learner != "tree" and curve.kind == "line":
            curve = replace(curve, held_out=replace(curve.held_out, name=learner))
            beside = replace(of_tree.held_out, name="tree")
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
        keys = [("←→", "another row")] if isinstance(working.model, NaiveBayes | Neighbours) else []
        super().__init__(result.name, self._all_lines, *keys, command=command)

    def action_row(self, step: int) -> None:
        self._place = (self._place + step) % len(self._working.examples)
        self._lines.cache_clear()
        self.pane.relayout()

    def _all_lines(self, width: int) -> list[Text]:
        """A tree can be seen in its own lab, so here its scores come first."""
        result = self._result
        scores = result_lines(self._plan, result, width)
        working = working_lines(self._working, width, self._place)
        return [*working, line(), *scores] if result.leaves is None else [*scores, line(), *working]
