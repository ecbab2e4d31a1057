"""`whyso sentiment`."""

from typing import Any

import click

from whyso.options import Options
from whyso.reading.request import Request
from whyso.text.methods import MODELS, SMOOTHINGS, TextParams
from whyso.tui.commands import output
from whyso.tui.commands.declare import (
    command,
    cv_option,
    files_argument,
    holdout_option,
    json_option,
    seed_option,
    test_option,
)


@command("sentiment", example="whyso sentiment course-reviews --text 'tough exams but a wonderful teacher'")
@files_argument
@click.option("--text", "texts", multiple=True, metavar="TEXT", help="Predict the rating of this text.")
@click.option("--model", type=click.Choice(MODELS), help="[default: auto, or bayes with --smoothing]")
@click.option("--smoothing", type=click.Choice(SMOOTHINGS), help="For bayes. [default: laplace]")
@test_option
@holdout_option
@cv_option
@seed_option
@json_option
def sentiment(
    files: tuple[str, ...],
    options: Options,
    texts: tuple[str, ...],
    model: str | None,
    smoothing: str | None,
    tests: tuple[str, ...],
    holdout: float | None,
    cv: int | None,
    seed: int | None,
    as_json: bool,
) -> None:
    """Predict a text's rating or label, and show why.

    With nothing to predict or score, it scores the model on a fifth of the texts, held out.
    """
    from whyso.evaluation.splits import SplitPlan
    from whyso.text.evaluation import score_splits, score_test
    from whyso.text.reading import open_corpus
    from whyso.text.sentiment import explain, train
    from whyso.tui.views.sentiment import prediction_json, report_lines, text_score_json

    request = Request.of(files, options, tests, holdout=holdout)
    request.check_holdout(holdout)
    method = TextParams.of(model, smoothing)
    trials = {}
    with output.showing_progress() as progress:
        corpus, test = open_corpus(request, progress)
        output.note(
            *corpus.notes, *(f"{test and test.name}: {note}" for note in (test.notes if test else ()))
        )
        predictions = []
        if texts or test:
            trained = train(corpus, method, progress)
            output.note(*trained.notes)
            predictions = [explain(trained, text) for text in texts]
            if test:
                trials["test"] = score_test(trained, test, progress)
        if holdout or not (texts or test or cv):
            trials["test"] = score_splits(
                corpus, method, SplitPlan(holdout or SplitPlan.holdout, seed=seed or 0), progress
            )
        if cv:
            trials["cv"] = score_splits(corpus, method, SplitPlan(cv=cv, seed=seed or 0), progress)
    if not as_json:
        output.emit(report_lines(predictions, [*trials.values()], output.width()))
        return
    result: dict[str, Any] = {"model": method.model, "smoothing": method.smoothing}
    result["predictions"] = [prediction_json(each) for each in predictions]
    output.emit_json(result | {name: text_score_json(trial) for name, trial in trials.items()})
