"""The measures, curves and tests of significance equal scikit-learn's and SciPy's."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from sklearn import metrics

from whyso.errors import UserError
from whyso.evaluation.curves import curve_of, point_on
from whyso.evaluation.measures import NumberScore, Score
from whyso.evaluation.significance import mcnemar_test, paired_t_test
from whyso.evaluation.thresholds import Thresholds

pytestmark = pytest.mark.filterwarnings("ignore:::sklearn")


@st.composite
def scores(draw, classes=2):
    """Few different probabilities, so many ties; and often a class with no rows."""
    row = st.tuples(st.integers(0, classes - 1), st.tuples(*[st.integers(1, 4)] * classes))
    actual, weights = map(np.array, zip(*draw(st.lists(row, min_size=1, max_size=30)), strict=True))
    said = weights / weights.sum(axis=1, keepdims=True)
    return Score.of(actual, said.argmax(axis=1), "abcd"[:classes], classes, said, "b")


@given(st.integers(2, 4).flatmap(scores))
def test_measures_of_classes(score):
    actual, predicted, said = score.actual, score.predicted, score.probabilities
    labels, two = [*range(len(score.labels))], len(score.labels) == 2
    assert score.accuracy == pytest.approx(metrics.accuracy_score(actual, predicted))
    assert score.brier == pytest.approx(np.square(said - np.eye(len(labels))[actual]).sum(axis=1).mean())
    kappa = metrics.cohen_kappa_score(actual, predicted, labels=labels)
    assert score.kappa == (None if np.isnan(kappa) else pytest.approx(kappa))
    f1 = metrics.f1_score(actual, predicted, average="binary" if two else "macro", zero_division=np.nan)
    assert score.f1 == (None if np.isnan(f1) else pytest.approx(f1))
    if len(set(actual)) == 1:
        assert score.auc is None
    else:
        areas = [metrics.roc_auc_score(actual == c, said[:, c]) for c in ([1] if two else set(actual))]
        assert score.auc == pytest.approx(np.mean(areas))


@given(st.lists(st.tuples(st.integers(-9, 9), st.integers(-9, 9)), min_size=2))
def test_measures_of_numbers(rows):
    actual, predicted = np.array(rows, float).T
    score = NumberScore(actual, predicted, 0.0)
    assert score.rmse == pytest.approx(metrics.root_mean_squared_error(actual, predicted))
    assert score.mae == pytest.approx(metrics.mean_absolute_error(actual, predicted))
    assert score.r2 == (pytest.approx(metrics.r2_score(actual, predicted)) if np.ptp(actual) else None)


@given(scores())
def test_roc_and_precision_curves(score):
    actual, said = score.actual, score.probabilities[:, 1]
    if len(set(actual)) == 1:
        with pytest.raises(UserError, match="needs test rows that are 'b'"):
            curve_of("roc", score)
        return
    roc, (x, y, _) = curve_of("roc", score).held_out, metrics.roc_curve(actual, said, drop_intermediate=False)
    assert (roc.x, roc.y) == (pytest.approx(x), pytest.approx(y))
    ours, (precision, recall, _) = (
        curve_of("precision", score).held_out,
        metrics.precision_recall_curve(actual, said),
    )
    assert (ours.x, ours.y) == (pytest.approx(recall[-2::-1]), pytest.approx(precision[-2::-1]))


def test_lift_and_calibration_by_hand():
    said = np.repeat([0.8, 0.2], [10, 30])
    actual = np.repeat([1, 0, 1, 0], [7, 3, 3, 27])
    score = Score.of(actual, said > 0.5, ["no", "yes"], 2, np.column_stack([1 - said, said]))
    assert np.allclose(curve_of("lift", score).held_out.points(), [[0.25, 2.8], [1, 1]])
    assert np.allclose(curve_of("calibration", score).held_out.points(), [[0.2, 0.1], [0.8, 0.7]])
    assert point_on("lift", Thresholds.of(score).at(0.5)) == pytest.approx((0.25, 2.8))
    numbers = NumberScore(actual * 10.0, said, 0.0)
    assert np.allclose(curve_of("lift", numbers).held_out.points(), [[0.25, 2.8], [1, 1]])


@given(scores(), st.integers(0, 20), st.tuples(st.integers(1, 9), st.integers(1, 9)))
def test_a_threshold_and_the_cheapest(score, twentieths, costs):
    def matrix(threshold):
        said = score.probabilities[:, 1] >= threshold - 1e-12
        return metrics.confusion_matrix(score.actual, said, labels=[1, 0]).ravel().tolist()

    thresholds = Thresholds.of(score)
    assert [*thresholds.at(twentieths / 20)] == matrix(twentieths / 20)
    weights = [0, costs[1], costs[0], 0]
    least = min(np.dot(matrix(each), weights) for each in [*set(score.probabilities[:, 1]), 1])
    assert np.dot(matrix(thresholds.cheapest(costs)), weights) == least


def test_significance():
    gaps = np.array([0.02, -0.01, 0.05, 0.03, 0.0])
    assert paired_t_test(gaps) == pytest.approx(stats.ttest_1samp(gaps, 0).pvalue)
    t = gaps.mean() / np.sqrt(gaps.var(ddof=1) * (1 / 5 + 1 / 4))
    assert paired_t_test(gaps, 1 / 4) == pytest.approx(2 * stats.t.sf(t, 4))
    assert (paired_t_test(gaps * 0), paired_t_test(gaps[:1])) == (1, None)
    first, second = np.repeat([[1, 0, 1, 0], [0, 1, 1, 0]], [9, 2, 5, 20], axis=1).astype(bool)
    assert mcnemar_test(first, second) == pytest.approx(stats.binomtest(2, 11).pvalue)
    assert mcnemar_test(first, first) == 1
