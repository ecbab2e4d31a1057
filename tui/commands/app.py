"""`whyso` with no command."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager

import click

from whyso.errors import UserError
from whyso.options import Options
from whyso.reading.request import Request
from whyso.reading.sources import standard_input
from whyso.tui.commands import declare, output
from whyso.tui.commands.bias import with_one_question
from whyso.tui.commands.lab_arguments import Arguments, parse
from whyso.workspace.session import SLOTS, Session, last_session
from whyso.workspace.workspace import Workspace

STDERR = 2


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

    sys.setswitchinterval(0.001)  # a worker running Python hands the interpreter back sooner

    from whyso.tui.app import WhysoApp
    from whyso.tui.garbage import shorten_pauses

    application = WhysoApp(session, unplaced=unplaced, ascii_only=output.ascii_only)
    if unused := next(iter(by_lab.values())).unused_flags:
        application.notify(f"The app prints nothing, so it left out {' '.join(unused)}.", severity="warning")
    shorten_pauses(application)
    if sys.platform == "linux":  # elsewhere, a thread has no priority of its own
        application.jobs.niceness = 10  # so that the screen gets a core at once while workers use them all
    with _stderr_on_terminal():
        application.run()
    output.note(*application.losses, prefix="whyso")
    if status := application.return_code or 2 * bool(application.losses):
        raise click.exceptions.Exit(status)


app.ignore_unknown_options = True


@contextmanager
def _stderr_on_terminal() -> Iterator[None]:
    """Textual draws on standard error, which `2>log` would send to a file."""
    if os.isatty(STDERR) or not sys.__stderr__:
        yield
        return
    redirected = os.dup(STDERR)
    os.dup2(sys.stdout.fileno(), STDERR)
    try:
        yield
    finally:
        sys.__stderr__.flush()
        os.dup2(redirected, STDERR)


def begin(session: Session, by_lab: dict[str, Arguments], options: Options) -> dict[str, Request]:
    """Set the session's lab. If the files or a model must be looked at first, give each lab's request."""
    if session.lab not in by_lab:
        session.lab = next(iter(by_lab))
    asked = by_lab[session.lab]

    def finished(request: Request) -> Request:
        is_audit = [*by_lab] == ["bias"]
        return with_one_question(request, {**asked.settings, "test": asked.tests}) if is_audit else request

    opens_tree_model = SLOTS[session.lab] == "table" and "model" in asked.settings
    if asked.files or opens_tree_model:
        return {
            lab: finished(Request.of(each.files, options, each.tests, **each.settings))
            for lab, each in by_lab.items()
        }
    if options.given() or asked.tests or asked.settings:  # they change what is resumed, or the lab's sample
        base = Workspace(session).request(session.lab)
        tests = asked.tests or (() if "holdout" in asked.settings else base.tests)
        options, settings = base.options.changed(options.given()), {**base.settings, **asked.settings}
        session.requests[SLOTS[session.lab]] = finished(Request.of(base.files, options, tests, **settings))
    return {}
