"""`whyso` with no command."""

import os
import sys

import click

from whyso.errors import UserError
from whyso.options import Options
from whyso.reading.request import Request
from whyso.reading.sources import standard_input
from whyso.trees.params import PRESETS
from whyso.tui.commands import output
from whyso.tui.commands.declare import command, test_option
from whyso.workspace.session import SLOTS, Session, last_session
from whyso.workspace.workspace import Workspace


@command("app", example="whyso reviews.csv --lab text")
@click.argument("files", nargs=-1, metavar="[FILE...]")
@click.option("--lab", type=click.Choice([*SLOTS]), help="The lab to open.")
@click.option("--preset", type=click.Choice([*PRESETS]), help="How to grow the tree.")
@test_option
@click.option("--items", metavar="FILE", help="The item list of a ratings file.")
@click.option("--resume", is_flag=True, help="Open the app as it was last left.")
def app(
    files: tuple[str, ...],
    options: Options,
    lab: str | None,
    tests: tuple[str, ...],
    resume: bool,
    **settings: str,
) -> None:
    """Open the labs. This is what plain `whyso [FILE...]` does."""

    if not sys.stdout.isatty() or not (sys.stdin.isatty() or "-" in files):
        raise UserError(
            "the app needs a terminal; without one, use a command such as "
            "'whyso tree FILE', 'whyso sentiment FILE' or 'whyso recommend FILE' (see whyso --help)"
        )
    if "-" in files:
        standard_input()
        os.dup2(os.open(os.ttyname(sys.stdout.fileno()), os.O_RDWR), 0)  # the keyboard takes the pipe's place

    session = (last_session() if resume else None) or Session()
    if settings["items"]:
        lab, settings["items"] = lab or "ratings", os.path.abspath(settings["items"])  # noqa: PTH100 (keeps links)
    if sample := Request.of(files).sample:
        lab = lab or sample.lab
    elif tests or settings["preset"]:
        lab = lab or "tree"
    session.lab, unplaced = lab or session.lab, None
    if files and not lab:
        unplaced = Request.of(files, options)
    elif files or options.given() or tests or any(settings.values()):
        if not files:  # the options change what is resumed, or the lab's sample
            base = Workspace(session).request(session.lab)
            files, options, tests = base.files, base.options.changed(options.given()), tests or base.tests
            settings = {**base.settings, **{name: value for name, value in settings.items() if value}}
        session.requests[SLOTS[session.lab]] = Request.of(files, options, tests, **settings)

    for name in ("COLUMNS", "LINES"):  # Textual would believe these over the terminal, and never resize
        os.environ.pop(name, None)

    sys.setswitchinterval(0.001)  # a worker running Python hands the interpreter back sooner

    from whyso.tui.app import WhysoApp

    application = WhysoApp(session, unplaced=unplaced, ascii_only=output.ascii_only)
    application.run()
    output.note(*application.losses, prefix="whyso")
    if status := application.return_code or 2 * bool(application.losses):
        raise click.exceptions.Exit(status)
