"""What the Python and SQL exports share: a tree as flat rules, and what a loader makes of a file's cells."""

import math
import re
import unicodedata
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain

import numpy as np

from whyso.errors import UserError
from whyso.tables.dates import parse_date
from whyso.tables.numbers import MISSING, parse_number, show_number
from whyso.tables.table import Column
from whyso.trees.conditions import Condition, Path, branches, paths
from whyso.trees.model import Model
from whyso.trees.tree import Tree

Answer = str | float | int | None
PLAIN_NUMBER = r"[-+]?(?:[0-9]+[.]?[0-9]*|[.][0-9]+)(?:[eE][-+]?[0-9]+)?"
# A cell of these alone, with a digit, may be a number to `predict`. Exports fail on any they cannot read.
FIGURE_CHARACTERS = "0-9A-Zkrzł$€£¥₹%(). ,'’\u00a0\u202f−–+-"
# What pandas' `read_csv` loads as missing, by its documented `na_values`.
PANDAS_MISSING = frozenset(
    {"#N/A", "#N/A N/A", "#NA", "-1.#IND", "-1.#QNAN", "-NaN", "-nan", "1.#IND", "1.#QNAN", "<NA>"}
    | {"N/A", "NA", "NULL", "NaN", "None", "n/a", "nan", "null"}
)
TRUTHS = dict.fromkeys(("false", "no", "f", "n", "off"), 0) | dict.fromkeys(
    ("true", "yes", "t", "y", "on"), 1
)
CLOCK = re.compile(r"(\d{4}-\d\d-\d\d[T ])?(\d\d:\d\d)(:\d\d)?")


def decision_list(tree: Tree, returns: str) -> Iterator[tuple[Path, Answer]]:
    """Each leaf's rule. After a split's leaves comes the split's own, for the rows that have no branch.

    The last rule always holds, unless `needs_mixture`.
    """
    answers, split = _answers(tree, returns), (tree.attribute >= 0).tolist()
    if returns == "segment" or tree.shares_missing:
        yield from ((path, answers[node]) for node, path in paths(tree) if not split[node])
        yield from [({}, None)] * (returns == "segment" and split[0])
        return
    routes = np.bincount(tree.parent[tree.route_child], minlength=len(tree))
    complete = ((routes == 3) & np.isfinite(tree.threshold)).tolist()  # low, high and missing
    waiting: list[tuple[Path, int]] = []
    for node, path in chain(paths(tree), [(0, {})]):
        while len(waiting) > tree.depth[node]:
            its_path, done = waiting.pop()
            if not (done and complete[done]):
                yield its_path, answers[done]
        waiting.append((path, node))


def needs_mixture(tree: Tree, returns: str) -> bool:
    return tree.shares_missing and returns != "segment" and len(tree) > 1


def _answers(tree: Tree, returns: str) -> Sequence[Answer]:
    """What a row gets that stops at each node."""
    nodes = np.arange(len(tree))
    if returns == "segment":
        return [*map(int, tree.segment)]
    if tree.numeric:
        return [*map(float, tree.moments.mean)]
    if returns == "label":
        return [tree.classes[each] for each in tree.predicted.tolist()]
    return [
        *map(
            float,
            tree.probabilities(nodes)[nodes, tree.predicted if tree.positive is None else tree.positive],
        )
    ]


def bounds(condition: Condition) -> list[tuple[str, float]]:
    both = ((">", condition.low), ("<=", condition.high)) if condition.has_numbers else ()
    return [(sign, value) for sign, value in both if math.isfinite(value)]


