"""`whyso predict`."""

import sys
from contextlib import suppress
from typing import TYPE_CHECKING

import click

from whyso.errors import UserError
from whyso.options import Options
from whyso.tui.commands import output
from whyso.tui.commands.declare import command, files_argument, json_option
from whyso.tui.commands.tree import threshold_option

if TYPE_CHECKING:
    from whyso.trees.batch import Batch
    from whyso.trees.model import Model


@command("predict", example="whyso predict model.json weather-numeric --why", blas=False)
@click.argument("model")
@files_argument
@click.option("--why", is_flag=True, help="Add the rule that decided each row, or a text's strongest terms.")
@click.option("--strict", is_flag=True, help="Fail if a row meets an unseen value or an unreadable cell.")
@click.option(
    "--top",
    type=click.IntRange(1),
    metavar="N",
    help="Only the N rows likeliest to be positive, or with the highest numbers, highest first.",
)
@click.option(
    "--positive", metavar="CLASS", help="The class for --top and --threshold. [default: the model's]"
)
@threshold_option
@json_option
def predict(
    model: str,
    files: tuple[str, ...],
    options: Options,
    why: bool,
    strict: bool,
    top: int | None,
    positive: str | None,
    threshold: float | None,
    as_json: bool,
) -> None:
    """Predict each row with a tree or a text model that --save wrote."""
    from whyso.reading.sources import find_sources
    from whyso.text.formats import is_text_model

    if is_text_model(source := find_sources([model])[0]):
        from whyso.tui.commands.label import label_texts

        if top or positive:
            raise UserError("`top` and `positive` are for a tree, and this is a text model")
        label_texts(source, files, options, why=why, strict=strict, threshold=threshold, as_json=as_json)
        return

    from whyso.workspace.predictions import csv_pieces, json_pieces, require_known, top_rows
    from whyso.workspace.tree_files import load_model, predict_files

    saved = load_model(model).deciding(threshold=threshold, positive=positive)
    with output.showing_progress() as progress:
        batch, cells = predict_files(saved, find_sources(files), options, progress)
        if strict:
            require_known(batch)
    shown = top_rows(batch, top) if top else batch
    output.note(*batch.notes)
    _note_score(saved, batch)
    if as_json:
        sys.stdout.writelines(json_pieces(shown, why, numbered=bool(top)))
    else:
        output.emit_bytes(csv_pieces(cells(), shown, why))


def _note_score(model: "Model", batch: "Batch") -> None:
    from whyso.trees.held_out import predictions
    from whyso.tui.views.scores import headline

    with suppress(UserError):  # new rows need not have true labels
        labelled = model.test_set(batch.table)
        if len(labelled.table) == len(batch.table):  # so the rows need not go down the tree again
            score = labelled.score_of(predictions(batch), model.tree)
        else:
            score = labelled.score(model.tree)
        output.note(f"against its own '{model.target}': {headline(score)}")
