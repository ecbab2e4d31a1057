"""The learners and curves that can be asked for. The command line reads these without importing NumPy."""

import re

from whyso.errors import not_found
from whyso.trees.params import PRESETS

LEARNERS = {
    "tree": "the tree, as its settings have it",
    **{name: preset.about for name, preset in PRESETS.items()},
    "rep": "C4.5 with reduced-error pruning, as Weka's J48 -R",
    "majority": "always the commonest class",
    "mean": "always the mean",
    "oner": "the best rule on one attribute",
    "part": "PART: a list of rules from partial C4.5 trees",
    "bayes": "naive Bayes",
    "knn1": "the nearest neighbour",
    "knn3": "the 3 nearest neighbours",
    "knn5": "the 5 nearest neighbours",
    "linear": "scikit-learn's linear or logistic regression",
    "forest": "scikit-learn's random forest of 100 trees",
    "boosting": "scikit-learn's gradient boosting, 100 rounds",
}
# Weka's names, which lab sheets use, and `knn` with scikit-learn's default k.
SYNONYMS = {
    "j48": "c45",
    "zeror": "majority",
    "naivebayes": "bayes",
    "ibk": "knn1",
    "knn": "knn5",
    "randomforest": "forest",
}
TREES = ("tree", *PRESETS)
ONLY_CLASSES, ONLY_NUMBERS = ("rep", "majority", "oner", "part", "bayes"), ("mean",)
YARDSTICKS = ("linear", "forest", "boosting")
CURVES = {
    "roc": "recall against false positives, or predicted against actual",
    "precision": "precision against recall",
    "lift": "how much better than average the highest-ranked rows are",
    "calibration": "what was predicted against what happened",
    "fit": "the predictions along one numeric attribute, among the rows",
    "learning": "error against the number of training rows",
    "size": "training and held-out error against the tree's size",
}


def usual_learners(numeric: bool) -> list[str]:
    simple = ["mean", "linear"] if numeric else ["majority", "oner", "bayes"]
    return ["tree", *simple, "forest", "boosting"]


def find_learner(typed: str) -> str:
    """The name of a learner, from any spelling of it."""
    name = SYNONYMS.get(typed.lower(), typed.lower())
    if name not in LEARNERS and not neighbours_of(name):
        raise not_found("learner", typed, LEARNERS)
    return name


def neighbours_of(name: str) -> int | None:
    """The k of a name such as `knn7`."""
    match = re.fullmatch("knn([0-9]{1,6})", name)
    return int(match[1]) if match else None


def suits(name: str, numeric: bool) -> bool:
    """Whether a learner predicts that kind of target."""
    if name in PRESETS:
        return PRESETS[name].numbers or not numeric
    return name not in (ONLY_CLASSES if numeric else ONLY_NUMBERS)
