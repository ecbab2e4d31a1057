"""Help for someone who has not yet said what to audit."""

import re
from collections.abc import Mapping
from typing import Any

from whyso.errors import UserError, listing
from whyso.tables.dataset import Dataset, likely_targets
from whyso.tables.table import Table

USUALLY_PROTECTED = re.compile(
    r"(?<![a-z])(sex|gender|race|ethnic|age(?![a-z])|relig|nationa|native|born|disab|marital)", re.IGNORECASE
)


def likely_protected(table: Table) -> list[str]:
    """Columns named like a protected one, then others with few values."""
    named = [name for name in table.names if USUALLY_PROTECTED.search(name)]
    return [*dict.fromkeys([*named, *likely_targets(table)])]


def require_question(table: Table, dataset: Dataset | None, settings: Mapping[str, Any]) -> None:
    """One error names all that is missing, with the candidates for each."""
    target, wanted = dataset and dataset.target, []
    if "protected" not in settings:
        columns = [name for name in likely_protected(table) if not target or name != target.column.name]
        wanted.append(
            "give `protected`, the column of groups" + f", such as {listing(columns)}" * bool(columns)
        )
    if not {"favourable", "decision"} & settings.keys():
        tree = "`target` and `favourable` for a tree"
        if target and target.labels:
            tree = f"`favourable`, one of {listing(target.labels)}, for a tree of '{target.name}'"
        wanted.append(f"give {tree}, or `decision`, a test such as 'score>4', for a decision in the file")
    if wanted:
        raise UserError(f"{table.name}: {'; and '.join(wanted)}")
