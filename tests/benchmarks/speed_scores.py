"""Scoring, beside scikit-learn: the measures, the simple learners, and marking a class's trees."""

import json
import pickle
import sys
from functools import partial

from tests.benchmarks.harness import WHYSO, Case, output_of
from tests.benchmarks.speed_trees import continuous

ROWS, MODELS = 1_000_000, 100
COMPARE = """
import sys, pandas
from sklearn import dummy, model_selection, naive_bayes, tree
frame, folds = pandas.read_csv(sys.argv[1]), model_selection.StratifiedKFold(10, shuffle=True, random_state=0)
y, measures = frame.pop("y"), ["accuracy", "roc_auc"]
grown = tree.DecisionTreeClassifier(min_samples_leaf=20)
for model in grown, dummy.DummyClassifier(), naive_bayes.GaussianNB():
    found = model_selection.cross_validate(model, frame, y, cv=folds, scoring=measures, n_jobs=2)
print(found["test_accuracy"].mean())
"""
MARK = """
import pathlib, pickle, sys, pandas
from sklearn import metrics
frame = pandas.read_csv(sys.argv[1])
y, marked = frame.pop("y"), []
for path in pathlib.Path(sys.argv[2]).iterdir():
    model = pickle.loads(path.read_bytes())
    said, rates = model.predict(frame), model.predict_proba(frame)[:, 1]
    marked.append((metrics.cohen_kappa_score(y, said), metrics.roc_auc_score(y, rates), (said == y).mean()))
print(sum(each[-1] for each in marked) / len(marked))
"""
small, medium = partial(continuous, rows=1000), partial(continuous, rows=20_000)


def predictions():
    import numpy as np

    chance = np.random.default_rng(0)
    said = chance.random(ROWS).round(5)
    return (chance.random(ROWS) < said) * 1, (said >= 0.5) * 1, said


def our_measures(inputs):
    import numpy as np

    from whyso.evaluation.curves import curve_of
    from whyso.evaluation.measures import Score

    actual, predicted, said = predictions()
    probabilities = np.column_stack([1 - said, said])

    def work():
        score = Score.of(actual, predicted, ["no", "yes"], 2, probabilities)
        curve_of("roc", score)
        return score.auc + score.kappa + score.f1 + score.brier

    return work


def their_measures(inputs):
    from sklearn import metrics

    actual, predicted, said = predictions()

    def work():
        area = metrics.auc(*metrics.roc_curve(actual, said)[:2])
        labels = metrics.cohen_kappa_score(actual, predicted) + metrics.f1_score(actual, predicted)
        return area + labels + 2 * metrics.brier_score_loss(actual, said)

    return work


def accuracies(*arguments):
    found = json.loads(output_of(*WHYSO, "score", *arguments, "--json"))
    return [each["accuracy"] for each in found["learners"]]


def our_comparison(inputs):
    learners = "--learner", "tree", "--learner", "majority", "--learner", "bayes"
    return lambda: accuracies(medium(inputs), *learners)[-1]


def their_comparison(inputs):
    return lambda: float(output_of(sys.executable, "-c", COMPARE, medium(inputs)))


def copies(inputs, name, content):
    def make(folder):
        folder.mkdir()
        for number in range(MODELS):
            (folder / f"{number}.{name}").write_bytes(content)

    return inputs.generated(f"models-{name}", make)


def our_marking(inputs):
    model = inputs.scratch / "model.json"
    output_of(*WHYSO, "tree", small(inputs), "--preset", "id3", "--save", model)
    folder = copies(inputs, "json", model.read_bytes())
    return lambda: sum(accuracies(small(inputs), "--model", folder)) / MODELS


def their_marking(inputs):
    import pandas
    from sklearn.tree import DecisionTreeClassifier

    frame = pandas.read_csv(small(inputs))
    model = DecisionTreeClassifier(criterion="entropy").fit(frame.drop(columns="y"), frame["y"])
    folder = copies(inputs, "pickle", pickle.dumps(model))
    return lambda: float(output_of(sys.executable, "-c", MARK, small(inputs), folder))


def close(ours, theirs):
    return abs(ours - theirs) < 0.005


PEER = "scikit-learn"
CASES = [
    Case("ROC, AUC, kappa, F1 and Brier, 1M rows", PEER, 2, our_measures, their_measures, close),
    Case(
        "`whyso score`: tree, majority, bayes; 20k x 20",
        PEER,
        2,
        our_comparison,
        their_comparison,
        close,
        medium,
    ),
    Case("`whyso score --model`: 100 trees, 1,000 rows", PEER, 2, our_marking, their_marking, close, small),
]
