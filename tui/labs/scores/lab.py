"""The Scores lab: its panes, and its keys."""

from collections.abc import Callable
from functools import partial
from typing import Any

from textual import on
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Horizontal

from whyso.errors import UserError
from whyso.evaluation.curves import Curve, point_on
from whyso.evaluation.thresholds import USUAL_THRESHOLD, Costs, Thresholds
from whyso.reading.opening import OpenTable
from whyso.reading.request import Request
from whyso.scoring.comparison import Comparison, fold_count
from whyso.scoring.curves import REFITTED
from whyso.scoring.names import CURVES, LEARNERS, suits, usual_learners
from whyso.scoring.results import Failure, Result, first_result
from whyso.scoring.working import working_of
from whyso.tui.lab import stylesheet
from whyso.tui.labs.scores.export import report_maker, scores_maker
from whyso.tui.labs.scores.panes import Learners, Plot, ThresholdPane, WorkingDialog
from whyso.tui.labs.scores.runner import BY_HAND, Runner
from whyso.tui.labs.scores.threshold_controller import ThresholdController
from whyso.tui.share import save_as, save_report
from whyso.tui.table_lab import TARGET_KEY
from whyso.tui.tree_controller import TreeController
from whyso.tui.tree_editing_lab import CURE_KEY, TreeEditingLab
from whyso.tui.views import style
from whyso.tui.views.comparison_data import curves_csv
from whyso.tui.views.flags import tree_command, with_flags
from whyso.tui.views.threshold import show_costs
from whyso.tui.widgets.dialogs import Choice, Chooser
from whyso.tui.widgets.pane import Pane

CLASS_ACTIONS = ("slide", "costs", "cheapest", "apply", "undo_threshold")  # a number has none


