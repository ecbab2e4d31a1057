import json
import random
import shlex

from tests.tui.driving import using
from whyso.reading.samples import samples
from whyso.tui.app import WhysoApp
from whyso.workspace.session import last_session

CLAIMS = (samples()["claims"].folder / "claims.csv").read_text()


def shows(user, *texts):
    for text in texts:
        assert text in user.screen, user.screen


async def test_the_walk_through(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    async with using("claims", lab="bias") as user:
        shows(user, "◂ risk>5 ▸, a harm", "44.2%", "15.4%", "Migrant: wrongly selected more often")
        shows(user, "% of held-out rows", "+23.7", "moves > 1", "form = paper where")
        await user.press("tab", "enter")
        shows(user, "share of the gap is 23.7 points towards Native")
        await user.press("escape", "end")
        shows(user, "not explained by the tree")
        await user.press("right")
        shows(user, "◂ risk>6 ▸", "25.6%", "6.9%", "74.5%")
        await user.press("left", "c")
        shows(user, "Audited: the decision risk>5", "decide blind", "Migrant: risk >= 7")
        await user.press("escape", "X", "g", "enter")
        shows(user, "Migrant · Female")
        await user.press("e", "enter")
    assert "## Remedies" in (tmp_path / "claims-bias.md").read_text()


async def test_asking_in_plain_words_and_resuming(write, whyso):
    async with using(write(CLAIMS), lab="bias") as user:
        await user.press("p", *"ori", "enter")
        shows(user, "Which column holds the decision")
        await user.press(*"risk", "enter", "enter")
        shows(user, "what really happened")
        await user.press(*"over", "enter", *"yes", "enter", "down", "enter")
        shows(user, "◂ risk>5 ▸, a harm", "44.2%")
        command, screen = user.app.lab.board.decision.command(), user.screen
        await user.press("q")
    printed = json.loads(whyso(*shlex.split(command)[1:], "--json"))
    assert printed["decision"] == whyso.json("bias", "claims")["decision"]
    async with using(app=WhysoApp(last_session())) as user:
        assert user.screen == screen
        await user.press("D", *"none", "enter", "enter")
        shows(user, "Tree: overpaid = ", "180 held-out rows")


async def test_a_leak_is_shown_and_a_key_leaves_it_out(write):
    header, *rows = CLAIMS.splitlines()
    text = "\n".join([f"band,{header}", *(f"{int(row.split(',')[-2]) > 5},{row}" for row in rows)])
    async with using(write(text), lab="bias", protected="origin", decision="risk>5") as user:
        shows(user, "'band' alone all but gives the decision away")
        await user.press("x")
        shows(user, "moves > 1")


async def test_moving_the_cut_leaves_the_tree_lab_as_it_was():
    async with using("claims", lab="tree") as user:
        before = user.screen
        await user.press("3", "right", "2")
        assert user.screen == before


async def test_random_keys_and_sizes_never_crash_it():
    chance = random.Random(1)
    keys = [*"pPdbxfg", "left", "right", "tab", "enter", "enter", "enter", "space", "down", "down", "escape"]
    async with using("claims", lab="bias") as user:
        for size in [(10, 3), (200, 60), (45, 14), (80, 24)]:
            await user.pilot.resize_terminal(*size)
            await user.press(*chance.choices(keys, k=10))
        assert user.app.is_running


async def test_every_gap_is_in_view_among_many_groups(write):
    rows = "".join(f"group {i % 6},{i % 6 + i % 7},{i % 5 // 3}\n" for i in range(2100))
    asked = {"protected": "g", "decision": "score>6", "outcome": "y"}
    async with using(write("g,score,y\n" + rows), lab="bias", **asked) as user:
        shows(user, "Also clearly below", "│ precision ", "e export")


async def test_bars_leave_room_for_the_groups_names():
    async with using("claims", lab="bias") as user:
        assert any(each.startswith("Migrant 243 52.7%") for each in user.phrases)
