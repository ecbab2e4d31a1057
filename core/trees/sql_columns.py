"""One attribute in SQL: reading its cell as `predict` does, whatever its type, and testing it."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, cached_property

from whyso.tables.dates import show_date
from whyso.tables.respelling import misplaced, respelling
from whyso.trees.conditions import Condition
from whyso.trees.decision_list import bounds
from whyso.trees.export_cells import FIGURE_SIGNS, Cells
from whyso.trees.sql_dialects import Dialect
from whyso.trees.tree import MISSING_KEY


@dataclass(frozen=True)
class SqlColumn:
    """If the dialect `reads_once`, a test finds the `reading` under `name`. Else it reads the cell itself."""

    cells: Cells
    sql: Dialect

    @property
    def reading(self) -> str:
        """The cell as a number, a date or a word's own spelling, and NULL for a gap."""
        raise NotImplementedError

    def test(self, condition: Condition) -> str:
        raise NotImplementedError

    @cached_property
    def name(self) -> str:
        return self.sql.name(self.cells.column.name)

    @cached_property
    def _text(self) -> str:
        return self.sql.trimmed(self.name)

    def _or_gap(self, test: str) -> str:
        """`test` must be NULL for a NULL cell."""
        return f"({test} OR {self.name} IS NULL)" if self.sql.reads_once else f"COALESCE({test}, 1 = 1)"


class WordColumn(SqlColumn):
    @property
    def reading(self) -> str:
        sql, cases = self.sql, []
        for code, texts in self._spellings.items():
            if code == MISSING_KEY:
                cases.append(f"WHEN {sql.among(self._word, texts)} THEN NULL")
            elif self.cells.column.exact_case:
                if texts[1:]:
                    cases.append(f"WHEN {sql.among(self._word, texts[1:])} THEN {sql.string(texts[0])}")
            elif others := texts[1:] if sql.can_lower(texts[0]) else texts:
                cases.append(f"WHEN {sql.among_lowered(self._word, others)} THEN {sql.string(texts[0])}")
        if not (by_number := self.cells.by_number):
            return _case(cases, self._word)
        if self._twins:
            cases.append(f"WHEN {sql.among(self._word, self._twins)} THEN {self._word}")
        whens = [f"WHEN {sql.real(n)} THEN {sql.string(self._spellings[c][0])}" for n, c in by_number.items()]
        return _case(cases, _case([self._number, *whens], self._word))

    def test(self, condition: Condition) -> str:
        if not self.sql.reads_once:
            test = self._test_of_cell([*condition.codes, *[MISSING_KEY] * condition.missing])
        elif condition.missing and not condition.codes:
            return f"{self.name} IS NULL"
        else:
            test = self.sql.among(self.name, [self._spellings[code][0] for code in condition.codes])
        return self._or_gap(test) if condition.missing else test

    def _test_of_cell(self, codes: list[int]) -> str:
        sql = self.sql
        by_word = sql.among(self._word, [text for code in codes for text in self._spellings[code]])
        if not (numbers := [sql.real(n) for n, code in self.cells.by_number.items() if code in codes]):
            return by_word
        by_number = f"COALESCE({self._number} IN ({', '.join(numbers)}), 1 = 0)"
        if self._twins:
            by_number += f" AND NOT {sql.among(self._word, self._twins)}"
        return f"({by_word} OR {by_number})"

    @cached_property
    def _spellings(self) -> dict[int, list[str]]:
        return self.cells.spellings(self.sql.lowered)

    @cached_property
    def _twins(self) -> list[str]:
        return [self._spellings[code][0] for code in self.cells.twins]

    @cached_property
    def _number(self) -> str:
        return self.sql.number(self._edited)

    @cached_property
    def _word(self) -> str:
        """Trimmed, edited and, unless case matters, in lower case."""
        sql, text = self.sql, self._edited
        if not self.cells.column.exact_case:
            text = sql.lower(text, "".join(each for texts in self._spellings.values() for each in texts))
        return sql.exact(text)

    @cached_property
    def _edited(self) -> str:
        sql, text, typed = self.sql, self._text, self.cells.replaced_once_typed
        if sql.guesses_truths:
            typed = self.cells.letters_for_truths | typed
        tests = {f"{sql.exact(text)} = {sql.string(old)}": new for old, new in self.cells.replaced.items()}
        for old, new in typed.items():
            if old not in self.cells.replaced:
                tests[f"NOT {sql.is_text(self.name)} AND {text} = {sql.string(old)}"] = new
        edits = " ".join(f"WHEN {test} THEN {sql.string(new)}" for test, new in tests.items())
        text = f"CASE {edits} ELSE {text} END" if edits else text
        return sql.unquoted(text) if self.cells.ignores_quotes else text


