"""Tests on a column as the user types them, such as `age>=40` and `town=Ayr|Ely`."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from whyso.arrays import Mask, shuffled
from whyso.errors import UserError, not_found
from whyso.options import Options
from whyso.tables.dates import parse_date
from whyso.tables.numbers import MISSING, parse_number
from whyso.tables.table import MISSING_LABEL, Column, Table

COMPARISONS = {"<=": np.less_equal, ">=": np.greater_equal, "<": np.less, ">": np.greater}
OPERATORS = "<=|>=|!=|==|<|>|="


@dataclass(frozen=True)
class RowTest:
    column: Column
    operator: str
    value: str

    @classmethod
    def of(cls, table: Table, text: str) -> "RowTest":
        name, operator, value = split_test(text, table.names)
        if not operator:
            raise UserError(f"cannot read the test '{text}'; write COL=V or COL=A|B, or use !=, <, <=, >, >=")
        return cls(table.column(name), operator.replace("==", "="), value)

    def __str__(self) -> str:
        return f"{self.column.name}{self.operator}{self.value}"

    def mask(self) -> Mask:
        """Which rows of the whole file pass. A missing cell passes only `COL=?`."""
        column = self.column
        if compare := COMPARISONS.get(self.operator):
            return np.asarray(compare(column.data, threshold_of(column, self.value)))
        whole = not column.ordered and column.code(self.value) is not None  # a value may hold a bar itself
        values = [self.value] if whole else [each.strip() for each in self.value.split("|")]
        equal = np.logical_or.reduce([self._equals(value) for value in values])
        return np.asarray(equal if self.operator == "=" else ~equal & ~column.missing())

    def _equals(self, value: str) -> Mask:
        column = self.column
        if not column.ordered and (code := column.code(value)) is not None:
            return np.equal(column.data, code)
        if value in ("", MISSING, MISSING_LABEL):
            return column.missing()
        if not column.ordered:
            raise not_found(f"'{column.name}' of", value, column.values)
        return np.equal(column.data, threshold_of(column, value))


def matches(table: Table, test: str) -> Mask:
    """Which rows of the view pass a test."""
    return RowTest.of(table, test).mask()[table.rows]


def with_test_column(table: Table, text: str) -> Table:
    """Add a column named `text`, of yes and no, which takes the place of the tested one in trees."""
    test = RowTest.of(table, text)
    passes = test.mask()
    codes = np.where(test.column.missing() & ~passes, -1, ~passes).astype(np.int32)
    columns = [replace(each, ignored=True) if each is test.column else each for each in table.columns]
    return replace(table, columns=(*columns, Column(text.strip(), "nominal", codes, ("yes", "no"))))


def split_test(text: str, names: Sequence[str], operators: str = OPERATORS) -> tuple[str, str, str]:
    """Column, operator and value; the last two are empty for a bare name. Names may hold operators too."""
    known = {name.casefold() for name in names}
    splits = [
        (text[: m.start()].strip(), m[0], text[m.end() :].strip()) for m in re.finditer(operators, text)
    ]
    whole = (text.strip(), "", "")
    return next((s for s in [whole, *splits] if s[0].casefold() in known), splits[0] if splits else whole)


def split_cut(text: str, names: Sequence[str], operator: str = ">") -> tuple[str, str | None]:
    """`COL` or `COL>V`."""
    name, found, value = split_test(text, names, operator)
    return name, value if found else None


def split_names(given: Iterable[str], names: Sequence[str]) -> tuple[str, ...]:
    """Comma lists as single names. A column whose own name has a comma stays whole."""
    known = {name.casefold() for name in names}
    lists = ([each] if each.strip().casefold() in known else each.split(",") for each in given)
    return tuple(name.strip() for parts in lists for name in parts if name.strip())


def threshold_of(column: Column, text: str) -> float:
    if not column.ordered:
        raise UserError(f"'{column.name}' is {column.kind}, so it cannot be cut at '{text}'")
    if column.kind == "date":
        if (moment := parse_date(text, column.form)) is None:
            raise UserError(f"'{column.name}' holds dates, and '{text}' is not one; write it as 2026-12-31")
        return moment
    if (value := parse_number(text, units=column.units)) is None:
        raise UserError(f"'{column.name}' is numeric, and '{text}' is not a number")
    return value


def select_rows(table: Table, options: Options) -> Table:
    """Apply `where` and `sample`."""
    for test in options.where:
        table = table.view(table.rows[matches(table, test)])
        if not len(table):
            raise UserError(f"{table.name}: no row is left after `where='{test}'`", {"where": ()})
    if options.sample is not None and options.sample < len(table):
        if not options.sample:
            raise UserError("`sample=0` leaves no rows", {"sample": None})
        drawn = shuffled(len(table), options.sample_seed or 0)[: options.sample]
        table = table.noting(f"using a random {options.sample:,} of {len(table):,} rows")
        table = table.view(np.sort(table.rows[drawn]))
    return table
