"""Pictures for what text cannot assert: each lab's layout, colours, and the light theme."""

import pytest

from tests.tui.driving import after, make_app
from whyso.reading.sources import find_sources

SMALL, LARGE = (80, 24), (120, 40)
WEATHER = find_sources(["weather-numeric"])[0].path  # by its path, it counts as the user's own
SEARCH = [["very hel"]]
SENTIMENT = ["escape", "w", ["tough exams but a wonderful teacher"]]
SCREENS = {
    "data": ("data", [], ["down", "down"], SMALL),
    "tree": ("tree", [], [], SMALL),
    "tree-what-if": ("tree", [], ["w", "f", "0", "enter"], SMALL),
    "tree-pruned": ("tree", ["true-false-big-noisy"], ["m", "up", "up", "enter", "a", "down", "down"], LARGE),
    "tree-numbers": ("tree", ["flats"], ["down"], SMALL),
    "bias": ("bias", ["hiring-unequal"], [], SMALL),
    "bias-large": ("bias", ["hiring-correlated"], [], LARGE),
    "bias-decision": ("bias", ["claims"], ["tab", "down"], SMALL),
    "text": ("text", [], SEARCH + SENTIMENT, SMALL),
    "text-large": ("text", [], [*SENTIMENT, "escape", "c", "down"], LARGE),
    "ratings": ("ratings", [], ["right", "right", "5"], SMALL),
    "ratings-large": ("ratings", [], ["c"], LARGE),
    "scores": ("scores", ["true-false-big-noisy"], ["down", "down", "down", "left"], SMALL),
    "notice": ("tree", [WEATHER], ["4"], SMALL),
    "keys": ("tree", [], ["question_mark"], SMALL),
    "light": ("tree", [], ["ctrl+t", "down", "enter"], SMALL),
}


@pytest.mark.parametrize(("lab", "files", "keys", "size"), SCREENS.values(), ids=SCREENS)
def test_screen(snap_compare, lab, files, keys, size):
    assert snap_compare(make_app(*files, lab=lab), terminal_size=size, run_before=after(*keys))
