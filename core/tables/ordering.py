"""The order in which people expect to read a column's words."""

import re
from collections.abc import Sequence
from functools import lru_cache

from whyso.tables.table import Column

SCALES = (
    "january february march april may june july august september october november december",
    "jan feb mar apr may jun jul aug sep oct nov dec",
    "monday tuesday wednesday thursday friday saturday sunday",
    "mon tue wed thu fri sat sun",
    "none vlow verylow low med medium moderate high vhigh veryhigh",
    "xs s small m med medium l large big xl xxl",
    "first second third fourth fifth",
    "never rarely sometimes often usually always",
    "stronglydisagree disagree neutral agree stronglyagree",
    "verypoor poor fair average good verygood excellent",
)
NUMBER = re.compile(r"(?:(?<![\w.])-)?\d+(?:,\d{3})*(?:\.\d+)?")
BELOW, ABOVE = re.compile(r"\s*(<|≤|under|less|below|up to)"), re.compile(r"\s*(>|≥|over|more|above)")
MAX_WORDS = 1000  # more are names, and nobody reads them in order


@lru_cache(256)
def places(column: Column) -> Sequence[int] | None:
    """Each code's place as the file declares them, on a known scale, or by the numbers in the words.

    None for words that have no order.
    """
    words = [word.casefold() for word in column.values]
    if column.ordered or not 1 < len(words) <= MAX_WORDS:
        return None
    if column.declared:
        declared = {word: i for i, word in enumerate(column.declared)}
        return [declared.get(word, len(declared)) for word in column.values]
    bare = [re.sub("[ _-]", "", word) for word in words]
    for scale in map(str.split, SCALES):
        if set(bare) <= set(scale):
            return [*map(scale.index, bare)]
    if sum(NUMBER.search(word) is None for word in words) > (len(words) > 2):  # one may be "unknown"
        return None
    keys = [*map(_by_number, words)]
    place = {key: i for i, key in enumerate(sorted(keys))}
    return [place[key] for key in keys]


def in_order(column: Column, codes: Sequence[int]) -> Sequence[int]:
    """Words that have no order stay as they are given."""
    place = places(column) if len(codes) > 1 else None
    return codes if place is None else sorted(codes, key=place.__getitem__)


def _by_number(word: str) -> tuple[bool, str, float, int, tuple[float, ...]]:
    """`<10` comes before `10-19`, and `room 2` before `room 10`."""
    if (first := NUMBER.search(word)) is None:
        return True, word, 0, 0, ()
    numbers = tuple(float(each.replace(",", "")) for each in NUMBER.findall(word))
    side = -1 if BELOW.match(word) else 1 if ABOVE.match(word) else 0
    return False, "" if side else re.sub(r"\W", "", word[: first.start()]), numbers[0], side, numbers[1:]
