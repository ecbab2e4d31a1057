"""What a cell may look like where an export runs, and what `predict` makes of it."""

import re
import unicodedata
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

from whyso.errors import UserError
from whyso.tables.dates import parse_date
from whyso.tables.numbers import parse_number, show_number
from whyso.tables.respelling import TRUTHS
from whyso.tables.schema import missing_cells, missing_numbers
from whyso.tables.table import Column
from whyso.trees.conditions import route_attributes
from whyso.trees.model import Model
from whyso.trees.synonyms import (
    as_number,
    codes_by_number,
    ignores_quotes,
    synonyms,
    with_gap_routes,
)
from whyso.trees.tree import MISSING_KEY

# `predict` reads figures such as `$5` that an export cannot, and then the export must fail. It fails on a
# cell that has one of `FIGURE_SIGNS`, unless another character shows that `predict` takes it for missing too.
FIGURE_SIGNS = "0-9０-９$€£¥₹"
NEVER_IN_FIGURES = "<>≤≥#=:"
ONLY_IN_UNITS = "a-df-jl-qs-y/"  # the other small letters are in 1e3, kr and zł


@dataclass(frozen=True, eq=False)
class Cells:
    """One attribute, as a database or pandas may hold it."""

    column: Column
    edits: dict[str, str | None]  # by `map` and `missing`, of any column
    marks: tuple[str, ...]  # of `missing`
    tests_for_gaps: bool  # else a gap needs no telling from an unseen word

    @classmethod
    def of(cls, model: Model) -> dict[int, "Cells"]:
        """For each attribute that the tree uses."""
        tree, edits = with_gap_routes(model.tree), model.schema.replacements()
        with_gaps = set(route_attributes(tree)[tree.route_key == MISSING_KEY].tolist())
        return {
            each: cls(
                tree.attributes[each], edits, model.schema.missing, tree.shares_missing or each in with_gaps
            )
            for each in tree.used
        }

    @property
    def is_date(self) -> bool:
        return self.column.kind == "date"

    def refusal(self, other_way_out: str = "") -> UserError:
        """For a column that is not `regular`."""
        what, like = ("dates", "2020-01-31") if self.is_date else ("numbers", "-1234.5")
        return UserError(
            f"the export could not read all the {what} of '{self.column.name}' as the file writes them; "
            f"write them like {like}, or `ignore` that column{other_way_out}"
        )

    @cached_property
    def replaced(self) -> dict[str, str]:
        """The edits that matter to this column. Missing is the empty text."""

        def matters(old: str, new: str | None) -> bool:
            if new is None and missing_numbers([old], self.column) and old in missing_cells(self.marks):
                return False  # it is among `missing_numbers`
            if self.column.ordered:
                return bool(re.search("[0-9]", old)) or self.value(new or "") is not None
            return new is None or any(self.column.code(each) is not None for each in (old, new))

        return {old: new or "" for old, new in self.edits.items() if matters(old, new)}

    @cached_property
    def missing_numbers(self) -> list[float]:
        return missing_numbers(self.marks, self.column)

    @cached_property
    def replaced_once_typed(self) -> dict[str, str]:
        """The same edits, by what a cell that has a type prints as, in lower case."""
        return {each: new for old, new in self.replaced.items() for each in _once_typed(old)}

    @property
    def letters_for_truths(self) -> dict[str, str]:
        """The column's `T` or `F`, by the truth value that a loader makes of it among no other words."""
        letters = (word for word in self.column.values if word in ("t", "f", "T", "F"))
        found = {_once_typed(letter)[0]: letter for letter in letters}
        return {truth: letter for truth, letter in found.items() if truth not in synonyms(self.column)}

    def value(self, text: str) -> float | None:
        """The number or date that the column reads a text as."""
        form = self.column.form
        return parse_date(text, form) if self.is_date else parse_number(text, form[:1] or None)

    @property
    def truths(self) -> dict[str, float]:
        """The words that a column of numbers reads as 1 and 0."""
        return TRUTHS if self.column.has_synonyms and not self.is_date else {}

    @cached_property
    def ignores_quotes(self) -> bool:
        return ignores_quotes(self.column)

    @cached_property
    def by_number(self) -> dict[float, int]:
        return codes_by_number(self.column)

    @cached_property
    def twins(self) -> list[int]:
        """The codes, such as `07` beside `7`, whose number stands for another code."""
        numbers = enumerate(map(as_number, self.column.values))
        return [code for code, n in numbers if n is not None and self.by_number.get(n, code) != code]

    @property
    def never_in_figures(self) -> str:
        """The inside of a character class. `predict` takes a cell with one of these for missing."""
        has_unit = any(symbol.isalpha() or symbol == "°" for symbol in self.column.form)
        return NEVER_IN_FIGURES if has_unit else ONLY_IN_UNITS + NEVER_IN_FIGURES

    def spellings(self, fold: Callable[[str], str]) -> dict[int, list[str]]:
        """For each code, what a trimmed cell may be after `fold`, the word's own spelling first.

        `MISSING_KEY` has the spellings of a gap, if the tree tests for one.
        """
        column = self.column
        found = {code: [word] for code, word in enumerate(column.values)}
        found[MISSING_KEY] = []
        for spelling in column.spellings:
            if (code := column.code(spelling)) is not None:
                found[code].append(spelling)
        for code in range(len(column.values)):
            found[code] = self._variants(found[code], code)
        for spelling, code in synonyms(column).items():
            found[code].append(spelling)
        if not self.tests_for_gaps:
            del found[MISSING_KEY]
        return {
            code: [*dict.fromkeys(texts if column.exact_case else map(fold, texts))]
            for code, texts in found.items()
        }

    def _variants(self, written: list[str], code: int) -> list[str]:
        """Databases do not know that é may be two characters, and other loaders clean less than whyso."""
        column, texts = self.column, written
        if not all(map(str.isascii, written)):
            cases = [case for each in written for case in (each, each.lower(), each.upper(), each.title())]
            forms = [unicodedata.normalize(form, case) for case in cases for form in ("NFC", "NFD")]
            texts = [*written, *(text for text in forms if column.code(text) == code)]
        unclean = [text.replace("\n", "\r\n") for text in texts]
        if not self.ignores_quotes:
            unclean += [f"'{text}'" for text in texts]
        return texts + [text for text in unclean if column.code(text) is None]


def _once_typed(text: str) -> list[str]:
    """What a cell prints as, in lower case, once a loader has made a number or a truth value of it."""
    if (number := as_number(text)) is not None:
        return [show_number(number), repr(number)]
    if (truth := TRUTHS.get(text.lower())) is not None:
        return [text.lower(), show_number(truth), repr(truth)]
    return {"yes": ["true"], "t": ["true"], "no": ["false"], "f": ["false"]}.get(text.lower(), [])
