"""What holds in every lab."""

from random import Random

import pytest
from textual import events

from tests.tui.driving import make_app, using
from whyso.reading.request import Request
from whyso.store import state_folder
from whyso.tui.labs.tree import explain
from whyso.workspace.guessing import guess_lab
from whyso.workspace.session import SLOTS

LABS = list(SLOTS)
HOSTILE = ["[/]", "[@click=app.quit]x", "\x1b]0;owned\x07", "\u202eback"]


async def test_each_lab_opens_on_a_sample_and_lists_its_keys():
    async with using() as user:
        for lab in [*LABS[2:], *LABS[:2]]:
            await user.press("ctrl+n")
            assert lab == user.app.lab.NAME and user.app.lab.request.sample
            await user.press("f1")
            assert "Keys" in user.screen and f"{lab.title()} lab" in user.screen
            await user.press("escape")


async def test_the_palette_runs_an_action():
    async with using() as user:
        await user.press("ctrl+p")
        await user.type("remove this")
        await user.press("enter")
        assert "1 node · 1 leaf" in user.screen


async def test_a_burst_of_keys_takes_effect_in_order(write):
    path = write("q,y\nu,a\nv,b\nu,a\n", "q.csv")
    async with using() as user:
        user.burst("space", "space", "space", "u")
        await user.settle()
        assert "4 nodes" in user.screen
        user.burst("o", *str(path), "enter")
        await user.settle()
        assert "q = " in user.screen and user.app.is_running


async def test_held_keys_wait_for_a_dialog_that_an_answer_opens():
    async with using(lab="ratings") as user:
        user.app.set_focus(None)  # as while a lab opens
        user.burst("n", "enter", *"1.csv")
        await user.pilot.pause()
        user.app.set_focus(user.app.lab.grid)
        await user.settle()
        assert user.app.focused.value == "1.csv"


@pytest.mark.parametrize(
    ("content", "cause"), [(None, "no such file"), ("", "empty"), (b"\x89PNG\0\1\x8d", "pictures")]
)
async def test_a_bad_file_is_named_and_what_was_open_stays(write, tmp_path, content, cause):
    path = tmp_path / "none.csv" if content is None else write(content)
    async with using() as user:
        user.burst("o", *str(path), "enter")
        await user.settle()
        assert cause in " ".join(user.screen.replace("│", " ").split())
        await user.press("escape")
        assert "weather-numeric" in user.screen and "outlook = sunny" in user.screen


async def test_a_failing_worker_is_a_message_in_its_pane(monkeypatch):
    async with using() as user:
        monkeypatch.setattr(explain, "gains_at", lambda *_: 1 / 0)
        with pytest.raises(ZeroDivisionError):
            await user.press("down")
        user.app.jobs.faults.clear()
        await user.settle()
        assert "ZeroDivisionError" in user.screen
        await user.press("1")
        assert "overcast" in user.screen


async def test_the_pickers_first_entry_resumes_the_last_session():
    async with using("vegetables") as user:
        await user.press("x", "4", "w")
        await user.type("kind words")
        await user.press("ctrl+q")
    async with using() as user:
        await user.press("o", "enter")
        assert "kind words" in user.screen
        await user.press(*["ctrl+n"] * 4)
        assert "vegetables" in user.screen and "by hand" in user.screen


async def test_a_damaged_state_file_is_set_aside_with_a_message():
    (state_folder() / "session.json").write_text('{"version": 1, "state": {"lab"')
    async with using() as user:
        assert "session.json is damaged" in user.screen
    assert [path.suffix for path in state_folder().iterdir()] == [".aside"]


async def test_a_pane_is_copied_or_saved_and_an_existing_file_is_not_replaced_unasked(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "whyso.txt").write_text("mine")
    async with using() as user:
        await user.press("y", "c")
        assert user.app.clipboard == "whyso tree weather-numeric"
        await user.press("y", "s", "enter")
        assert (tmp_path / "whyso.txt").read_text() == "mine"
        await user.press("enter")
    assert "overcast → yes" in " ".join((tmp_path / "whyso.txt").read_text().split())


async def test_a_result_in_a_dialog_gives_its_command_too():
    async with using() as user:
        await user.press("S", "y", "c")
        assert user.app.clipboard == "whyso tree weather-numeric --format segments"


async def test_the_theme_is_remembered():
    async with using() as user:
        await user.press("ctrl+t", "down", "enter")
    assert make_app().theme == "light"


