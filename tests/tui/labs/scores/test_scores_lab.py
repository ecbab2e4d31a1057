import csv
import json
import shlex
import threading

from tests.tui.commands.test_score import LEAKY, LINE
from tests.tui.driving import User, make_app, until, using
from whyso.baselines.oner import OneR

QUICK = {"lab": "scores", "learner": ["tree", "oner", "bayes"]}


async def test_the_threshold_moves_and_the_cheapest_reaches_the_saved_model(tmp_path, monkeypatch, whyso):
    monkeypatch.chdir(tmp_path)
    async with using("weather-nominal", tests=["weather-nominal"], max_depth=1, **QUICK) as user:
        # The leaves' rates of yes: sunny 2 of 5, rainy 3 of 5, overcast 4 of 4.
        assert {"was yes 7 2", "was no 2 3", "cost 4 = 2×1 + 2×1"} <= user.phrases
        assert "the tree first splits on outlook" in user.screen
        await user.press("shift+right", "right")
        assert {"was yes 4 5", "was no 0 5"} <= user.phrases and "◂ 0.61 ▸" in user.screen
        await user.press("C")
        assert "wrongly saying 'yes'" in user.screen
        await user.press(*"1:9", "enter")
        assert "threshold 0.1" in user.screen and "cost against the tree" in user.screen
        await user.press("B")
        assert "call every row positive" in user.screen
        await user.press("Y", "u")
        assert "threshold 0.1" in user.screen
        await user.press("B", "Y")
        assert "cost 5 = 5×1 + 0×9" in user.phrases and "threshold 0.2" in user.screen
        assert any(each.startswith("tree (id3) 64.3% (39–84) 5 ") for each in user.phrases)
        await user.press("y", "c")
        await user.press("e", "down", "down", "enter", "enter", "2", "ctrl+s", "enter")
    assert whyso.json(*shlex.split(user.app.clipboard)[1:])["learners"][0]["correct"] == 9
    assert json.loads((tmp_path / "weather-nominal-tree.json").read_text())["decision"]["threshold"] == 0.2
    points = csv.DictReader((tmp_path / "weather-nominal-roc.csv").read_text().splitlines())
    assert [float(each["false positive rate"]) for each in points] == [0, 0, 0.4, 1]


async def test_working_plots_and_learners():
    async with using("weather-nominal", ascii_only=True, **QUICK) as user:
        await user.press("down", "enter")
        assert "each attribute's best rule" in user.screen
        await user.press("escape", "down", "enter", "right", "right")
        assert "row 2 of" in user.screen and "outlook = overcast" in user.screen
        await user.press("escape")
        plots = (
            "Precision and recall",
            "Lift",
            "Calibration",
            "needs a numeric",
            "Learning",
            "only a tree",
        )
        for title in plots:
            await user.press("P", "down", "enter")
            assert title in user.screen
        await user.press("m", *"c45", "enter", "m", *"oner", "enter")
        assert "c45" in user.screen and "oner" not in user.screen
        await user.press("P", "pageup", "enter", "m", "pagedown", "pagedown", "enter", *"no", "enter")
        assert "ROC of no" in user.screen


async def test_any_plan_and_a_way_back_from_one_that_fails():
    async with using("weather-numeric", **QUICK) as user:
        await user.press("T", *"number", "enter", "7", "enter", "T", *"repeats", "enter", "2", "enter")
        assert "7-fold cross-validation, 2 times" in user.screen
        await user.press("T", *"keep", "enter", *"outlook", "enter")
        assert "cannot make 7 folds of 3 groups" in user.screen
        await user.press("T", *"time", "enter", *"temp", "enter")
        assert "7 folds in order of 'temperature'" in user.screen
        await user.press("T", *"share", "enter", *"34", "enter")
        assert "the latest 34% by 'temperature'" in user.screen
        await user.press("2", "y", "c")
        assert user.app.clipboard.endswith("--holdout 0.34 --time-column temperature")


