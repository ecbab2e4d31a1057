"""Scoring saved trees on one table, as when a class hands its trees in."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from whyso.errors import UserError, listing, plural
from whyso.progress import Progress
from whyso.reading.checksums import checksum
from whyso.reading.opening import open_table
from whyso.reading.request import Request
from whyso.reading.sources import Source, find_sources
from whyso.scoring.results import Failure, Result
from whyso.tables.schema import Schema
from whyso.tables.table import Column, Table
from whyso.trees.experiment import Experiment
from whyso.trees.model import Model
from whyso.trees.model_file import parse_model
from whyso.trees.params import DECISION
from whyso.workspace.edits import Cut, Split, edits_of
from whyso.workspace.tree_files import experiment_of, predict_files, with_target_of


@dataclass(frozen=True)
class Mark:
    result: Result | Failure
    model: Model | None = None
    table: str = ""  # that it was scored on
    notes: tuple[str, ...] = ()
    has_seen_rows: bool = False  # whether it was grown on rows that it is scored on
    copy_of: str | None = None  # an earlier file with the very same bytes

    @property
    def edits(self) -> int | None:
        """How many splits and cuts were made by hand."""
        if (model := self.model) is None:
            return None
        return sum(isinstance(edit, Split | Cut) for edit in edits_of(model, model.tree))


def typical(marks: Sequence[Mark]) -> Mark | None:
    """The first with a score and the commonest target, so that one stray model does not set the columns."""
    scored = [(each, each.model.target) for each in marks if each.model and isinstance(each.result, Result)]
    counts = Counter(target for _, target in scored)
    return max(scored, key=lambda each: counts[each[1]])[0] if scored else None


def model_files(given: Sequence[str], progress: Progress) -> Iterator[tuple[str, Source]]:
    """Each model's file, after the name to show for it. A folder stands for the `.json` files below it."""
    for source in find_sources(given):
        if not source.is_folder:
            source.start()  # so that a mistyped name is an error, and not a damaged model
            yield source.name, source
            continue
        inside = source.files()
        if not any(each.suffix == ".json" for each in inside):
            raise UserError(f"{source.name}: this folder holds no model (.json)")
        if others := [Path(each.name).name for each in inside if each.suffix != ".json"]:
            progress.announce(f"passed over {plural(len(others), 'file')} not named .json: {listing(others)}")
        for each in inside:
            if each.suffix == ".json":
                yield str(Path(each.name).relative_to(source.name)) if len(given) == 1 else each.name, each


def mark(given: Sequence[str], request: Request, progress: Progress) -> list[Mark]:
    """Score each model on the request's test files, its hold-out, or else its whole table.

    A bad model gets a `Failure`, and stops no other.
    """
    files = dict(model_files(given, progress))
    models, marks, copies = _read_models(files, request)
    sources = request.test_sources() or request.sources()
    digest, held_out = checksum(sources), _held_out(models, request, progress)
    for schema, names in _shared_schemas(models):
        table: Table | None = None
        for name in names:
            model = models[name]
            progress.report("Marking", len(marks) / len(files))
            try:
                if table is None:
                    batch, _ = predict_files(
                        replace(model, schema=schema), sources, request.options, progress
                    )
                    table = batch.table
                    if held_out and held_out.test:
                        table = table.view(np.intersect1d(table.rows, held_out.test.rows))
                result = Result(name, model.test_set(table).score(model.tree), leaves=model.tree.leaves)
            except UserError as error:
                reason = str(error).removeprefix(f"{sources[0].name}: ")  # the heading names the table
                marks[name] = Mark(Failure(name, reason), model)
                continue
            has_seen = model.origin.sha256 == digest and not (held_out and _kept_out(model, held_out))
            marks[name] = Mark(result, model, table.name, table.notes, has_seen, copies.get(name))
    return [marks[name] for name in files]


