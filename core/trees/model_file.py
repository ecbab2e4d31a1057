"""The saved model: versioned JSON, with the tree as parallel arrays."""

import json
from collections.abc import Collection
from dataclasses import asdict, replace
from typing import Any, get_args

import numpy as np

from whyso.arrays import Array, Ints
from whyso.errors import UserError
from whyso.evaluation.splits import split_by
from whyso.tables.schema import Schema
from whyso.tables.table import Column, Kind
from whyso.trees.decision import Decision
from whyso.trees.model import Model, Origin, with_blanks
from whyso.trees.params import AUTO_ROWS, PRESETS, TreeParams
from whyso.trees.soundness import require_sound
from whyso.trees.stats import ClassCounts, Moments, NodeStats
from whyso.trees.tree import Tree

FORMAT, VERSION = "whyso tree", 2
WHOLE_ARRAYS = ("parent", "state", "attribute", "route_child", "route_key")
COUNT_ARRAYS = {"weights": "weights", "tally_start": "start", "tally_class": "label", "tally_count": "count"}
MOMENT_ARRAYS = ("rows", "mean", "variance")
COLUMN_FIELDS = (
    "name",
    "kind",
    "ordered",
    "values",
    "declared",
    "exact_case",
    "has_synonyms",
    "form",
    "units",
    "regular",
)
DAMAGE = (ValueError, LookupError, TypeError, AttributeError, OverflowError, RecursionError)


def model_text(model: Model) -> str:
    """A line for each entry: easy to read, and no single call holds the interpreter for long."""
    model = model.trimmed()
    lines = [f'"{key}": {json.dumps(value, allow_nan=False)}' for key, value in _head(model).items()]
    for key, array in _arrays(model.tree).items():
        lines.append(f'"{key}": {json.dumps(array.tolist(), separators=(",", ":"))}')
    return "{\n" + ",\n".join(lines) + "\n}\n"


def _head(model: Model) -> dict[str, Any]:
    tree, schema = model.tree, model.schema
    needed = {model.target_column.name, schema.target, *(column.name for column in tree.attributes)}
    return {
        "format": FORMAT,
        "version": VERSION,
        "target": model.target,
        "classes": model.classes,
        "data": asdict(model.origin),
        "preset": model.preset,
        "settings": model.params.given(),
        "holdout": model.holdout,
        **model.split_by,
        "edits": model.edits,
        "decision": asdict(tree.decision),
        "ccp_alpha": tree.ccp_alpha,
        "shares_missing": tree.shares_missing,
        "missing": schema.missing,
        "map": schema.map,
        "target_column": schema.target,
        "columns": [_column_json(column) if column.name in needed else None for column in schema.columns],
        "attributes": [column.name for column in tree.attributes],
    }


def _arrays(tree: Tree) -> dict[str, Array]:
    arrays = {name: getattr(tree, name) for name in WHOLE_ARRAYS}
    # Few nodes have a rejected branch, so only those are listed, each with its number first.
    arrays["rejected"] = np.column_stack([np.arange(len(tree)), tree.rejected])[tree.rejected.any(axis=1)]
    arrays["threshold"] = tree.threshold.astype(object)
    arrays["threshold"][np.isnan(tree.threshold)] = None
    if tree.numeric:
        return arrays | {name: getattr(tree.stats, name) for name in MOMENT_ARRAYS}
    return arrays | {key: getattr(tree.stats, name) for key, name in COUNT_ARRAYS.items()}


def parse_model(data: bytes | str, name: str) -> Model:
    """`name` is the file's, for messages."""
    try:
        saved = json.loads(data)
        _one_of(saved["format"], [FORMAT])
        if saved["version"] <= VERSION:
            return _from_first_version(saved) if saved["version"] == 1 else _model(saved)
    except DAMAGE:
        raise UserError(f"{name}: not a whyso model, or a damaged one; make one with `save`") from None
    raise UserError(f"{name}: a newer whyso wrote this model (format {saved['version']}); upgrade whyso")


def _from_first_version(saved: dict[str, Any]) -> Model:
    """Its `auto` was today's unnamed preset, and its probabilities were weighted and not smoothed."""
    recipe = saved["recipe"]
    defaults = {"preset": "auto", "min_leaf": 1}  # which it wrote whether or not they were asked for
    pruned = zip(range(len(saved["parent"])), saved["pruned_leaves"], saved["pruned_errors"], strict=True)
    migrated = saved | {
        "data": {},
        "preset": recipe["preset"],
        "settings": {name: value for name, value in recipe.items() if defaults.get(name) != value},
        "edits": [],
        "decision": {},
        "ccp_alpha": saved["price"],
        "shares_missing": False,
        "columns": [column | {"regular": True, "has_synonyms": False} for column in saved["columns"]],
        "rejected": [[node, leaves - 1, -errors, 0] for node, leaves, errors in pruned if leaves],
    }
    model = _model(migrated)
    tree = model.tree
    if model.preset == "auto" and tree.ccp_alpha is None and tree.rows[0] < AUTO_ROWS:
        model = replace(model, preset="id3")
    positive = Decision.of(TreeParams("id3"), tree.counts, model.target).positive
    decision = Decision(positive, weighted=bool((tree.counts.weights != 1).any()))
    return replace(model, tree=replace(tree, decision=decision))


