import numpy as np
import pytest

from whyso.bias.audit import audit
from whyso.bias.headline import headline
from whyso.bias.rates import ERRORS, FALSE_NEGATIVES, FALSE_POSITIVES, Rates
from whyso.bias.wording import verdict
from whyso.reading.samples import samples
from whyso.trees.batch import Batch


def rates(pair=None, **groups):
    """Each group is (selected, rows)."""
    selected, rows = (np.array([[each[i], 0, 0] for each in groups.values()]) for i in (0, 1))
    return Rates.of([*groups], rows, selected, pair)


def test_the_headline_is_between_the_highest_and_the_lowest_rate():
    gap = rates(a=(5, 10), b=(9, 10), c=(2, 10)).gap
    assert (gap.between, gap.size, float(gap.ratio)) == (("b", "c"), 0.7, 2 / 9)
    assert str(gap) == "gap 70.0 points towards b"


def test_a_chosen_pair_keeps_its_order_and_the_gap_its_sign():
    gap = rates(("c", "a"), a=(5, 10), b=(9, 10), c=(2, 10)).gap
    assert (gap.between, gap.size, float(gap.ratio)) == (("c", "a"), -0.3, 0.4)
    assert str(gap) == "gap 30.0 points towards a"


@pytest.mark.parametrize(("low", "flagged"), [((3, 5), False), ((5999, 10_000), True)])
def test_four_fifths_is_compared_exactly(low, flagged):
    assert rates(a=low, b=(750, 1000)).between(("a", "b")).flagged is flagged


def test_small_groups_set_the_headline_only_if_there_are_not_two_others():
    found = rates(a=(250, 500), b=(240, 500), few=(4, 4), rare=(0, 19))
    assert [group.small for group in found.groups] == [False, False, True, True]
    assert found.gap.between == ("a", "b")
    assert rates(a=(250, 500), few=(4, 4)).gap.between == ("few", "a")


@pytest.mark.parametrize(("rows", "small"), [(29, True), (30, False), (907, False)])
def test_a_rare_group_is_small_only_under_thirty_rows(rows, small):
    found = rates(a=(25_000, 50_000), b=(24_000, 50_000), c=(0, rows))
    assert (found.groups[2].small, "c" in found.gap.between, found.flagged) == (small, not small, True)


def test_a_group_outside_the_headline_is_named_only_if_its_whole_interval_is_low():
    found = rates(a=(500, 1000), b=(490, 1000), sure=(0, 12), unsure=(0, 4))  # up to 24% and to 49%
    assert (found.gap.flagged, found.flagged) == (False, True)
    assert verdict(found).endswith("Also clearly below four fifths of the best rate: sure (0.0% of 12).")
    assert not rates(a=(500, 1000), b=(490, 1000), unsure=(0, 4)).flagged


def test_blank_cells_are_in_the_headline_only_for_want_of_two_named_groups():
    blank = {"(missing)": (10, 100)}
    found = rates(a=(50, 100), b=(45, 100), **blank)
    assert (found.gap.between, [group.name for group in found.also_low]) == (("a", "b"), ["(missing)"])
    assert rates(a=(50, 100), **blank).gap.between == ("a", "(missing)")


def test_a_sentence_keeps_one_sign_whichever_group_is_named_first():
    said = "Gap 20.0 points (5.2 to 33.4) towards a over b; ratio 0.75, below four fifths."
    assert {verdict(rates(pair, a=(56, 70), b=(48, 80))) for pair in (("a", "b"), ("b", "a"))} == {said}


def test_a_gap_in_errors_is_between_the_groups_that_surely_differ():
    negatives = np.array([[0, 1000, 0], [0, 1000, 0], [100, 6, 0]])
    wrongly = np.array([[0, 450, 0], [0, 230, 0], [0, 1, 0]])
    assert Rates.of("abc", negatives, wrongly, adverse=True).error_gaps[0].between == ("b", "a")


def test_nobody_selected_has_no_ratio_and_one_group_no_gap():
    gap = rates(a=(0, 10), b=(0, 10)).gap
    assert (gap.ratio, gap.flagged, str(gap)) == (None, False, "nobody selected in a or b")
    assert rates(a=(3, 10)).gap is None


def test_the_gap_interval_is_newcombes():
    assert rates(a=(56, 70), b=(48, 80)).gap.interval == pytest.approx((0.0524, 0.3339), abs=1e-4)


@pytest.mark.parametrize("seed", range(3))
def test_rates_ratio_and_error_rates_equal_fairlearns(spec_of, write, seed):
    from fairlearn import metrics
    from sklearn.metrics import precision_score

    chance = np.random.default_rng(seed)
    group, skill = chance.integers(0, 3, 400), chance.integers(0, 6, 400)
    hired = skill + group + chance.integers(0, 4, 400) > 5
    text = "group,skill,hired\n" + "".join(
        f"g{g},{s},{h}\n" for g, s, h in zip(group, skill, hired, strict=True)
    )
    spec = spec_of(write(text), protected="group", favourable="true", holdout=0.5, preset="id3")
    tree, rows = spec.experiment.fit(), spec.experiment.test.rows
    found, decided = audit(spec, tree), Batch(tree, spec.experiment.test).classes == spec.favourable
    data = {"y_true": hired[rows] * 1, "y_pred": decided * 1, "sensitive_features": group[rows]}
    names = ("selection_rate", "false_positive_rate", "false_negative_rate")
    measures = {name: getattr(metrics, name) for name in names} | {"precision": precision_score}
    theirs = metrics.MetricFrame(metrics=measures, **data).by_group
    for each in found.rates.groups:
        ours = [float(each.rate), *(each[measure].value for measure in ERRORS)]
        assert ours == pytest.approx(theirs.loc[int(each.name[1])].tolist())
    assert found.gap.size == pytest.approx(metrics.demographic_parity_difference(**data))
    assert float(found.gap.ratio) == pytest.approx(metrics.demographic_parity_ratio(**data))
    recorded = metrics.demographic_parity_ratio(hired * 1, hired * 1, sensitive_features=group)
    assert float(spec.recorded.gap.ratio) == pytest.approx(recorded)


def test_error_rates_use_only_rows_with_a_true_outcome(spec_of, write):
    training = write("g,x,y\n" + "a,u,yes\nb,v,no\n" * 3)
    test = write("g,x,y\na,u,yes\na,u,\nb,v,no\nb,v,\n", "test.csv")
    spec = spec_of(training, [test], protected="g", favourable="yes")
    found = audit(spec, spec.experiment.fit())
    errors = [
        (each.rows, each[FALSE_NEGATIVES].value, each[FALSE_POSITIVES].value) for each in found.rates.groups
    ]
    assert (errors, found.accuracy) == ([(2, 0.0, None), (2, None, 0.0)], 1.0)


def test_the_headline_for_the_tree_lab(spec_of):
    experiment = spec_of("hiring-unequal").experiment
    tree, settings = experiment.fit(), samples()["hiring-unequal"].settings
    assert headline(experiment, tree, settings) == "gap 53.0 points towards Male"
    assert headline(experiment, tree, {}) is None
