"""Scoring saved trees on one table, as when a class hands its trees in."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from whyso.errors import UserError
from whyso.progress import Progress
from whyso.reading.request import Request
from whyso.reading.sources import Source, find_sources
from whyso.scoring.results import Failure, Result
from whyso.tables.schema import Schema
from whyso.tables.table import Table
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


def typical(marks: Sequence[Mark]) -> Mark | None:
    """The first with a score and the commonest target, so that one stray model does not set the columns."""
    scored = [each for each in marks if isinstance(each.result, Result)]
    targets = Counter(each.model and each.model.target for each in scored)
    return max(scored, key=lambda each: targets[each.model and each.model.target], default=None)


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
    files, sources = [*model_files(given)], request.test_sources() or request.sources()
    digest, marks, models = checksum(sources), dict[str, Mark](), dict[str, Model]()
    for name, file in files:
        try:
            models[name] = parse_model(file.read(), file.name).deciding(**decision)
        except UserError as error:
            marks[name] = Mark(Failure(name, str(error).removeprefix(f"{file.name}: ")))
    for schema, names in _shared_schemas(models):
        table: Table | None = None
        for name in names:
            model = models[name]
            progress.report("Marking", len(marks) / len(files))
            try:
                if table is None:
                    reader = replace(model, schema=schema)
                    table = predict_files(reader, sources, request.options, progress)[0].table
                result = Result(name, model.test_set(table).score(model.tree), leaves=model.tree.leaves)
                marks[name] = Mark(result, model, table.name, table.notes, model.origin.sha256 == digest)
            except UserError as error:
                reason = str(error).removeprefix(f"{sources[0].name}: ")  # the heading names the table
                marks[name] = Mark(Failure(name, reason), model)
    return [marks[name] for name, _ in files]


def _shared_schemas(models: Mapping[str, Model]) -> list[tuple[Schema, list[str]]]:
    """Models that read a file alike, with a schema that serves them all, so that it is read once."""
    groups: list[tuple[Schema, list[str]]] = []
    for name, model in models.items():
        for i, (schema, names) in enumerate(groups):
            if joined := _joined(schema, model.schema):
                groups[i] = joined, [*names, name]
                break
        else:
            groups.append((model.schema, [name]))
    return groups


def _joined(first: Schema, second: Schema) -> Schema | None:
    """A model keeps only the columns and words that it needs, and leaves the others blank."""
    if replace(first, columns=()) != replace(second, columns=()) or len(first.columns) != len(second.columns):
        return None
    columns = []
    for ours, theirs in zip(first.columns, second.columns, strict=True):
        if ours.ignored or theirs.ignored:
            columns.append(theirs if ours.ignored else ours)
            continue
        if any(
            getattr(ours, each) != getattr(theirs, each) for each in ("name", "kind", "form", "exact_case")
        ):
            return None
        words = (*ours.values, *(word for word in theirs.values if ours.code(word) is None))
        columns.append(replace(ours, values=words, spellings={**theirs.spellings, **ours.spellings}))
    return (
        replace(first, columns=tuple(columns))
        if len({each.name for each in columns}) == len(columns)
        else None
    )
