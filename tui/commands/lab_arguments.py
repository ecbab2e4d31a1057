"""The app's command line, read by the options of each lab's own command."""

import os
import pkgutil
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import click
from click.core import ParameterSource

from whyso.errors import UserError
from whyso.options import DECLARATIONS
from whyso.reading.request import Request
from whyso.text.methods import MODELS, TextParams
from whyso.trees.params import TreeParams
from whyso.tui.views.flags import flag
from whyso.workspace.session import SLOTS

# Where the options and the file leave a choice, the earlier lab opens.
COMMAND_OF_LAB = {
    "tree": "tree",
    "bias": "bias",
    "scores": "score",
    "data": "describe",
    "text": "sentiment",
    "ratings": "recommend",
}
# These are not for a lab.
OUTPUT_OPTIONS = ("format", "json", "save", "returns", "dialect", "all", "most_rated", "note")


@dataclass(frozen=True)
class Arguments:
    """A command line, as one lab takes it."""

    files: tuple[str, ...]
    tests: tuple[str, ...]
    settings: dict[str, Any]
    unused_flags: list[str]
    borrowed: int  # how many of the options belong to another lab that shares the table


def parse(words: Sequence[str], lab: str | None = None) -> dict[str, Arguments]:
    """The arguments of each lab that the options fit best. A flag such as --model differs between labs."""
    words = [_as_file(word) for word in words]
    found: dict[str, Arguments] = {}
    errors: list[click.UsageError | UserError] = []
    for each in [lab] if lab else COMMAND_OF_LAB:
        try:
            found[each] = _parse_for(each, words)
        except (click.UsageError, UserError) as error:
            errors.append(error)
    if not found:  # a lab that knows the option can say the most about it
        best = min(errors, key=lambda each: isinstance(each, click.NoSuchOption))
        raise UserError(best.format_message()) if isinstance(best, click.UsageError) else best
    fewest = min(each.borrowed for each in found.values())
    return {name: each for name, each in found.items() if each.borrowed == fewest}


def _as_file(word: str) -> str:
    """Click has already dropped the `--` that marks a word such as `-x.csv` as a file."""
    looks_like_flag = word.startswith("-") and word != "-"
    return f"./{word}" if looks_like_flag and os.path.lexists(word) else word


def _parse_for(lab: str, words: list[str]) -> Arguments:
    """The labs that share a table share its settings too, so each takes the others' options."""
    own = _options_of(lab)
    known: dict[str, click.Option] = {}
    for each in COMMAND_OF_LAB:
        if SLOTS[each] == SLOTS[lab]:
            known |= _options_of(each)
    known |= own

    command = click.Command(lab, params=[click.Argument(["files"], nargs=-1), *known.values()])
    context = command.make_context("whyso", [*words])
    given: dict[str, Any] = {}
    for name, option in known.items():
        if context.get_parameter_source(str(option.name)) is ParameterSource.COMMANDLINE:
            value = context.params[str(option.name)]
            given[name] = list(value) if isinstance(value, tuple) else value  # as the session's JSON holds it

    tests = tuple(given.get("test", ()))
    settings = {name: value for name, value in given.items() if name not in (*OUTPUT_OPTIONS, "test")}
    if SLOTS[lab] == "table" and "model" in settings:
        settings["model"] = _one_tree_model(settings["model"])
    _check(lab, settings, tests)
    unused_flags = [flag(name) for name in given if name in OUTPUT_OPTIONS]
    return Arguments(context.params["files"], tests, settings, unused_flags, len(given.keys() - own.keys()))


def _options_of(lab: str) -> dict[str, click.Option]:
    """The options of the lab's command, by the name of their setting. The reader's options are left out."""
    name = COMMAND_OF_LAB[lab]
    command: click.Command = pkgutil.resolve_name(f"whyso.tui.commands.{name}:{name}")
    return {
        option.opts[0].lstrip("-").replace("-", "_"): option
        for option in command.params
        if isinstance(option, click.Option) and option.name not in DECLARATIONS
    }


def _one_tree_model(given: str | list[str]) -> str:
    """`whyso score` takes many models or a folder of them, but the app shows one."""
    model, *more = [given] if isinstance(given, str) else given
    if more or Path(model).is_dir():
        raise UserError("the app opens one `model`; 'whyso score' marks many")
    if model in MODELS and not os.path.lexists(model):
        raise UserError(f"`model={model}` is for the Text lab")
    return model


def _check(lab: str, settings: dict[str, Any], tests: tuple[str, ...]) -> None:
    """Refuse what the lab's command would refuse before it reads anything."""
    Request((), tests=tests).check_holdout(settings.get("holdout"))
    if lab == "text":
        TextParams.of(settings.get("model"), settings.get("smoothing"))
    elif SLOTS[lab] == "table":
        TreeParams.of(settings)
