"""`whyso recommend`."""

from typing import Any

import click

from whyso.options import Options
from whyso.reading.request import Request
from whyso.tui.commands import output
from whyso.tui.commands.declare import command, files_argument, holdout_option, json_option, test_option

METHODS = ("auto", "weighted", "nearest", "average")


@command("recommend", example="whyso recommend book-club --rate 'The Hobbit=5' --why")
@files_argument
@click.option("--items", metavar="FILE", help="The item list: author,title lines, or ids and titles.")
@click.option("--user", metavar="NAME", help="Whom to recommend to. [default: someone new]")
@click.option("--rate", multiple=True, metavar="ITEM=VALUE", help="Add a rating; ITEM= takes one away.")
@click.option("-k", "count", type=click.IntRange(0), default=5, metavar="N", help="How many; 0 is all.")
@click.option("--include-rated", is_flag=True, help="Also rank what the user has rated.")
@click.option("--method", type=click.Choice(METHODS, case_sensitive=False), default="auto", show_default=True)
@click.option("--compare", is_flag=True, help="Show, or score, all four methods side by side.")
@click.option("--why", is_flag=True, help="Show the reasons for each score.")
@click.option("--neighbour", metavar="NAME", help="Show the similarity to this user, term by term.")
@test_option
@holdout_option
@json_option
def recommend(
    files: tuple[str, ...],
    options: Options,
    items: str | None,
    tests: tuple[str, ...],
    as_json: bool,
    **asked: Any,
) -> None:
    """Recommend items to a user, with the reasons."""
    from whyso.ratings.query import RecommendQuery, answer
    from whyso.tui.views.ratings_report import report_json, report_lines

    why, request = asked.pop("why"), Request.of(files, options, tests, items=items)
    with output.showing_progress() as progress:
        found = answer(request, RecommendQuery(**asked), progress)
        result = report_json(found) if as_json else None
    output.note(*found.file.notes)
    if result is None:
        output.emit(report_lines(found, why, output.width()))
        return
    output.note(*filter(None, [found.recommended.message if found.wanted else ""]))
    output.emit_json(result)