@pytest.mark.parametrize("lab", LABS)
async def test_ascii_only(lab):
    async with using(lab=lab, ascii_only=True) as user:
        assert user.screen.isascii()


@pytest.mark.parametrize("lab", LABS)
async def test_names_and_cells_stay_text(write, lab):
    rows = [f"{cell},{HOSTILE[i // 4 % 4]},{i % 5 + 1}\n" for i, cell in enumerate(HOSTILE * 4)]
    path = write("[red]user,[b]item,rating\n" + "".join(rows), "[bold]\x1b[2J.csv")
    options = {"text": {"text_column": "[red]user", "group": "[b]item"}, "ratings": {"layout": "long"}}.get(
        lab
    )
    settings = {"protected": "[red]user", "favourable": "1", "preset": "id3"} if lab == "bias" else {}
    if lab == "scores":
        options, settings = {"target": "[b]item"}, {"learner": ["oner"], "positive": HOSTILE[0]}
    async with using(path, lab=lab, size=(160, 40), options=options, **settings) as user:
        assert "[bold]␛[2J.csv" in user.screen and "[/]" in user.screen
        assert not {"\x1b", "\x07", "\u202e"} & set(user.screen)


@pytest.mark.parametrize("lab", LABS)
async def test_random_keys_and_sizes_never_crash_a_lab(lab, tmp_path, monkeypatch, seed=0, rounds=40):
    monkeypatch.chdir(tmp_path)
    random = Random(f"{lab} {seed}")
    async with using(lab=lab) as user:
        keys = [
            action.binding.key.split(",")[0] for action in user.app.actions() if action.node is not user.app
        ]
        keys += [
            "enter",
            "escape",
            "escape",
            "tab",
            "down",
            "down",
            "up",
            "left",
            "right",
            "end",
            "y",
            "O",
        ] * 2
        for _ in range(rounds):
            if random.random() < 0.15:
                await user.pilot.resize_terminal(
                    *random.choice([(80, 24), (120, 40), (30, 8), (3, 2), (200, 12)])
                )
            user.burst(*random.choices(keys, k=random.choice([1, 1, 4])))
            await user.settle()
        assert user.app.is_running


@pytest.mark.parametrize(
    ("content", "lab"),
    [
        ("a,b,y\n1,u,p\n2,v,q\n", "tree"),
        ("stars,review\n5,the best class that I ever took\n1,not worth the time at all\n", "text"),
        ("It was late, and the rain had not stopped.\nNobody came to the door that night.\n" * 3, "text"),
        ("userId,movieId,rating\n1,2,3\n2,2,4\n", "ratings"),
    ],
)
def test_a_file_finds_its_lab(write, content, lab):
    assert guess_lab(Request.of([str(write(content, "file.txt"))])) == lab


async def test_the_palette_lists_actions_with_their_keys():
    async with using() as user:
        await user.press("ctrl+p")
        assert {"Grow one level n", "Remove this branch: cut it back to a leaf x"} <= user.phrases


async def test_a_paste_keeps_its_place_among_keys_and_all_its_lines(write):
    path = write("pasted,y\nu,a\nv,b\nu,a\n")
    async with using() as user:
        user.burst("o")
        user.app.post_message(events.Paste(f"{path}\n"))
        user.burst("enter")
        await user.settle()
        assert "table.csv" in user.screen and "pasted = " in user.screen
        await user.press("ctrl+p")
        user.app.post_message(events.Paste("cut this\r\nbranch\r\n"))
        await user.settle()
        assert user.app.focused.value == "cut this branch"


@pytest.mark.parametrize(("name", "cause"), [("table.csv", "is open"), ("locked.txt", "read-only")])
async def test_no_dialog_replaces_open_data_or_a_read_only_file(write, tmp_path, monkeypatch, name, cause):
    monkeypatch.chdir(tmp_path)
    write("x,y\nu,a\nv,b\nu,a\n", "locked.txt").chmod(0o444)
    async with using(write("x,y\nu,a\nv,b\nu,a\n")) as user:
        await user.press("y", "s", "ctrl+u", *name, "enter", "enter")
        assert cause in user.screen
    assert (tmp_path / name).read_text() == "x,y\nu,a\nv,b\nu,a\n"


async def test_a_long_message_is_shown_whole_until_the_next_key():
    async with using() as user:
        before = user.screen
        user.app.notify("a long message " * 8 + "ends here")
        await user.settle()
        assert "ends here" in user.screen.splitlines()[-1]
        await user.press("f12")
        assert user.screen == before
