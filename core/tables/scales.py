"""The range that ratings lie in: as the user states it, or the first usual one that holds them."""

from whyso.errors import UserError
from whyso.tables.numbers import parse_number

USUAL = ((0.0, 1.0), (1.0, 5.0), (0.5, 5.0), (0.0, 5.0), (1.0, 10.0), (0.0, 10.0), (0.0, 100.0))


def parse_range(text: str) -> tuple[float, float]:
    low, _, high = (parse_number(part.replace("−", "-")) for part in text.partition(".."))
    if low is None or high is None or low >= high:
        raise UserError(f"cannot read the scale '{text}'; write LOW..HIGH, such as 1..5", {"scale": None})
    return low, high


def range_holding(least: float, most: float) -> tuple[float, float]:
    """Wider than the ratings, so that one more does not move it. With a negative one, it is centred on 0."""
    if least < 0:
        return -max(-least, most), max(-least, most)
    return next(((low, high) for low, high in USUAL if low <= least and most <= high), (0.0, most))