def _model(saved: dict[str, Any]) -> Model:
    columns = with_blanks([None if each is None else _column(each) for each in saved["columns"]])
    model = Model(
        tree=_tree(saved, {column.name: column for column in columns}),
        schema=Schema(columns, _texts(saved["missing"]), _texts(saved["map"]), _text(saved["target_column"])),
        target=_text(saved["target"]),
        params=TreeParams(**saved["settings"]),
        holdout=saved["holdout"] and float(saved["holdout"]),
        preset=_one_of(saved["preset"], PRESETS),
        edits=[dict(edit) for edit in saved["edits"]],
        origin=Origin(**saved["data"]),
        split_by={name: str(column) for name, column in split_by(saved).items()},
    )
    _ = model.target_column  # raises if the columns lack it
    return model


def _column_json(column: Column) -> dict[str, Any]:
    return {name: getattr(column, name) for name in COLUMN_FIELDS} | {"spellings": dict(column.spellings)}


def _column(saved: dict[str, Any]) -> Column:
    return Column(
        name=_text(saved["name"]),
        kind=_one_of(saved["kind"], get_args(Kind)),
        data=np.zeros(0, np.float64 if saved["ordered"] else np.int32),
        values=_texts(saved["values"]),
        spellings=dict(saved["spellings"]),
        declared=_texts(saved.get("declared", [])),
        exact_case=bool(saved["exact_case"]),
        has_synonyms=bool(saved.get("has_synonyms", True)),
        form=_text(saved["form"]),
        units=_texts(saved.get("units", [])),
        regular=bool(saved["regular"]),
    )


def _tree(saved: dict[str, Any], columns: dict[str, Column]) -> Tree:
    arrays = {key: _array(saved[key], np.int64) for key in WHOLE_ARRAYS}
    listed = np.array(saved["rejected"], np.float64).reshape(-1, 4)
    rejected = np.zeros((len(arrays["parent"]), 3))
    rejected[listed[:, 0].astype(np.int64)] = listed[:, 1:]
    tree = Tree(
        attributes=tuple(columns[name] for name in saved["attributes"]),
        stats=_stats(saved),
        depth=_depths(arrays["parent"]),
        threshold=_array(saved["threshold"], np.float64),
        rejected=rejected,
        ccp_alpha=saved["ccp_alpha"] and float(saved["ccp_alpha"]),
        decision=Decision(**saved["decision"]),
        shares_missing=_one_of(saved["shares_missing"], (False, True)),
        **arrays,
    )
    require_sound(tree)
    return tree


def _stats(saved: dict[str, Any]) -> NodeStats:
    if classes := _texts(saved["classes"]):
        return ClassCounts(
            classes,
            weights=_array(saved["weights"], np.float64),
            start=_array(saved["tally_start"], np.int64),
            label=_array(saved["tally_class"], np.int64),
            count=_array(saved["tally_count"], None),  # whole numbers or, for C4.5, fractions
        )
    return Moments(
        _array(saved["rows"], np.int64),
        _array(saved["mean"], np.float64),
        _array(saved["variance"], np.float64),
    )


def _depths(parent: Ints) -> Ints:
    if parent[0] != -1 or not ((parent[1:] >= 0) & (parent[1:] < np.arange(1, len(parent)))).all():
        raise ValueError("a child comes before its parent")
    depths = [0]
    for each in parent[1:].tolist():
        depths.append(depths[each] + 1)
    return np.array(depths)


def _array(saved: list[Any], dtype: type | None) -> Array:
    array = np.array(saved, dtype)
    if array.ndim != 1 or array.dtype.kind not in "if":
        raise TypeError("not a list of numbers")
    return array


def _text(saved: object) -> str:
    if not isinstance(saved, str):
        raise TypeError("not text")
    return saved


def _texts(saved: object) -> tuple[str, ...]:
    if not isinstance(saved, list):
        raise TypeError("not a list")
    return tuple(map(_text, saved))


def _one_of(saved: Any, choices: Collection[Any]) -> Any:
    if saved not in choices:
        raise ValueError("not one of its choices")
    return saved