@dataclass(frozen=True, eq=False)
class Cells:
    """One attribute, as a database or pandas may hold it."""

    column: Column
    edits: dict[str, str | None]  # by `map` and `missing`, of any column
    truths: tuple[str, str]  # false and true, cast to text

    @classmethod
    def of(cls, model: Model, truths: tuple[str, str] = ("false", "true")) -> dict[int, "Cells"]:
        """For each attribute that the tree uses."""
        edits = model.schema.replacements()
        return {each: cls(model.tree.attributes[each], edits, truths) for each in model.tree.used}

    def refusal(self, other_way_out: str = "") -> UserError:
        """For a column that is not `regular`."""
        what, like = ("dates", "2020-01-31") if self.column.kind == "date" else ("numbers", "-1234.5")
        return UserError(
            f"the export could not read all the {what} of '{self.column.name}' as the file writes them; "
            f"write them like {like}, or `ignore` that column{other_way_out}"
        )

    @cached_property
    def replaced(self) -> dict[str, str]:
        """The edits that matter to this column. Missing is the empty text."""

        def matters(old: str, new: str | None) -> bool:
            if self.column.ordered:
                return bool(re.search("[0-9]", old)) or self.value(new or "") is not None
            return new is None or any(self.column.code(each) is not None for each in (old, new))

        return {old: new or "" for old, new in self.edits.items() if matters(old, new)}

    @cached_property
    def written(self) -> list[list[str]]:
        """For each value, its spellings in the training file."""
        found = {value: [value] for value in self.column.values}
        for spelling, value in self.column.spellings.items():
            found.get(value, []).append(spelling)
        return [*found.values()]

    def texts(self, condition: Condition, fold: Callable[[str], str]) -> list[str]:
        """What a cell may be, as trimmed text after `fold`, for the condition to hold."""
        texts = [text for code in condition.codes for text in self._spellings[code]]
        texts = texts if self.column.exact_case else [*map(fold, texts)]
        gaps = [gap for gap in ("", MISSING) if condition.missing and self.column.code(gap) is None]
        return [*dict.fromkeys([*texts, *gaps])]

    def is_null_in_pandas(self, condition: Condition) -> bool:
        return any(self.in_pandas[code] is None for code in condition.codes)

    @cached_property
    def in_pandas(self) -> list[Hashable]:
        """What `read_csv` makes of each value: `None`, a number, or the same word."""
        gaps = [not PANDAS_MISSING.isdisjoint(spellings) for spellings in self.written]
        words = [None if gap else value for value, gap in zip(self.column.values, gaps, strict=True)]
        if all(re.fullmatch(PLAIN_NUMBER, word) for word in words if word):
            return [word and float(word) for word in words]
        return [*words]

    @cached_property
    def _spellings(self) -> list[list[str]]:
        column, found = self.column, []
        for code, written in enumerate(self.written):
            # Databases fold few letters beyond ASCII, and do not know that é may be two characters.
            cases = [case for each in written for case in (each, each.lower(), each.upper(), each.title())]
            forms = [unicodedata.normalize(form, case) for case in cases for form in ("NFC", "NFD")]
            own = [text for text in (*written, *forms) if column.code(text) == code]
            loaded = [*self._typed(written[0]), *(text.replace("\n", "\r\n") for text in own)]
            loaded += [f"'{text}'" for text in own if column.form == "'"]  # loaders keep Weka's quotes
            found.append(own + [text for text in loaded if column.code(text) is None])
        return found

    def _typed(self, word: str) -> list[str]:
        """The word once a loader has given it a type, and it is cast to text again."""
        if re.fullmatch(PLAIN_NUMBER, word):
            return [show_number(float(word)), repr(float(word))]
        if clock := CLOCK.fullmatch(word):
            return [(clock[1] or "").replace("T", " ") + clock[2] + (clock[3] or ":00")]
        if word.lower() in TRUTHS and self._holds_truths:
            return [self.truths[TRUTHS[word.lower()]]]
        return []

    @cached_property
    def _holds_truths(self) -> bool:
        return all(value.lower() in TRUTHS or value in PANDAS_MISSING for value in self.column.values)

    def value(self, text: str) -> float | None:
        """The number or date that the column reads a text as."""
        form = self.column.form
        return parse_date(text, form) if self.column.kind == "date" else parse_number(text, form[:1] or None)


def lost_in_pandas(tree: Tree, attributes: dict[int, Cells]) -> dict[int, str]:
    """By attribute, why no export can be exact on pandas' rows: it loads alike what the tree tells apart."""
    lost: dict[int, str] = {}
    first: dict[tuple[int, Hashable], tuple[int, str]] = {}  # by split and loaded value: a child and its word
    for child, condition in branches(tree):
        parent, attribute = int(tree.parent[child]), int(tree.attribute[tree.parent[child]])
        cells = attributes[attribute]
        loaded = [(cells.in_pandas[code], f"'{cells.column.values[code]}'") for code in condition.codes]
        if tree.shares_missing:
            first.setdefault((parent, None), (parent, "an empty cell"))
        for value, word in [*loaded, *[(None, "an empty cell")] * condition.missing]:
            other_child, other = first.setdefault((parent, value), (child, word))
            if other_child != child:
                lost.setdefault(attribute, f"{other} and {word}")
    for attribute, cells in attributes.items():
        for old in (old for old, new in cells.replaced.items() if new and old in PANDAS_MISSING):
            lost.setdefault(attribute, f"'{old}' and an empty cell")
    return {
        each: f"the tree tells {pair} apart in '{attributes[each].column.name}', which pandas loads alike"
        for each, pair in lost.items()
    }