async def test_a_leak_is_told_in_both_labs_and_a_key_cures_it(write):
    async with using(write(LEAKY), **QUICK, preset="id3") as user:
        assert "! 'alive' alone gives 'survived' away; F leaves it out" in user.phrases
        await user.press("2")
        assert "'alive' alone gives" in user.screen
        await user.press("F")
        assert "alone gives" not in user.screen and "Trees leave out 'alive' now" in user.screen
        await user.press("v")
        assert "against the tree" in user.screen and "alive" not in user.screen


async def test_a_hand_grown_tree_is_scored_only_on_rows_that_it_has_not_seen():
    async with using("true-false-big", learner=["tree"]) as user:
        await user.press("x", "v")
        assert any(each.startswith("your tree 50.0%") and "worse" in each for each in user.phrases)
        await user.press("T", *"folds", "enter")
        assert "it has seen the test rows; use one hold-out, or a test file" in user.screen


async def test_it_starts_on_the_plot_that_is_asked_for():
    async with using("weather-nominal", lab="scores", learner=["tree"], curve="lift") as user:
        assert "Lift of yes" in user.screen


async def test_numbers_plot_predicted_against_actual(write):
    async with using(write(LINE), lab="scores", learner=["tree", "mean"]) as user:
        assert "RMSE" in user.screen and "Predicted against actual" in user.screen
        assert "threshold" not in user.screen.lower()


async def test_the_cheapest_among_three_classes_is_only_shown(write):
    async with using(write("x,y\n" + "u,p\nv,q\nw,r\n" * 4), lab="scores", learner=["tree"]) as user:
        await user.press("B")
        assert "against the rest" in user.screen and "did not work" not in user.screen


async def test_keys_answer_while_a_learner_runs_and_esc_stops_it(monkeypatch):
    begun, go, real = threading.Event(), threading.Event(), OneR.fit
    monkeypatch.setattr(OneR, "fit", lambda *given: begun.set() or (go.wait(30) and real(*given)))
    async with make_app("weather-nominal", **QUICK).run_test() as pilot:
        user = User(pilot)
        while not begun.is_set():
            await pilot.pause(0.02)
        await pilot.press("right", "escape")
        go.set()
        await user.settle()
        assert "◂ 0.51 ▸" in user.screen and "bayes stopped; v goes on" in user.phrases
        await user.press("v")
        assert "stopped" not in user.screen and "(p = " in user.screen


async def test_quitting_waits_for_a_report_that_waits_for_its_learners(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    begun, go, real = threading.Event(), threading.Event(), OneR.fit
    monkeypatch.setattr(OneR, "fit", lambda *given: begun.set() or (go.wait(30) and real(*given)))
    async with make_app("weather-nominal", **QUICK).run_test() as pilot:
        user = User(pilot)
        await until(begun.is_set)
        user.burst("e", "enter", "enter", "ctrl+q")
        await until(lambda: "Finishing weather" in user.screen)
        go.set()
        await user.settle()
        assert user.app._exit and user.app.losses == []
    assert "<h2>bayes</h2>" in (tmp_path / "weather-nominal-scores.html").read_text(encoding="utf-8")


async def test_the_reports_command_repeats_a_threshold_that_was_only_tried(tmp_path, monkeypatch, whyso):
    monkeypatch.chdir(tmp_path)
    async with using("weather-nominal", tests=["weather-nominal"], max_depth=1, cost="1:2", **QUICK) as user:
        await user.press("L", "L", "L", "e", "enter", "ctrl+u", *"r.md", "enter")
    report = (tmp_path / "r.md").read_text()
    command = next(each for each in report.splitlines() if each.strip().startswith("whyso score"))
    # From 0.63 only the 4 overcast days are yes, so the other 5 are missed at a cost of 2 each.
    tree = whyso.json(*shlex.split(command.replace("--format markdown", ""))[1:])["learners"][0]
    assert (tree["correct"], tree["cost"]) == (9, 10) and "tree at a threshold of 0.63" in report
