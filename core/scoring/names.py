"""The learners and curves that can be asked for. The command line reads these without importing NumPy."""

from whyso.trees.params import PRESETS

LEARNERS = {
    "tree": "the tree, as its settings have it",
    **{name: preset.about for name, preset in PRESETS.items()},
    "majority": "always the commonest class",
    "mean": "always the mean",
    "oner": "the best rule on one attribute",
    "bayes": "naive Bayes",
    "linear": "scikit-learn's ridge or logistic regression",
    "forest": "scikit-learn's random forest of 100 trees",
    "boosting": "scikit-learn's gradient boosting, 100 rounds",
}
TREES = ("tree", *PRESETS)
YARDSTICKS = ("linear", "forest", "boosting")
CURVES = {
    "roc": "recall against false positives; for numbers, predicted against actual",
    "precision": "precision against recall",
    "lift": "how much better than average the highest-ranked rows are",
    "calibration": "what was predicted against what happened",
    "learning": "error against the number of training rows",
    "size": "training and held-out error against the tree's size",
}


def usual_learners(numeric: bool) -> list[str]:
    simple = ["mean", "linear"] if numeric else ["majority", "oner", "bayes"]
    return ["tree", *simple, "forest", "boosting"]


def suits(name: str, numeric: bool) -> bool:
    """Whether a learner predicts that kind of target."""
    if name in PRESETS:
        return PRESETS[name].numbers or not numeric
    return name not in (("majority", "oner", "bayes") if numeric else ("mean",))
