"""The figures are those of Weka 3.6.14's J48 on the same made-up files: leaves, nodes and rows right."""

import numpy as np
import pytest

from tests.core.trees.making import as_arff, experiment_of, random_rows
from whyso.reading.opening import open_table
from whyso.reading.request import Request
from whyso.trees.batch import Batch
from whyso.trees.kernels.engine import COMPILED, INTERPRETED
from whyso.trees.kernels.pessimistic import estimated_errors
from whyso.trees.model import Model
from whyso.trees.model_file import model_text
from whyso.workspace import tree_files

J48 = [
    ((1, 150, 5, 3, 4), {"confidence": 0.1}, (2, 3, 97)),
    ((2, 400, 6, 4, 7), {}, (28, 43, 322)),
    ((3, 60, 4, 5, 7), {"unpruned": True}, (45, 53, 45)),
    ((4, 150, 5, 2, 12), {"min_leaf": 5, "confidence": 0.5}, (19, 26, 125)),
    ((5, 400, 6, 3, 12), {}, (30, 37, 299)),  # a branch is raised
    ((7, 150, 5, 5, 40), {}, (57, 77, 111)),
    ((8, 400, 6, 2, 4), {"unpruned": True}, (88, 121, 351)),
    ((15, 60, 4, 5, 40), {}, (2, 3, 25)),  # too many words to be averaged
    ((16, 150, 5, 2, 4), {"confidence": 0.1}, (7, 10, 118)),  # no gaps
    ((22, 150, 5, 4, 40), {}, (57, 76, 112)),  # a branch is raised
]


def grown(request, kernels=INTERPRETED):
    experiment = tree_files.experiment_of(opened := open_table(request), request)
    return Model.of(experiment, experiment.fit(engine=kernels), opened.schema).counted_on(experiment.training)


@pytest.mark.parametrize("kernels", [INTERPRETED, COMPILED], ids=["interpreted", "compiled"])
@pytest.mark.parametrize(("shape", "params", "expected"), J48)
def test_it_is_j48(write, kernels, shape, params, expected):
    path = write(as_arff(random_rows(*shape)), "made.arff")
    model = grown(Request.of([str(path)], preset="c45", **params), kernels)
    assert (model.tree.leaves, len(model.tree), model.correct) == expected


def test_the_textbook_tree_cuts_humidity_at_a_value_from_another_branch():
    tree = grown(Request.of(["weather-numeric"], preset="c45")).tree
    assert (tree.leaves, tree.threshold[1]) == (5, 75)


def test_a_leaf_with_no_error_is_estimated_by_the_binomial():
    """The rate p at which no error in so many rows has a chance of a quarter: (1 - p) ** rows = 0.25."""
    rates = [estimated_errors(rows, 0, 0.25, 0.67449) / rows for rows in (6, 9, 1)]
    assert rates == pytest.approx([0.206, 0.143, 0.750], abs=5e-4)


def test_a_row_with_a_gap_goes_down_every_branch():
    rows = [[0.0, "u", "a"]] * 6 + [[0.0, "v", "b"]] * 3 + [[0.0, None, "b"]]
    tree = (experiment := experiment_of(rows, preset="c45")).fit()
    assert tree.rows.tolist() == pytest.approx([10, 6 + 2 / 3, 3 + 1 / 3])
    batch = Batch(tree, experiment.table.view(np.array([9])))
    assert batch.probabilities[0] == pytest.approx([0.6, 0.4]) and not batch.unseen[0]
    assert batch.columns(why=True).row(0)[2:4] == ("a1 is missing, so every branch has a share", None)


def test_numbers_too_close_together_are_not_cut():
    for gap, leaves in ((1e-6, 1), (1e-4, 2)):
        assert (
            experiment_of([[gap * (i > 4), "ab"[i > 4]] for i in range(10)], preset="c45").fit().leaves
            == leaves
        )


def test_a_word_of_rows_left_out_gets_no_branch(write):
    path = write("w,keep,y\n" + "u,yes,a\nv,yes,b\nsecret,no,a\n" * 5)
    request = Request.of([str(path)], preset="c45").with_options(where=("keep=yes",))
    assert "secret" not in model_text(model := grown(request)) and model.tree.leaves == 2
