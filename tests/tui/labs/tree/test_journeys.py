import threading

from tests.core.trees.making import as_csv, random_rows
from tests.tui.driving import until, using
from whyso.trees.experiment import Experiment
from whyso.trees.export import text_lines
from whyso.trees.search import Search
from whyso.tui.app import WhysoApp
from whyso.workspace.session import last_session


def words(user):
    return " ".join(user.screen.split())


async def test_it_opens_on_the_weather_tree_and_the_gains_follow_the_cursor():
    async with using() as user:
        assert "8 nodes · 5 leaves" in user.screen and "0.246750" in user.screen
        await user.press("down")
        assert "✓ humidity <= 70 0.970951" in user.phrases and "0.246750" not in user.screen
        await user.press("down")
        assert "Every row here is 'yes'" in user.screen


async def test_stepping_a_node_a_level_and_the_rest():
    async with using() as user:
        for key, size in [
            ("space", "1 node"),
            ("space", "4 nodes"),
            ("space", "6 nodes"),
            ("u", "4 nodes"),
            ("n", "8 nodes"),
        ]:
            await user.press(key)
            assert f"{size} ·" in user.screen
        await user.press("space")
        assert "10-fold" not in user.screen
        await user.press("g")
        assert "8 nodes" in user.screen and "10-fold" in user.screen


async def test_folding():
    async with using() as user:
        await user.press("down", "left")
        assert "▸ outlook = sunny 2 leaves" in words(user) and "humidity > 70" not in user.screen
        await user.press("right", "z")
        assert "▸ outlook = rainy" in user.screen
        await user.press("z", "down", "left")
        assert user.app.lab.outline.cursor == 1 and "▸" not in user.screen


async def test_growing_by_hand_from_a_chosen_cut_with_undo_and_redo():
    async with using() as user:
        await user.press("tab", "down", "enter", "down", "s")
        assert "humidity? ✎" in user.screen and "humidity <= 85 → yes ○" in words(user)
        assert "10-fold" not in user.screen
        await user.press("g")
        assert "train 100.0%" in user.screen and "10-fold" not in user.screen
        await user.press("down", "x")
        assert "Cut back by hand" in user.screen
        await user.press("r")
        assert "train 100.0%" in user.screen
        await user.press("u", "u", "u", "u")
        assert "by hand" not in user.screen and "10-fold" in user.screen
        await user.press("U")
        assert "humidity? ✎" in user.screen


async def test_the_other_side_of_a_tie(write):
    async with using(write("a,b,y\nf,f,no\nf,t,yes\nt,f,yes\nt,t,no\n")) as user:
        assert "= marks a tie" in user.screen
        await user.press("equals_sign")
        assert "b? ✎" in user.screen


async def test_test_scores_and_arrivals_follow_a_cut():
    async with using("true-false-big") as user:
        assert "test 100.0%" in user.screen
        await user.press("x", "a")
        assert "test 50.0%" in user.screen and "200 ✗ 100" in words(user)
        await user.press("v", "down", "enter")
        assert "0 false negatives" in user.screen


async def test_what_if_lights_the_path_and_names_the_smallest_change():
    async with using() as user:
        await user.press("w", "f", "0", "enter")
        assert (
            "Result · no" in user.screen
            and "● humidity > 70" in user.screen
            and "humidity <= 70" in user.screen
        )
        await user.press("down", "left")
        assert "Result · yes" in user.screen
        await user.press("up", "enter")
        await user.type("foggy")
        await user.press("enter")
        assert "foggy unseen" in user.screen
        await user.press("escape")
        assert "●" not in user.screen


async def test_choosing_a_preset_a_hold_out_and_comparing():
    async with using("true-false-big-noisy") as user:
        await user.press("m", "up", "up", "enter")
        assert "Tree · auto" in user.screen and "✂" in user.screen
        await user.press("T")
        await user.type("30")
        await user.press("enter")
        assert "hold-out" in user.screen and "140" in user.screen
        await user.press("c")
        assert all(word in user.screen for word in ("30% held out", "tree", "c45", "id3", "random"))


