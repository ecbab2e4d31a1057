"""`whyso recommend`."""

from typing import TYPE_CHECKING, Any

import click

from whyso.errors import UserError
from whyso.options import Options
from whyso.reading.request import Request
from whyso.tui.commands import output, reporting
from whyso.tui.commands.declare import (
    command,
    cv_option,
    files_argument,
    holdout_option,
    json_option,
    seed_option,
    test_option,
)

if TYPE_CHECKING:  # `--help` should not wait for NumPy
    from whyso.ratings.query import RecommendQuery

# As in `recommending.methods`, which is too slow to import for `--help`.
METHODS = ("auto", "weighted", "nearest", "average", "pearson", "cosine")


# Users are shared among the cores, so BLAS's own threads would only get in the way.
@command("recommend", example="whyso recommend book-club --rate 'The Hobbit=5' --why", blas=False)
@files_argument
@click.option("--items", metavar="FILE", help="The item list: author,title lines, or ids and titles.")
@click.option("--user", metavar="NAME", help="Whom to recommend to. [default: someone new]")
@click.option("--all", "everyone", is_flag=True, help="Write every user's list, as CSV.")
@click.option(
    "--most-rated",
    type=click.IntRange(1),
    metavar="N",
    help="With --all, rank only the N most rated items, which is far quicker on a very large file.",
)
@click.option("--rate", multiple=True, metavar="ITEM=VALUE", help="Add a rating; ITEM= takes one away.")
@click.option(
    "--edit",
    "edits",
    nargs=3,
    multiple=True,
    metavar="USER ITEM VALUE",
    help="Answer as if the file held this. Names are exact, and may be new.",
)
@click.option("-k", "count", type=click.IntRange(0), default=5, metavar="N", help="How many; 0 is all.")
@click.option("--include-rated", is_flag=True, help="Also rank what the user has rated.")
@click.option(
    "--method",
    type=click.Choice(METHODS, case_sensitive=False),
    default="auto",
    show_default=True,
    help="How items are scored.",
)
@click.option(
    "--raters",
    type=click.IntRange(1),
    default=40,
    show_default=True,
    metavar="K",
    help="How many of an item's most similar raters pearson and cosine use.",
)
@click.option("--compare", is_flag=True, help="Show, or score, the methods side by side.")
@click.option("--why", is_flag=True, help="Show the reasons for each score.")
@click.option("--neighbour", metavar="NAME", help="Show the similarity to this user, term by term.")
@test_option
@holdout_option
@cv_option
@click.option("--time-column", metavar="COL", help="Hold out the latest ratings.")
@click.option(
    "--scored-users",
    type=click.IntRange(0),
    metavar="N",
    help="Score N users, drawn at random; 0 is all. [default: all, unless the file is large]",
)
@seed_option
@reporting.format_option()
@json_option
def recommend(
    files: tuple[str, ...],
    options: Options,
    items: str | None,
    tests: tuple[str, ...],
    everyone: bool,
    most_rated: int | None,
    why: bool,
    form: str,
    as_json: bool,
    **asked: Any,
) -> None:
    """Recommend items to a user, or to everyone, with the reasons."""
    from whyso.ratings.query import RecommendQuery
    from whyso.ratings.recommending.recommendations import ListSpec

    spec = ListSpec(*(asked.pop(name) for name in ("method", "count", "include_rated", "raters")))
    request, query = Request.of(files, options, tests, items=items), RecommendQuery(spec, **asked)
    if most_rated and not everyone:
        raise UserError("--most-rated is for --all")
    if not everyone:
        _for_one(request, query, why, form, as_json)
        return
    for_one = {
        name: asked[name] for name in ("user", "rate", "compare", "neighbour", "holdout", "cv", "time_column")
    }
    for name, value in {**for_one, "test": tests, "json": as_json, "format": form != "text"}.items():
        if value:
            raise UserError(f"--all writes CSV for every user; leave out --{name.replace('_', '-')}")
    _for_everyone(request, query, most_rated)


def _for_one(request: Request, query: "RecommendQuery", why: bool, form: str, as_json: bool) -> None:
    from whyso.ratings.query import answer
    from whyso.tui.views.ratings_report import report_json, report_lines

    report = reporting.wants_report(form, as_json)
    with output.showing_progress() as progress:
        found = answer(request, query, progress)
        result = report_json(found) if as_json else None
    output.note(*found.file.notes)
    if report:
        from whyso.tui.reports.ratings import ratings_report

        reporting.emit_report(ratings_report(request, found, reporting.typed_command()), form)
        return
    if result is None:
        output.emit(report_lines(found, why, output.width()))
        return
    output.note(*filter(None, [found.recommended.message if found.wants_list else ""]))
    output.emit_json(result)


def _for_everyone(request: Request, query: "RecommendQuery", most_rated: int | None) -> None:
    from whyso.ratings.query import answer_all
    from whyso.ratings.recommending.all_users import as_csv

    with output.showing_progress() as progress:
        file, blocks = answer_all(request, query, progress, most_rated)
        output.note(*file.notes)
        for text in as_csv(blocks):
            output.emit_file(text)
