"""What the options, the format and any training table say of a sheet's columns."""

import re
from collections.abc import Mapping

import polars as pl

from whyso.errors import UserError
from whyso.options import Options
from whyso.reading.sheet import Sheet
from whyso.tables.conditions import split_names, split_test
from whyso.tables.table import FEW_NUMBERS, Column, Kind

VERSION_NAME = re.compile(r"(?i:(?<![a-z])ver(sion)?(?![a-z])|^release$)|Version")


class ColumnPlan:
    def __init__(self, sheet: Sheet, options: Options, like: Mapping[str, Column]) -> None:
        """`like` gives the training columns that a test file's must follow."""
        self._sheet = sheet
        self.decimal_commas = {name for name, column in like.items() if column.form.startswith(",")}
        self.with_thousands = {name for name, column in like.items() if column.thousands}
        nominal, self.numeric = _named(sheet, options, "nominal"), _named(sheet, options, "numeric")
        chosen = _named(sheet, options, "columns")

        # A saved model has a blank for each column that it does not use, which is quickest read as it comes.
        trained = {name: c.kind for name, c in like.items() if not (c.ignored and c.kind == "text")}
        self.kinds: dict[str, Kind] = {**sheet.declared, **trained}
        self.kinds |= {name: "nominal" if name in nominal else "numeric" for name in nominal | self.numeric}

        left_out = {name for name, role in sheet.roles.items() if role == "ignored"}
        self.ignored = _named(sheet, options, "ignore") | (left_out - nominal - self.numeric - chosen)
        self.target = _target(sheet, options, self.ignored)
        if chosen:
            self.ignored |= set(sheet.names) - chosen - {self.target}

    def may_be_numbers(self, first_rows: pl.DataFrame) -> list[str]:
        """The text columns that may be plain numbers."""
        names = [name for name in self._sheet.text_names if self.kinds.get(name, "numeric") == "numeric"]
        # Classes keep the spelling of their numbers, so a target that has few must be read as text.
        if self.target in names and first_rows[self.target].n_unique() <= 5 * FEW_NUMBERS:
            names.remove(self.target)
        return [name for name in names if name in self.kinds or not VERSION_NAME.search(name)]


def _target(sheet: Sheet, options: Options, ignored: set[str]) -> str:
    """The one that the user names, or else the format, or else the last that is not ignored."""
    if options.target:
        try:
            return sheet.find(split_test(options.target, sheet.names)[0])
        except UserError as error:
            raise UserError(str(error), {"target": None}) from None
    usable = [name for name in sheet.names if name not in ignored] or sheet.names
    return ([name for name in usable if sheet.roles.get(name) == "target"] or usable)[-1]


def _named(sheet: Sheet, options: Options, option: str) -> set[str]:
    names = set()
    for name in (given := split_names(getattr(options, option), sheet.names)):
        try:
            names.add(sheet.find(name))
        except UserError as error:
            raise UserError(str(error), {option: [each for each in given if each != name]}) from None
    return names
