"""How a tree is to be grown."""

import secrets
from collections.abc import Mapping
from dataclasses import dataclass, fields
from typing import Any

PRESETS = {
    "auto": "two-way splits, pruned to what predicts best",
    "id3": "the textbook tree, grown in full",
    "random": "as id3, but each node draws its attribute",
}
CRITERIA = {
    "gain": "information gain",
    "ratio": "gain over split entropy",
    "gini": "fall in Gini impurity",
}
AUTO_ROWS = 100  # on fewer rows, `auto` is `id3`


@dataclass(frozen=True)
class TreeParams:
    preset: str = "auto"
    criterion: str = "gain"
    seed: int = 0
    max_depth: int | None = None
    min_leaf: int = 1
    balance: bool = False

    @classmethod
    def of(cls, settings: Mapping[str, Any]) -> "TreeParams":
        """From a request's settings, among which may be others."""
        return cls(**{each.name: settings[each.name] for each in fields(cls) if each.name in settings})

    def given(self) -> dict[str, Any]:
        """The settings that a command line needs to repeat it."""
        changed = {f.name: value for f in fields(self) if (value := getattr(self, f.name)) != f.default}
        return changed | ({"seed": self.seed} if self.preset == "random" else {})


def lacks_seed(settings: Mapping[str, Any]) -> bool:
    """A random tree with no seed gets one drawn, so that it can be repeated."""
    return settings.get("preset") == "random" and "seed" not in settings


def draw_seed() -> int:
    return secrets.randbelow(1_000_000)
