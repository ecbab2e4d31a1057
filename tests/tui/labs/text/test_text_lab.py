import csv
import html
import random
import re
import shlex
import threading
from operator import attrgetter

import pytest
from textual.events import Paste

from tests.tui.driving import after, make_app, using
from whyso.reading.request import Request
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
        assert "“very helpful” · % of reviews" in user.screen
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
    monkeypatch.setattr(lab, "open_corpus", lambda *given, **_: typed.wait(10) and real(*given))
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


async def test_keys_that_outrun_the_completions_wait_for_them_off_the_screens_thread(reviews, monkeypatch):
    pressed, threads, real = threading.Event(), set(), search.completions

    def slow(*given):
        threads.add(threading.current_thread())
        pressed.wait(10)
        return real(*given)

    async with using(reviews, lab="text") as user:
        monkeypatch.setattr(search, "completions", slow)
        user.app.focused.insert_text_at_cursor("very h")
        await user.pilot.press("down", "right")
        pressed.set()
        await user.settle()
        assert user.app.focused.value == "very hard"
    assert threading.current_thread() not in threads


async def test_ngrams_of_any_length_and_contrasts():
    async with using("course-reviews", lab="text", model="bayes") as user:
        await user.press("tab", "tab", "left")
        assert "◂ 1 word ▸" in user.screen and "(931 unique)" in user.screen
        assert "“the”" in user.screen
        await user.press(*["right"] * 10)
        assert "◂ 10 words ▸" in user.screen
        await user.press("c", "down", "enter")
        assert "“he” · 1,600 reviews" in user.screen


async def test_the_scratchpad_predicts_and_a_word_opens_its_reviews(reviews):
    async with using(reviews, lab="text") as user:
        await user.press("escape", "w")
        await user.type("so rude")
        assert all(each in user.screen for each in ("?so −rude", "Median rating 1 · auto", "unseen: 'so'"))
        assert "= the text leans low" in user.screen
        await user.press("enter", "enter")
        assert "= log odds, 1 over 5" in user.screen
        await user.press("enter")
        assert "“rude” · 2 reviews" in user.screen
        await user.press("escape")
        for model in ("bayes, laplace", "bayes, plus-one", "bayes, none"):
            await user.press("m", "down", "enter")
            assert f"Likeliest rating 1 · {model}" in user.screen
            assert "P(class)" in user.screen


async def test_arrows_bring_every_class_of_the_bayes_table_into_view():
    async with using("course-reviews", lab="text", model="bayes") as user:
        await user.press("escape", "w", *"rude", "enter", "enter")
        label, against = re.search(r"log odds, (\S+) over (\S+)", user.screen).groups()
        await user.press("escape")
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
        await user.press("escape", "T", "enter")
        user.app.focused.value = str(reviews)
        await user.press("enter")
        assert "test: 100.0% right, guessing 40.0%" in user.screen
        await user.press("v")
        assert "5 of 5 right" in user.screen


@pytest.mark.parametrize(
    ("settings", "keys", "flags", "where"),
    [
        ({"holdout": 0.3, "seed": 2}, [], ["--holdout", 0.3, "--seed", 2], "held out"),
        ({"cv": 3}, [], ["--cv", 3], "3 folds"),
        ({"holdout": 0.3}, ["T", *"5 f", "enter"], ["--cv", 5], "5 folds"),
    ],
)
async def test_the_lab_scores_on_the_splits_asked_for(write, whyso, settings, keys, flags, where):
    chance = random.Random(0)
    rows = [f"{chance.choice('ab')},w{chance.randrange(9)} text{i}\n" for i in range(100)]
    path = write("label,text\n" + "".join(rows))
    printed = whyso.json("sentiment", path, "--model", "bayes", *flags)
    expected = printed.get("cv") or printed["test"]
    assert expected["rows"] == (100 if "--cv" in flags else 30)
    async with using(path, lab="text", model="bayes", **settings) as user:
        await user.press("escape", *keys)
        assert f"{where}: {expected['accuracy']:.1%} right" in user.screen
        await user.press("v")
        assert f"{expected['correct']} of {expected['rows']} right" in user.screen


async def test_before_anything_is_written_the_model_shows_what_it_learned(reviews):
    async with using(reviews, lab="text", model="bayes") as user:
        assert {"point to rating 1 point to rating 5", "rude helpful"} <= user.phrases
        await user.press("escape", "tab")
        assert all(
            key in user.screen.splitlines()[-1] for key in ("m method", "v scores", "T test", "e export")
        )


async def test_a_tall_pane_puts_the_highlighted_contrast_in_words(write):
    rows = "".join(f"neg,cold {'food' if i % 4 else 'soup'} {i}\npos,kind staff {i}\n" for i in range(40))
    async with using(write("label,text\n" + rows), lab="text", size=(120, 40)) as user:
        await user.press("escape", "c", "down")
        assert "“food” is in 75.0% of the reviews of label neg" in user.screen


async def test_columns_can_be_changed(reviews):
    async with using(reviews, lab="text") as user:
        await user.press("escape", "t", "enter")
        await user.type("ease")
        await user.press("enter")
        assert user.app.lab.corpus.ratings.column == "ease"
        await user.press("t", "down", "enter", *"none", "enter")
        assert user.app.lab.corpus.groups is None


async def test_plain_text_gets_what_applies_to_it(write, monkeypatch):
    monkeypatch.chdir(write("שלום עולם 😀\n好书 好\n", "plain.txt").parent)
    async with using("plain.txt", lab="text") as user:
        await user.type("好")
        assert all(each in user.screen for each in ("好书", "1 of 2 texts", "No ratings"))
        await user.press("escape", "c")
        assert "m method" not in user.screen and "Why" not in user.screen
        assert "contrasts need two" in user.screen


