"""The saved model: versioned JSON, with the tree as parallel arrays."""

import json
from dataclasses import asdict, replace
from typing import Any, get_args

import numpy as np

from whyso.errors import UserError
from whyso.evaluation.splits import split_by
from whyso.tables.schema import Schema
from whyso.tables.table import Column, Kind
from whyso.trees.decision import Decision
from whyso.trees.model import Model, Origin, with_blanks
from whyso.trees.params import AUTO_ROWS, PRESETS, TreeParams
from whyso.trees.stats import ClassCounts, Moments, NodeStats
from whyso.trees.tree import HIGH_KEY, MISSING_KEY, State, Tree

FORMAT, VERSION = "whyso tree", 2
WHOLE_ARRAYS = ("parent", "state", "attribute", "route_child", "route_key")
COUNT_ARRAYS = {"weights": "weights", "tally_start": "start", "tally_class": "label", "tally_count": "count"}
MOMENT_ARRAYS = ("rows", "mean", "variance")
SPLIT_STATES = (State.SPLIT, State.SPLIT_BY_HAND, State.LOOKED_AHEAD, State.RAISED)


def model_text(model: Model) -> str:
    model = model.trimmed()
    tree, schema = model.tree, model.schema
    needed = {model.target_column.name, schema.target, *(column.name for column in tree.attributes)}
    head = {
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
    arrays = {name: getattr(tree, name) for name in (*WHOLE_ARRAYS, "rejected")}
    arrays["threshold"] = np.where(np.isnan(tree.threshold), None, tree.threshold)  # type: ignore[call-overload]
    arrays["rejected"] = np.column_stack([np.arange(len(tree)), tree.rejected])[tree.rejected.any(axis=1)]
    names = {name: name for name in MOMENT_ARRAYS} if tree.numeric else COUNT_ARRAYS
    arrays |= {key: getattr(tree.stats, name) for key, name in names.items()}
    # A line for each entry: easy to read, and no single call holds the interpreter for long.
    lines = [f"{json.dumps(k)}: {json.dumps(v, allow_nan=False)}" for k, v in head.items()]
    lines += [f'"{k}": {json.dumps(v.tolist(), separators=(",", ":"))}' for k, v in arrays.items()]
    return "{\n" + ",\n".join(lines) + "\n}\n"


def parse_model(data: bytes | str, name: str) -> Model:
    try:
        saved = json.loads(data)
        if saved["format"] != FORMAT:
            raise ValueError(saved["format"])
        if saved["version"] > VERSION:
            raise NotImplementedError(saved["version"])
        return _from_first_version(saved) if saved["version"] == 1 else _model(saved)
    except NotImplementedError as newer:
        raise UserError(f"{name}: a newer whyso wrote this model (format {newer}); upgrade whyso") from None
    except (ValueError, LookupError, TypeError, AttributeError, OverflowError, RecursionError):
        raise UserError(f"{name}: not a whyso model, or a damaged one; make one with `save`") from None


def _from_first_version(saved: dict[str, Any]) -> Model:
    """Its `auto` was today's unnamed preset, and its probabilities were weighted and not smoothed."""
    recipe, leaves = saved["recipe"], saved["pruned_leaves"]
    unsaid = {"preset": "auto", "min_leaf": 1}
    pruned = enumerate(zip(leaves, saved["pruned_errors"], strict=True))
    if len(leaves) != len(saved["parent"]):
        raise ValueError("sizes")
    model = _model(
        saved
        | {
            "data": {},
            "preset": recipe["preset"],
            "settings": {name: value for name, value in recipe.items() if unsaid.get(name) != value},
            "edits": [],
            "decision": {},
            "ccp_alpha": saved["price"],
            "shares_missing": False,
            "columns": [column | {"regular": True} for column in saved["columns"]],
            "rejected": [[node, count - 1, -errors, 0] for node, (count, errors) in pruned if count],
        }
    )
    tree = model.tree
    positive = Decision.of(TreeParams("id3"), tree.counts, model.target).positive
    small = model.preset == "auto" and tree.ccp_alpha is None and tree.rows[0] < AUTO_ROWS
    decision = Decision(positive, weighted=bool((tree.counts.weights != 1).any()))
    return replace(model, tree=replace(tree, decision=decision), preset="id3" if small else model.preset)


def _model(saved: dict[str, Any]) -> Model:
    columns = with_blanks([each and _column(each) for each in saved["columns"]])
    target, target_column, preset = _words([saved["target"], saved["target_column"], saved["preset"]])
    model = Model(
        _tree(saved, {column.name: column for column in columns}),
        Schema(columns, _words(saved["missing"]), _words(saved["map"]), target_column),
        target,
        TreeParams(**saved["settings"]),
        saved["holdout"] and float(saved["holdout"]),
        {name: name for name in PRESETS}[preset],
        [dict(edit) for edit in saved["edits"]],
        Origin(**saved["data"]),
        {name: str(column) for name, column in split_by(saved).items()},
    )
    _ = model.target_column
    return model


def _column_json(column: Column) -> dict[str, Any]:
    names = ("name", "kind", "ordered", "values", "declared", "exact_case", "form", "regular")
    return {name: getattr(column, name) for name in names} | {"spellings": dict(column.spellings)}


def _column(saved: dict[str, Any]) -> Column:
    name, form = _words([saved["name"], saved["form"]])
    return Column(
        name,
        {each: each for each in get_args(Kind)}[saved["kind"]],
        np.zeros(0, np.float64 if saved["ordered"] else np.int32),
        _words(saved["values"]),
        dict(saved["spellings"]),
        declared=_words(saved.get("declared", [])),
        exact_case=bool(saved["exact_case"]),
        form=form,
        regular=bool(saved["regular"]),
    )


def _words(saved: list[Any]) -> tuple[str, ...]:
    if not (isinstance(saved, list) and all(isinstance(each, str) for each in saved)):
        raise TypeError(saved)
    return tuple(saved)


def _tree(saved: dict[str, Any], columns: dict[str, Column]) -> Tree:
    def array(key: str, dtype: type | None = np.int64) -> Any:
        """With no `dtype`, numbers of whichever kind they are."""
        return np.array(saved[key], dtype).reshape(len(saved[key])) + 0

    stats: NodeStats
    if classes := _words(saved["classes"]):
        stats = ClassCounts(classes, *map(array, COUNT_ARRAYS, (np.float64, np.int64, np.int64, None)))
    else:
        stats = Moments(*map(array, MOMENT_ARRAYS, (np.int64, np.float64, np.float64)))
    arrays = {key: array(key) for key in WHOLE_ARRAYS}
    parent, depth = arrays["parent"], [0]
    if parent[0] != -1 or not ((parent[1:] >= 0) & (parent[1:] < np.arange(1, len(parent)))).all():
        raise ValueError("a child comes before its parent")
    for each in parent[1:].tolist():
        depth.append(depth[each] + 1)
    rejected, listed = np.zeros((len(parent), 3)), np.array(saved["rejected"], np.float64).reshape(-1, 4)
    rejected[listed[:, 0].astype(np.int64)] = listed[:, 1:]
    tree = Tree(
        tuple(columns[name] for name in saved["attributes"]),
        stats,
        depth=np.array(depth),
        threshold=array("threshold", np.float64),
        rejected=rejected,
        ccp_alpha=saved["ccp_alpha"] and float(saved["ccp_alpha"]),
        decision=Decision(**saved["decision"]),
        shares_missing={False: False, True: True}[saved["shares_missing"]],
        **arrays,
    )
    if not (_has_sound_stats(tree) and _has_sound_shape(tree)):  # or it might predict wrongly later
        raise ValueError("arrays")
    return tree


def _has_sound_stats(tree: Tree) -> bool:
    if tree.numeric:
        stats = tree.moments
        values = np.array([stats.rows, stats.mean, stats.variance])
        return bool(np.isfinite(values).all() and (stats.rows > 0).all() and (stats.variance >= 0).all())
    counts, decision = tree.counts, tree.decision
    sound = [
        counts.start[0] == 0 and counts.start[-1] == len(counts.label) == len(counts.count),
        np.diff(counts.start) > 0,
        (counts.label >= 0) & (counts.label < len(counts.classes)),
        np.isfinite(counts.count) & (counts.count >= 0 if tree.shares_missing else counts.count > 0),
        len(counts.weights) == len(counts.classes),
        np.isfinite(counts.weights) & (counts.weights > 0),
        decision.positive is None or decision.positive in counts.classes,
        decision.threshold is None or (0 <= decision.threshold <= 1 and decision.positive is not None),
        0 <= decision.smoothing < np.inf,
    ]
    return all(map(np.all, sound)) and bool(tree.rows[0] > 0)


def _has_sound_shape(tree: Tree) -> bool:
    nodes, split = len(tree), tree.attribute >= 0
    if any(len(each) != nodes for each in (tree.state, tree.attribute, tree.threshold, tree.rows)):
        return False
    ordered = np.array([*(column.ordered for column in tree.attributes), False])[tree.attribute]
    last_key = np.array([HIGH_KEY if c.ordered else len(c.values) - 1 for c in tree.attributes] or [0])
    sound = [
        (tree.attribute >= -1)
        & np.isin(tree.state, list(State))
        & (split == np.isin(tree.state, SPLIT_STATES)),
        (split == (tree.child_count > 0)) & (ordered == np.isfinite(tree.threshold)),
        np.abs(np.bincount(tree.parent[1:], tree.rows[1:], nodes) - tree.rows * split) < 1e-3,
        np.count_nonzero(np.diff(tree.parent)) == split.sum(),
        np.array_equal(np.unique(tree.route_child), np.arange(1, nodes))
        and len(tree.route_key) == len(tree.route_child),
        (tree.route_key >= MISSING_KEY)
        & (tree.route_key <= last_key[tree.attribute[tree.parent[tree.route_child]]]),
    ]
    return all(map(np.all, sound))
