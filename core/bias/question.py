"""Help for someone who has not yet said what to audit."""

import re
from collections.abc import Mapping
from typing import Any

from whyso.errors import UserError, listing
from whyso.tables.conditions import split_test
from whyso.tables.dataset import Dataset, likely_targets
from whyso.tables.table import Column, Table

CANDIDATES = 6
USUALLY_PROTECTED = re.compile(
    r"(?<![a-z])(sex|gender|race|ethnic|age(?![a-z])|relig|nationa|native|born|disab|marital)", re.IGNORECASE
)
USUALLY_DECIDED = re.compile(
    "score|risk|decision|approv|grant|accept|admit|hired|select|flag|predict|^status", re.IGNORECASE
)


def likely_protected(table: Table) -> list[str]:
    """Columns named like a protected one, then others with few values."""
    named = [name for name in table.names if USUALLY_PROTECTED.search(name)]
    return [*dict.fromkeys([*named, *likely_targets(table)])]


def likely_decisions(table: Table) -> list[str]:
    """Columns named like a decision or its score, then others with few values."""
    named = [name for name in table.names if USUALLY_DECIDED.search(name)]
    return [*dict.fromkeys([*named, *likely_targets(table)])]


def require_question(table: Table, dataset: Dataset | None, settings: Mapping[str, Any]) -> None:
    """One error names all that is missing, with the candidates for each."""
    target, wanted = dataset and dataset.target, []
    if "protected" not in settings:
        taken = [
            split_test(settings[role], table.names)[0] for role in ("decision", "outcome") if role in settings
        ]
        taken += [target.column.name] if target else []
        columns = [
            name for name in likely_protected(table) if name.casefold() not in map(str.casefold, taken)
        ]
        examples = ", ".join(_named(table.column(name)) for name in columns[:CANDIDATES])
        wanted.append("give `protected`, the column of groups" + f", such as {examples}" * bool(columns))
    if not {"favourable", "decision"} & settings.keys():
        tree = "`target` and `favourable` for a tree"
        if target and target.labels:
            tree = f"`favourable`, one of {listing(target.labels)}, for a tree of '{target.name}'"
        wanted.append(f"give {tree}, or `decision`, a test such as 'score>4', for a decision in the file")
    if wanted:
        raise UserError(f"{table.name}: {'; and '.join(wanted)}")


def _named(column: Column) -> str:
    """A name such as `col9` says nothing, so some of its values go with it."""
    if not (column.values and re.fullmatch(r"col\d+", column.name)):
        return f"'{column.name}'"
    return f"'{column.name}' ({', '.join(column.values[:2])}{', …' * (len(column.values) > 2)})"
