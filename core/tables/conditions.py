"""Tests on a column as the user types them: `COL=V`, `COL<=V` and `COL>V`."""

import re
from collections.abc import Sequence

import numpy as np

from whyso.arrays import Mask, shuffled
from whyso.errors import UserError, not_found
from whyso.options import Options
from whyso.tables.dates import parse_date
from whyso.tables.numbers import MISSING, parse_number
from whyso.tables.table import MISSING_LABEL, Column, Table


def split_test(text: str, names: Sequence[str], operators: str = "<=|>|=") -> tuple[str, str, str]:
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


def threshold_of(column: Column, text: str) -> float:
    if not column.ordered:
        raise UserError(f"'{column.name}' is {column.kind}, so it cannot be cut at '{text}'")
    if column.kind == "date":
        if (moment := parse_date(text, column.form)) is None:
            raise UserError(f"'{column.name}' holds dates, and '{text}' is not one; write it as 2026-12-31")
        return moment
    if (value := parse_number(text)) is None:
        raise UserError(f"'{column.name}' is numeric, and '{text}' is not a number")
    return value


def matches(table: Table, test: str) -> Mask:
    name, operator, value = split_test(test, table.names)
    if not operator or name.endswith(("<", "!")) or (operator == ">" and value.startswith("=")):
        raise UserError(f"cannot read the test '{test}'; write COL=V, COL<=V or COL>V")
    column = table.column(name)
    data = column.data[table.rows]
    if operator == "=" and value in ("", MISSING, MISSING_LABEL):
        return column.missing(table.rows)
    if operator == "=" and not column.ordered:
        if (code := column.code(value)) is None:
            raise not_found(f"'{column.name}' of", value, column.values, table.name)
        return np.equal(data, code)
    compare = {"=": np.equal, "<=": np.less_equal, ">": np.greater}[operator]
    return np.asarray(compare(data, threshold_of(column, value)))


def select_rows(table: Table, options: Options) -> Table:
    """Apply `where` and `sample`."""
    for test in options.where:
        table = table.view(table.rows[matches(table, test)])
        if not len(table):
            raise UserError(f"{table.name}: no row is left after `where='{test}'`", {"where": ()})
    if options.sample is not None and options.sample < len(table):
        if not options.sample:
            raise UserError("`sample=0` leaves no rows", {"sample": None})
        table = table.noting(f"using a random {options.sample:,} of {len(table):,} rows")
        table = table.view(np.sort(table.rows[shuffled(len(table), 0)[: options.sample]]))
    return table
