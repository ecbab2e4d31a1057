"""A tree's gap in a few words, for showing beside its accuracy."""

from collections.abc import Mapping
from typing import Any

from whyso.bias.case import Case
from whyso.bias.decisions import Decisions
from whyso.trees.study import Study
from whyso.trees.tree import Tree


def headline(study: Study, tree: Tree, settings: Mapping[str, Any]) -> str | None:
    """`gap 12.0 points towards Male`. `None` until a protected column and an outcome are chosen."""
    if "protected" not in settings or "favourable" not in settings:
        return None
    case = Case.of(study, settings)
    return f"{case.rates(Decisions.of(case, tree).selected).gap}{' (train)' * (study.test is None)}"
