"""A tree as a Python module that needs only the standard library."""

import builtins
import keyword
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from whyso.errors import UserError
from whyso.tables.dates import ISO, show_date
from whyso.tables.respelling import misplaced, respelling
from whyso.tables.table import fold
from whyso.trees.conditions import Condition
from whyso.trees.decision_list import bounds, decision_list, needs_mixture
from whyso.trees.export_cells import FIGURE_SIGNS, Cells
from whyso.trees.loaders import PANDAS_AS_TEXT, loading_advice, lost_in_pandas
from whyso.trees.mixture import TIE, Factor, Mixture
from whyso.trees.model import Model
from whyso.trees.synonyms import PLAIN_NUMBER
from whyso.trees.tree import MISSING_KEY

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
    return REPLACED.get(text, text) if isinstance(cell, str) else REPLACED_ONCE_TYPED.get(text.lower(), text)
'''
READERS = {
    "number": f'''def number(cell, never_in_figures, truths, missing=(), respelled=None, misplaced=None):
    """NaN, for missing, fails every comparison. A number spelled unlike training's raises ValueError."""
    text = plain = clean(cell) or ""
    if respelled and isinstance(cell, str):
        plain = "" if re.search(misplaced, f"_{{text}}_") else text
        for old, new in respelled.items():
            plain = plain.replace(old, new)
    if re.fullmatch({PLAIN_NUMBER!r}, plain.strip()):
        value = float(plain)
    elif re.search({f"[{FIGURE_SIGNS}]"!r}, text) and not re.search(never_in_figures, text):
        raise ValueError(f"{{cell!r}} is not a plain number")
    else:
        value = truths.get(text.lower(), nan)
    return value if isfinite(value) and value not in missing else nan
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


@cache
def utc(moment):
    """A date in the rules, as seconds since 1970."""
    return datetime.fromisoformat(moment).replace(tzinfo=timezone.utc).timestamp()
''',
    "word": f'''def word(cell, synonyms={{}}, exact_case=False, exact_quotes=False):
    """Trimmed text, as training spelled it, and in lower case unless case matters. Missing is None."""
    text = clean(cell)
    if text and not exact_quotes:
        text = text.strip("'")
    if text and not exact_case:
        text = normalize("NFC", text).lower()
    if text and text not in synonyms and re.fullmatch({PLAIN_NUMBER!r}, text):
        return synonyms.get(float(text), text)
    return synonyms.get(text, text)
