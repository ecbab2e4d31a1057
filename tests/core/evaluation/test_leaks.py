import numpy as np
import polars as pl
import pytest

from whyso.evaluation.leaks import leaking_columns
from whyso.reading.frames import table_of
from whyso.tables.dataset import dataset_of


def leaks(rows, target):
    draw = np.random.default_rng(1)
    x = draw.normal(size=rows)
    frame = pl.DataFrame(
        {
            "noise": draw.normal(size=rows),
            "good": x + draw.normal(size=rows) / 4,
            "names": pl.Series([f"n{i // 2}" for i in range(rows)], dtype=pl.Categorical),
            "x": x,
            "word": np.where(x > 0.5, "high", "low"),
            "refund": pl.Series(np.where(x > 0.5, draw.random(rows), np.nan)).fill_nan(None),
            "y": target(x),
        }
    )
    return [column.name for column in leaking_columns(dataset_of(table_of(frame, "rows")))]


@pytest.mark.parametrize("rows", [100, 900, 30_000])
def test_a_word_a_cut_or_a_gap_that_restates_the_class_is_found(rows):
    assert leaks(rows, lambda x: np.where(x > 0.5, "p", "q")) == ["x", "word", "refund"]


def test_a_yes_or_no_that_nearly_restates_the_class_is_found_but_a_good_measurement_is_not():
    """Each leaves about 6% of the errors, as `is_recid` does in COMPAS, and an iris's petals do."""
    assert leaks(2000, lambda x: np.where((x > 0.5) & (np.arange(len(x)) % 16 > 0), "p", "q")) == [
        "word",
        "refund",
    ]


def test_a_rare_class_is_not_given_away_by_every_column():
    assert leaks(30_000, lambda x: np.where(x > 2.8, "p", "q")) == ["x"]


def test_a_number_in_other_units_is_found():
    assert leaks(500, lambda x: 32 + 1.8 * x) == ["x"]


def test_short_tables_and_constant_targets_have_none():
    assert leaks(99, lambda x: np.where(x > 0.5, "p", "q")) == []
    assert leaks(500, lambda x: np.where(x > 50, "p", "q")) == []
