"""A tree as flat Python or SQL: a list of rules in which the first that holds decides."""

import math
import string
from collections.abc import Callable, Iterator
from datetime import UTC, datetime, timedelta

from whyso.tables.numbers import MISSING, NUMBER_MARKS
from whyso.tables.table import Column
from whyso.trees.conditions import Condition, Path, paths
from whyso.trees.model import Model
from whyso.trees.tree import Tree

ASCII_LOWER = str.maketrans(string.ascii_uppercase, string.ascii_lowercase)
PYTHON_HELPERS = {
    "number": f'''def number(cell):
    """NaN, for missing, fails every comparison. Text that is no plain number raises ValueError."""
    text = clean(cell)
    return nan if text is None or text.lower() in {NUMBER_MARKS!r} else float(text)
''',
    "date": '''def date(cell):
    """A date, or its ISO text, as seconds since 1970. Other text raises ValueError."""
    if (text := clean(cell)) is None:
        return nan
    moment = datetime.fromisoformat(text)
    return moment.replace(tzinfo=moment.tzinfo or timezone.utc).timestamp()
''',
    "word": '''def word(cell):
    """Letter case does not matter."""
    text = clean(cell)
    return text and text.lower()
''',
}


def decision_list(tree: Tree) -> Iterator[tuple[Path, str]]:
    """Each leaf's rule. After a split's leaves comes its own rule, which catches values unseen there."""
    waiting: list[tuple[int, Path]] = []
    for node, path in paths(tree):
        while len(waiting) > tree.depth[node]:
            above, its_path = waiting.pop()
            yield its_path, tree.label(above)
        waiting.append((node, path))
    for node, path in reversed(waiting):
        yield path, tree.label(node)


def python_lines(model: Model) -> Iterator[str]:
    tree = model.tree
    readers = {each: _reader(tree.attributes[each]) for each in tree.used}
    yield '"""A decision tree, exported by whyso."""\n'
    if "date" in readers.values():
        yield "from datetime import datetime, timezone"
    if {"date", "number"} & {*readers.values()}:
        yield "from math import isnan, nan\n"
    yield f"TARGET = {model.target!r}"
    yield f"REPLACED = { ({'': None, MISSING: None} | model.schema.replacements())!r}\n\n"
    yield "def clean(cell):"
    if not any(word.endswith(".0") for each in readers for word in tree.attributes[each].values):
        yield "    if isinstance(cell, float) and cell.is_integer():\n        cell = int(cell)"
    yield "    text = None if cell is None or cell != cell else str(cell).strip()"
    yield "    return REPLACED.get(text, text)\n\n"
    yield from (helper + "\n" for name, helper in PYTHON_HELPERS.items() if name in readers.values())
    yield "def predict(row: dict) -> str:"
    yield '    """The first rule that holds decides. Missing is None."""'
    for each, reader in readers.items():
        yield f"    x{each} = {reader}(row.get({tree.attributes[each].name!r}))"
    for path, label in decision_list(tree):
        if path:
            yield f"    if {' and '.join(_python_test(f'x{each}', c) for each, c in path.items())}:"
        yield f"{'    ' * (1 + bool(path))}return {label!r}"


def sql_lines(model: Model) -> Iterator[str]:
    replaced = model.schema.replacements()
    yield "CASE"
    for path, label in decision_list(model.tree):
        tests = " AND ".join(_sql_test(condition, replaced) for condition in path.values())
        if path or len(model.tree) == 1:
            yield f"  WHEN {tests or '1 = 1'} THEN {_sql_string(label)}"
        else:
            yield f"  ELSE {_sql_string(label)}"
    yield "END"


def _reader(column: Column) -> str:
    if column.ordered:
        return "date" if column.kind == "date" else "number"
    return "clean" if column.exact_case else "word"


def _bounds(name: str, condition: Condition, literal: Callable[[float], str]) -> list[str]:
    bounds = ((">", condition.low), ("<=", condition.high)) if condition.has_numbers else ()
    return [f"{name} {sign} {literal(value)}" for sign, value in bounds if math.isfinite(value)]


def _either(tests: list[str], word: str) -> str:
    return tests[0] if len(tests) == 1 else f"({f' {word} '.join(tests)})"


def _python_test(name: str, condition: Condition) -> str:
    if condition.column.ordered:
        bounds = " and ".join(_bounds(name, condition, repr))
        return _either([bounds] * bool(bounds) + [f"isnan({name})"] * condition.missing, "or")
    words = [w if condition.column.exact_case else w.lower() for w in condition.words]
    if not words:
        return f"{name} is None"
    values = [*words, *[None] * condition.missing]
    return f"{name} == {words[0]!r}" if len(values) == 1 else f"{name} in {{{', '.join(map(repr, values))}}}"


def _sql_test(condition: Condition, replaced: dict[str, str | None]) -> str:
    column = condition.column
    name = '"' + column.name.replace('"', '""') + '"'
    if column.ordered:
        numbers = {float(old): new for old, new in replaced.items() if _is_number(old)}
        if cases := [
            f"WHEN {old!r} THEN {new if new and _is_number(new) else 'NULL'}" for old, new in numbers.items()
        ]:
            name = f"CASE {name} {' '.join(cases)} ELSE {name} END"
        bounds = " AND ".join(_bounds(name, condition, _sql_date if column.kind == "date" else repr))
        return _either([bounds] * bool(bounds) + [f"{name} IS NULL"] * condition.missing, "OR")
    name, words = f"TRIM({name})", set(condition.words)
    spelled = [*condition.words, *(old for old, new in column.spellings.items() if new in words)]
    exact = [old for old, new in replaced.items() if new and column.code(new) in condition.codes]
    if condition.missing:
        exact += ["", MISSING, *(old for old, new in replaced.items() if new is None)]
    if column.exact_case:
        tests = _sql_among(name, [*spelled, *exact])
    else:  # SQLite's LOWER knows only ASCII
        folded = [each for word in spelled for each in (word.lower(), word.translate(ASCII_LOWER))]
        tests = _sql_among(f"LOWER({name})", folded) + _sql_among(name, exact)
    return _either(tests + [f"{name} IS NULL"] * condition.missing, "OR")


def _sql_among(cell: str, words: list[str]) -> list[str]:
    listed = [*map(_sql_string, dict.fromkeys(words))]
    return (
        [f"{cell} = {listed[0]}" if len(listed) == 1 else f"{cell} IN ({', '.join(listed)})"]
        if listed
        else []
    )


def _is_number(text: str) -> bool:
    return text.removeprefix("-").replace(".", "", 1).isdecimal()


def _sql_date(seconds: float) -> str:
    """With its time of day even at midnight, so that it also compares rightly with ISO text."""
    return _sql_string((datetime.fromtimestamp(0, UTC) + timedelta(seconds=seconds)).isoformat(" ")[:-6])


def _sql_string(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"
