"""`whyso predict`."""

import click

from whyso.options import Options
from whyso.tui.commands import output
from whyso.tui.commands.declare import command, files_argument, json_option


@command("predict", example="whyso predict model.json weather-numeric --why", blas=False)
@click.argument("model")
@files_argument
@click.option("--why", is_flag=True, help="Add the rule that decided each row.")
@json_option
def predict(model: str, files: tuple[str, ...], options: Options, why: bool, as_json: bool) -> None:
    """Predict each row's class with a tree saved by 'whyso tree --save'."""
    from whyso.reading.sources import find_sources
    from whyso.tables.writing import csv_text
    from whyso.workspace.tree_files import load_model, predict_files, with_predictions

    with output.showing_progress() as progress:
        batch, sheet = predict_files(load_model(model), find_sources(files), options, progress)
    output.note(*batch.notes)
    if not as_json:
        output.emit_file(csv_text(with_predictions(sheet, batch, why)))
        return
    tree = batch.tree
    result = {"predictions": batch.each(tree.label), "probabilities": batch.each(tree.counts.probabilities)}
    output.emit_json(
        result | {"unseen": batch.each(batch.unseen)} | ({"why": batch.each(batch.rule)} if why else {})
    )
