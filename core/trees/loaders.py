"""What a loader can lose of a cell before an export sees it."""

import re
from collections.abc import Hashable, Iterator

from whyso.tables.numbers import EXACT_WHOLE
from whyso.tables.table import Column
from whyso.trees.conditions import branches
from whyso.trees.export_cells import Cells
from whyso.trees.synonyms import PANDAS_MISSING, PLAIN_NUMBER, as_number, gap_like_codes
from whyso.trees.tree import Tree

PANDAS_AS_TEXT = "pandas.read_csv(file, dtype=str, keep_default_na=False)"
EXACT_DIGITS = 15  # a longer decimal may not convert to the double that it was printed from


def loading_advice(tree: Tree, attributes: dict[int, Cells], as_text: str) -> Iterator[str]:
    """The lines of an export's header. `as_text` says how to load a file so that no cell is changed."""
    yield "A loader that guesses types can change a cell. For exact answers on any file, load it as text:"
    yield f"{as_text}."
    for each, cells in attributes.items():
        if loss := _likely_loss(cells, tree.threshold[tree.attribute == each].tolist()):
            yield f"That matters in {cells.column.name}, where {loss}."


def _likely_loss(cells: Cells, thresholds: list[float]) -> str | None:
    column = cells.column
    if not column.has_synonyms:
        return "a model of whyso 0.1 knows cells only as training spelled them"
    if column.form.startswith(","):
        return "1.000 is a thousand"
    for old, new in cells.replaced.items():
        if new and as_number(old) is not None and "." not in old:
            return f"{old} is replaced, and {old}.00 is not"
    if column.kind == "numeric" and any(float(f"{each:.{EXACT_DIGITS}g}") != each for each in thresholds):
        return f"numbers have over {EXACT_DIGITS} digits, which pandas 2 rounds"
    for word in PANDAS_MISSING:
        if (code := column.code(word)) is not None and code not in gap_like_codes(column):
            return f"{word} stands for {column.values[code]}, but pandas loads it as a gap"
    for code in cells.twins:
        word = column.values[code]
        return f"{word} is not {column.values[cells.by_number[float(word)]]}"
    if any(word.isdecimal() and float(word) >= EXACT_WHOLE for word in column.values):
        return "the codes are too long to be held as numbers"
    return None


def lost_in_pandas(tree: Tree, attributes: dict[int, Cells]) -> str | None:
    """Why no export can be exact on pandas' rows, if pandas loads alike what the tree tells apart."""

    def cause(cells: Cells, one: str, other: str) -> str:
        return f"the tree tells {one} and {other} apart in '{cells.column.name}', which pandas loads alike"

    gap, in_pandas = "an empty cell", {each: _in_pandas(cells.column) for each, cells in attributes.items()}
    first_seen: dict[tuple[int, Hashable], tuple[int, str]] = {}  # by split and loaded value: child and word
    for child, condition in branches(tree):
        split = int(tree.parent[child])
        cells = attributes[attribute := int(tree.attribute[split])]
        if tree.shares_missing:
            first_seen.setdefault((split, None), (split, gap))
        loaded = [(in_pandas[attribute][code], f"'{cells.column.values[code]}'") for code in condition.codes]
        if condition.missing:
            loaded.append((None, gap))
        for value, word in loaded:
            other_child, other_word = first_seen.setdefault((split, value), (child, word))
            if other_child != child:
                return cause(cells, other_word, word)
    for cells in attributes.values():
        for old, new in cells.replaced.items():
            if new and old in PANDAS_MISSING:
                return cause(cells, f"'{old}'", gap)
    return None


def _in_pandas(column: Column) -> list[Hashable]:
    """What `read_csv` makes of each value: `None`, a number, or the same word."""
    gaps = gap_like_codes(column)
    words = [None if code in gaps else word for code, word in enumerate(column.values)]
    if all(re.fullmatch(PLAIN_NUMBER, word) for word in words if word):
        return [word and float(word) for word in words]
    return [*words]
