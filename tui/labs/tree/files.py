"""Saving and exporting the tree."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from whyso.progress import Progress
from whyso.reading.opening import OpenTable
from whyso.reading.request import Request
from whyso.scoring.scored_tree import ScoredTree
from whyso.trees.export import exported
from whyso.trees.export_options import CODE_FORMATS
from whyso.trees.model import Model
from whyso.trees.model_file import model_text
from whyso.trees.params import DECISION
from whyso.trees.sql_dialects import BY_NAME
from whyso.tui.lab import Lab
from whyso.tui.labs.tree.predictions import export_predictions
from whyso.tui.labs.tree.scoring import folds_for
from whyso.tui.reports import REPORT_FORMATS
from whyso.tui.reports.report import Report
from whyso.tui.reports.tree import model_name, save_first, tree_report
from whyso.tui.share import save_as, save_report
from whyso.tui.shell import Shell
from whyso.tui.views.flags import command_line, tree_command
from whyso.tui.widgets.dialogs import Choice, Chooser
from whyso.workspace.applied_model import AppliedModel
from whyso.workspace.edits import edit_json
from whyso.workspace.history import History
from whyso.workspace.model_scores import score_on_files
from whyso.workspace.tree_files import with_origin

FORMS = {
    "rules": (".txt", "if and else, to read"),
    "python": (".py", "a module with predict(row)"),
    "sql": (".sql", "one CASE expression"),
    "dot": (".dot", "a drawing, for Graphviz"),
    "text": (".txt", "the indented tree"),
    "model": (".json", "for whyso predict, and to reopen here"),
    "svg": (".svg", "a picture of the tree"),
    "html": (".html", "to send or print: picture, scores and working"),
    "markdown": (".md", "the same, in plain text"),
    "predictions": (".csv", "any table's rows, each with its prediction and rule"),
}
Reporter = Callable[[Progress], Report]


def model_maker(history: History, opened: OpenTable, request: Request) -> Callable[[Progress], Model]:
    """The present tree as a model, which a worker finishes, since it counts rows and checksums files."""
    edits = [*map(edit_json, history.now.edits)] if history.now.edited else []
    model = Model.of(history.experiment, history.tree, opened.schema, edits)
    return lambda progress: with_origin(model.counted_on(history.experiment.training), request)


def export(lab: Lab, model: Model, request: Request, make_report: Reporter) -> None:
    """Ask for a format and a file."""
    shell, stem = lab.shell, request.stem

    def chosen(form: str) -> None:
        if form in REPORT_FORMATS:
            save_report(shell, f"{stem}-tree{FORMS[form][0]}", make_report)
        elif form == "predictions":
            export_predictions(lab, model, request)
        elif form in CODE_FORMATS:
            shell.ask(Chooser("Code that gives", _code_choices(model, form)), lambda how: write(form, *how))
        else:
            write(form)

    write = partial(save, shell, model, stem)
    choices = [
        Choice(form, f"{form} report" if form in REPORT_FORMATS else form, about)
        for form, (_, about) in FORMS.items()
    ]
    shell.ask(Chooser("Export as", choices), chosen)


def save(
    shell: Shell,
    model: Model,
    stem: str,
    form: str = "model",
    returns: str | None = None,
    dialect: str | None = None,
) -> None:
    def content() -> str:
        if form == "model":
            return model_text(model)
        return "\n".join(exported(model, form, returns, dialect)) + "\n"

    save_as(shell, f"{stem}-tree{FORMS[form][0]}", content)


def reporter(history: History, request: Request, model: Model) -> Reporter:
    experiment, fitted = history.experiment, history.as_fitted
    cv = folds_for(history, request)

    def make(progress: Progress) -> Report:
        scored = ScoredTree.of(model, experiment, cv, progress)
        if fitted:
            return tree_report(request, scored, tree_command(request, cv=cv), progress, cv=cv)
        command = command_line(request, "tree", tests=True, model=model_name(request))
        return replace(tree_report(request, scored, command, progress), before_repeating=save_first(request))

    return make


def applied_reporter(applied: AppliedModel, request: Request) -> Reporter:
    def make(progress: Progress) -> Report:
        scored = ScoredTree(applied.model, None)
        if applied.score:
            scored = score_on_files(applied.model, request, progress)
        command = applied_command(applied, request)
        return tree_report(request, scored, command, progress, model=Path(applied.file))

    return make


def applied_command(applied: AppliedModel, request: Request, **more: Any) -> str:
    """The target goes unsaid, since the model names it."""
    decision = {name: getattr(applied.model.params, name) for name in DECISION}
    request = request.with_options(target=None, numeric=())
    return command_line(request, "tree", tests=True, model=applied.file, **decision, **more)


def _code_choices(model: Model, form: str) -> list[Choice[tuple[str, str | None]]]:
    """What to return and, for SQL, in which database."""
    tree = model.tree
    if tree.numeric:
        results = {"label": f"the predicted {model.target}"}
    else:
        of = "the predicted class" if tree.positive is None else f"'{tree.classes[tree.positive]}'"
        results = {"label": "the predicted class", "probability": f"of {of}"}
    results["segment"] = "the leaf's number"
    databases: dict[str | None, str] = {None: ""}
    if form == "sql":
        databases = {
            None if name == "sqlite" else name: f", in {each.title}" for name, each in BY_NAME.items()
        }
    return [
        Choice((returns, dialect), returns + where, about)
        for dialect, where in databases.items()
        for returns, about in results.items()
    ]