async def test_a_hand_grown_tree_saves_exports_reopens_and_resumes(tmp_path, monkeypatch, whyso):
    monkeypatch.chdir(tmp_path)
    async with using() as user:
        await user.press(
            "s",
            "end",
            "down",
            "down",
            "down",
            "enter",
            "g",
            "ctrl+s",
            "enter",
            "e",
            "down",
            "down",
            "enter",
            "enter",
            "enter",
        )
        assert "windy? ✎" in user.screen
        await user.press("q")
    assert "`windy`" in (tmp_path / "weather-numeric-tree.sql").read_text()
    assert whyso.json("predict", "weather-numeric-tree.json", "weather-numeric", "--why")["why"][
        0
    ].startswith("windy")
    async with using(app=WhysoApp(last_session())) as user:
        assert "windy? ✎" in user.screen
    async with using() as user:
        await user.press("M")
        await user.type("tree.json")
        await user.press("enter")
        assert "windy? ✎" in user.screen


async def test_a_nodes_rows_and_values():
    async with using() as user:
        await user.press("down", "d")
        assert "outlook = sunny" in user.phrases and "85, 90, 95, 70" in user.screen


async def test_a_target_with_many_numbers_is_predicted_as_a_number_or_cut(write):
    path = write("x,price\n" + "".join(f"{'ab'[i > 14]},{i * 1.5}\n" for i in range(30)), "t.csv")
    async with using(path) as user:
        assert "x = b 15 33" in words(user) and "variance 168.562" in user.screen and "R²" in user.screen
        await user.press("t", "down", "enter", *"21", "enter")
        assert "price>21" in user.screen and "x = b → >21" in words(user)


async def test_keys_answer_during_growth_and_a_stopped_tree_is_usable(write, monkeypatch):
    held, real = threading.Event(), Search.steps

    def held_up(*arguments, slowly=False):
        for share in real(*arguments, slowly=slowly):
            yield share
            held.wait(30 * slowly)

    async with using(write(as_csv(random_rows(1, 120))), preset="id3") as user:
        monkeypatch.setattr(Search, "steps", held_up)
        await user.pilot.press("g")
        await until(lambda: len(user.app.lab.history.tree) > 1 and not user.app.waiting)
        await user.pilot.press("down", "g")
        held.set()
        await user.settle()
        assert "○" in user.screen and user.app.lab.outline.cursor == 1
        await user.press("w")
        assert "Result" in user.screen


async def test_the_gain_pane_gives_a_command_that_repeats_it(whyso):
    async with using() as user:
        await user.press("down", "tab", "y")
        assert "whyso gains weather-numeric --ignore outlook --where outlook=sunny" in user.screen


async def test_a_cut_chosen_by_hand_has_its_own_line_and_working():
    async with using() as user:
        await user.press("tab", "down", "enter", "up", "up", "s")
        assert "✓ humidity <= 70" in user.screen and "Working · humidity <= 70" in user.screen


async def test_folds_never_score_a_tree_that_the_recipe_would_not_give(write):
    async with using(write(as_csv(random_rows(1, 150)))) as user:
        await user.press("x", "g")
        assert "by hand" in user.screen and "10-fold" not in user.screen
        await user.press("r", "space")
        while len(user.app.lab.history.tree.open):
            await user.press("n")
        await user.press("down", "r")
        assert "10-fold" not in user.screen
        await user.press("g")
        assert "10-fold" in user.screen


async def test_each_set_of_settings_keeps_its_hand_grown_tree_and_a_new_session_offers_it():
    async with using() as user:
        await user.press("x", "m", "up", "enter", "down", "x", "m", "down", "enter")
        assert "1 node" in user.screen
    async with using() as user:
        assert "8 nodes" in user.screen and "U brings" in user.screen
        await user.press("U")
        assert "1 node" in user.screen


