"""The saved model: versioned JSON that holds the tree, and how its table was read."""

import json
from dataclasses import asdict, dataclass, replace
from typing import Any, get_args

import numpy as np

from whyso.errors import UserError, listing
from whyso.tables.dataset import Dataset
from whyso.tables.schema import Schema
from whyso.tables.table import Column, Kind
from whyso.trees.experiment import Experiment
from whyso.trees.params import TreeParams
from whyso.trees.stats import ClassCounts
from whyso.trees.tree import HIGH_KEY, MISSING_KEY, State, Tree, child_keys

FORMAT, VERSION = "whyso tree", 1
WHOLE_ARRAYS = ("parent", "state", "attribute", "pruned_leaves", "route_child", "route_key")
REAL_ARRAYS = ("threshold", "pruned_errors")
COUNT_ARRAYS = {"tally_start": "start", "tally_class": "label", "tally_count": "count"}  # by their keys


@dataclass(frozen=True, eq=False)
class Model:
    tree: Tree
    schema: Schema
    target: str
    params: TreeParams
    holdout: float | None

    @classmethod
    def of(cls, experiment: Experiment, tree: Tree, schema: Schema) -> "Model":
        return cls(tree, schema, experiment.dataset.target.name, experiment.asked, experiment.holdout)

    def dumps(self) -> str:
        tree, words = self.tree, {column.name: column for column in self.tree.attributes}
        head = {
            "format": FORMAT,
            "version": VERSION,
            "target": self.target,
            "classes": tree.counts.classes,
            "recipe": asdict(self.params),
            "holdout": self.holdout,
            "price": tree.ccp_alpha,
            "missing": self.schema.missing,
            "map": self.schema.map,
            "target_column": self.schema.target,
            "columns": [_column_json(words.get(column.name, column)) for column in self.schema.columns],
            "attributes": [column.name for column in tree.attributes],
        }
        arrays = {name: getattr(tree, name) for name in (*WHOLE_ARRAYS, *REAL_ARRAYS)}
        arrays |= {key: getattr(tree.counts, name) for key, name in COUNT_ARRAYS.items()}
        arrays["weights"] = tree.counts.weights
        arrays["threshold"] = np.where(np.isnan(tree.threshold), None, tree.threshold)  # type: ignore[call-overload]
        # A line for each entry: easy to read, and no single call holds the interpreter for long.
        lines = [f"{json.dumps(k)}: {json.dumps(v, allow_nan=False)}" for k, v in head.items()]
        lines += [f'"{k}": {json.dumps(v.tolist(), separators=(",", ":"))}' for k, v in arrays.items()]
        return "{\n" + ",\n".join(lines) + "\n}\n"

    def tree_for(self, dataset: Dataset) -> Tree:
        """The tree in another table's codes, so that it can be grown and audited there."""
        tree, target = self.tree, dataset.target
        if self.target.casefold() != target.name.casefold():
            raise UserError(
                f"the model predicts '{self.target}', but the target is '{target.name}'",
                {"target": self.target},
            )
        if absent := [
            tree.counts.classes[c]
            for c in np.flatnonzero(tree.counts.at(0))
            if tree.counts.classes[c] not in target.labels
        ]:
            raise UserError(f"the model's classes {listing(absent)} are not in {dataset.table.name}")
        columns, attribute, keys = list(dataset.attributes), tree.attribute.copy(), tree.route_key.copy()
        places = {column.name.casefold(): i for i, column in enumerate(columns)}
        for each in tree.used:
            own = tree.attributes[each]
            if (place := places.get(own.name.casefold())) is None or columns[place].ordered != own.ordered:
                raise UserError(
                    f"the model needs '{own.name}' as a {own.kind} attribute of {dataset.table.name}"
                )
            attribute[tree.attribute == each] = place
            if not own.ordered:
                new = [value for value in own.values if columns[place].code(value) is None]
                columns[place] = replace(columns[place], values=(*columns[place].values, *new))
                routes = tree.attribute[tree.parent[tree.route_child]] == each
                keys[routes] = np.array([*map(columns[place].code, own.values), MISSING_KEY])[keys[routes]]
        labels = np.array([target.labels.index(c) if c in target.labels else -1 for c in tree.counts.classes])
        weights = np.ones(len(target.labels))
        weights[labels[labels >= 0]] = tree.counts.weights[labels >= 0]
        # The counts stay in the model's order of classes, which settles its ties.
        counts = replace(tree.counts, classes=target.labels, weights=weights, label=labels[tree.counts.label])
        return replace(tree, attributes=tuple(columns), stats=counts, attribute=attribute, route_key=keys)


