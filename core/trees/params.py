"""How a tree is to be grown. The command line reads these without importing NumPy."""

import secrets
from collections.abc import Mapping
from dataclasses import dataclass, fields
from numbers import Integral
from typing import Any, Literal

from whyso.errors import UserError, not_found


@dataclass(frozen=True)
class Preset:
    """The choices that make one tree algorithm differ from another. The defaults are ID3's."""

    about: str
    chooser: Literal["best", "random"] = "best"  # how a node picks its attribute
    binary: bool = False  # nominal values are grouped into two parts, and do not get a branch each
    missing: Literal["branch", "side"] = "branch"  # missing numbers get their own, or join the better side
    midpoint: bool = False  # a cut lies in the middle of its gap, and not at a value present
    mdl: bool = False  # a split's score is reduced for the number of splits tried
    pruner: Literal["cost-complexity"] | None = None


PRESETS = {
    "auto": Preset(
        "two-way splits, pruned to what predicts best",
        binary=True,
        missing="side",
        midpoint=True,
        mdl=True,
        pruner="cost-complexity",
    ),
    "id3": Preset("the textbook tree, grown in full"),
    "random": Preset("as id3, but each node draws its attribute", chooser="random"),
}
CRITERIA = {
    "gain": "information gain",
    "ratio": "gain over split entropy",
    "gini": "fall in Gini impurity",
}
AUTO_ROWS = 100  # on fewer rows, an experiment grows `id3` in place of `auto`


@dataclass(frozen=True)
class TreeParams:
    preset: str = "auto"
    criterion: str = "gain"
    seed: int = 0
    max_depth: int | None = None
    min_leaf: int = 1
    balance: bool = False

    def __post_init__(self) -> None:
        for name, known in (("preset", PRESETS), ("criterion", CRITERIA)):
            if (value := getattr(self, name)) not in known:
                raise not_found(f"`{name}`", str(value), known)
        for name, least in (("seed", 0), ("max_depth", 0), ("min_leaf", 1)):
            if (value := getattr(self, name)) is None and name == "max_depth":
                continue
            if not isinstance(value, Integral) or int(value) < least:
                raise UserError(f"`{name}` must be a whole number from {least} up, not {value!r}")

    @classmethod
    def of(cls, settings: Mapping[str, Any]) -> "TreeParams":
        """From a request's settings, among which may be others."""
        return cls(**{each.name: settings[each.name] for each in fields(cls) if each.name in settings})

    @property
    def algorithm(self) -> Preset:
        return PRESETS[self.preset]

    @property
    def is_random(self) -> bool:
        return self.algorithm.chooser == "random"

    def given(self) -> dict[str, Any]:
        """The parameters that it takes to repeat this tree: those off their defaults, and a random seed."""
        changed = {f.name: value for f in fields(self) if (value := getattr(self, f.name)) != f.default}
        return changed | ({"seed": self.seed} if self.is_random else {})


def lacks_seed(settings: Mapping[str, Any]) -> bool:
    """A random tree with no seed gets one drawn, so that it can be repeated."""
    return "seed" not in settings and TreeParams.of(settings).is_random


def draw_seed() -> int:
    return secrets.randbelow(1_000_000)
