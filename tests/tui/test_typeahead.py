"""A key that outruns its result is answered at once, and still acts on that result."""

import asyncio
import threading

import pytest

from tests.tui.driving import until, using
from whyso.text import rare_terms
from whyso.trees.fit import Learner
from whyso.tui import jobs, table_lab
from whyso.tui.labs.bias import controller, decision_controller
from whyso.tui.labs.ratings import editing
from whyso.tui.labs.scores import runner
from whyso.tui.labs.text import search
from whyso.tui.labs.tree import explain
from whyso.tui.widgets.picker import FilePicker
from whyso.workspace.history import TreeVersion
from whyso.workspace.tree_files import load_model


@pytest.fixture
def stall(monkeypatch):
    """Makes a function wait until the event that it returns is set."""
    go = threading.Event()

    def patch(owner, name):
        real = getattr(owner, name)
        monkeypatch.setattr(owner, name, lambda *given: go.wait(30) and real(*given))
        return go

    yield patch
    go.set()


def split_at_cursor(user):
    tree, node = user.app.lab.history.tree, user.app.lab.outline.node
    return tree.column(node).name, tree.threshold[node]


async def test_moves_in_a_late_gain_table_hold_up_no_key_and_a_split_waits_for_it(stall):
    async with using("weather-nominal") as user:
        go = stall(explain, "gains_at")
        user.burst("down", "tab", "end", "home", "down", "question_mark")
        await until(lambda: "Keys" in user.screen)
        user.burst("escape", "s", "u", "U")
        await until(lambda: "Keys that wait: u U" in user.screen and "↓ ↑ ↓" in user.screen)
        go.set()
        await user.settle()
        assert split_at_cursor(user)[0] == "temperature" and "Keys that wait" not in user.screen


async def test_a_burst_goes_through_the_gain_table_and_the_cuts(write):
    async with using(write("x,y\n1,a\n2,a\n3,b\n4,b\n")) as user:
        user.burst("tab", "enter", "up", "s")
        await user.settle()
        assert split_at_cursor(user) == ("x", 1)


async def test_a_move_waits_for_the_completions_of_what_was_typed(stall, write):
    async with using(write("tea is hot\n" * 3 + "tea was cold\ncoffee\n", "t.txt"), lab="text") as user:
        go = stall(search, "completions")
        user.burst(*"tea", "down", "right")
        await until(lambda: "Looking for completions" in user.screen and "Keys that wait: →" in user.screen)
        go.set()
        await user.settle()
        assert user.app.lab.search.field.value == "tea is"


@pytest.mark.parametrize("gives_up", [False, True])
async def test_keys_wait_for_a_slow_edit_until_esc_drops_them(stall, monkeypatch, gives_up):
    monkeypatch.setattr(jobs, "LONG_HOLD", 0)
    async with using() as user:
        go = stall(TreeVersion, "after")
        user.burst("x")
        await until(lambda: "Working…" in user.screen)
        user.burst("6")
        await until(lambda: "Keys that wait: 6 · esc drops them" in user.screen)
        if gives_up:
            user.burst("escape")
            await until(lambda: not user.app.waiting)
        go.set()
        await user.settle()
        assert ("tree" if gives_up else "scores") == user.app.lab.NAME
        assert (user.app.lab.history.tree.leaves == 1) != gives_up


