import pytest

from whyso.errors import UserError
from whyso.tables.scales import parse_range, range_holding


@pytest.mark.parametrize(
    ("least", "most", "scale"),
    [
        (2, 4, (1, 5)),
        (0.5, 4, (0.5, 5)),
        (0, 7, (0, 10)),
        (3, 250, (0, 250)),
        (-1, 3, (-3, 3)),
        (-4, -2, (-4, 4)),
    ],
)
def test_the_first_usual_range_that_holds_the_ratings(least, most, scale):
    assert range_holding(least, most) == scale


def test_a_stated_range_may_have_a_real_minus():
    assert parse_range("−2..2.5") == (-2, 2.5)


@pytest.mark.parametrize("text", ["5..1", "1-5", "..5", "a..b"])
def test_an_unreadable_range_says_how_to_write_one(text):
    with pytest.raises(UserError, match="such as"):
        parse_range(text)