async def test_a_hand_grown_tree_is_grown_again_on_a_file_that_has_changed(write):
    path = write("x,y\nu,a\nv,b\nu,a\nw,b\nv,b\n")
    async with using(path) as user:
        await user.press("s", "enter")
    path.write_text(path.read_text().replace("w,", "v,"))
    async with using(app=WhysoApp(last_session())) as user:
        assert "x? ✎" in user.screen and "3 nodes" in user.screen


async def test_a_reopened_model_brings_its_hold_out(whyso, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    whyso("tree", "weather-numeric", "--holdout", 0.3, "--preset", "random", "--seed", 4, "--save", "a.json")
    async with using() as user:
        await user.press("M", *"a.json", "enter")
        assert "seed 4, reopened" in user.screen and "hold-out" in user.screen


async def test_a_random_tree_keeps_its_seed_through_other_changes():
    async with using("weather-numeric", preset="random") as user:
        seed = user.app.lab.history.experiment.params.seed
        await user.press("m", *"gini", "enter")
        assert user.app.lab.history.experiment.params.seed == seed


async def test_the_size_dial_steps_a_leaf_at_a_time_and_gives_the_command(write, whyso):
    async with using(path := write(as_csv(random_rows(1, 150, classes=2)))) as user:
        own = user.app.lab.history.tree.leaves
        assert "AUC by size" in user.screen
        await user.press("]", "]", "]", "[")
        tree = user.app.lab.history.tree
        assert tree.leaves == own + 2 and "AUC by size" in user.screen and "10-fold" in user.screen
        assert user.app.lab.outline.command().endswith(f"--max-leaves {own + 2}")
        await user.press("backslash")
        assert user.app.lab.history.tree.leaves == own
    assert "\n".join(text_lines(tree)) in whyso("tree", path, "--max-leaves", own + 2)


async def test_the_dial_prunes_a_small_table_and_sets_the_confidence_of_c45():
    async with using() as user:
        await user.press("[", "[")
        assert "auto, at most 3 leaves" in user.screen
    async with using("weather-numeric", preset="c45") as user:
        assert "humidity <= 75 → yes" in words(user) and "ratio" in user.screen
        await user.press("[")
        assert "confidence 0.15" in user.screen
        await user.press(*"]]]]")
        assert "c45, unpruned" in user.screen


async def test_costs_change_the_answers_and_segments_list_the_rates(write):
    rows = "u,bad\n" * 20 + "u,good\n" * 80 + "v,bad\n" * 4 + "v,good\n" * 396
    async with using(write("x,y\n" + rows)) as user:
        assert "u → good" in words(user) and "y = bad" in user.screen
        await user.press("m", *"costs", "enter", *"1:9", "enter")
        assert "u → bad" in words(user) and "v → good" in words(user)
        assert "'bad' from 10%" in user.screen
        await user.press("S")
        assert "#2 100 20.0% 20.0% 13.3% to 28.9% 4.17 bad" in user.phrases


async def test_settings_for_classes_give_way_to_a_numeric_target():
    async with using("weather-numeric", preset="c45", positive="no") as user:
        user.app.lab.open(user.app.lab.request.with_options(target="humidity", numeric=("humidity",)))
        await user.settle()
        assert "predicts humidity" in user.screen


async def test_scoring_that_was_stopped_starts_again(monkeypatch):
    held, real = threading.Event(), Experiment.cross_validate
    async with using() as user:
        monkeypatch.setattr(Experiment, "cross_validate", lambda *given: held.wait(30) and real(*given))
        user.app.lab.apply_settings(seed=1)
        while not user.app.lab.running("score"):
            await user.pilot.pause(0.02)
        await user.pilot.press("escape")
        held.set()
        await user.settle()
        assert "scoring was stopped; v scores again" in user.screen
        await user.press("v")
        assert "10-fold" in user.screen


async def test_a_likelier_target_is_named_before_the_readers_other_notes(write):
    rows = "".join(f"passenger {i},{i % 2},{'SCQ'[i % 3]}\n" for i in range(12))
    async with using(write("name,survived,port\n" + rows)) as user:
        assert "and not 'survived'" in user.screen