def parse_model(data: bytes | str, name: str) -> Model:
    try:
        saved = json.loads(data)
        if saved["format"] != FORMAT:
            raise ValueError(saved["format"])
        if saved["version"] > VERSION:
            raise NotImplementedError(saved["version"])
        columns = {each["name"]: _column(each) for each in saved["columns"]}
        schema = Schema(
            tuple(columns.values()),
            _words(saved["missing"]),
            _words(saved["map"]),
            *_words([saved["target_column"]]),
        )
        target, params = _words([saved["target"]])[0], TreeParams(**saved["recipe"])
        return Model(
            _tree(saved, columns), schema, target, params, saved["holdout"] and float(saved["holdout"])
        )
    except NotImplementedError as newer:
        raise UserError(f"{name}: a newer whyso wrote this model (format {newer}); upgrade whyso") from None
    except (ValueError, LookupError, TypeError, OverflowError, RecursionError):
        raise UserError(f"{name}: not a whyso model, or a damaged one; make one with `save`") from None


def _column_json(column: Column) -> dict[str, Any]:
    return {
        "name": column.name,
        "kind": column.kind,
        "ordered": column.ordered,
        "values": column.values,
        "spellings": dict(column.spellings),
        "exact_case": column.exact_case,
        "form": column.form,
    }


def _column(saved: dict[str, Any]) -> Column:
    name, form = _words([saved["name"], saved["form"]])
    kind = {each: each for each in get_args(Kind)}[saved["kind"]]
    data = np.zeros(0, np.float64 if saved["ordered"] else np.int32)
    return Column(
        name, kind, data, _words(saved["values"]), dict(saved["spellings"]), bool(saved["exact_case"]), form
    )


def _words(saved: list[Any]) -> tuple[str, ...]:
    if not all(isinstance(each, str) for each in saved):
        raise TypeError(saved)
    return tuple(saved)


def _tree(saved: dict[str, Any], columns: dict[str, Column]) -> Tree:
    def array(key: str, dtype: type = np.int64) -> Any:
        return np.array(saved[key], dtype).reshape(len(saved[key]))

    arrays = {key: array(key) for key in WHOLE_ARRAYS} | {key: array(key, np.float64) for key in REAL_ARRAYS}
    counts = ClassCounts(_words(saved["classes"]), array("weights", np.float64), *map(array, COUNT_ARRAYS))
    parent = arrays["parent"]
    if parent[0] != -1 or not ((parent[1:] >= 0) & (parent[1:] < np.arange(1, len(parent)))).all():
        raise ValueError("a child comes before its parent")
    depth = [0]
    for each in parent[1:].tolist():
        depth.append(depth[each] + 1)
    attributes, ccp_alpha = (
        tuple(columns[name] for name in saved["attributes"]),
        saved["price"] and float(saved["price"]),
    )
    tree = Tree(
        attributes,
        counts,
        depth=np.array(depth),
        key=np.zeros(len(parent), np.uint64),
        ccp_alpha=ccp_alpha,
        **arrays,
    )
    _check(tree)
    for nodes in tree.levels[1:]:
        above = parent[nodes]
        tree.key[nodes] = child_keys(tree.key[above], tree.attribute[above], nodes - tree.first_child[above])
    return tree


def _check(tree: Tree) -> None:
    """A damaged model must be refused here, and never predict wrongly later."""
    nodes, split = len(tree), tree.attribute >= 0
    sized = (
        tree.state,
        tree.attribute,
        tree.threshold,
        tree.pruned_leaves,
        tree.pruned_errors,
        tree.counts.start[1:],
    )
    if any(len(each) != nodes for each in sized) or len(tree.counts.weights) != len(tree.counts.classes):
        raise ValueError("sizes")
    ordered = np.array([*(column.ordered for column in tree.attributes), False])[tree.attribute]
    last_key = np.array([HIGH_KEY if c.ordered else len(c.values) - 1 for c in tree.attributes] or [0])
    below = np.bincount(tree.parent[1:], tree.rows[1:], nodes)
    sound = [
        (tree.attribute >= -1)
        & np.isin(tree.state, list(State))
        & (split == (tree.state <= State.SPLIT_BY_HAND)),
        (split == (tree.child_count > 0))
        & (ordered == np.isfinite(tree.threshold))
        & (below == tree.rows * split),
        np.count_nonzero(np.diff(tree.parent)) == split.sum(),
        tree.counts.start[0] == 0
        and tree.counts.start[-1] == len(tree.counts.label) == len(tree.counts.count),
        np.diff(tree.counts.start) > 0,
        (tree.counts.label >= 0) & (tree.counts.label < len(tree.counts.classes)) & (tree.counts.count > 0),
        np.isfinite(tree.counts.weights) & (tree.counts.weights > 0),
        np.array_equal(np.unique(tree.route_child), np.arange(1, nodes))
        and len(tree.route_key) == len(tree.route_child),
        (tree.route_key >= MISSING_KEY)
        & (tree.route_key <= last_key[tree.attribute[tree.parent[tree.route_child]]]),
    ]
    if not all(map(np.all, sound)):
        raise ValueError("arrays")
