"""The Scores lab: its panes, and its keys."""

from dataclasses import replace
from functools import partial
from typing import Any

from rich.text import Text
from textual import on
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Horizontal

from whyso.errors import UserError
from whyso.evaluation.curves import Curve, point_on
from whyso.evaluation.measures import Score
from whyso.evaluation.thresholds import Thresholds
from whyso.reading.opening import OpenTable
from whyso.reading.request import Request
from whyso.scoring.comparison import Comparison, fold_count
from whyso.scoring.curves import REFITTED
from whyso.scoring.names import CURVES, LEARNERS, suits, usual_learners
from whyso.scoring.results import Result
from whyso.scoring.working import working_of
from whyso.tables.numbers import show_number
from whyso.trees.params import TreeParams
from whyso.tui.lab import stylesheet
from whyso.tui.labs.scores.panes import Plot, WorkingDialog
from whyso.tui.labs.scores.runner import BY_HAND, Runner
from whyso.tui.share import save_as
from whyso.tui.table_lab import TARGET_KEY
from whyso.tui.tree_controller import TreeController
from whyso.tui.tree_editing_lab import CURE_KEY, TreeEditingLab
from whyso.tui.views import style
from whyso.tui.views.comparison import comparison_lines, plan_title, sample_note, threshold_lines
from whyso.tui.views.comparison_data import curves_csv, records_csv, result_json
from whyso.tui.views.flags import tree_command, with_flags
from whyso.tui.views.layout import hints, wrap
from whyso.tui.views.scores import flattery_lines
from whyso.tui.widgets.dialogs import Choice, Chooser, Prompt
from whyso.tui.widgets.pane import Pane


