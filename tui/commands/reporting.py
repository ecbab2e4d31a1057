"""What commands share for `--format html` and `--format markdown`."""

from typing import TYPE_CHECKING, Any

import click
from click.core import ParameterSource

from whyso.errors import UserError
from whyso.tui.commands import output
from whyso.tui.commands.declare import Decorator
from whyso.tui.reports import REPORT_FORMATS
from whyso.tui.views.flags import as_arguments, quoted

if TYPE_CHECKING:
    from whyso.tui.reports.report import Report

NOT_REPEATED = ("form", "save", "threads", "ascii_only")  # they change no result


def format_option(*others: str, about: str = "") -> Decorator:
    return click.option(
        "--format",
        "form",
        type=click.Choice(["text", *others, *REPORT_FORMATS]),
        default="text",
        help=f"{about} HTML and Markdown are reports to send on.".strip(),
    )


def wants_report(form: str, as_json: bool) -> bool:
    if as_json and form != "text":
        raise UserError("give --json or --format, not both")
    return form in REPORT_FORMATS


def typed_command(**drawn: Any) -> str:
    """The running command, with what was `drawn` for it, such as a seed."""
    context = click.get_current_context()
    words = ["whyso", str(context.command.name)]
    for param in context.command.params:
        name = str(param.name)
        if name in NOT_REPEATED or context.get_parameter_source(name) != ParameterSource.COMMANDLINE:
            continue
        value = context.params[name]
        drawn.pop(name, None)
        if isinstance(param, click.Argument):
            words += value if param.nargs != 1 else [value]
        elif isinstance(value, bool):
            words.append((param.opts if value else param.secondary_opts)[0])
        else:
            for each in value if param.multiple else [value]:
                words += [param.opts[0], *map(str, each if param.nargs > 1 else [each])]
    return " ".join(map(quoted, [*words, *as_arguments(drawn)]))


def emit_report(report: "Report", form: str) -> None:
    from whyso.tui.reports.report import report_text

    output.emit_file(report_text(report, form))
