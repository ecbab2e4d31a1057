"""`whyso gains`."""

from typing import TYPE_CHECKING, Any

import click

from whyso.options import Options
from whyso.reading.request import Request
from whyso.tui.commands import output
from whyso.tui.commands.declare import command, files_argument, json_option
from whyso.tui.commands.tree import criterion_option

if TYPE_CHECKING:
    from whyso.trees.gains import Gain, GainTable


@command("gains", example="whyso gains weather-numeric --cuts humidity", blas=False)
@files_argument
@click.option("--cuts", metavar="COL", help="Also show the gain at every cut of this column.")
@criterion_option
@json_option
def gains(
    files: tuple[str, ...], options: Options, cuts: str | None, criterion: str | None, as_json: bool
) -> None:
    """Rank the attributes by information gain."""
    from dataclasses import replace

    from whyso.reading.opening import open_table
    from whyso.trees.gains import gain_table
    from whyso.trees.params import TreeParams
    from whyso.tui.views import gains as views
    from whyso.tui.views import style
    from whyso.tui.views.safe import line

    with output.showing_progress() as progress:
        opened = open_table(replace(Request.of(files, options), tests=()), progress)
        dataset = opened.require_dataset()
        column = dataset.table.column(cuts) if cuts else None
        table = gain_table(dataset, TreeParams("id3", criterion or "gain"), progress=progress)
        every_cut = table.cuts(column, progress) if column else None
    output.note(*opened.notes)
    if as_json:
        result = {"target": dataset.target.name, "rows": len(dataset), "entropy": table.entropy}
        result["gains"] = [_gain_json(table, gain) for gain in table.gains]
        if every_cut:
            pairs = zip(*(each.tolist() for each in every_cut), strict=True)
            result["cuts"] = [{"threshold": value, "gain": gain} for value, gain in pairs]
        output.emit_json(result)
        return
    width = output.width()
    title = line((dataset.target.name, style.STRONG), " · ", views.entropy_line(table))
    output.emit([title, line(), *views.gain_lines(table, width)])
    if column and every_cut:
        output.emit([line(), line((f"every cut of {column.name}", style.STRONG))])
        output.emit(views.cut_lines(column, *every_cut, width))
    elif table.gains:
        best = table.gains[0]
        output.emit([line(), line((best.test, style.STRONG)), *views.working_lines(table, best, width)])


def _gain_json(table: "GainTable", gain: "Gain") -> dict[str, Any]:
    parts = table.parts(gain.column, gain.threshold)
    each = zip(parts.values, parts.rows.tolist(), parts.entropies.tolist(), strict=True)
    return {
        "attribute": gain.column.name,
        "gain": gain.gain,
        "threshold": gain.threshold,
        "tied": gain.tied,
        **({table.score_name: gain.score if gain.varies else 0} if table.score_name else {}),
        "parts": [{"value": value, "rows": rows, "entropy": entropy} for value, rows, entropy in each],
    }
