"""The Scores lab: its panes, and its keys."""

from dataclasses import replace
from functools import partial
from typing import Any

from textual import on
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Horizontal

from whyso.errors import UserError
from whyso.evaluation.curves import Curve, point_on
from whyso.evaluation.thresholds import Thresholds
from whyso.reading.opening import OpenTable
from whyso.reading.request import Request
from whyso.scoring.comparison import Comparison, fold_count
from whyso.scoring.curves import REFITTED
from whyso.scoring.names import CURVES, LEARNERS, suits, usual_learners
from whyso.scoring.results import Failure, Result
from whyso.scoring.working import working_of
from whyso.tui.lab import stylesheet
from whyso.tui.labs.scores.panes import Learners, Plot, ThresholdPane, WorkingDialog
from whyso.tui.labs.scores.runner import BY_HAND, Runner
from whyso.tui.reports.scores import scores_report
from whyso.tui.share import save_as, save_report
from whyso.tui.table_lab import TARGET_KEY
from whyso.tui.tree_controller import TreeController
from whyso.tui.tree_editing_lab import CURE_KEY, TreeEditingLab
from whyso.tui.views import style
from whyso.tui.views.comparison_data import curves_csv, records_csv, result_json
from whyso.tui.views.flags import tree_command, with_flags
from whyso.tui.views.score_sheet import ScoreSheet
from whyso.tui.widgets.dialogs import Choice, Chooser
from whyso.tui.widgets.pane import Pane

OF_CLASSES = ("slide", "costs", "cheapest", "apply", "positive")


