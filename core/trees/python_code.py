"""A tree as a Python module that needs only the standard library."""

from collections.abc import Iterator

from whyso.errors import UserError
from whyso.tables.dates import ISO
from whyso.tables.numbers import respelling
from whyso.tables.table import fold
from whyso.trees.code import (
    FIGURE_CHARACTERS,
    PLAIN_NUMBER,
    Cells,
    bounds,
    decision_list,
    lost_in_pandas,
    needs_mixture,
)
from whyso.trees.conditions import Condition
from whyso.trees.mixture import TIE, Factor, Mixture
from whyso.trees.model import Model

DATE_ORDERS = {"dmy": "%d/%m/", "mdy": "%m/%d/"}
TYPES = {"label": "str", "probability": "float", "segment": "int | None"}
CLEAN = '''def cell(row, name):
    """By name, in any letter case."""
    if name in row:
        return row[name]
    return {str(key).strip().casefold(): value for key, value in row.items()}[name.casefold()]


def clean(cell):
    """Trimmed text, or None for None, NaN, NaT and pandas' NA."""
    if cell is None or (not isinstance(cell, str) and str(cell) in ("nan", "NaN", "NaT", "<NA>")):
        return None
    text = str(cell).strip()
    return REPLACED.get(text, text)
'''
READERS = {
    "number": f'''def number(cell, respelled=None):
    """NaN, for missing, fails every comparison. A number spelled unlike training's raises ValueError."""
    text = clean(cell) or ""
    if respelled and isinstance(cell, str):
        text = text.translate(str.maketrans(respelled))
    if re.fullmatch({PLAIN_NUMBER!r}, text):
        return float(text) if isfinite(float(text)) else nan
    if re.fullmatch({f"(?=.*[0-9])[{FIGURE_CHARACTERS}]+"!r}, text):
        raise ValueError(f"{{cell!r}} is not a plain number")
    return nan
''',
    "date": f'''def date(cell, order=None):
    """Seconds since 1970, or NaN for missing. A date spelled unlike training's raises ValueError."""
    if not re.search("[1-9]", text := clean(cell) or ""):
        return nan
    moment = datetime.fromisoformat(text) if re.fullmatch({ISO!r}, text) else None
    for year in ("%Y", "%y") if order else ():
        for time in ("", " %H:%M", " %H:%M:%S", " %I:%M %p", " %I:%M:%S %p"):
            with suppress(ValueError):
                moment = moment or datetime.strptime(re.sub("[-.] ?", "/", text), order + year + time)
    if moment is None:
        raise ValueError(f"{{cell!r}} is not an ISO date")
    return moment.replace(tzinfo=moment.tzinfo or timezone.utc).timestamp()
''',
    "word": '''def word(cell):
    """Letter case does not matter, nor whether an accent is a character of its own."""
    text = clean(cell)
    return text and normalize("NFC", text).lower()
''',
}
IMPORTS = {
    "import re": {"number", "date"},
    "from contextlib import suppress": {"date"},
    "from datetime import datetime, timezone": {"date"},
    "from math import isfinite, isnan, nan": {"number", "date"},
    "from unicodedata import normalize": {"word"},
}


def python_lines(model: Model, returns: str) -> Iterator[str]:
    tree, attributes = model.tree, Cells.of(model)
    for cells in attributes.values():
        if not (cells.column.regular or cells.column.form in DATE_ORDERS):
            raise cells.refusal()
    for cause in lost_in_pandas(tree, attributes).values():
        raise UserError(f"{cause}; make them one with `missing` or `map`, or rename one in the file")
    readers = {each: _reader(cells) for each, cells in attributes.items()}
    yield '"""A decision tree, exported by whyso."""\n'
    yield from (line for line, users in IMPORTS.items() if users & {*readers.values()})
    yield f"\nTARGET = {model.target!r}"
    yield f"REPLACED = { {a: b for cells in attributes.values() for a, b in cells.replaced.items()}!r}\n\n"
    yield from (CLEAN + "\n", *(text + "\n" for name, text in READERS.items() if name in readers.values()))
    yield f"def predict(row: dict) -> {'float' if tree.numeric and returns == 'label' else TYPES[returns]}:"
    yield '    """The first rule that holds decides. Missing is None."""'
    for each, cells in attributes.items():
        form = cells.column.form
        spelling = {"number": respelling(form), "date": DATE_ORDERS.get(form)}.get(readers[each])
        arguments = f"cell(row, {cells.column.name!r})" + f", {spelling!r}" * bool(spelling)
        yield f"    x{each} = {readers[each]}({arguments})"
    for path, answer in decision_list(tree, returns):
        if path:
            yield f"    if {' and '.join(_test(f'x{i}', attributes[i], each) for i, each in path.items())}:"
        yield f"{'    ' * (1 + bool(path))}return {answer!r}"
    if needs_mixture(tree, returns):
        yield from _mixture_lines(Mixture.of(tree, returns), attributes)


def _mixture_lines(mixture: Mixture, attributes: dict[int, Cells]) -> Iterator[str]:
    def factor(of: Factor) -> str:
        name, cells = f"x{of.attribute}", attributes[of.attribute]
        missing = _test(name, cells, Condition(cells.column, missing=True))
        return f"({of.share!r} if {missing} else {_test(name, cells, of.condition)})"

    yield "    # A row with a gap goes down every branch. These are its parts that stop at each place."
    yield "    parts = ["
    for piece in mixture.pieces:
        unseen = [f"(1 - {factor(piece.branches)})"] if piece.branches else []
        yield f"        {' * '.join([*map(factor, piece.factors), *unseen])},"
    yield "    ]\n"
    yield "    def total(weights):"
    yield "        return sum(part * weight for part, weight in zip(parts, weights))\n"
    yield "    choices = ["
    for score, answer in zip(mixture.scores, mixture.answers, strict=True):
        result = repr(answer) if isinstance(answer, str) else f"total({answer.tolist()})"
        yield f"        (total({score.tolist()}), {result}),"
    yield "    ]"
    yield "    best = max(score for score, _ in choices)"
    yield f"    return next(answer for score, answer in choices if score >= best - {TIE})"


def _reader(cells: Cells) -> str:
    if cells.column.ordered:
        return "date" if cells.column.kind == "date" else "number"
    return "clean" if cells.column.exact_case else "word"


def _test(name: str, cells: Cells, condition: Condition) -> str:
    if cells.column.ordered:
        # `timestamp` rounds to the microsecond.
        rounded = [(s, round(v, 6) if cells.column.kind == "date" else v) for s, v in bounds(condition)]
        within = " and ".join(f"{name} {sign} {value!r}" for sign, value in rounded)
        if not condition.missing:
            return within or "False"
        return f"({within} or isnan({name}))" if within else f"isnan({name})"
    values = [
        *cells.texts(condition, fold),
        *[None] * (condition.missing or cells.is_null_in_pandas(condition)),
    ]
    return f"{name} == {values[0]!r}" if len(values) == 1 else f"{name} in {{{', '.join(map(repr, values))}}}"
