"""Saving, exporting and reopening the tree."""

from pathlib import Path
from typing import TYPE_CHECKING

from whyso.trees.export import exported
from whyso.trees.model import Model
from whyso.tui.share import save_as
from whyso.tui.widgets.dialogs import Choice, Chooser
from whyso.tui.widgets.picker import FilePicker
from whyso.workspace.history import History

if TYPE_CHECKING:
    from whyso.tui.labs.tree.lab import TreeLab

FORMS = {
    "rules": (".txt", "if and else, to read"),
    "python": (".py", "a module with predict(row)"),
    "sql": (".sql", "one CASE expression"),
    "dot": (".dot", "a drawing, for Graphviz"),
    "text": (".txt", "the indented tree"),
    "model": (".json", "for whyso predict, and to reopen here"),
}


def export(lab: "TreeLab", history: History) -> None:
    choices = [Choice(form, form, about) for form, (_, about) in FORMS.items()]
    lab.ask(Chooser("Export as", choices), lambda form: save(lab, history, form))


def save(lab: "TreeLab", history: History, form: str = "model") -> None:
    model = Model.of(history.experiment, history.tree)
    stem = Path(history.experiment.opened.request.title.split(" +")[0]).name.split(".")[0]
    content = model.dumps if form == "model" else lambda: "\n".join(exported(model, form)) + "\n"
    save_as(lab.shell, f"{stem}-tree{FORMS[form][0]}", content)


def reopen_model(lab: "TreeLab") -> None:
    picker = FilePicker(lab.shell.jobs, lab.NAME, title="Open a saved model", tests=True)
    lab.ask(picker, lambda pick: lab.trees.reopen(pick[1].files[0]))
