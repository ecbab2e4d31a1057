"""The files that the lab's model can write: itself, and a labelled copy of other texts."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from whyso.progress import Progress
from whyso.reading.request import Request
from whyso.reading.sources import split_label
from whyso.saving import save_file
from whyso.text.corpus import Corpus
from whyso.text.reading import open_texts
from whyso.tui.jobs import UNTIL_DONE
from whyso.tui.lab import Lab
from whyso.tui.share import ask_path, save_as
from whyso.tui.views.flags import with_flags

# SciPy is slow to import, so workers import what needs it, after search already works.
if TYPE_CHECKING:
    from whyso.text.labelling import Labeller
    from whyso.text.sentiment import SentimentModel

ModelWork = Callable[[Progress], "SentimentModel"]


def save_model(lab: Lab, corpus: Corpus, model: ModelWork, name: str) -> None:
    """The dialog says what the file will hold of the texts, before it is written."""

    def prepare(progress: Progress) -> tuple[str, str]:
        from whyso.text.model_file import dumps
        from whyso.text.rare_terms import for_saving

        saved, holds = for_saving(model(progress), corpus, progress)
        return dumps(saved), holds

    def ask(prepared: tuple[str, str]) -> None:
        content, holds = prepared
        hint = f"{holds.capitalize()}. 'whyso predict' labels files with it."
        save_as(lab.shell, name, lambda: content, hint=hint)

    lab.run("save", prepare, ask, holds_keys=UNTIL_DONE)


def label_file(lab: Lab, model: ModelWork, request: Request) -> None:
    """Read a file of texts, ask where its labelled copy goes, and write that."""
    shell = lab.shell

    def read(progress: Progress) -> "Labeller":
        from whyso.text.labelling import Labeller

        trained = model(progress)
        return Labeller(trained, open_texts(request, trained.text_column, trained.ratings, progress))

    def ask(labeller: "Labeller") -> None:
        inputs = [*shell.open_files(), *(Path(split_label(file)[1]) for file in request.files)]
        hint = with_flags("; ".join(("Each row gains its prediction, and why", *labeller.rows.notes))) + "."
        name = f"{request.stem}-labelled.csv"
        ask_path(shell, "Save the labelled texts", name, partial(write, labeller), inputs, hint)

    def write(labeller: "Labeller", path: Path) -> None:
        agreed = path.exists()  # `ask_path` has asked before it lets a file be replaced

        def work(progress: Progress) -> None:
            save_file(path, map(str.encode, labeller.csv(progress, why=True)), agreed=agreed)

        shell.write(str(path), work, lambda _: shell.notify("; ".join((f"Saved {path}", *labeller.notes()))))

    lab.run("label", read, ask, holds_keys=UNTIL_DONE)
