"""The Ratings lab's report."""

from dataclasses import asdict, replace
from pathlib import Path

from whyso.errors import UserError
from whyso.evaluation.splits import SplitPlan
from whyso.progress import Progress
from whyso.ratings.query import RecommendQuery, RecommendResult, answer, typed_edits
from whyso.ratings.ratings import Ratings
from whyso.ratings.recommendations import ListSpec
from whyso.reading.request import Request
from whyso.tui.reports.figures import bar_figure
from whyso.tui.reports.report import Report
from whyso.tui.views.document import PAGE_WIDTH, Section, blocks_of
from whyso.tui.views.ratings_report import report_lines
from whyso.tui.views.svg_plots import Bar


def ratings_report(request: Request, found: RecommendResult, command: str) -> Report:
    query, sections = found.query, []
    summary, *answered = report_lines(replace(found, evaluation=None), True, PAGE_WIDTH)
    if found.wanted:
        sections.append(Section("Recommendations, and why", blocks_of(answered)))
    if scored := found.evaluation:
        _, *lines = report_lines(replace(found, wanted=False), True, PAGE_WIDTH)
        bars = [Bar(name, value, f"{value:.3f}") for name, value in scored.ndcg.items()]
        plot = [bar_figure("nDCG@10", sorted(bars, key=lambda each: -each.value))] if bars else []
        sections.append(Section("Scores", [*blocks_of(lines), *plot]))
    items = request.settings.get("items")
    settings = {"user": query.user, **asdict(query.spec), "compare": query.compare, "splits": query.plan}
    return Report(
        f"Recommendations from {request.title}",
        request,
        [summary],
        sections,
        [command],
        {**settings, "items": items and Path(items)},
        found.file.notes,
        [*(_sentence(*each) for each in query.edits), *(f"Rated {each}" for each in query.rate)],
    )


def ratings_lab_report(
    request: Request,
    ratings: Ratings,
    user: int,
    spec: ListSpec,
    commands: tuple[str, str],
    progress: Progress,
) -> Report:
    """The lab's question, with a score if the ratings can give one. `commands` are with it and without."""
    compare = bool(request.settings.get("compare"))
    query = RecommendQuery(spec, ratings.users.names[user], edits=typed_edits(ratings), compare=compare)
    try:
        scoring = query if request.tests else replace(query, holdout=SplitPlan.holdout)
        return ratings_report(request, answer(request, scoring, progress), commands[0])
    except UserError:
        request = replace(request, tests=())
        return ratings_report(request, answer(request, query, progress), commands[1])


def _sentence(user: str, item: str, rating: str) -> str:
    if not (user and item):
        return f"Added the user {user}" if user else f"Added the item {item}"
    return f"{user} rates {item} {rating}" if rating else f"{user} no longer rates {item}"
