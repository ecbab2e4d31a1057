"""The Scores lab's exports. Its report is of the threshold and the costs that are on screen."""

from collections.abc import Callable
from dataclasses import replace

from whyso.evaluation.curves import Curve
from whyso.progress import Progress
from whyso.reading.request import Request
from whyso.scoring.flattery import find_flattery
from whyso.scoring.results import verdicts
from whyso.tui.labs.scores.runner import BY_HAND, Runner, score_line
from whyso.tui.reports.report import Report
from whyso.tui.reports.scores import scores_report
from whyso.tui.views.comparison_data import records_csv, result_json
from whyso.tui.views.flags import with_flags
from whyso.tui.views.score_sheet import ScoreSheet
from whyso.workspace.history import TreeVersion


def scores_maker(runner: Runner, numeric: bool) -> Callable[[], str]:
    """The work of listing the scores as CSV. It finishes any learners that are still being scored."""
    comparison, by_hand, names = runner.comparison, runner.by_hand, runner.expected
    assert comparison

    def make() -> str:
        results = [score_line(comparison, name, by_hand, Progress()) for name in names[::-1]][::-1]
        judged = zip(results, verdicts(results), strict=True)
        return records_csv([result_json(result, verdict, numeric) for result, verdict in judged])

    return make


def report_maker(
    runner: Runner,
    names: list[str],
    threshold: float | None,
    curves: dict[str, Curve],
    request: Request,
    command: str,
    tree: TreeVersion,
) -> Callable[[Progress], Report]:
    """The work of reporting on those learners. It finishes any that are still being scored."""
    comparison, by_hand, flattery = runner.comparison, runner.by_hand, runner.flattery
    assert comparison
    if threshold is not None:
        comparison = replace(comparison, experiment=comparison.experiment.with_params(threshold=threshold))

    def make(progress: Progress) -> Report:
        # From the last: the runner goes on from the first, and each uses what the other has scored.
        results = [score_line(comparison, name, by_hand, progress) for name in names[::-1]][::-1]
        found = flattery
        if found is None:
            found = find_flattery(comparison.experiment, comparison, by_hand, progress)
        sheet = replace(ScoreSheet.of(comparison, results, [*map(with_flags, found)]), curves=curves)
        return scores_report(request, sheet, command, progress, {BY_HAND: tree} if by_hand else {})

    return make
