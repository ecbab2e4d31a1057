"""The Scores lab's report."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any

from whyso.errors import UserError, plural
from whyso.evaluation.measures import Score
from whyso.evaluation.thresholds import Thresholds
from whyso.progress import Progress
from whyso.reading.request import Request
from whyso.scoring.comparison import Comparison
from whyso.scoring.results import Result
from whyso.scoring.working import working_of
from whyso.trees.params import DECISION, TreeParams
from whyso.trees.tree import Tree
from whyso.tui.reports.figures import curve_figures, score_figures
from whyso.tui.reports.report import Report
from whyso.tui.reports.tree import drawing, edit_sentences
from whyso.tui.views.comparison import threshold_lines
from whyso.tui.views.document import PAGE_WIDTH, Block, Section, blocks_of
from whyso.tui.views.learner_working import working_lines
from whyso.tui.views.score_sheet import ScoreSheet, sheet_lines
from whyso.tui.views.scores import score_lines
from whyso.tui.views.segments import importance_lines
from whyso.workspace.history import TreeVersion

MAX_DETAILED = 12  # a class's models are too many to plot, and the table says enough of each
Cut = tuple[float, tuple[float, float]]  # a threshold, and the costs of a false positive and a false negative


def scores_report(
    request: Request,
    sheet: ScoreSheet,
    command: str,
    progress: Progress,
    by_hand: Mapping[str, TreeVersion] | None = None,
    cut: Cut | None = None,
) -> Report:
    """`by_hand` has the trees, by their results' names, that no learner gives. `cut` is the lab's."""
    comparison, by_hand = sheet.comparison, by_hand or {}
    detailed = sheet.scored if len(sheet.scored) <= MAX_DETAILED else []
    plots = score_figures({each.name: each.score for each in detailed})
    if sheet.curves and len(sheet.curves) <= MAX_DETAILED:
        title = next(iter(sheet.curves.values())).title
        if all(title != each.title for each in plots):
            plots += curve_figures(sheet.curves)
    sections = [Section("Plots", plots)] if plots else []
    sections += _threshold(sheet, cut or _asked_cut(sheet))
    for result in detailed:
        blocks = blocks_of(score_lines(sheet.plan, result.score, PAGE_WIDTH, result.interval))
        if comparison:
            tree = by_hand[result.name].tree if result.name in by_hand else None
            blocks += _working(result, comparison, tree, progress)
        sections.append(Section(result.name, blocks))
    return Report(
        f"Scores on {request.title}",
        request,
        blocks_of(sheet_lines(sheet, PAGE_WIDTH)),
        sections,
        [command],
        _settings(comparison) if comparison else {name: request.settings.get(name) for name in DECISION},
        (*comparison.experiment.dataset.table.notes, *comparison.notes) if comparison else (),
        [
            sentence
            for version in by_hand.values()
            for sentence in edit_sentences(version.edits, version.tree)
        ],
        "This scores the learners again, but not the tree that was grown by hand." * bool(by_hand),
    )


def _settings(comparison: Comparison) -> dict[str, Any]:
    experiment = comparison.experiment
    params = {**experiment.params.given(), "seed": experiment.params.seed}
    return {"target": experiment.dataset.target.name, **params, "splits": str(comparison)}


def _asked_cut(sheet: ScoreSheet) -> Cut:
    params = sheet.comparison.experiment.params if sheet.comparison else TreeParams()
    false_positive, false_negative = map(float, (params.cost or "1:1").split(":"))
    return 0.5 if params.positive_from is None else params.positive_from, (false_positive, false_negative)


def _threshold(sheet: ScoreSheet, cut: Cut) -> Iterator[Section]:
    """Of the first learner, if it has two classes to choose from."""
    (threshold, costs), name, score = cut, sheet.scored[0].name, sheet.scored[0].score
    if sheet.comparison and sheet.positive and isinstance(score, Score) and score.probabilities is not None:
        lines = threshold_lines(score, Thresholds.of(score).at(threshold), costs, PAGE_WIDTH)
        yield Section(f"{name} at a threshold of {threshold:.3g}", blocks_of(lines))


def _working(result: Result, comparison: Comparison, tree: Tree | None, progress: Progress) -> list[Block]:
    with suppress(UserError):  # a learner that fitted every fold may yet fail on all the rows
        working = working_of(result.name, comparison, progress, tree)
        if isinstance(working.model, Tree):
            shares = blocks_of(importance_lines(working.tree_importance, PAGE_WIDTH))
            fitted = f"The tree, fitted on {plural(len(working.training), 'row')}:"
            return [fitted, *drawing(working.model, working.training.target.name), *shares]
        return blocks_of(working_lines(working, PAGE_WIDTH))
    return []
