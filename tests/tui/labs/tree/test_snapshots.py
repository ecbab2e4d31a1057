import pytest

from tests.tui.driving import SIZES, after, make_app

SCREENS = {
    "start": ([], []),
    "cuts": ([], ["tab", "down", "enter"]),
    "by-hand": ([], ["tab", "down", "s", "down"]),
    "what-if": ([], ["w", "f", "0", "enter"]),
    "rows": ([], ["down", "d"]),
    "pruned": (["true-false-big-noisy"], ["m", "up", "enter", "a", "down", "down"]),
    "scores": (["true-false-big-noisy"], ["v"]),
    "method": ([], ["m"]),
}


@pytest.mark.parametrize("size", SIZES, ids=lambda size: f"{size[0]}x{size[1]}")
@pytest.mark.parametrize("screen", SCREENS)
def test_screen(snap_compare, screen, size):
    files, keys = SCREENS[screen]
    assert snap_compare(make_app(*files), terminal_size=size, run_before=after(*keys))