def marking_warnings(marks: Sequence[Mark], request: Request) -> list[str]:
    warnings, seen = [], [each.result.name for each in marks if each.has_seen_rows]
    if seen and "holdout" in request.settings:
        warnings.append(f"{listing(seen, len(seen))} grew without this hold-out, and so saw test rows")
    elif seen:
        warnings.append(
            f"{len(seen):,} of the {len(marks):,} models grew on this very file, so their scores are of rows "
            "they saw; mark them with `test`, or with the `holdout` and `seed` that they grew with"
        )
    usual = (first := typical(marks)) and first.model and first.model.target
    warnings += [
        f"'{each.result.name}' predicts '{each.model.target}' and not '{usual}', so its scores do not compare"
        for each in marks
        if each.model and usual and each.model.target != usual
    ]
    return warnings + [
        f"'{each.result.name}' is identical to '{each.copy_of}'" for each in marks if each.copy_of
    ]


def _read_models(
    files: Mapping[str, Source], request: Request
) -> tuple[dict[str, Model], dict[str, Mark], dict[str, str]]:
    """By name: the models, the marks of the files that hold none, and the file that each copy equals."""
    decision = {name: request.settings.get(name) for name in DECISION}
    models, failures, copies, first_with = {}, {}, {}, dict[bytes, str]()
    for name, file in files.items():
        try:
            content = file.read()
            models[name] = parse_model(content, file.name).deciding(**decision)
        except UserError as error:
            failures[name] = Mark(Failure(name, str(error).removeprefix(f"{file.name}: ")))
            continue
        if (first := first_with.setdefault(content, name)) != name:
            copies[name] = first
    return models, failures, copies


def _held_out(models: Mapping[str, Model], request: Request, progress: Progress) -> Experiment | None:
    """The request's hold-out, which is stratified by its target or else by the models' commonest one."""
    if "holdout" not in request.settings or not models:
        return None
    if not request.options.target:
        targets = Counter(model.target for model in models.values())
        request = with_target_of(max(models.values(), key=lambda model: targets[model.target]), request)
    return experiment_of(open_table(request, progress), request)


def _kept_out(model: Model, experiment: Experiment) -> bool:
    """Whether the model says that it was grown without the experiment's test rows."""
    theirs = model.target, model.holdout, model.params.seed, dict(model.split_by)
    ours = (
        experiment.dataset.target.name,
        experiment.holdout,
        experiment.asked.seed,
        dict(experiment.split_by),
    )
    return theirs == ours


def _shared_schemas(models: Mapping[str, Model]) -> list[tuple[Schema, list[str]]]:
    """Groups of models that read a file alike, each with a schema for all, so that it is read only once."""
    groups: list[tuple[Schema, list[str]]] = []
    for name, model in models.items():
        for index, (schema, names) in enumerate(groups):
            if joined := _joined(schema, model.schema):
                groups[index] = joined, [*names, name]
                break
        else:
            groups.append((model.schema, [name]))
    return groups


def _joined(first: Schema, second: Schema) -> Schema | None:
    """A schema with the columns and words of both, or `None` if they read the file differently."""
    if replace(first, columns=()) != replace(second, columns=()) or len(first.columns) != len(second.columns):
        return None
    columns = []
    for ours, theirs in zip(first.columns, second.columns, strict=True):
        if ours.ignored or theirs.ignored:  # a model leaves blank the columns that it does not need
            columns.append(theirs if ours.ignored else ours)
        elif _how_read(ours) == _how_read(theirs):
            words = (*ours.values, *(word for word in theirs.values if ours.code(word) is None))
            columns.append(replace(ours, values=words, spellings={**theirs.spellings, **ours.spellings}))
        else:
            return None
    if len({each.name for each in columns}) < len(columns):
        return None
    return replace(first, columns=tuple(columns))


def _how_read(column: Column) -> tuple[object, ...]:
    return column.name, column.kind, column.form, column.units, column.exact_case
