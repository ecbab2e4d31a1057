"""What every report holds beside its results: the data, the settings, the edits and the command."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from whyso import __version__
from whyso.errors import plural
from whyso.reading.request import Request
from whyso.reading.sources import Source, find_sources
from whyso.tui.reports.html import as_html
from whyso.tui.reports.markdown import as_markdown
from whyso.tui.views import style
from whyso.tui.views.document import Block, Section, preformatted
from whyso.tui.views.flags import with_flags
from whyso.tui.views.layout import ReportTable
from whyso.tui.views.safe import Part, line
from whyso.workspace.tree_files import NAMED_FILES, checksum

MAX_NOTES = 30


@dataclass(frozen=True)
class Report:
    title: str
    request: Request
    summary: Sequence[Block]
    sections: Sequence[Section]
    commands: Sequence[str]  # that repeat it, without their `--format`
    settings: Mapping[str, Any] = field(default_factory=dict)  # beside the request's reading options
    notes: Sequence[str] = ()  # on how the files were read
    edits: Sequence[str] = ()  # by hand
    before_repeating: str = ""  # what the commands need


def report_text(report: Report, form: str) -> str:
    """The whole file. The checksums read the data once more."""
    sections = [Section(report.title, report.summary), _data(report)]
    if report.edits:
        rows = [[f"{number:,}", edit] for number, edit in enumerate(report.edits, 1)]
        sections.append(Section("Edits by hand", [ReportTable(("", "edit"), "><", rows)]))
    sections += report.sections
    commands = preformatted(line(f"{each} --format {form}") for each in report.commands)
    repeat: list[Block] = [*filter(None, [report.before_repeating]), commands]
    sections.append(Section("To repeat it", repeat))
    return as_html(sections) if form == "html" else as_markdown(sections)


def _data(report: Report) -> Section:
    request, given = report.request, {**report.request.options.given(), **report.settings}
    others = {name: [given.pop(name)] for name in ("items", "model") if isinstance(given.get(name), Path)}
    files = {"data": request.files, "test": request.tests, **others}
    rows = [[role, *each] for role, names in files.items() for each in _files(find_sources(map(str, names)))]
    blocks: list[Block] = [ReportTable(("", "file", "SHA-256"), "<<<", rows)]
    if sample := request.sample:
        blocks.append(
            line((f"This is a made-up sample that comes with whyso ({sample.about}).", style.WARNING))
        )
    settings = [
        line((name.replace("_", " "), style.MUTED), "" if value is True else f" {_shown(value)}")
        for name, value in given.items()
        if value not in (None, (), [], "") and (value is not False or name in request.options.given())
    ]
    blocks.append(line("Settings: ", line(" · ").join(settings) if settings else "the defaults"))
    blocks += [line((f"Note: {with_flags(note)}", style.MUTED)) for note in report.notes[:MAX_NOTES]]
    if (more := len(report.notes) - MAX_NOTES) > 0:
        blocks.append(line((f"And {plural(more, 'more note')}.", style.MUTED)))
    return Section("Data and settings", blocks, f"Made by whyso {__version__}.")


def _files(sources: Sequence[Source]) -> Iterator[list[Part]]:
    """Many files, and those of a folder, share the checksum of their bytes end to end."""
    for group in [sources] if len(sources) > NAMED_FILES else [[each] for each in sources]:
        files, first = [file for source in group for file in source.files()], group[0]
        name = f"{first.label}=" * bool(first.label) + Path(first.name).absolute().name
        count = f"{', …' * (len(group) > 1)} ({plural(len(files), 'file')})" * (len(files) > 1)
        yield [name + count, (checksum(files), style.MUTED)]


def _shown(value: object) -> str:
    if isinstance(value, tuple | list):
        return ", ".join(map(_shown, value))
    return "no" if value is False else str(value)