class ScoresLab(TreeEditingLab):
    NAME = "scores"
    DEFAULT_CSS = stylesheet(__file__)
    BINDINGS = [
        Binding(
            "enter", "working", "working", tooltip="Show this learner's own working and its confusion matrix"
        ),
        Binding("left,h", "slide(-1)", "threshold", tooltip="Move the threshold by 0.01", key_display="←→"),
        Binding("right,l", "slide(1)", show=False),
        Binding(
            "shift+left,H", "slide(-10)", "far", tooltip="Move it by 0.1", key_display="shift+←→", show=False
        ),
        Binding("shift+right,L", "slide(10)", show=False),
        Binding("v", "plot(1)", "plot", tooltip="Show the next plot"),
        Binding("V", "plot(-1)", "last plot", tooltip="Show the plot before", show=False),
        Binding(
            "T", "test", "splits", tooltip="Choose folds, repeats, a hold-out, a test file, time or groups"
        ),
        Binding("m", "learners", "learners", tooltip="Add or remove a learner"),
        Binding("c", "costs", "costs", tooltip="Set the costs of the two mistakes", show=False),
        Binding(
            "b",
            "cheapest",
            "cheapest",
            tooltip="Take the cheapest threshold; on the tree's line, use it",
            show=False,
        ),
        Binding(
            "a",
            "apply",
            "use",
            tooltip="Use this threshold in the Tree lab, the model and the exports",
            show=False,
        ),
        Binding("P", "positive", "positive", tooltip="Choose the positive class", show=False),
        CURE_KEY,
        TARGET_KEY,
        Binding("s", "save_curve", "save", tooltip="Save the plot's numbers as CSV", show=False),
        Binding("S", "save_scores", "save scores", tooltip="Save the scores as CSV", show=False),
        Binding("escape", "stop", "stop", tooltip="Stop the work under way", show=False),
        Binding("r", "resume", "go on", tooltip="Go on after esc", show=False),
    ]

    def compose(self) -> ComposeResult:
        self.learners, self.plot = Pane("Scores", id="learners"), Plot(self.shell.ascii_only)
        self.decision = Pane("Threshold", cursor=False, id="threshold")
        self.trees = TreeController(self.shell, self.workspace, self.NAME, self._failed)
        self.runner = Runner(self, self._show, self._failed)
        self.learners.set_status(hints(("enter", "working")))
        self.learners.command = self._command
        self.plot.command = lambda: self._command(self._selected_name, curve=self._curve_name)
        self.decision.set_status(hints(("c", "costs"), ("b", "cheapest"), ("a", "use")))
        self.threshold, self.costs, self._plot_place = 0.5, (1.0, 1.0), 0
        self._asked: object = None
        yield self.learners
        yield Horizontal(self.plot, self.decision, id="below")

    def on_mount(self) -> None:
        self.workspace.listen("tree", self._follow)

    def shown(self) -> None:
        super().shown()
        if self.opened and self.opened.dataset:
            self.trees.ensure()
        self._follow()

    def table_changed(self, opened: OpenTable, request: Request) -> None:
        self._clear()
        if opened.problem:
            self.learners.say(f"{with_flags(opened.problem)}. Press t to choose the target.", style.WARNING)
        else:
            self.drop_misfits(opened.require_dataset(), request)
            self.trees.ensure()

    def apply_settings(self, **changes: Any) -> None:
        super().apply_settings(**changes)
        self._follow()

    @on(Pane.Selected, "#learners")
    def action_working(self) -> None:
        if (result := self._selected) is None or (comparison := self.runner.comparison) is None:
            return
        tree = self.runner.by_hand if result.name == BY_HAND else None
        command = self._command(result.name, format="working")
        self.run(
            "working",
            lambda progress: working_of(result.name, comparison, progress, tree),
            lambda working: self.ask(WorkingDialog(result, working, str(comparison), command)),
        )

    def action_slide(self, hundredths: int) -> None:
        self.threshold = min(max(round(self.threshold * 100 + hundredths), 0), 100) / 100
        self._show_details()

    def action_plot(self, step: int) -> None:
        self._plot_place += step
        self._show_details()

    def action_test(self) -> None:
        self.choose_test("Score on", folds=True, repeats=True)

    def action_learners(self) -> None:
        if self.opened is None:
            return
        now, numeric = self._names(), self.opened.require_dataset().numeric

        def toggle(name: str) -> None:
            wanted = [each for each in LEARNERS if (each in now) != (each == name)]
            self.apply_settings(learner=None if wanted == usual_learners(numeric) else wanted)

        offered = [name for name in LEARNERS if name != "tree" and suits(name, numeric)]
        choices = [Choice(name, f"{'●' if name in now else '○'} {name}", LEARNERS[name]) for name in offered]
        self.ask(Chooser("Add or remove a learner", choices), toggle)

    def action_costs(self) -> None:
        def use(costs: tuple[float, float]) -> None:
            self.costs = costs
            self._show_details()

        self._require_thresholds()
        hint = "Of a false positive and a false negative, as 1:9."
        now = ":".join(map(show_number, self.costs))
        self.ask(Prompt(f"Costs (now {now})", _costs, hint=hint), use)

    def action_cheapest(self) -> None:
        self.threshold = self._require_thresholds().cheapest(self.costs)
        self._show_details()
        if self._selected_name in ("tree", BY_HAND):
            self.action_apply()
        else:
            self.notify(f"That is the cheapest for {self._selected_name}; the tree keeps its own.")

    def action_apply(self) -> None:
        self._require_thresholds()
        if self.opened and len(self.opened.require_dataset().target.labels) != 2:
            raise UserError("a tree answers by a threshold only with two classes; t chooses another target")
        self.apply_settings(threshold=self.threshold, cost=None)
        self.notify(f"The Tree lab, the model and the exports now use {self.threshold:g}.")

    def action_positive(self) -> None:
        if self.opened and (labels := self.opened.require_dataset().target.labels):
            chooser = Chooser("Whose rate matters?", [Choice(label, label) for label in labels])
            self.ask(chooser, lambda label: self.apply_settings(positive=label))

    def action_cure(self) -> None:
        self.cure(self.runner.flattery or [])

    def action_save_curve(self) -> None:
        if (curve := self.plot.curve) is None:
            raise UserError("there is no plot to save yet")
        content = partial(curves_csv, {self._selected_name: curve})
        save_as(self.shell, f"{self.trees.request.stem}-{self._curve_name}.csv", content)

    def action_save_scores(self) -> None:
        if not (scored := [*self.runner.scored.values()]):
            raise UserError("there are no scores to save yet")
        numeric = self._numeric
        save_as(
            self.shell,
            f"{self.trees.request.stem}-scores.csv",
            lambda: records_csv([result_json(each.result, each.verdict, numeric) for each in scored]),
        )

    def action_stop(self) -> None:
        self.runner.stop()
        self.cancel("working")
        self._show()

    def action_resume(self) -> None:
        self.runner.resume()

    def _names(self) -> list[str]:
        asked = self.trees.request.settings.get("learner") or ()
        fitting = [name for name in asked if name in LEARNERS and suits(name, self._numeric)]
        return fitting or usual_learners(self._numeric)

    @property
    def _numeric(self) -> bool:
        return bool(self.opened and self.opened.dataset and self.opened.dataset.numeric)

    @property
    def _selected_name(self) -> str:
        names = self.runner.names
        return names[min(self.learners.cursor, len(names) - 1)] if names else ""

    @property
    def _selected(self) -> Result | None:
        scored = self.runner.scored.get(self._selected_name)
        return scored.result if scored and isinstance(scored.result, Result) else None

    @property
    def _curve_name(self) -> str:
        names = [name for name in CURVES if name != "precision" or not self._numeric]
        asked = self.trees.request.settings.get("curve")
        first = names.index(asked) if asked in names else 0
        return names[(first + self._plot_place) % len(names)]

    def _require_thresholds(self) -> Thresholds:
        if (scored := self.runner.scored.get(self._selected_name)) and scored.thresholds:
            return scored.thresholds
        raise UserError(
            "a threshold is for classes" if self._numeric else "this line has no probabilities to cut"
        )

    def _follow(self) -> None:
        """Score again if the rows, the settings or the hand-grown tree have changed."""
        if (history := self.trees.history) is None or not self.display:
            return
        experiment, settings, names = history.experiment, self.trees.request.settings, self._names()
        by_hand = history.tree if history.now.edited and not self.trees.busy else None
        cv = None if experiment.test else settings.get("cv") or fold_count(experiment)
        repeats = settings.get("repeats", 1) if cv or experiment.holdout else 1
        if (asked := (experiment, by_hand, names, cv, repeats)) == self._asked:
            return
        if self.runner.comparison is None or self.runner.comparison.experiment is not experiment:
            threshold, cost = experiment.params.positive_from, experiment.params.cost
            self.threshold, self.costs = (
                0.5 if threshold is None else threshold,
                _costs(cost) if cost else self.costs,
            )
        self._asked = asked
        try:
            self.runner.start(Comparison.of(experiment, cv, repeats), names, by_hand)
        except UserError as error:
            self._failed(error)

    def _clear(self) -> None:
        self.runner.clear()
        self._asked = None
        self.learners.set_title("Scores")
        self.learners.say("")
        self._show_details()

    def _failed(self, error: UserError) -> None:
        self._clear()
        self.learners.say(f"{with_flags(error)}. T chooses other splits.", style.WARNING)

    def _show(self) -> None:
        if (comparison := self.runner.comparison) is None:
            return
        entries, verdicts, flattery = (
            self.runner.entries(),
            self.runner.verdicts(),
            self.runner.flattery or [],
        )

        def footer(width: int) -> list[Text]:
            note = sample_note(entries)
            notes = [*(wrap((note, style.MUTED), width) if note else ()), *flattery_lines(flattery, width)]
            self.learners.styles.height = len(entries) + len(notes) + 3
            return notes

        threshold = comparison.experiment.params.positive_from
        self.learners.set_title(
            plan_title(comparison), "" if threshold is None else f" · threshold {threshold:.3g}"
        )
        self.learners.show(
            lambda width: comparison_lines(entries, verdicts, width)[1:],
            header=lambda width: comparison_lines(entries, verdicts, width)[:1],
            footer=footer,
            cursor=None,
        )
        self._show_details()

    @on(Pane.Highlighted, "#learners")
    def _show_details(self) -> None:
        result, name, marker = self._selected, self._curve_name, None
        thresholds = result and self.runner.scored[result.name].thresholds
        self.decision.display = not self._numeric and name not in REFITTED
        self.decision.set_title(
            "Threshold ",
            (
                f"◂ {self.threshold:{'.2f' if round(self.threshold, 2) == self.threshold else 'g'}} ▸",
                style.KEY,
            ),
        )
        if result and thresholds and isinstance(result.score, Score):
            outcomes = thresholds.at(self.threshold)
            marker = point_on(name, outcomes)
            self.decision.show(partial(threshold_lines, result.score, outcomes, self.costs))
        else:
            self.decision.say("")
        if result is None:
            failure = self.runner.scored.get(self._selected_name)
            self.plot.explain("Plot", getattr(failure and failure.result, "reason", ""))
        elif isinstance(curve := self.runner.curve(result, name), Curve):
            self._draw(result.name, curve, marker)
        else:
            self.plot.explain(f"{name.capitalize()} · {result.name}", curve)

    def _draw(self, learner: str, curve: Curve, marker: tuple[float, float] | None) -> None:
        """The tree's curve stays beside another learner's, if it has been drawn."""
        trees = self.runner.drawn("tree", self._curve_name)
        if trees and learner != "tree" and curve.kind == "line":
            curve = replace(curve, held_out=replace(curve.held_out, name=learner))
            self.plot.draw(learner, curve, replace(trees.held_out, name="tree"), marker)
        else:
            self.plot.draw(learner, curve, None, marker)

    def _command(self, learner: str = "", **more: Any) -> str:
        if (comparison := self.runner.comparison) is None or learner == BY_HAND:
            return ""
        plan, request = comparison.plan, self.trees.request
        splits = {"cv": plan.cv, "repeats": plan.repeats if plan.repeats > 1 else None} if plan else {}
        names = learner or (self._names() if "learner" in request.settings else None)
        return tree_command(request, "score", **splits, learner=names, **more)


def _costs(typed: str) -> tuple[float, float]:
    TreeParams(cost=typed)  # which says what is wrong with them
    false_positive, false_negative = map(float, typed.split(":"))
    return false_positive, false_negative
