import numpy as np
import pytest

from whyso.tables.ordering import in_order
from whyso.tables.table import Column


def read_order(words, declared=()):
    column = Column("x", "nominal", np.arange(len(words)), tuple(words), declared=declared)
    return [words[code] for code in in_order(column, range(len(words)))]


@pytest.mark.parametrize(
    "words",
    [
        ["Low", "Medium", "High", "Very high"],
        ["mar", "may", "oct"],
        ["<0", "0<=X<200", ">=200", "no checking"],
        ["under 5", "5-9", "10-14", "over 14"],
        ["$900", "$1,000", "$12,000"],
        ["room 2", "room 10", "suite 1"],
        ["-5 to -1", "0 to 4"],
    ],
)
def test_words_with_a_natural_order(words):
    assert read_order(words[::-1]) == read_order(sorted(words)) == words


def test_a_declared_order_wins_and_other_words_stay_as_they_are():
    assert read_order(["low", "high"], declared=("high", "absent", "low")) == ["high", "low"]
    assert read_order(["sunny", "overcast", "rainy"]) == ["sunny", "overcast", "rainy"]