async def test_the_focus_leaves_the_models_panes_when_the_texts_have_no_ratings(reviews, write):
    async with using(reviews, lab="text") as user:
        await user.press("escape", "w")
        user.app.lab.open(Request.of([str(write("one line\nand another\n", "plain.txt"))]))
        await user.settle()
        await user.type("ano")
        assert "“another”" in user.screen


def words_in(lines):
    """Without bars, which grow with the room."""
    return re.findall(r"[\w<][^\s…]*", " ".join(lines))


@pytest.mark.parametrize(
    ("keys", "pane"),
    [
        ([["-very h"]], "search.list"),
        ([["rude"]], "histogram"),
        (["tab", "tab", "right"], "phrases"),
        (["escape", "c"], "phrases"),
        (["escape", "c", "c", "right"], "phrases"),
        (["escape", "m", "down", "enter", "w", ["-so rude"]], "why"),
        (["escape", "w", ["so rude"], "enter", "enter"], None),
        (["escape", "v"], None),
    ],
)
async def test_a_panes_command_prints_what_it_shows(whyso, keys, pane):
    async with using("course-reviews", lab="text", model="bayes", options={"where": ("rating>1",)}) as user:
        for key in keys:
            await (user.type(key[0]) if isinstance(key, list) else user.press(key))
        shown = attrgetter(pane)(user.app.lab) if pane else user.app.focused
        rows = [*shown.export()][len(shown._pinned[0]) :][:12]
        command = shown.command()
    printed = whyso(*shlex.split(command)[1:])
    figures = [each for each in words_in(rows) if each != "all"]
    assert len(figures) > 5
    assert set(figures) <= set(words_in([printed]))


async def test_the_command_of_a_rows_texts_prints_only_those(reviews, whyso):
    async with using(reviews, lab="text") as user:
        await user.press(*"kind", "escape", "end", "enter")
        command = user.app.focused.command()
    assert whyso.json(*shlex.split(command)[1:])["texts"] == ["very helpful and kind"]


async def test_a_paste_of_several_lines_arrives_whole(reviews):
    async with using(reviews, lab="text") as user:
        await user.press("escape", "w")
        user.app.post_message(Paste("very rude\r\nbut kind"))
        await user.settle()
        assert all(each in user.screen for each in ("−rude", "+kind"))


async def test_phrases_that_mark_a_label_open_their_texts(write):
    rows = "".join(f"neg,cold food {i}\npos,kind staff {i}\n" for i in range(20))
    async with using(write("label,text\n" + rows), lab="text") as user:
        await user.press("escape", "c")
        assert {"cold 100% 0.0%", "food 100% 0.0%"} <= user.phrases and "What marks ◂ neg ▸" in user.screen
        await user.press("right", "enter")
        assert "“kind” · 20 reviews" in user.screen


async def test_the_worst_mistakes_are_listed(reviews, write, whyso):
    test = write("rating,text\n4,so helpful\n1,helpful and kind\n1,dull\n", "test.csv")
    async with using(reviews, lab="text", model="bayes", tests=[test]) as user:
        await user.press("escape", "W")
        assert "2 of 3 wrong" in user.screen
        assert user.screen.index("helpful and kind") < user.screen.index("so helpful")
        command = user.app.focused.command()
    printed = whyso(*shlex.split(command)[1:])
    assert printed.index("was 1, got 5") < printed.index("was 4, got 5")


async def test_saving_says_what_the_model_holds(reviews, whyso, monkeypatch):
    monkeypatch.chdir(reviews.parent)
    async with using(reviews, lab="text") as user:
        await user.press("escape", "ctrl+s")
        assert "The model holds 9 words" in user.screen
        await user.press("enter")
    assert whyso.json("predict", "reviews-text-model.json", reviews)["predictions"][-1] == "1"


async def test_the_lab_labels_a_file_as_the_command_does(reviews, write, whyso, monkeypatch):
    monkeypatch.chdir(reviews.parent)
    new = write("id,message\n007,rude and [/] dull\n008,\n009,so kind and helpful\n", "new.csv")
    async with using(reviews, lab="text") as user:
        await user.press("escape", "e", "down", "enter")
        await user.type("./new.csv")
        await user.press("enter")
        assert "new-labelled.csv" in user.screen and "'message'" in user.screen
        await user.press("ctrl+u")
        await user.type("new.csv")
        await user.press("enter")
        assert "choose another name" in user.screen
        await user.press(*["backspace"] * 4)
        await user.type("2.csv")
        await user.press("enter")
    labelled = (new.parent / "new2.csv").read_text()
    rows = [(row["id"], row["prediction"]) for row in csv.DictReader(labelled.splitlines())]
    assert rows == [("007", "1"), ("008", ""), ("009", "5")]
    whyso("sentiment", reviews, "--save", "model.json")
    assert labelled == whyso("predict", "model.json", new, "--why")


async def test_the_report_opens_with_the_phrase_that_was_searched_for(reviews, monkeypatch):
    monkeypatch.chdir(reviews.parent)
    async with using(reviews, lab="text", model="bayes") as user:
        await user.type("dull")
        await user.press("escape", "tab", "e", "enter", "enter")
    report = html.unescape((reviews.parent / "reviews-text.html").read_text())
    titles = ("The phrase 'dull'", "The phrase 'very helpful'", "The commonest phrases")
    assert sorted(titles, key=report.index) == [*titles]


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
