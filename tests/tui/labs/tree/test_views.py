"""The figures for the weather table are those in Witten and Frank's Data Mining."""

import pytest

from tests.tui.driving import using

VIEWS = {
    "cuts": ([], ["tab", "down", "enter"], {"<= 80 1 6 7/14 × 0.592", "gain = 0.940 − 0.788 = 0.152"}),
    "by-hand": ([], ["tab", "down", "s", "down"], {"○ Not grown yet.", "if humidity <= 80 then yes"}),
    "rows": ([], ["down", "d"], {"temperature 85, 80, 72, 69, 75", "7 72 95 false no"}),
    "method": (
        [],
        ["m"],
        {"● id3 the textbook tree, grown in full", "depth limit: none the most tests on the way to a leaf"},
    ),
}


@pytest.mark.parametrize(("files", "keys", "shown"), VIEWS.values(), ids=VIEWS)
async def test_what_each_view_shows(files, keys, shown):
    async with using(*files) as user:
        await user.press(*keys)
        assert shown <= user.phrases
