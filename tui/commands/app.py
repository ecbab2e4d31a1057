"""`whyso` with no command."""

import gc
import os
import pkgutil
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import click
from click.core import ParameterSource

from whyso.errors import UserError
from whyso.options import DECLARATIONS, Options
from whyso.reading.request import Request
from whyso.reading.sources import standard_input
from whyso.text.methods import MODELS, TextParams
from whyso.trees.params import TreeParams
from whyso.tui.commands import declare, output
from whyso.tui.views.flags import flag
from whyso.workspace.session import SLOTS, Session, last_session
from whyso.workspace.workspace import Workspace

# Whose options each lab takes. Where the options and the file leave a choice, the earlier lab opens.
COMMAND_OF = {
    "tree": "tree",
    "bias": "bias",
    "scores": "score",
    "data": "describe",
    "text": "sentiment",
    "ratings": "recommend",
}
OF_OUTPUT = ("format", "json", "save", "returns", "dialect", "all")  # nothing in a lab stands for these


@dataclass(frozen=True)
class Arguments:
    """A command line, as one lab takes it."""

    files: tuple[str, ...]
    tests: tuple[str, ...]
    settings: dict[str, Any]
    unused: list[str]  # flags
    foreign: int  # how many of the options are those of another lab of the same table


@declare.command("app", example="whyso loans.csv --preset c45 --holdout 0.3 --seed 1")
@click.argument("words", nargs=-1, type=click.UNPROCESSED, metavar="[FILE...]")
@click.option("--lab", type=click.Choice([*SLOTS]), help="The lab to open.")
@declare.seed_option
@click.option("--resume", is_flag=True, help="Open the app as it was last left.")
def app(words: tuple[str, ...], options: Options, lab: str | None, seed: int | None, resume: bool) -> None:
    """Open the labs. This is what plain `whyso [FILE...]` does.

    It also takes every option of the lab's command: describe, tree, bias, sentiment, recommend or score.
    A saved tree, as --model MODEL or as the only FILE, opens with the data that it names.
    """
    by_lab = parse([*words, *([] if seed is None else ["--seed", str(seed)])], lab)
    piped = any("-" in each.files for each in by_lab.values())
    if not sys.stdout.isatty() or not (sys.stdin.isatty() or piped):
        raise UserError(
            "the app needs a terminal; without one, use a command such as "
            "'whyso tree FILE', 'whyso sentiment FILE' or 'whyso recommend FILE' (see whyso --help)"
        )
    if piped:
        standard_input()
        os.dup2(os.open(os.ttyname(sys.stdout.fileno()), os.O_RDWR), 0)  # the keyboard takes the pipe's place
    session = (last_session() if resume else None) or Session()
    unplaced = begin(session, by_lab, options)

    for name in ("COLUMNS", "LINES"):  # Textual would believe these over the terminal, and never resize
        os.environ.pop(name, None)

    gc.set_threshold(100_000)  # a rarer collection would be a longer pause between keys
    sys.setswitchinterval(0.001)  # a worker running Python hands the interpreter back sooner

    from whyso.tui.app import WhysoApp

    application = WhysoApp(session, unplaced=unplaced, ascii_only=output.ascii_only)
    if unused := next(iter(by_lab.values())).unused:
        application.notify(f"The app prints nothing, so it left out {' '.join(unused)}.", severity="warning")
    application.run()
    output.note(*application.losses, prefix="whyso")
    if status := application.return_code or 2 * bool(application.losses):
        raise click.exceptions.Exit(status)


app.ignore_unknown_options = True


def parse(words: Sequence[str], lab: str | None = None) -> dict[str, Arguments]:
    """For each lab that the options fit best. One flag, such as --model, may mean another thing in each."""
    # The `--` that made such a word a file has gone.
    words = [
        f"./{word}" if word != "-" and word[:1] == "-" and os.path.lexists(word) else word for word in words
    ]
    found, errors = {}, list[click.UsageError | UserError]()
    for each in [lab] if lab else COMMAND_OF:
        try:
            found[each] = _parse_for(each, words)
        except (click.UsageError, UserError) as error:
            errors.append(error)
    if not found:  # a lab that knows the option can say the most about it
        best = min(errors, key=lambda each: isinstance(each, click.NoSuchOption))
        raise UserError(best.format_message()) if isinstance(best, click.UsageError) else best
    fewest = min(each.foreign for each in found.values())
    return {name: each for name, each in found.items() if each.foreign == fewest}


def begin(session: Session, by_lab: dict[str, Arguments], options: Options) -> dict[str, Request]:
    """Set the session's lab. If the files or a model must be looked at first, give each lab's request."""
    session.lab = session.lab if session.lab in by_lab else next(iter(by_lab))
    asked = by_lab[session.lab]
    if asked.files or (SLOTS[session.lab] == "table" and "model" in asked.settings):
        return {lab: Request.of(it.files, options, it.tests, **it.settings) for lab, it in by_lab.items()}
    if options.given() or asked.tests or asked.settings:  # they change what is resumed, or the lab's sample
        base = Workspace(session).request(session.lab)
        tests = asked.tests or (() if "holdout" in asked.settings else base.tests)
        session.requests[SLOTS[session.lab]] = Request.of(
            base.files, base.options.changed(options.given()), tests, **{**base.settings, **asked.settings}
        )
    return {}


def _parse_for(lab: str, words: list[str]) -> Arguments:
    """The labs that share a table share its settings too, so each takes the others' options."""
    own = _options_of(lab)
    known = {
        name: it for each in COMMAND_OF if SLOTS[each] == SLOTS[lab] for name, it in _options_of(each).items()
    }
    known |= own
    files = click.Argument(["files"], nargs=-1)
    context = click.Command(lab, params=[files, *known.values()]).make_context("whyso", [*words])
    given = {
        name: list(value) if isinstance(value := context.params[str(option.name)], tuple) else value
        for name, option in known.items()
        if context.get_parameter_source(str(option.name)) is ParameterSource.COMMANDLINE
    }
    settings = {name: value for name, value in given.items() if name not in (*OF_OUTPUT, "test")}
    _check(lab, settings, given.get("test", ()))
    return Arguments(
        context.params["files"],
        tuple(given.get("test", ())),
        settings,
        [flag(name) for name in given if name in OF_OUTPUT],
        len(given.keys() - own.keys()),
    )


def _options_of(lab: str) -> dict[str, click.Option]:
    """By the name of the setting, which is the flag's."""
    name = COMMAND_OF[lab]
    command: click.Command = pkgutil.resolve_name(f"whyso.tui.commands.{name}:{name}")
    return {
        option.opts[0].lstrip("-").replace("-", "_"): option
        for option in command.params
        if isinstance(option, click.Option) and option.name not in DECLARATIONS
    }


def _check(lab: str, settings: dict[str, Any], tests: Sequence[str]) -> None:
    """Refuse what the command would before it reads anything, and leave one model."""
    Request((), tests=tuple(tests)).check_holdout(settings.get("holdout"))
    if lab == "text":
        TextParams.of(settings.get("model"), settings.get("smoothing"))
    elif SLOTS[lab] == "table":
        TreeParams.of(settings)
        if isinstance(models := settings.get("model"), list):
            settings["model"] = models[0]
            if len(models) > 1 or Path(models[0]).is_dir():
                raise UserError("the app opens one `model`; 'whyso score' marks many")
        if settings.get("model") in MODELS and not os.path.lexists(settings["model"]):
            raise UserError(f"`model={settings['model']}` is for the Text lab")
