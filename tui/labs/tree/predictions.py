"""Saving a table's rows with the tree's predictions, as `whyso predict --why` writes them."""

from collections.abc import Callable, Iterator

from whyso.progress import Progress
from whyso.reading.request import Request
from whyso.trees.model import Model
from whyso.tui.lab import Lab
from whyso.tui.share import save_as
from whyso.tui.widgets.dialogs import Choice, Chooser
from whyso.tui.widgets.picker import FilePicker
from whyso.workspace.predictions import csv_pieces
from whyso.workspace.tree_files import predict_files


def export_predictions(lab: Lab, model: Model, request: Request) -> None:
    """Ask whose rows to predict, and where to save them."""

    def save(rows: Request) -> None:
        def content() -> Iterator[bytes]:
            batch, cells = predict_files(model, rows.sources(), rows.options, Progress())
            return csv_pieces(cells(), batch, why=True)

        save_as(lab.shell, f"{rows.stem}-predictions.csv", content)

    def pick() -> None:
        picker = FilePicker(lab.shell.jobs, lab.NAME, title="Predict the rows of")
        lab.ask(picker, lambda picked: save(Request(picked[1].files)))

    choices: list[Choice[Callable[[], object]]] = [Choice(lambda: save(request), "this table", request.title)]
    if request.tests:
        tests = Request(request.tests, request.with_options(where=(), sample=None).options)
        choices.append(Choice(lambda: save(tests), "the test file", tests.title))
    choices.append(Choice(pick, "another file", "with the same columns; it needs no target"))
    lab.ask(Chooser("Predict the rows of", choices), lambda chosen: chosen())
