"""A hand-grown tree outlives its run, its rows and its hold-out."""

import errno
import os

from tests.tui.driving import using
from whyso.tui.app import WhysoApp
from whyso.workspace.session import last_session

# x decides, so the learner never splits on z.
ROWS = "x,z,y\n" + "u,p,a\nu,q,a\nv,p,b\nv,q,b\n" * 4 + "u,r,a\nv,r,b\n"
SPLIT_ON_Z = ("s", "z", "enter")
HOLD_OUT = ("T", *"30%", "enter")


def resumed():
    return using(app=WhysoApp(last_session()))


async def test_edits_apply_again_when_the_file_gains_a_row(write):
    async with using(path := write(ROWS)) as user:
        await user.press(*SPLIT_ON_Z, "q")
    path.write_text(ROWS + "u,q,a\n")
    async with resumed() as user:
        assert "z? ✎" in user.screen and user.app.lab.history.tree.rows[0] == 19


async def test_edits_that_no_longer_fit_are_named_and_not_erased(write):
    async with using(path := write(ROWS)) as user:
        await user.press(*SPLIT_ON_Z, "end", "x", "q")
    path.write_text(ROWS.replace("u,r,a\nv,r,b\n", ""))
    async with resumed() as user:
        assert "no longer fit" in user.screen and "The cut at z = r" in user.screen
        await user.press("escape", "down", "x", "q")
    path.write_text(ROWS)
    async with resumed() as user:
        await user.press("u")
        assert [each.path for each in user.app.lab.history.now.edits[2:]] == [(("z", "r"),)]


async def test_the_tree_follows_a_change_of_hold_out_and_a_new_run_finds_it(write):
    async with using(path := write(ROWS)) as user:
        await user.press(*SPLIT_ON_Z, *HOLD_OUT)
        assert "z? ✎" in user.screen and user.app.lab.history.tree.rows[0] < 18
        await user.press("g", "q")
    async with using(path) as user:
        await user.press("U")
        assert "z? ✎" in user.screen and user.app.lab.history.tree.rows[0] == 18


async def test_edits_that_a_hold_out_drops_come_back_as_the_message_says(write):
    hold_out_most, no_hold_out = ("T", *"share", "enter", *"80", "enter"), ("T", *"no hold", "enter")
    async with using(write(ROWS)) as user:
        await user.press(*SPLIT_ON_Z, "end", "x")
        before = user.app.lab.history.now.edits
        await user.press(*hold_out_most)
        assert "The cut at z = r" in user.screen and "'no hold-out'" in user.screen
        await user.press("escape", *no_hold_out)
        assert user.app.lab.history.now.edits == before
        await user.press(*hold_out_most, "escape", "home", "x", "q")
    async with resumed() as user:
        await user.press("escape", *no_hold_out, "u")
        assert user.app.lab.history.now.edits == before


async def test_the_next_runs_edit_spares_the_kept_tree_and_undo_reaches_it(write):
    async with using(path := write(ROWS)) as user:
        await user.press(*SPLIT_ON_Z, "q")
    async with using(path) as user:
        await user.press("x", "u", "u")
        assert "z? ✎" in user.screen
        await user.press("U", "U", "q")
    for _ in range(2):  # looking at the older one loses neither
        async with resumed() as user:
            screens = [user.screen]
            await user.press("u")
            assert {"z? ✎" in each for each in [*screens, user.screen]} == {True, False}
            assert "by hand" in screens[0] and "by hand" in user.screen
            await user.press("q")


async def test_on_a_full_disk_the_tree_still_follows_and_quitting_asks(write, monkeypatch):
    def full(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    async with using(write(ROWS)) as user:
        with monkeypatch.context() as patch:
            patch.setattr(os, "fsync", full)
            await user.press(*SPLIT_ON_Z, *HOLD_OUT)
            assert "z? ✎" in user.screen
            await user.press("q")
            assert "hand-grown tree could not be kept" in user.screen
        await user.press("escape", "q")
        assert user.app.losses == []
    async with resumed() as user:
        assert "z? ✎" in user.screen