''',
}
IMPORTS = {
    "import re": {"number", "date", "word"},
    "from contextlib import suppress": {"date"},
    "from datetime import datetime, timezone": {"date"},
    "from functools import cache": {"date"},
    "from math import isfinite, isnan, nan": {"number", "date"},
    "from unicodedata import normalize": {"word"},
}
# A variable that is named after a column must hide none of the module's own names.
TAKEN_NAMES = {*READERS, *dir(builtins), "cell", "row", "isnan", "parts", "total", "choices", "best", "utc"}


@dataclass(frozen=True)
class Variable:
    """One attribute in the exported function."""

    name: str
    cells: Cells

    @property
    def reader(self) -> str:
        if self.cells.column.ordered:
            return "date" if self.cells.is_date else "number"
        return "word"

    @property
    def assignment(self) -> str:
        cells, column = self.cells, self.cells.column
        arguments = [f"cell(row, {column.name!r})"]
        if self.reader == "number":
            arguments += [repr(f"[{cells.never_in_figures}]"), repr(cells.truths)]
            if cells.missing_numbers:
                arguments.append(f"missing={cells.missing_numbers}")
            if changes := respelling(column):
                arguments += [f"respelled={changes}", f"misplaced={'|'.join(misplaced(column))!r}"]
        elif extra := DATE_ORDERS.get(column.form) if self.reader == "date" else self._synonyms:
            arguments.append(repr(extra))
        if self.reader == "word" and column.exact_case:
            arguments.append("exact_case=True")
        if self.reader == "word" and not cells.ignores_quotes:
            arguments.append("exact_quotes=True")
        return f"{self.name} = {self.reader}({', '.join(arguments)})"

    def test(self, condition: Condition) -> str:
        if self.cells.column.ordered:
            return self._ordered_test(condition)
        values = [repr(self._spellings[code][0]) for code in condition.codes]
        if condition.missing:
            values.append("None")
        if len(values) == 1:
            return f"{self.name} {'is' if condition.missing else '=='} {values[0]}"
        return f"{self.name} in {{{', '.join(values)}}}"

    def _ordered_test(self, condition: Condition) -> str:
        def shown(value: float) -> str:
            return f"utc({show_date(value)!r})" if self.cells.is_date else repr(value)

        within = " and ".join(f"{self.name} {sign} {shown(value)}" for sign, value in bounds(condition))
        if condition.missing:
            return f"({within} or isnan({self.name}))" if within else f"isnan({self.name})"
        return within or "False"

    @cached_property
    def _spellings(self) -> dict[int, list[str]]:
        return self.cells.spellings(fold)

    @property
    def _synonyms(self) -> dict[str | float, str | None]:
        spellings = self._spellings
        found: dict[str | float, str | None] = {n: spellings[c][0] for n, c in self.cells.by_number.items()}
        found.update((spellings[code][0], spellings[code][0]) for code in self.cells.twins)
        for code, texts in spellings.items():
            found |= dict.fromkeys(texts) if code == MISSING_KEY else dict.fromkeys(texts[1:], texts[0])
        return found


def python_lines(model: Model, returns: str) -> Iterator[str]:
    tree, attributes = model.tree, Cells.of(model)
    for cells in attributes.values():
        if not (cells.column.regular or cells.column.form in DATE_ORDERS):
            raise cells.refusal()
    if cause := lost_in_pandas(tree, attributes):
        raise UserError(f"{cause}; make them one with `missing` or `map`, or rename one in the file")
    variables = _variables(attributes)
    readers = {variable.reader for variable in variables.values()}
    replaced = {old: new for cells in attributes.values() for old, new in cells.replaced.items()}
    once_typed = {old: new for cells in attributes.values() for old, new in cells.replaced_once_typed.items()}
    yield '"""A decision tree, exported by whyso. Call predict with a row, as a dictionary."""\n'
    for advice in loading_advice(tree, attributes, f"by csv.DictReader, or by {PANDAS_AS_TEXT}"):
        yield "# " + "".join(char if char.isprintable() else " " for char in advice)
    yield ""
    yield from (line for line, users in IMPORTS.items() if users & readers)
    yield f"\nTARGET = {model.target!r}\nREPLACED = {replaced!r}\nREPLACED_ONCE_TYPED = {once_typed!r}\n\n"
    yield CLEAN + "\n"
    yield from (code + "\n" for name, code in READERS.items() if name in readers)
    yield f"def predict(row: dict) -> {'float' if tree.numeric and returns == 'label' else TYPES[returns]}:"
    yield '    """The first rule that holds decides. Missing is None."""'
    yield from (f"    {variable.assignment}" for variable in variables.values())
    for path, answer in decision_list(tree, returns):
        tests = " and ".join(variables[each].test(condition) for each, condition in path.items())
        yield f"    if {tests}:\n        return {answer!r}" if tests else f"    return {answer!r}"
    if needs_mixture(tree, returns):
        yield from _mixture_lines(Mixture.of(tree, returns), variables)


def _variables(attributes: dict[int, Cells]) -> dict[int, Variable]:
    """Each is named as nearly after its column as Python allows."""
    variables, taken = {}, set(TAKEN_NAMES)
    for each, cells in attributes.items():
        name = re.sub("[^a-z0-9]+", "_", cells.column.name.lower()).strip("_")
        if not name.isidentifier():
            name = f"x{name or each}"
        while name in taken or keyword.iskeyword(name):
            name += "_"
        taken.add(name)
        variables[each] = Variable(name, cells)
    return variables


def _mixture_lines(mixture: Mixture, variables: dict[int, Variable]) -> Iterator[str]:
    def factor(of: Factor) -> str:
        variable = variables[of.attribute]
        missing = variable.test(Condition(variable.cells.column, missing=True))
        return f"({of.share!r} if {missing} else {variable.test(of.condition)})"

    yield "    # A row with a gap goes down every branch. These are its parts that stop at each place."
    yield "    parts = ["
    yield from (f"        {' * '.join(factors)}," for factors in mixture.products(factor))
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
