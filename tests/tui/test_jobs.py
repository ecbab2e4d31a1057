"""A job belongs to what it was started on, and quitting waits for what is being written."""

import os
import sys
import threading

import pytest

from tests.tui.driving import until, using
from whyso.errors import UserError
from whyso.reading.request import Request
from whyso.tui.share import save_as
from whyso.tui.widgets.dialogs import TextDialog
from whyso.workspace.session import SLOTS

OTHER_FILE = {"table": "weather-nominal", "text": "course-reviews", "ratings": "four-readers"}


def start_slow_result(lab):
    """A job that runs until the event is set, or it is cancelled, and then opens a dialog."""
    go = threading.Event()

    def work(progress):
        while not go.wait(0.005):
            progress.check()

    lab.run("slow", work, lambda _: lab.ask(TextDialog("Former figures", lambda width: [])))
    return go


@pytest.mark.parametrize("lab", SLOTS)
async def test_a_job_dies_with_its_file(lab):
    async with using(lab=lab) as user:
        start_slow_result(user.app.lab)
        user.app.lab.open(Request.of([OTHER_FILE[SLOTS[lab]]]))
        await user.settle()  # which it does only if the job was cancelled
        assert "Former figures" not in user.screen


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere, a thread has no priority of its own")
async def test_a_job_gives_way_to_the_screen():
    async with using() as user:
        screens, found = os.nice(0), []
        user.app.jobs.niceness = 2
        user.app.lab.run("ask", lambda _: os.nice(0), found.append)
        await user.settle()
        assert found == [min(screens + 2, 19)] and os.nice(0) == screens


async def test_a_job_on_a_tree_dies_with_its_settings():
    async with using() as user:
        start_slow_result(user.app.lab)
        user.app.lab.apply_settings(criterion="gini")
        await user.settle()
        assert "Former figures" not in user.screen


@pytest.mark.parametrize(
    ("away", "back", "shown"),
    [("1", ["2"], True), ("o", ["escape"], True), ("o", [*"vegetables", "enter"], False)],
)
async def test_a_result_waits_until_its_own_file_is_in_front(away, back, shown):
    async with using() as user:
        go = start_slow_result(user.app.lab)
        await user.pilot.press(away)
        go.set()
        await user.settle()
        assert "Former figures" not in user.screen
        await user.press(*back)
        assert ("Former figures" in user.screen) == shown


async def test_an_answer_about_a_former_file_does_not_act_on_the_next():
    async with using() as user:
        await user.press("s")
        user.app.lab.open(Request.of(["vegetables"]))
        await user.settle()
        await user.press("end", "enter")
        assert "no longer open" in user.screen and "✎" not in user.screen


@pytest.mark.parametrize("outcome", ["written", "failed", "abandoned"])
async def test_quitting_waits_for_an_export(tmp_path, outcome):
    go, path = threading.Event(), tmp_path / "out.txt"

    def content():
        go.wait(60)
        if outcome != "written":
            raise UserError("the disk is full")
        return "whole"

    async with using() as user:
        save_as(user.app, str(path), content)
        await user.settle()
        await user.pilot.press("enter", "q")
        await until(lambda: "Finishing" in user.screen)
        if outcome == "abandoned":
            await user.pilot.press("ctrl+q")
            assert user.app.losses == [f"left before writing {path}"]
        go.set()
        await user.settle()
        assert user.app._exit == (outcome != "failed")
        if outcome == "failed":
            assert "the disk is full" in user.screen
    assert [each.read_text() for each in tmp_path.iterdir()] == ["whole"] * (outcome == "written")
