"""How a training table was read, so that other rows can be read the same way."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

from whyso.errors import UserError, listing
from whyso.options import Options
from whyso.tables.numbers import MISSING, parse_number
from whyso.tables.table import Column, Table


@dataclass(frozen=True)
class Schema:
    """The training table without its rows."""

    columns: tuple[Column, ...]
    missing: tuple[str, ...] = ()
    map: tuple[str, ...] = ()
    target: str = ""  # the column that a file with no header may lack; if empty, the last

    @classmethod
    def of(cls, table: Table, options: Options) -> "Schema":
        columns = tuple(
            replace(
                column, data=column.data[:0].copy(), values=column.values if column.kind == "nominal" else ()
            )
            for column in table.columns
        )
        return cls(columns, options.missing, options.map, table.target)

    def replacements(self) -> dict[str, str | None]:
        """What `missing` and `map` did to the training cells."""
        replaced: dict[str, str | None] = dict.fromkeys(missing_cells(self.missing))
        known = {"", MISSING, *(v.lower() for column in self.columns for v in column.values)}
        for each in self.map:
            splits = [*map_splits(each).items()]
            for old, new in [split for split in splits if split[1].lower() in known][:1] or splits[:1]:
                replaced[old] = None if new in ("", MISSING) else new
        return replaced

    def in_place(self, width: int) -> Sequence[Column]:
        """The columns of a file with no header: all of them, all but the target, or none."""
        if width == len(self.columns) - 1:
            target = self.target or self.columns[-1].name
            return [column for column in self.columns if column.name != target]
        return self.columns if width == len(self.columns) else ()


def require_columns(table: Table, names: Collection[str]) -> None:
    if absent := [name for name in names if name not in table.names]:
        raise UserError(
            f"{table.name}: the tree needs {listing(absent)}, but the file has {listing(table.names)}"
        )


def missing_cells(tokens: Sequence[str]) -> list[str]:
    """A column of decimals writes the mark -999 as -999.0."""
    marks = [token.strip() for token in tokens]
    return marks + [f"{mark}.0" for mark in marks if mark.removeprefix("-").isdecimal()]


def missing_numbers(tokens: Sequence[str], column: Column) -> list[float]:
    """The marks that a column of numbers matches by their value, so that -999 is -999.00 too."""
    if column.kind != "numeric" or not column.has_synonyms:
        return []
    plain = (token for token in tokens if re.fullmatch(r"-?(0|[1-9][0-9]*)([.,][0-9]+)?", token.strip()))
    return [value for token in plain if (value := parse_number(token, column.form[:1])) is not None]


def map_splits(option: str) -> dict[str, str]:
    """Every way to read `OLD=NEW`, in order, since either side may hold an `=` itself."""
    return {option[:i].strip(): option[i + 1 :].strip() for i, char in enumerate(option) if char == "="}
