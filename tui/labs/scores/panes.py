"""The plot, the threshold beside it, and the dialog of a learner's working."""

from rich.text import Text
from textual.binding import Binding

from whyso.baselines.bayes import NaiveBayes
from whyso.evaluation.curves import Curve, Series
from whyso.scoring.results import Result
from whyso.scoring.working import Working
from whyso.tui.views import style
from whyso.tui.views.flags import with_flags
from whyso.tui.views.layout import hints
from whyso.tui.views.learner_working import working_lines
from whyso.tui.views.plot import plot_lines
from whyso.tui.views.safe import line
from whyso.tui.views.scores import score_lines
from whyso.tui.widgets.dialogs import TextDialog
from whyso.tui.widgets.pane import Pane


class Plot(Pane):
    def __init__(self, ascii_only: bool) -> None:
        super().__init__("Plot", cursor=False, id="plot")
        self._ascii_only = ascii_only
        self.curve: Curve | None = None
        self.set_status(hints(("v", "next plot"), ("s", "save")))

    def draw(
        self, learner: str, curve: Curve, beside: Series | None, marker: tuple[float, float] | None
    ) -> None:
        self.curve = curve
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
        keys = [("←→", "another row")] * isinstance(working.model, NaiveBayes)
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
