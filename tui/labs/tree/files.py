"""Saving and exporting the tree."""

from functools import partial

from whyso.trees.export import exported
from whyso.trees.export_options import CODE_FORMATS
from whyso.trees.model import Model
from whyso.trees.model_file import model_text
from whyso.trees.sql_dialects import BY_NAME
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
    def chosen(form: str) -> None:
        if form in CODE_FORMATS:
            shell.ask(Chooser("Code that gives", _code_choices(model, form)), lambda how: write(form, *how))
        else:
            write(form)

    write = partial(save, shell, model, stem)
    shell.ask(Chooser("Export as", [Choice(form, form, about) for form, (_, about) in FORMS.items()]), chosen)


def save(
    shell: Shell,
    model: Model,
    stem: str,
    form: str = "model",
    returns: str | None = None,
    dialect: str | None = None,
) -> None:
    def content() -> str:
        return (
            model_text(model)
            if form == "model"
            else "\n".join(exported(model, form, returns, dialect)) + "\n"
        )

    save_as(shell, f"{stem}-tree{FORMS[form][0]}", content)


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