async def test_keys_typed_ahead_of_a_regrown_branch_wait_for_it(stall, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    async with using("weather-nominal") as user:
        await user.press("x")
        go = stall(Learner, "greedy_tree")
        user.burst("r", "down", "x", "ctrl+s", "ctrl+u", *"a1.json", "enter")
        await asyncio.sleep(2 * jobs.BRIEFLY)
        go.set()
        await user.settle()
        # Quinlan's tree has five leaves. Without the branch under sunny, it has four.
        assert user.app.lab.history.tree.leaves == load_model("a1.json").tree.leaves == 4


@pytest.mark.parametrize("keys", [["ctrl+s"], ["e", *"model", "enter"]])
async def test_a_save_waits_for_the_tree_to_grow(keys, stall, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("whyso.tui.tree_controller.BRIEFLY", 0)
    async with using("weather-nominal") as user:
        go = stall(Learner, "greedy_tree")
        user.burst("g", *keys, "ctrl+u", *"a1.json", "enter")
        await until(lambda: "Keys that wait" in user.screen)
        go.set()
        await user.settle()
        assert load_model("a1.json").tree.leaves == 5


async def test_a_mistake_drops_the_keys_that_were_typed_ahead():
    async with using("weather-nominal") as user:
        await user.press("end")  # a pure leaf
        user.burst("s", "enter", "home", "x")
        await user.settle()
        assert "nothing to split" in user.screen and user.app.lab.history.tree.leaves == 5


DECISION = {"lab": "bias", "protected": ["sex"], "decision": "hired=yes"}
AUDIT = {"lab": "bias", "protected": ["sex"], "favourable": "yes", "trees": 3}
SCORES = {"lab": "scores", "learner": ["tree", "majority"]}


@pytest.mark.parametrize(
    ("how", "slow", "keys", "expected"),
    [
        (DECISION, (decision_controller, "audit_decision"), ["p", *"town", "enter", "e"], "town"),
        (AUDIT, (controller, "audit"), ["i", "e"], "--ignore sex"),
        (SCORES, (runner, "score_line"), ["T", *"30", "enter", "e", *"scores", "enter"], "\nmajority,12,"),
        ({"lab": "data"}, (table_lab, "open_table"), ["x", "e"], "--ignore sex"),
        ({}, (editing, "open_ratings"), ["o", *"book-club", "enter", "e"], "Ada"),
        ({}, (rare_terms, "for_saving"), ["o", *"course-reviews", "enter", "ctrl+s"], "version"),
    ],
)
async def test_an_export_waits_for_its_result(how, slow, keys, expected, stall, write, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    rows = "f,north,yes\nm,north,yes\nf,south,no\nm,south,yes\n" * 10
    async with using(write("sex,town,hired\n" + rows), **how) as user:
        go = stall(*slow)
        user.burst(*keys, *"out.md", "enter")
        await until(lambda: "Keys that wait" in user.screen)
        await asyncio.sleep(1.5 * jobs.BRIEFLY)
        go.set()
        await user.settle()
        assert expected in (tmp_path / "out.md").read_text()


async def test_keys_after_a_pick_act_on_that_file(stall):
    async with using("weather-numeric") as user:
        stall(FilePicker, "_entries")
        go = stall(table_lab, "open_table")
        user.burst("o", *"weather-nominal", "enter", "down", "x")
        await until(lambda: user.app.has_held_keys and user.app.jobs.holding_keys)
        go.set()
        await user.settle()
        assert "weather-nominal" in user.screen and user.app.lab.history.tree.leaves == 4


@pytest.mark.parametrize("agrees", [False, True])
async def test_a_prompt_that_asks_again_takes_only_enter_from_a_burst(agrees, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    (old := tmp_path / "old.txt").write_text("mine")
    async with using("weather-nominal") as user:
        user.burst("ctrl+s", *"old.txt", "enter", *([] if agrees else "esvg"), "enter", "ctrl+q")
        await until(lambda: user.app._exit)
    assert [*tmp_path.glob("old*")] == [old] and (old.read_text() != "mine") == agrees
    assert user.app.losses == ([] if agrees else ["old.txt exists; press enter again to replace it"])


async def test_a_second_quit_names_the_keys_that_it_leaves_undone(stall, write):
    async with using(write("x,y\n1,a\n2,b\n"), lab="data") as user:
        stall(table_lab, "open_table")
        user.burst("x", "e", "enter", "ctrl+q")
        await until(lambda: "Keys that wait" in user.screen)
        user.burst("ctrl+q")
        await until(lambda: user.app._exit)
    assert user.app.losses == ["left before these keys took effect: e ⏎"]


async def test_a_save_in_a_lab_that_cannot_use_the_file_is_a_mistake(write):
    async with using(write("x,y\n1,a\n2,b\n")) as user:
        user.burst("4", "ctrl+s", *"out.json", "enter")
        await user.settle()
        assert "nothing to save" in user.screen


async def test_backspace_edits_the_suggested_name(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    async with using("weather-nominal") as user:
        user.burst("ctrl+s", *["backspace"] * len("tree.json"), *"1.json", "enter")
        await user.settle()
        assert load_model("weather-nominal-1.json").tree.leaves == 5