class ScoresLab(TreeEditingLab):
    NAME = "scores"
    DEFAULT_CSS = stylesheet(__file__)
    MARKS = (
        ("±2.8", "The 95% interval of the score before it; on few rows, its two ends are given"),
        ("AUC", "The chance that a positive row is ranked above a negative one; 0.5 is guessing"),
        ("kappa", "How far the share right has come from guessing (0) towards perfect (1)"),
        ("Brier", "The squared error of the probabilities; lower is better"),
        ("p", "How often chance alone would make a difference this large"),
        ("recall", "The share of the positive rows that are found"),
        ("precision", "The share of the rows called positive that are"),
        ("chosen", "The share of all rows that are called positive"),
        ("●", "Where the threshold lies on the curve"),
    )
    BINDINGS = [
        Binding("enter", "working", "working", tooltip="Show its own working and its confusion matrix"),
        Binding("left,h", "slide(-1)", "threshold", tooltip="Move the threshold by 0.01", key_display="←→"),
        Binding("right,l", "slide(1)", show=False),
        Binding(
            "shift+left,H", "slide(-10)", "far", tooltip="Move it by 0.1", key_display="shift+←→", show=False
        ),
        Binding("shift+right,L", "slide(10)", show=False),
        Binding("P", "plot", "plot", tooltip="Choose the plot"),
        Binding("m", "method", "method", tooltip="Add or remove a learner, or choose the positive class"),
        Binding("T", "test", "test", tooltip="Choose folds, repeats, a hold-out, a file, time or groups"),
        Binding("e", "export", "export", tooltip="Export a report, or the scores or the plot as CSV"),
        TARGET_KEY,
        Binding("C", "costs", "costs", tooltip="Set the costs of the two mistakes", show=False),
        Binding(
            "B",
            "cheapest",
            "best",
            tooltip="Take the best threshold at these costs; on the tree's line, use it",
            show=False,
        ),
        Binding("Y", "apply", "use", tooltip="Yes, use this threshold in the tree and exports", show=False),
        Binding("u", "undo_threshold", "undo", tooltip="Go back to the threshold used before", show=False),
        CURE_KEY,
        Binding("escape", "stop", "stop", tooltip="Stop the work under way", show=False),
        Binding("v", "scores", "scores", tooltip="See the scores in full, or go on after esc", show=False),
    ]

    def compose(self) -> ComposeResult:
        self.learners, self.plot, self.threshold = Learners(), Plot(self.shell.ascii_only), ThresholdPane()
        self.trees = TreeController(self.shell, self.workspace, self.NAME, self._failed)
        self.runner = Runner(self, self._show, self._failed)
        self.learners.command = self._command
        self.plot.command = lambda: self._command(self._selected_name, curve=self._curve_name)
        self._chosen_plot = ""
        self._asked: object = None  # all that the present scores depend on
        self.deciding = ThresholdController(self, self.threshold)
        yield self.learners
        yield Horizontal(self.plot, self.threshold, id="below")

    def on_mount(self) -> None:
        self.workspace.listen("tree", self._follow)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return not (self._numeric and action in CLASS_ACTIONS)

    def shown(self) -> None:
        super().shown()
        if self.opened and self.opened.dataset:
            self.trees.ensure()
        self._follow()

    def table_changed(self, opened: OpenTable, request: Request) -> None:
        self._clear()
        self.deciding.reset()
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
        self.threshold.slide(hundredths)
        self._show_details()

    def action_plot(self) -> None:
        def choose(name: str) -> None:
            self._chosen_plot = name
            self._show_details()

        names = self._curve_names
        choices = [Choice(name, name, CURVES[name]) for name in names]
        self.ask(Chooser("Plot", choices, start=names.index(self._curve_name)), choose)

    def action_test(self) -> None:
        self.choose_test("Score on", folds=True, repeats=True)

    def action_method(self) -> None:
        if self.opened is None:
            return
        now, numeric = self._names(), self.opened.require_dataset().numeric
        known = LEARNERS | {name: "" for name in now if name not in LEARNERS}  # such as knn7

        def toggle(name: str) -> None:
            wanted = [each for each in known if (each in now) != (each == name)]
            self.apply_settings(learner=None if wanted == usual_learners(numeric) else wanted)

        offered = [name for name in known if name != "tree" and suits(name, numeric)]
        choices: list[Choice[Callable[[], None]]] = [
            Choice(partial(toggle, name), f"{'●' if name in now else '○'} {name}", known[name])
            for name in offered
        ]
        if not numeric:
            choices.append(Choice(self._choose_positive, "  positive", "the class that the plots are of"))
        self.ask(Chooser("Add or remove a learner", choices), lambda chosen: chosen())

    def action_costs(self) -> None:
        def use(costs: Costs) -> None:
            self.deciding.set_costs(costs)
            self._show_details()

        self._require_thresholds()
        self.ask(self.threshold.costs_prompt(), use)

    def action_cheapest(self) -> None:
        name = self._selected_name
        self.deciding.take_cheapest(self._require_thresholds(), name, is_tree=name in ("tree", BY_HAND))
        self._show_details()

    def action_apply(self) -> None:
        self._require_thresholds()
        self.deciding.apply()

    def action_undo_threshold(self) -> None:
        self.deciding.undo()

    def action_cure(self) -> None:
        self.require_grown()
        if self.runner.flattery is None:
            self.require_done("score")
        self.cure(self.runner.flattery or [])

    def action_export(self) -> None:
        self.require_grown()
        if not first_result(each.result for each in self.runner.scored.values()):
            self.require_done("score")
            raise UserError("there are no scores to export")
        self.require_done("curve")
        choices: list[Choice[Callable[[], None]]] = [
            Choice(self._save_report, "report", "at the threshold on screen, in HTML or Markdown"),
            Choice(self._save_scores, "scores", "a line for each learner, as CSV"),
            Choice(self._save_curve, "plot", "its numbers, as CSV"),
        ]
        self.ask(Chooser("Export as", choices), lambda export: export())

    def action_stop(self) -> None:
        self.runner.stop()
        self.cancel("working")
        self._show()

    def action_scores(self) -> None:
        if self.runner.interrupted:
            self.runner.resume()
        else:
            self.action_working()

    def _choose_positive(self) -> None:
        if self.opened and (labels := self.opened.require_dataset().target.labels):
            chooser = Chooser("Whose rate matters?", [Choice(label, label) for label in labels])
            self.ask(chooser, lambda label: self.apply_settings(positive=label))

    def _save_curve(self) -> None:
        if (curve := self.plot.curve) is None:
            raise UserError("there is no plot to save yet")
        content = partial(curves_csv, {self._selected_name: curve})
        save_as(self.shell, f"{self.trees.request.stem}-{self._curve_name}.csv", content)

    def _save_scores(self) -> None:
        content = scores_maker(self.runner, self._numeric)
        save_as(self.shell, f"{self.trees.request.stem}-scores.csv", content)

    def _save_report(self) -> None:
        runner, request, history = self.runner, self.trees.request, self.history
        names, plot = runner.expected, self._curve_name
        curves = {name: curve for name in names if (curve := runner.drawn(name, plot))}
        threshold = self.deciding.tried
        more: dict[str, Any] = {"curve": plot} if curves and plot in REFITTED else {}
        if threshold is not None:
            more["threshold"] = threshold
        if len(names) < len(runner.names):
            more["learner"] = [name for name in names if name != BY_HAND]
        make = report_maker(runner, names, threshold, curves, request, self._command(**more), history.now)
        save_report(self.shell, f"{request.stem}-scores.html", make)
        if len(runner.scored) < len(names):
            self.notify("The report will wait for the learners still to be scored, and so will quitting.")

    def _names(self) -> list[str]:
        asked = self.trees.request.settings.get("learner") or ()
        return [name for name in asked if suits(name, self._numeric)] or usual_learners(self._numeric)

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
    def _curve_names(self) -> list[str]:
        return [name for name in CURVES if name != "precision" or not self._numeric]

    @property
    def _curve_name(self) -> str:
        asked = self._chosen_plot or self.trees.request.settings.get("curve")
        dataset = self.opened.dataset if self.opened else None
        if not asked and dataset and dataset.numeric and [c.kind for c in dataset.attributes] == ["numeric"]:
            asked = "fit"  # then it shows the whole model
        return asked if asked in self._curve_names else self._curve_names[0]

    def _require_thresholds(self) -> Thresholds:
        self.require_grown()
        if (scored := self.runner.scored.get(self._selected_name)) is None:
            self.require_done("score")
        elif scored.thresholds:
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
        if self.runner.comparison is None or self.runner.comparison.experiment is not experiment:
            self.threshold.take(experiment.params)
        asked = experiment, by_hand, names, cv, repeats, self.deciding.costs
        if asked == self._asked:
            return
        self._asked = asked
        try:
            self.runner.start(Comparison.of(experiment, cv, repeats, self.deciding.costs), names, by_hand)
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
        runner = self.runner
        if runner.comparison:
            self.learners.present(
                runner.comparison, runner.entries(), runner.verdicts(), runner.flattery or []
            )
            self._show_details()

    @on(Pane.Highlighted, "#learners")
    def _show_details(self) -> None:
        scored, name = self.runner.scored.get(self._selected_name), self._curve_name
        self.threshold.display = not self._numeric and name not in REFITTED
        outcomes = self.threshold.present(scored)
        if scored is None:
            self.plot.explain("Plot", "")
        elif isinstance(result := scored.result, Failure):
            self.plot.explain("Plot", result.reason)
        elif isinstance(curve := self.runner.curve(result, name), Curve):
            marker = point_on(name, outcomes) if outcomes else None
            self.plot.draw(result.name, curve, self.runner.drawn("tree", name), marker)
        else:
            self.plot.explain(f"{name.capitalize()} · {result.name}", curve)

    def _command(self, learner: str | list[str] = "", **more: Any) -> str:
        """The command that repeats the scores of these learners, or of all."""
        if (comparison := self.runner.comparison) is None or learner == BY_HAND:
            return ""
        request, settings = self.trees.request, dict[str, Any]()
        if plan := comparison.plan:
            settings |= {"cv": plan.cv, "repeats": plan.repeats if plan.repeats > 1 else None}
        if learner or "learner" in request.settings:
            settings["learner"] = learner or self._names()
        if comparison.costs:
            settings["cost"] = show_costs(comparison.costs)
            if "cost" not in request.settings:  # then the costs did not set the threshold in use
                settings["threshold"] = request.settings.get("threshold", USUAL_THRESHOLD)
        return tree_command(request, "score", **settings | more)
