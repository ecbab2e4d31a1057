import re
import shlex
import threading

import pytest

from tests.tui.driving import after, make_app, using
from whyso.tui.app import WhysoApp
from whyso.tui.labs.text import lab, search
from whyso.workspace.session import last_session

REVIEWS = """rating,ease,gender,text
5,1,W,very helpful and kind
5,2,M,very helpful
4,2,M,"Very, very hard but [/] \x1b[0m kind"
1,5,W,very rude
1,4,M,rude and dull
"""
SENTENCE = "tough exams but a wonderful teacher, zzqx"


@pytest.fixture
def reviews(write):
    return write(REVIEWS, "reviews.csv")


async def test_arrows_choose_a_completion_and_the_histogram_follows(reviews):
    async with using(reviews, lab="text") as user:
        await user.type("very h")
        assert "“very helpful” · per 100 reviews" in user.screen
        await user.press("down")
        assert "“very hard”" in user.screen
        await user.press("right")
        assert user.app.focused.value == "very hard"
        await user.press("right")
        assert "“very hard but”" in user.screen


async def test_enter_lists_the_matching_reviews(reviews):
    async with using(reviews, lab="text") as user:
        await user.type("kind")
        await user.press("enter")
        assert "“kind” · 2 reviews" in user.screen
        assert "but [/] ␛[0m kind" in user.screen
        await user.press("escape", "escape", "enter")
        assert "No review in this row has “kind”" in user.screen
        await user.press("end", "enter")
        assert "“kind” · W, high · 1 review" in user.screen


async def test_keys_typed_while_the_corpus_loads_are_kept(reviews, monkeypatch):
    typed, real = threading.Event(), lab.open_corpus
    monkeypatch.setattr(lab, "open_corpus", lambda *given: typed.wait(10) and real(*given))
    async with make_app(reviews, lab="text").run_test() as pilot:
        await pilot.press(*"rud")
        typed.set()
        await after()(pilot)
        assert pilot.app.lab.histogram.usage.phrase == "rude"


async def test_a_stale_answer_never_replaces_a_newer_one(reviews, monkeypatch):
    overtaken, real = threading.Event(), search.completions

    def slow_at_first(corpus, typed, most):
        if typed == "very ":
            overtaken.wait(10)
        return real(corpus, typed, most)

    monkeypatch.setattr(search, "completions", slow_at_first)
    async with using(reviews, lab="text") as user:
        await user.pilot.press(*"very r", "right")
        overtaken.set()
        await user.settle()
        assert (user.app.focused.value, user.app.lab.search.phrase) == ("very rude", "very rude")


async def test_ngrams_of_any_length_and_contrasts():
    async with using("course-reviews", lab="text", model="bayes") as user:
        await user.press("tab", "tab", "left")
        assert "[1: 931]" in user.screen
        assert "“the”" in user.screen
        await user.press(*["right"] * 10)
        assert "[10: " in user.screen
        await user.press("c", "down", "enter")
        assert "“he” · 1,600 reviews" in user.screen


async def test_the_scratchpad_predicts_and_a_word_opens_its_reviews(reviews):
    async with using(reviews, lab="text") as user:
        await user.press("escape", "w")
        await user.type("so rude")
        assert all(each in user.screen for each in ("?so −rude", "Rating 1 · why · auto", "unseen: 'so'"))
        await user.press("enter", "enter")
        assert "“rude” · 2 reviews" in user.screen
        await user.press("escape")
        for method in ("bayes, laplace", "bayes, plus-one", "bayes, none"):
            await user.press("m", "down", "enter")
            assert f"why · {method}" in user.screen
            assert "P(class)" in user.screen


async def test_arrows_bring_every_class_of_the_bayes_table_into_view():
    async with using("course-reviews", lab="text", model="bayes") as user:
        await user.press("escape", "w", *"rude", "enter")
        label, against = re.search(r"log odds, (\S+) over (\S+)", user.screen).groups()
        assert re.search(rf"P\(word \| …\) +{label} +{against} ", user.screen)
        await user.press(*["right"] * 8)
        assert re.search(r"P\(word \| …\) +4.5 +5 ", user.screen)


async def test_a_long_text_shows_the_part_being_typed(reviews):
    async with using(reviews, lab="text") as user:
        await user.press("escape", "w")
        user.app.focused.insert_text_at_cursor("rude and dull " * 3000 + "kind")
        await user.settle()
        assert "+kind" in user.screen


async def test_scores_stand_beside_the_commonest_rating(reviews):
    async with using(reviews, lab="text", model="bayes") as user:
        await user.press("escape", "T")
        user.app.focused.value = str(reviews)
        await user.press("enter")
        assert "test 100.0% · commonest 40.0%" in user.screen
        await user.press("v")
        assert "5 of 5 right" in user.screen


async def test_columns_can_be_changed(reviews):
    async with using(reviews, lab="text") as user:
        await user.press("escape", "t", "enter", *"ease", "enter")
        assert user.app.lab.corpus.ratings.column == "ease"
        await user.press("t", "down", "enter", *"none", "enter")
        assert user.app.lab.corpus.groups is None


async def test_plain_text_gets_what_applies_to_it(write, monkeypatch):
    monkeypatch.chdir(write("שלום עולם 😀\n好书 好\n", "plain.txt").parent)
    async with using("plain.txt", lab="text") as user:
        await user.type("好")
        assert all(each in user.screen for each in ("好书", "1 of 2 texts", "no ratings"))
        await user.press("escape", "c")
        assert "contrasts need two" in user.screen


async def test_each_pane_gives_a_command_that_runs(reviews, whyso):
    async with using(reviews, lab="text") as user:
        await user.press(*"ru", "escape", "m", *"plus", "enter", "w", *"kind", "escape")
        text = user.app.lab
        commands = [pane.command() for pane in (text.search.list, text.histogram, text.phrases, text.why)]
        await user.press("c")
        commands.append(text.phrases.command())
    expected = ["2  rude", "'rude' is in 2 of 5", "2  very helpful", "bayes, plus-one", "compare the groups"]
    for command, shown in zip(commands, expected, strict=True):
        assert shown in whyso(*shlex.split(command)[1:])


async def test_resume_brings_back_the_text_and_the_model(reviews):
    async with using(reviews, lab="text") as user:
        await user.press(*"ru", "escape", "m", "down", "enter", "w", *"kind", "ctrl+q")
    async with using(app=WhysoApp(last_session())) as user:
        assert all(each in user.screen for each in ("“rude”", "+kind", "bayes, laplace"))


async def test_notes_say_what_was_guessed(write):
    async with using(write("Survey\n\n" + REVIEWS + ",1,W,so so\n", "reviews.csv"), lab="text") as user:
        await user.press("escape", "N")
        assert "skipped 1 title line" in user.screen and "no 'rating' in 1 row" in user.screen


async def test_a_phrase_opens_the_texts_that_hold_it(write):
    reviews = "rating,review\n5,she is very helpful\n1,not very helpful at all\n3,very dull\n"
    async with using(write(reviews, "reviews.csv"), lab="text") as user:
        await user.type("very helpful")
        await user.press("enter")
        assert {"5 she is very helpful", "1 not very helpful at all"} <= user.phrases
        assert "“very helpful” · 2 reviews" in user.screen
