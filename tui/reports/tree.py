"""The Tree lab's report."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice
from typing import Any

from whyso.errors import UserError, plural
from whyso.progress import Progress
from whyso.reading.request import Request
from whyso.scoring.scored_tree import ScoredTree
from whyso.tables.numbers import show_number
from whyso.trees.conditions import describe, path_to
from whyso.trees.drawing import MAX_LEAVES, svg_lines, top_of
from whyso.trees.experiment import Experiment
from whyso.trees.export import text_lines
from whyso.trees.model import Model
from whyso.trees.segments import importance, segments
from whyso.trees.tree import Tree
from whyso.tui.reports.figures import bar_figure, score_figures
from whyso.tui.reports.report import Report
from whyso.tui.views import style
from whyso.tui.views.bars import EIGHTHS
from whyso.tui.views.document import PAGE_WIDTH, Block, Figure, Section, blocks_of
from whyso.tui.views.flags import with_flags
from whyso.tui.views.layout import LaidOut, ReportTable, percent
from whyso.tui.views.safe import line
from whyso.tui.views.scores import headline, score_lines, warning_lines
from whyso.tui.views.segments import importance_note, segment_lines, segment_note
from whyso.tui.views.svg_plots import Bar
from whyso.tui.views.trees import full_working, summary_lines
from whyso.workspace.edits import Cut, DrawRandom, Edit, NodePath, Split, edits_of, find_node

WORKING_LINES, MAX_ATTRIBUTES = 600, 20
BAR = f"█{EIGHTHS}"


def tree_report(
    request: Request, scored: ScoredTree, command: str, progress: Progress, **settings: Any
) -> Report:
    model = scored.model
    sections = [Section("The tree", drawing(model.tree, model.target))]
    sections += [*_scores(scored), _segments(scored), *_importance(model)]
    if scored.experiment:
        sections.append(_working(model, scored.experiment, progress))
    own = {**model.grown_with.given(), "seed": model.params.seed, "holdout": model.holdout, **model.split_by}
    headlines = [f"{title}: {headline(score)}" for title, score in scored.scores.values()]
    warnings = warning_lines([*map(with_flags, scored.flattery)], PAGE_WIDTH)
    notes = scored.experiment.dataset.table.notes if scored.experiment else ()
    if settings.get("model") and model.origin.sha256:
        notes = (f"the saved tree grew on {model.origin.name}, of SHA-256 {model.origin.sha256}", *notes)
    return Report(
        f"A tree for {request.title}",
        request,
        [*summary_lines(model), *headlines, *blocks_of(warnings)],
        sections,
        [command],
        {"target": model.target, **own, **settings},
        [*dict.fromkeys((*notes, *scored.notes))],
        [*edit_sentences(edits_of(model, model.tree), model.tree)],
    )


def model_name(request: Request) -> str:
    return f"{request.stem}-tree.json"


def save_first(request: Request) -> str:
    return f"No command grows this very tree. In the Tree lab, ctrl+s saves it as {model_name(request)}."


def drawing(tree: Tree, target: str) -> list[Block]:
    top = top_of(tree)
    rest = (
        f"These are the first {plural(top.height, 'level')} of {tree.height:,}; "
        f"whyso tree --format svg draws all {tree.leaves:,} leaves."
    )
    figure = Figure(lambda width: [*map(line, text_lines(top))], lambda: svg_lines(top, target))
    return [figure] if top is tree else [rest, figure]


def edit_sentences(edits: Sequence[Edit], tree: Tree) -> Iterator[str]:
    """Of the edits that made `tree`, without the learner's own steps."""
    for edit in edits:
        if isinstance(edit, DrawRandom):
            yield f"Drew a random tree, from seed {edit.seed}"
        elif isinstance(edit, Cut):
            yield f"Cut back to a leaf at {_place(edit.path, tree)}"
        elif isinstance(edit, Split):
            show = next((each.show for each in tree.attributes if each.name == edit.attribute), show_number)
            cut = "" if edit.threshold is None else f" <= {show(edit.threshold)}"
            yield f"Split on {edit.attribute}{cut} at {_place(edit.path, tree)}"


def _place(path: NodePath, tree: Tree) -> str:
    try:
        return describe(path_to(tree, find_node(tree, path))) if path else "the root"
    except UserError:
        return "a node that a later edit took away"


def _scores(scored: ScoredTree) -> Iterator[Section]:
    for title, score in scored.scores.values():
        blocks = [*blocks_of(score_lines(title, score, PAGE_WIDTH)), *score_figures({"tree": score})]
        yield Section("Scores" if len(scored.scores) == 1 else f"Scores · {title}", blocks)
    if not scored.scores:
        yield Section("Scores", ["No rows were held out. A tree's score on its training rows flatters it."])


def _segments(scored: ScoredTree) -> Section:
    """The view's table, with each rule in its row."""
    model, found = scored.model, segments(scored.model.tree, scored.held)
    listed = found[:MAX_LEAVES]
    lines = segment_lines(model.tree, listed, model.target, PAGE_WIDTH)
    table = next(it.source for it in lines if isinstance(it, LaidOut) and isinstance(it.source, ReportTable))
    rows = [[row[0], each.rule, *row[1:]] for row, each in zip(table.rows, listed, strict=True)]
    ruled = replace(table, header=["", "rule", *table.header[1:]], align=f"><{table.align[1:]}", rows=rows)
    blocks: list[Block] = [f"Each leaf, by {lines[0].plain}.", ruled]
    if more := len(found) - len(listed):
        blocks.append(f"And {more:,} more, which whyso tree --format segments lists.")
    return Section("Segments", blocks, segment_note(model.tree))


def _importance(model: Model) -> Iterator[Section]:
    shares = importance(model.tree, model.params.criterion)
    if bars := [Bar(name, share, percent(share)) for name, share in shares[:MAX_ATTRIBUTES] if share]:
        chart = bar_figure("Each attribute's share of the gain", bars)
        yield Section("Importance", [chart], importance_note(shares))


def _working(model: Model, experiment: Experiment, progress: Progress) -> Section:
    tree = model.tree_for(experiment.training)
    lines = [*islice(full_working(experiment, tree, PAGE_WIDTH, progress), WORKING_LINES + 1)]
    for each in lines:  # the terminal's colours for the classes are not the drawing's
        each.spans = [
            it
            for it in each.spans
            if it.style not in style.SERIES or each.plain[it.start : it.start + 1] in BAR
        ]
    if len(lines) <= WORKING_LINES:
        return Section("Working", blocks_of(lines))
    whole_nodes = max(i for i, each in enumerate(lines) if not each) or WORKING_LINES
    rest = "The other nodes are left out here; whyso tree --format working gives them all."
    return Section("Working", blocks_of(lines[:whole_nodes]), rest)
