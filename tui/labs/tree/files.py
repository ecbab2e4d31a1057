"""Saving and exporting the tree."""

from whyso.trees.export import exported
from whyso.trees.model import Model
from whyso.tui.share import save_as
from whyso.tui.shell import Shell
from whyso.tui.widgets.dialogs import Choice, Chooser

FORMS = {
    "rules": (".txt", "if and else, to read"),
    "python": (".py", "a module with predict(row)"),
    "sql": (".sql", "one CASE expression"),
    "dot": (".dot", "a drawing, for Graphviz"),
    "text": (".txt", "the indented tree"),
    "model": (".json", "for whyso predict, and to reopen here"),
}


def export(shell: Shell, model: Model, stem: str) -> None:
    choices = [Choice(form, form, about) for form, (_, about) in FORMS.items()]
    shell.ask(Chooser("Export as", choices), lambda form: save(shell, model, stem, form))


def save(shell: Shell, model: Model, stem: str, form: str = "model") -> None:
    content = model.dumps if form == "model" else lambda: "\n".join(exported(model, form)) + "\n"
    save_as(shell, f"{stem}-tree{FORMS[form][0]}", content)
