import json
import random
import shlex

import pytest

from tests.tui.driving import using
from whyso.tui.app import WhysoApp
from whyso.workspace.session import last_session

AGES = "age,team,y\n" + "".join(
    f"{20 + i % 41},{'[/]' if i % 41 < 12 else 'uv'[i % 2]},{'yes' if i % 41 < 15 or i % 7 == 0 else 'no'}\n"
    for i in range(300)
)
ASKED = {"lab": "bias", "protected": "age>40", "favourable": "yes"}


async def open_sample(user, name):
    await user.press("o")
    await user.type(name)
    await user.press("enter")


def shows(user, *texts):
    for text in texts:
        assert text in user.screen, user.screen


async def test_the_walk_through(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    async with using(lab="bias") as user:
        shows(
            user, "hiring-unequal", "27 of 40", "9 of 40", "gap 45.0 points", "gap 53.0 points towards Male"
        )
        shows(user, "flip rate 53.0% · accuracy 68.5%", "mean gap 29.4 points", "200 favour Male")
        await user.press("enter")
        shows(user, "false neg.")
        await user.press("escape", "tab", "space")
        shows(user, "Where grades = A", "share of the gap is 22.0 points")
        await user.press("escape", "enter")
        assert user.app.lab.NAME == "tree"
        await user.press("x")
        shows(user, "gap 31.0 points towards Male")
        await user.press("3")
        shows(user, "gap 31.0 points towards Male", "before: gap 53.0", "◆ this tree +31.0")
        await user.press("u", "w")
        shows(user, "gap 67.0 points towards Male")
        await user.press("u", "i")
        shows(user, "gap 0.0 points", "flip rate 0.0%", "the tree cannot see gender")

        await open_sample(user, "hiring-equal")
        shows(user, "18 of 40", "gap 12.0 points towards Female", "mean gap 0.")

        await open_sample(user, "hiring-correlated")
        shows(
            user, "mean gap 16.6 points towards Male", "flip rate 0.0%", "● leadership", "0.68", "● last_job"
        )
        await user.press("c")
        shows(user, "+16.6  +16.6", "+0.0", "71.5%", "76.5%")
        await user.press("escape", "tab", "down", "space", "c")
        shows(user, "+11.6")
        await user.press("escape", "space", "e", "enter")
    assert "| gap, in points | +16.6 | +16.6 | +0.0 |" in (tmp_path / "hiring-correlated-bias.md").read_text()


async def test_asking_about_a_table_and_resuming(write, whyso):
    async with using(write(AGES), lab="bias") as user:
        shows(user, "Press p")
        await user.press("p", "a", "enter")
        shows(user, "Cut 'age' at")
        await user.press("backspace", "backspace", "4", "0", "enter", "enter", "enter")
        shows(user, "y = yes by age>40", "90 held-out rows", "towards <=40", "g grow many")
        await user.press("b", "down", "down", "enter", "enter", "tab", "tab", "space")
        lab = user.app.lab
        command, gap, screen = lab.board.rates.command(), lab.audits.audit.gap, user.screen
        await user.press("q")
    printed = json.loads(whyso(*shlex.split(command)[1:], "--json"))["model"]
    assert (printed["between"], printed["gap"]) == ([">40", "<=40"], gap.size)
    async with using(app=WhysoApp(last_session())) as user:
        await user.press("tab", "tab")
        assert user.screen == screen


async def test_a_hand_grown_tree_is_kept_and_audited_on_its_own_rows(write):
    async with using(write(AGES), **ASKED | {"lab": "tree", "preset": "id3"}) as user:
        await user.press("down", "down", "x")
        history = user.app.lab.trees.history
        assert history.now.edited
        await user.press("3")
        assert user.app.lab.trees.history is history
        shows(user, "300 training rows", "hand-grown tree has seen", "by hand")
        assert user.app.lab.board.rates.command() == ""


async def test_many_trees_on_a_larger_table_wait_for_a_key(write):
    async with using(write(AGES), **ASKED, holdout=0.6, max_depth=2) as user:
        await user.press("w")
        shows(user, "g grows them")
        await user.press("escape", "g")
        shows(user, "200 random trees", "▲ auto tree")
        await user.press("w")
        state = user.app.lab.audits
        assert state.audit.gap.size == pytest.approx(abs(state.spread.gaps).max())


async def test_the_lab_opens_its_sample_unless_a_table_was_chosen():
    async with using() as user:
        await user.press("3")
        shows(user, "hiring-unequal", "gap 53.0")
    async with using("vegetables") as user:
        await user.press("3")
        shows(user, "vegetables", "Press p")


@pytest.mark.parametrize("chosen", [False, True], ids=["the sample", "a file"])
async def test_a_visit_leaves_the_tree_lab_as_it_was(write, chosen):
    async with using(*[write(AGES)] * chosen, **ASKED | {"lab": "tree"}) as user:
        await user.press("down")
        before = user.screen
        await user.press("3")
        shows(user, "90 held-out rows" if chosen else "hiring-unequal")
        await user.press("2")
        assert user.screen == before


async def test_going_to_a_cause_takes_the_audited_tree_along(write):
    async with using(write(AGES), **ASKED) as user:
        await user.press("tab", "enter")
        shows(user, "[2 Tree]", "hold-out", " 210 ")


async def test_a_test_file_replaces_the_hold_out(write):
    test = write("age,team,y\n" + "22,u,\n55,v,\n" * 5, "new.csv")
    async with using(write(AGES), **ASKED) as user:
        await user.press("T", "enter")
        user.app.screen.field.value = str(test)
        await user.press("enter")
        shows(user, "10 test rows")
        assert "accuracy" not in user.screen
        await user.press("T", "down", "down", "down", "down", "enter")
        assert user.app.lab.request.settings["holdout"] == 0.5
        shows(user, "held-out rows")


@pytest.mark.parametrize(
    ("how", "message"),
    [
        ({"options": {"where": ("age<=40",)}}, "group,"),
        ({"favourable": "hired"}, "no outcome"),
        ({"max_depth": 0}, "nobody selected"),
    ],
)
async def test_what_cannot_be_judged_gets_a_message(write, how, message):
    async with using(write(AGES), size=(160, 30), **ASKED | how) as user:
        shows(user, message)
        assert user.screen.count("four fifths") == ("max_depth" in how)  # only of the recorded decisions


async def test_random_keys_and_sizes_never_crash_it(write):
    chance = random.Random(0)
    keys = [*"pfcibuUw", "tab", "tab", "enter", "enter", "space", "down", "escape", "escape"]
    async with using(write(AGES), **ASKED) as user:
        for size in [(10, 3), (200, 60), (45, 14), (80, 24)]:
            await user.pilot.resize_terminal(*size)
            await user.press(*chance.choices(keys, k=10))
        assert user.app.is_running


async def test_the_worst_tree_is_set_beside_the_one_before():
    async with using("hiring-equal", lab="bias") as user:
        await user.press("w")
        assert {"gap 20.0 points towards Female", "before: gap 12.0 · accuracy 84.0%"} <= user.phrases
        assert "3 splits · gap +20.0 points" in user.screen


async def test_only_hiding_the_proxies_closes_the_gap():
    async with using("hiring-correlated", lab="bias") as user:
        await user.press("c")
        assert {"gap, in points +16.6 +16.6 +0.0", "below four fifths yes yes no"} <= user.phrases


async def test_the_command_line_can_ask_for_many_trees_and_remedies(write):
    async with using(write(AGES), **ASKED, trees=7, remedies=True) as user:
        shows(user, "What would narrow the gap")
        await user.press("escape")
        shows(user, "7 random trees")
        assert "--trees 7" in user.app.lab.board.spread.command()


async def test_panes_with_nothing_in_them_give_up_their_room(write):
    async with using(write(AGES), lab="bias") as user:
        assert user.screen.count("╭") == 1


async def test_many_groups_leave_the_trees_own_gap_in_view(write):
    rows = "".join(f"g{i % 7},{i % 5},{'yes' if i % 7 > i % 5 else 'no'}\n" for i in range(700))
    async with using(write("g,x,y\n" + rows), lab="bias", protected="g", favourable="yes") as user:
        shows(user, "In the file", "This tree", "flip rate")


async def test_a_long_rule_loses_whole_tests_in_the_list_and_numbered_groups_are_named(write):
    """Yes needs all three conditions, and only group 1 meets the last, which is the commonest."""
    cases = [(a, b, c, 1 if c else 2) for a in (0, 0, 1) for b in (0, 0, 1) for c in (0, 1)] * 20
    rows = "".join(f"{a},{b},{c},{group},{'yes' if a and b and c else 'no'}\n" for a, b, c, group in cases)
    path = write("has_savings_account,owns_their_home,employed,band,y\n" + rows)
    async with using(
        path, lab="bias", protected="band", favourable="yes", preset="id3", options={"ignore": ("band",)}
    ) as user:
        assert "points towards group 1" in user.screen and "…" not in user.screen
        assert "employed > 0 after 2 tests" in user.screen
