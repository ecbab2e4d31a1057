"""The user's file follows from lab to lab, and one command line sets the starting state."""

import shutil

import pytest

from tests.tui.driving import using
from whyso.errors import UserError
from whyso.options import Options
from whyso.reading.request import Request
from whyso.reading.sources import find_sources
from whyso.tui.app import WhysoApp
from whyso.tui.commands.app import begin
from whyso.tui.commands.lab_arguments import COMMAND_OF_LAB, parse
from whyso.tui.commands.main import run
from whyso.workspace.guessing import guess_lab
from whyso.workspace.session import SLOTS, Session

TABLE = "colour,size,y\n" + "red,1,a\nblue,2,b\n" * 4
RATINGS = "user,item,rating\nann,tea,5\nann,jam,1\nbob,tea,4\nbob,ham,2\n"
REVIEWS = "stars,gender,review\n" + "".join(
    f"{1 + i % 2 * 4},{'MW'[i // 2 % 2]},lecture {i} was the {('worst', 'best')[i % 2]} that I ever heard\n"
    for i in range(40)
)
TWEETS = "tweet_id,sentiment,airline,retweets,zone,text\n" + "".join(
    f"{900 + i},{'pn'[i % 2]},{'ABC'[i % 3]},{i % 4},{'EW'[i % 2]},@air flight {i} was late yet again\n"
    for i in range(40)
)


def started(*words, lab=None):
    session = Session()
    return WhysoApp(session, unplaced=begin(session, parse([*map(str, words)], lab), Options()))


def top_bar(user):
    return user.screen.splitlines()[0]


async def test_the_open_file_follows_into_each_lab_that_can_use_it(write):
    async with using(write(REVIEWS, "mine.csv"), lab="text") as user:
        await user.press("escape")
        for key in "1236":
            await user.press(key)
            assert user.app.lab.request.title == "mine.csv" and "made up" not in user.screen


@pytest.mark.parametrize(("key", "why"), [("4", "no column of sentences"), ("5", "which user rated")])
async def test_a_lab_that_cannot_use_it_says_why_and_offers_its_sample(write, key, why):
    async with using(write(TABLE, "mine.csv")) as user:
        await user.press(key)
        assert "cannot use mine.csv" in user.screen and why in user.screen
        await user.press("enter")
        assert "made up" in top_bar(user) and user.app.lab.request.sample
        await user.press("ctrl+n", "ctrl+n", "ctrl+n")
        assert "mine.csv" in top_bar(user) and "made up" not in top_bar(user)


async def test_a_sample_gives_way_to_the_users_file(write):
    async with using(lab="text") as user:
        assert "made up: course-reviews" in top_bar(user)
        await user.press("escape", "1", "o")
        await user.type(str(write(REVIEWS, "mine.csv")))
        await user.press("enter", "4")
        assert "mine.csv · 40" in top_bar(user) and "made up" not in top_bar(user)


async def test_unsaved_ratings_are_not_displaced(write):
    async with using(write(RATINGS, "r.csv"), lab="data") as user:
        await user.press("5", "[", "ctrl+n", "1", "o")
        await user.type(str(write(TABLE, "other.csv")))
        await user.press("enter", "5")
        assert "r.csv*" in top_bar(user)


async def test_a_file_that_will_not_open_is_not_replaced_by_a_sample(tmp_path):
    async with using(app=started(tmp_path / "gone.csv")) as user:
        await user.press("escape")
        assert "cannot use gone.csv" in user.screen and "outlook" not in user.screen


def test_tweets_are_text_unless_a_target_is_named(write):
    path = str(write(TWEETS))
    assert guess_lab(Request.of([path])) == "text"
    assert guess_lab(Request.of([path], Options(target="airline"))) == "tree"
    assert guess_lab(Request.of([str(write(TWEETS.replace(",text", ",comments"), "b.csv"))])) == "tree"


@pytest.mark.parametrize(
    ("words", "labs"),
    [
        ("f --protected sex --preset c45", ["bias"]),
        ("f --learner oner", ["scores"]),
        ("f --model bayes", ["text"]),
        ("f -k 3 --compare", ["ratings"]),
        ("f --max-depth 2", ["tree", "bias", "scores"]),
    ],
)
def test_options_choose_among_the_labs(words, labs):
    assert [*parse(words.split())] == labs and COMMAND_OF_LAB.keys() == SLOTS.keys()


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("f --max-dept 2", "No such option"),
        ("f --raters 0", "not in the range"),
        ("f --test t --holdout .2", "both"),
    ],
)
def test_a_wrong_option_is_refused_before_the_app_starts(words, cause):
    with pytest.raises(UserError, match=cause):
        parse(words.split())


@pytest.mark.parametrize(
    ("words", "shown"),
    [
        (["weather-nominal", "--max-depth", "1", "--format", "sql"], "3 leaves"),
        (["weather-numeric", "--split", "humidity<=80"], "7 rows"),
        (["course-reviews", "--text", "a wonderful teacher", "--model", "bayes"], "a wonderful teacher"),
        (["book-club", "--user", "Zed", "--rate", "The Hobbit=5", "--why"], "for Zed"),
    ],
)
async def test_a_command_line_sets_the_starting_state(words, shown):
    async with using(app=started(*words)) as user:
        assert shown in user.screen


async def test_a_model_opens_with_its_data_or_asks_for_it(tmp_path, monkeypatch):
    data, model = tmp_path / "days.csv", tmp_path / "stump.json"
    shutil.copy(find_sources(["weather-nominal"])[0].path, data)
    assert run(["tree", str(data), "--target", "outlook", "--max-depth", "0", "--save", str(model)]) == 0
    async with using(app=started(model)) as user:
        assert "days.csv" in top_bar(user) and "outlook" in top_bar(user) and "1 leaf" in user.screen
    moved = data.rename(tmp_path / "moved.csv")
    async with using(app=started(model)) as user:
        assert "stump.json was grown on days.csv" in user.screen
        await user.type(str(moved))
        await user.press("enter")
        assert "moved.csv" in top_bar(user) and "1 leaf" in user.screen
    moved.write_text(moved.read_text().replace("sunny", "rainy", 1))
    async with using(app=started(moved, "--model", model)) as user:
        assert "Saved tree · stump.json" in user.screen


def test_asking_for_a_trees_audit_drops_the_samples_own_decision():
    (request,) = begin(Session(), parse(["claims", "--favourable", "yes"]), Options()).values()
    assert request.settings["favourable"] == "yes" and "decision" not in request.settings