class ScoresLab(TreeEditingLab):
    NAME = "scores"
    DEFAULT_CSS = stylesheet(__file__)
    BINDINGS = [
        Binding("enter", "working", "working", tooltip="Show its own working and its confusion matrix"),
        Binding("left,h", "slide(-1)", "threshold", tooltip="Move the threshold by 0.01", key_display="←→"),
        Binding("right,l", "slide(1)", show=False),
        Binding(
            "shift+left,H", "slide(-10)", "far", tooltip="Move it by 0.1", key_display="shift+←→", show=False
        ),
        Binding("shift+right,L", "slide(10)", show=False),
        Binding("v", "plot(1)", "plot", tooltip="Show the next plot"),
        Binding("V", "plot(-1)", "last plot", tooltip="Show the plot before", show=False),
        Binding("T", "test", "splits", tooltip="Choose folds, repeats, a hold-out, a file, time or groups"),
        Binding("m", "learners", "learners", tooltip="Add or remove a learner"),
        Binding("P", "positive", "class", tooltip="Choose the positive class, which the plots are of"),
        Binding("c", "costs", "costs", tooltip="Set the costs of the two mistakes", show=False),
        Binding(
            "b",
            "cheapest",
            "cheapest",
            tooltip="Take the cheapest threshold; on the tree's line, use it",
            show=False,
        ),
        Binding("a", "apply", "use", tooltip="Use this threshold in the tree and its exports", show=False),
        Binding("e", "export", "report", tooltip="Save a report of the scores, in HTML or Markdown"),
        CURE_KEY,
        TARGET_KEY,
        Binding("s", "save_curve", "save", tooltip="Save the plot's numbers as CSV", show=False),
        Binding("S", "save_scores", "save scores", tooltip="Save the scores as CSV", show=False),
        Binding("escape", "stop", "stop", tooltip="Stop the work under way", show=False),
        Binding("r", "resume", "go on", tooltip="Go on after esc", show=False),
    ]

    def compose(self) -> ComposeResult:
        self.learners, self.plot, self.decision = Learners(), Plot(self.shell.ascii_only), ThresholdPane()
        self.trees = TreeController(self.shell, self.workspace, self.NAME, self._failed)
        self.runner = Runner(self, self._show, self._failed)
        self.learners.command = self._command
        self.plot.command = lambda: self._command(self._selected_name, curve=self._curve_name)
        self._plot_place = 0
        self._asked: object = None
        yield self.learners
        yield Horizontal(self.plot, self.decision, id="below")

    def on_mount(self) -> None:
        self.workspace.listen("tree", self._follow)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return not (self._numeric and action in OF_CLASSES)

    def shown(self) -> None:
        super().shown()
        if self.opened and self.opened.dataset:
            self.trees.ensure()
        self._follow()

    def table_changed(self, opened: OpenTable, request: Request) -> None:
        self._clear()
        self.refresh_bindings()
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
        self.decision.slide(hundredths)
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
            self.decision.costs = costs
            self._show()

        self._require_thresholds()
        self.ask(self.decision.costs_prompt(), use)

    def action_cheapest(self) -> None:
        self.decision.threshold = self._require_thresholds().cheapest(self.decision.costs)
        self._show_details()
        if not self._two_classes:
            self.notify("That is the cheapest for this class against the rest; P chooses another.")
        elif self._selected_name in ("tree", BY_HAND):
            self.action_apply()
        else:
            self.notify(f"That is the cheapest for {self._selected_name}; the tree keeps its own.")

    def action_apply(self) -> None:
        self._require_thresholds()
        if not self._two_classes:
            raise UserError("a tree answers by a threshold only with two classes; t chooses another target")
        self.apply_settings(threshold=self.decision.threshold, cost=None)
        self.notify(f"The Tree lab, the model and the exports now use {self.decision.threshold:g}.")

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

    def action_export(self) -> None:
        runner, request, history, curve = (
            self.runner,
            self.trees.request,
            self.trees.history,
            self._curve_name,
        )
        results = [each.result for each in runner.scored.values()]
        if runner.comparison is None or history is None or not any(isinstance(it, Result) for it in results):
            raise UserError("there are no scores to report yet")
        if len(results) < len(runner.names) and self.running("score"):
            raise UserError("some learners are still being scored; wait, or esc stops at those that are done")
        sheet = ScoreSheet.of(runner.comparison, results, [*map(with_flags, runner.flattery or ())])
        curves = {name: each for name in runner.names if (each := runner.drawn(name, curve))}
        by_hand = {BY_HAND: history.now} if runner.by_hand else {}
        command = self._command(curve=curve if curves and curve in REFITTED else None)
        cut = self.decision.threshold, self.decision.costs
        make = partial(
            scores_report, request, replace(sheet, curves=curves), command, by_hand=by_hand, cut=cut
        )
        save_report(self.shell, f"{request.stem}-scores.html", make)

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
    def _two_classes(self) -> bool:
        return bool(self.opened and self.opened.dataset and len(self.opened.dataset.target.labels) == 2)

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
        raise UserError("this line has no probabilities to cut")

    def _follow(self) -> None:
        """Score again if the rows, the settings or the hand-grown tree have changed."""
        if (history := self.trees.history) is None or not self.display:
            return
        self.learners.name_tree(history.tree)
        experiment, settings, names = history.experiment, self.trees.request.settings, self._names()
        by_hand = history.tree if history.now.edited and not self.trees.busy else None
        cv = None if experiment.test else settings.get("cv") or fold_count(experiment)
        repeats = settings.get("repeats", 1) if cv or experiment.holdout else 1
        if (asked := (experiment, by_hand, names, cv, repeats)) == self._asked:
            return
        if self.runner.comparison is None or self.runner.comparison.experiment is not experiment:
            self.decision.take(experiment.params)
        self._asked = asked
        try:
            self.runner.start(Comparison.of(experiment, cv, repeats), names, by_hand)
        except UserError as error:
            self._failed(error)

    def _clear(self) -> None:
        self.runner.clear()
        self._asked = None
        self.learners.set_title("Scores")
        self.learners.name_tree(None)
        self.learners.say("")
        self._show_details()

    def _failed(self, error: UserError) -> None:
        self._clear()
        self.learners.say(f"{with_flags(error)}. T chooses other splits.", style.WARNING)

    def _show(self) -> None:
        if comparison := self.runner.comparison:
            runner, (alarm, miss) = self.runner, self.decision.costs
            costs = (alarm, miss) if alarm != miss and self._two_classes else None
            self.learners.present(
                comparison, runner.entries(), runner.verdicts(), runner.flattery or [], costs
            )
            self._show_details()

    @on(Pane.Highlighted, "#learners")
    def _show_details(self) -> None:
        scored, name = self.runner.scored.get(self._selected_name), self._curve_name
        self.decision.display = not self._numeric and name not in REFITTED
        outcomes = self.decision.present(scored)
        if scored is None:
            self.plot.explain("Plot", "")
        elif isinstance(result := scored.result, Failure):
            self.plot.explain("Plot", result.reason)
        elif isinstance(curve := self.runner.curve(result, name), Curve):
            marker = point_on(name, outcomes) if outcomes else None
            self.plot.draw(result.name, curve, self.runner.drawn("tree", name), marker)
        else:
            self.plot.explain(f"{name.capitalize()} · {result.name}", curve)

    def _command(self, learner: str = "", **more: Any) -> str:
        if (comparison := self.runner.comparison) is None or learner == BY_HAND:
            return ""
        plan, request = comparison.plan, self.trees.request
        splits = {"cv": plan.cv, "repeats": plan.repeats if plan.repeats > 1 else None} if plan else {}
        names = learner or (self._names() if "learner" in request.settings else None)
        return tree_command(request, "score", **splits, learner=names, **more)
