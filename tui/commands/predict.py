"""`whyso predict`."""

from contextlib import suppress
from typing import TYPE_CHECKING, Any

import click

from whyso.errors import UserError
from whyso.options import Options
from whyso.tui.commands import output
from whyso.tui.commands.declare import command, files_argument, json_option
from whyso.tui.commands.tree import threshold_option

if TYPE_CHECKING:
    from whyso.trees.batch import Batch


@command("predict", example="whyso predict model.json weather-numeric --why", blas=False)
@click.argument("model")
@files_argument
@click.option("--why", is_flag=True, help="Add the rule that decided each row, or a text's strongest terms.")
@click.option("--strict", is_flag=True, help="Fail if a row meets an unseen value or an unreadable cell.")
@threshold_option
@json_option
def predict(
    model: str,
    files: tuple[str, ...],
    options: Options,
    why: bool,
    strict: bool,
    threshold: float | None,
    as_json: bool,
) -> None:
    """Predict each row with a tree or a text model that --save wrote."""
    from whyso.reading.sources import find_sources
    from whyso.text.formats import is_text_model
    from whyso.tui.commands.label import label_texts

    if is_text_model(source := find_sources([model])[0]):
        label_texts(source, files, options, why=why, strict=strict, threshold=threshold, as_json=as_json)
        return

    from whyso.tables.writing import csv_text
    from whyso.trees.held_out import predictions
    from whyso.tui.views.scores import headline
    from whyso.workspace.tree_files import load_model, predict_files, require_known, with_predictions

    saved = load_model(model).deciding(threshold=threshold)
    with output.showing_progress() as progress:
        batch, sheet = predict_files(saved, find_sources(files), options, progress)
        if strict:
            require_known(batch)
    output.note(*batch.notes)
    with suppress(UserError):  # new rows need not have true labels
        known = saved.test_set(batch.table)
        score = (
            known.score_of(predictions(batch), saved.tree)
            if len(known.table) == len(batch.table)
            else known.score(saved.tree)
        )
        output.note(f"against its own '{saved.target}': {headline(score)}")
    if as_json:
        output.emit_json(_json(batch) | ({"why": batch.rules()} if why else {}))
    else:
        output.emit_file(csv_text(with_predictions(sheet, batch, why)))


def _json(batch: "Batch") -> dict[str, Any]:
    tree, result = batch.tree, {"predictions": batch.predictions().to_list()}
    if not tree.numeric:
        result["probabilities"] = batch.named_probabilities()
    segments = [number or None for number in tree.segment[batch.nodes].tolist()]
    return result | {"unseen": batch.unseen_attributes(), "segments": segments}
