"""Choosing which columns hold the text, the rating and the group."""

from whyso.errors import UserError
from whyso.reading.request import Request
from whyso.tables.conditions import split_names
from whyso.text.corpus import Corpus
from whyso.tui.lab import Lab
from whyso.tui.widgets.dialogs import Choice, Chooser

ROLES = {"target": "rating", "group": "group", "text_column": "text"}  # by option


def choose_columns(lab: Lab, request: Request, corpus: Corpus) -> None:
    if not corpus.columns:
        raise UserError(f"{corpus.name} is not a table, so it has no columns to choose among")
    now = {
        "target": corpus.ratings.column if corpus.ratings else "",
        "group": corpus.groups.column if corpus.groups else "",
        "text_column": corpus.texts.name,
    }
    uses = {column: ROLES[option] for option, column in now.items()}

    def ask_column(option: str) -> None:
        names = [name for name in corpus.columns if name != corpus.texts.name or option == "text_column"]
        choices = [Choice(name, name, f"now the {uses[name]}" if name in uses else "") for name in names]
        choices += [Choice("", "(none)")] if option != "text_column" and now[option] else []
        start = names.index(now[option]) if now[option] in names else 0
        lab.ask(
            Chooser(f"Which column is the {ROLES[option]}?", choices, start=start),
            lambda it: assign(option, it),
        )

    def assign(option: str, column: str) -> None:
        freed = {other: None for other, name in now.items() if name == column}
        ignored = [name for name in split_names(request.options.ignore, corpus.columns) if name != column]
        ignored += [] if column else [now[option]]
        lab.open(request.with_options(**{**freed, option: column or None}, ignore=ignored))

    roles = [Choice(option, role, now[option] or "(none)") for option, role in ROLES.items()]
    lab.ask(Chooser("Change which column?", roles), ask_column)
