"""The same key has the same word in every lab."""

from collections import defaultdict

from tests.tui.driving import using
from whyso.tui.app import LABS
from whyso.tui.keys import actions_of

# What these do depends on the pane that has the focus, or they are digits, which the ratings grid takes.
OF_THE_PANE = {*"hjklHL1", "left", "right", "down", "enter", "escape"}
# 0.1.0 gave each of these several meanings, and its keys are promised.
PROMISED = {
    "a": {"arrivals", "add user"},
    "f": {"fill from a row", "favourable"},
    "g": {"grow", "go to"},
    "K": {"kind", "how many"},
    "n": {"level", "new grid"},
    "r": {"regrow", "rated"},
    "w": {"what if", "worst"},
    "space": {"step", "working", "mark"},
}


async def test_a_key_has_one_meaning_and_a_meaning_one_key():
    words, keys = defaultdict(set), defaultdict(set)
    async with using() as user:
        for lab in LABS:
            user.app.show_lab(lab)
            await user.settle()
            for action in [*user.app.actions(), *actions_of(user.app.notice, "")]:
                if (key := action.binding.key.split(",")[0]) not in OF_THE_PANE:
                    words[key].add(action.binding.description)
                    keys[action.binding.description].add(key)
    assert {key: meanings for key, meanings in words.items() if len(meanings) > 1} == PROMISED
    assert {word: some for word, some in keys.items() if len(some) > 1} == {}
