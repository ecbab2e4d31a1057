from random import Random

from tests.core.trees.making import experiment_of


def test_auto_keeps_a_split_that_halves_hundreds_of_classes():
    """It takes the Brier score only from 1 - 1/400 to 1 - 1/200."""
    draw = Random(0)
    rows = [[float(label % 2), f"c{label}"] for label in (draw.randrange(400) for _ in range(12_000))]
    assert experiment_of(rows, preset="auto").fit().leaves == 2