class OrderedColumn(SqlColumn):
    """Numbers or dates."""

    @property
    def reading(self) -> str:
        guard = f"CASE WHEN {self._looks_like_figure}\n      THEN {self.failure} END"
        return _case(self._edit_cases, f"COALESCE({self._parsed},\n    {guard})")

    def test(self, condition: Condition) -> str:
        value = self.name if self.sql.reads_once else _case(self._edit_cases, self._parsed)
        within = " AND ".join(f"{value} {sign} {self._literal(at)}" for sign, at in bounds(condition))
        if condition.missing:
            return self._or_gap(within) if within else f"{value} IS NULL"
        return within or "1 = 0"

    @property
    def unreadable(self) -> str:
        """Whether `predict` might read the cell where SQL cannot. `reading` has this test within it."""
        test = f"{self._parsed} IS NULL AND {self._looks_like_figure}"
        if edited := [*self.cells.replaced]:
            test += f" AND NOT ({self.sql.among(self.sql.exact(self._text), edited)})"
        return test

    @property
    def failure(self) -> str:
        message = f"whyso cannot read this {self.cells.column.name}: "
        return self.sql.failure(message, self.sql.cast(self.name), self.cells.is_date)

    @property
    def _looks_like_figure(self) -> str:
        sql, text = self.sql, self.sql.cast(self.name)
        if self.cells.is_date:
            return sql.has_one_of(text, "1-9")
        is_no_figure = sql.has_one_of(text, self.cells.never_in_figures)
        return f"{sql.has_one_of(text, FIGURE_SIGNS)} AND NOT {is_no_figure}"

    @cached_property
    def _parsed(self) -> str:
        """NULL unless it is a number or a date, written as in training."""
        sql = self.sql
        if self.cells.is_date:
            return sql.date(self._text)
        text = plain = sql.cast(self.name)
        number = sql.number(text)
        if changes := respelling(self.cells.column):
            for old, new in changes.items():
                plain = f"REPLACE({plain}, {sql.string(old)}, {sql.string(new)})"
            is_misplaced = sql.has_part(text, misplaced(self.cells.column))
            number = (
                f"CASE WHEN NOT {sql.is_text(self.name)} THEN {number}\n"
                f"    WHEN NOT {is_misplaced}\n    THEN {sql.number(plain)} END"
            )
        if not self.cells.truths:
            return number
        whens = " ".join(f"WHEN '{word}' THEN {value:g}" for word, value in self.cells.truths.items())
        return f"COALESCE({number},\n    CASE LOWER({self._text}) {whens} END)"

    @cached_property
    def _edit_cases(self) -> list[str]:
        """A date, and a number that has a type, has lost its spelling and is found by its value."""
        sql, marks, cases = self.sql, self.cells.missing_numbers, {}
        for old, new in self.cells.replaced.items():
            old_value, new_value = self.cells.value(old), self.cells.value(new)
            result = "NULL" if new_value is None or new_value in marks else self._literal(new_value)
            cases[f"{sql.exact(self._text)} = {sql.string(old)}"] = result
            if old_value is not None:
                same = f"{self._parsed} = {self._literal(old_value)}"
                cases[same if self.cells.is_date else f"NOT {sql.is_text(self.name)} AND {same}"] = result
        if marks:
            cases[f"{self._parsed} IN ({', '.join(map(self._literal, marks))})"] = "NULL"
        return [f"WHEN {test} THEN {result}" for test, result in cases.items()]

    @cached_property
    def _literal(self) -> Callable[[float], str]:
        """Remembered, since the rules of all the leaves below a split repeat its threshold."""
        sql = self.sql
        return cache(lambda value: sql.moment(show_date(value)) if self.cells.is_date else sql.real(value))


def sql_column(cells: Cells, sql: Dialect) -> SqlColumn:
    return OrderedColumn(cells, sql) if cells.column.ordered else WordColumn(cells, sql)


def _case(cases: list[str], otherwise: str) -> str:
    return "CASE " + "\n    ".join([*cases, f"ELSE {otherwise} END"]) if cases else otherwise
