"""`e` in every lab saves a report, whose commands repeat it."""

import hashlib
import shlex

import pytest

from tests.tui.driving import using


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


async def saved(user, name, tmp_path):
    await user.press("ctrl+u")
    await user.type(name)
    await user.press("enter")
    return (tmp_path / name).read_text(encoding="utf-8")


def repeated(whyso, report):
    commands = report.rstrip().removesuffix("```").rpartition("```text\n")[2].splitlines()
    return [whyso(*shlex.split(command)[1:]) for command in commands]


def results(report):
    """All but the command, which the lab and the shell may spell in another order."""
    return report.partition("## To repeat it")[0]


@pytest.mark.parametrize(
    ("lab", "file", "keys", "expected"),
    [
        ("data", "weather-nominal", "e", "14 rows, 5 columns"),
        ("tree", "weather-nominal", ["e", *"markdown", "enter"], "0.246750"),  # the textbook's gain
        ("tree", "weather-numeric", ["e", *"report", "enter"], "humidity"),
        ("bias", "claims", "e", "## Remedies"),
        ("ratings", "book-club", "e", "nDCG"),
    ],
)
async def test_a_labs_report_is_the_one_that_its_command_gives(whyso, tmp_path, lab, file, keys, expected):
    async with using(file, lab=lab) as user:
        await user.press(*keys)
        report = await saved(user, "out.md", tmp_path)
    assert expected in report
    assert [*map(results, repeated(whyso, report))] == [results(report)]


async def test_a_tree_grown_by_hand_lists_its_edits_and_its_saved_model_repeats_it(whyso, tmp_path):
    async with using("weather-nominal") as user:
        await user.press("down", "x", "e", *"markdown", "enter")
        report = await saved(user, "out.md", tmp_path)
        await user.press("ctrl+s", "enter")
    for each in (report, *repeated(whyso, report)):
        assert "| 1 | Cut back to a leaf at outlook = sunny |" in each.replace("Sunny", "sunny")
        assert "right on 12 of 14" in each


async def test_the_scores_report_has_the_threshold_in_view(tmp_path):
    async with using("weather-nominal", lab="scores", learner=["tree", "oner"]) as user:
        await user.press("right", "e", "enter", "enter")
    report = (tmp_path / "weather-nominal-scores.html").read_text(encoding="utf-8")
    assert "tree at a threshold of 0.51" in report
    assert "<h2>oner</h2>" in report
    assert "ROC of" in report


async def test_the_text_report_has_a_command_for_each_part(whyso, write, tmp_path):
    rows = "".join(f"{'fine' if i % 2 else 'dull'} film number {i},{'ab'[i % 2]}\n" for i in range(60))
    async with using(write("text,label\n" + rows), lab="text") as user:
        await user.press("escape", "e", "enter")
        report = await saved(user, "out.md", tmp_path)
    assert "12 of 12 right" in report
    for part in repeated(whyso, report):
        assert results(part).partition("Made by whyso")[2].partition("## ")[2] in report


async def test_the_ratings_key_still_saves_a_copy(tmp_path):
    async with using("book-club", lab="ratings") as user:
        await user.press("e", "enter")
    assert not (tmp_path / "book-club.csv").read_text(encoding="utf-8").startswith(("#", "<"))


@pytest.mark.parametrize(
    ("name", "title", "note"),
    [("in.html", "<h1", "Q1 &lt;b&gt;"), ("in.md", "\n# ", r"Q1 \<b\>")],
)
async def test_one_file_gathers_the_reports_and_notes_of_several_labs(tmp_path, name, title, note):
    async with using("weather-nominal", lab="data") as user:
        await user.press("e", "tab")
        await user.type("Q1 <b>")
        await user.press("tab")
        first = await saved(user, name, tmp_path)
        await user.press("6", "e", "enter")
        assert "adds this one to its end" in user.screen
        await user.press("enter")
        both = "\n" + (tmp_path / name).read_text(encoding="utf-8")
        await user.press("e", "enter", "ctrl+r")
    assert note in first and first.partition(note)[2].removesuffix("</html>\n") in both
    assert (f'<a href="#part-1">The table weather-nominal</a> {note}' in both) == name.endswith("html")
    assert both.count(title) == 2 and both.count("<style>") == both.count("</html>") == name.endswith("html")
    assert ("\n" + (tmp_path / name).read_text(encoding="utf-8")).count(title) == 1


async def test_a_file_that_is_no_report_is_replaced_only_on_a_second_enter(write, tmp_path):
    write("my essay", "essay.md")
    async with using("weather-nominal", lab="data") as user:
        await user.press("e")
        assert await saved(user, "essay.md", tmp_path) == "my essay"
        await user.press("enter")
    assert (tmp_path / "essay.md").read_text(encoding="utf-8").startswith("# The table")


async def test_the_checksum_is_of_the_bytes_that_were_read(write, tmp_path):
    content = b"x,y\n1,a\n2,b\n"
    async with using(write(content), lab="data") as user:
        write(content + b"3,c\n")
        await user.press("e")
        assert hashlib.sha256(content).hexdigest() in await saved(user, "out.md", tmp_path)
