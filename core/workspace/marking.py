"""Scoring saved trees on one table, as when a class hands its trees in."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from whyso.errors import UserError
from whyso.progress import Progress
from whyso.reading.request import Request
from whyso.reading.sources import Source, find_sources
from whyso.scoring.results import Failure, Result
from whyso.trees.model import Model
from whyso.trees.model_file import parse_model
from whyso.workspace.edits import Cut, Split, edits_of
from whyso.workspace.tree_files import checksum, predict_files


@dataclass(frozen=True)
class Mark:
    result: Result | Failure
    model: Model | None = None
    table: str = ""  # that it was scored on
    notes: tuple[str, ...] = ()
    has_seen_rows: bool = False  # whether that is the file that it was grown on

    @property
    def edits(self) -> int | None:
        """How many splits and cuts were made by hand."""
        if (model := self.model) is None:
            return None
        return sum(isinstance(edit, Split | Cut) for edit in edits_of(model, model.tree))


def model_files(given: Sequence[str]) -> Iterator[tuple[str, Source]]:
    """Each with the name to show. A folder stands for the `.json` files below it."""
    for source in find_sources(given):
        if not source.is_folder:
            source.start()  # a mistyped name is no damaged model
            yield source.name, source
            continue
        if not (inside := [each for each in source.files() if each.suffix == ".json"]):
            raise UserError(f"{source.name}: this folder holds no model (.json)")
        for each in inside:
            yield str(Path(each.name).relative_to(source.name)) if len(given) == 1 else each.name, each


def mark(given: Sequence[str], request: Request, decision: dict[str, Any], progress: Progress) -> list[Mark]:
    """On the request's test files if it has any, and else on its table. A bad model stops no other."""
    files, sources, marks = [*model_files(given)], request.test_sources() or request.sources(), []
    digest = checksum(sources)
    for number, (name, file) in enumerate(files):
        progress.report("Marking", number / len(files))
        model = None
        try:
            model = parse_model(file.read(), file.name).deciding(**decision)
            table = predict_files(model, sources, request.options, progress)[0].table
            result = Result(name, model.test_set(table).score(model.tree), leaves=model.tree.leaves)
            marks.append(Mark(result, model, table.name, table.notes, model.origin.sha256 == digest))
        except UserError as error:
            marks.append(Mark(Failure(name, str(error).removeprefix(f"{file.name}: ")), model))
    return marks
