import csv
import io
import json
import random
import statistics

import pytest

QUICK = ("--learner", "tree", "--learner", "majority", "--learner", "oner", "--learner", "bayes")
LEAKY = "age,alive,survived\n" + "".join(
    f"{i * 7 % 59}.5,{'ny'[i % 3 == 0]},{int(i % 3 == 0)}\n" for i in range(150)
)
LINE = "x,w,y\n" + "".join(
    f"{i * 37 % 61},{'uv'[i % 2]},{i * 37 % 61 * 2.5 + 40 * (i % 2)}\n" for i in range(60)
)


def by_name(found):
    return {each["name"]: each for each in found["learners"]}


def noise(rows, copies=1):
    draw = random.Random(0).random
    return (
        "a,b,y\n" + "".join(f"{draw():.4f},{draw():.4f},{'pq'[draw() < 0.5]}\n" for _ in range(rows)) * copies
    )


def test_the_textbooks_learners_on_the_weather(whyso):
    asked = "score", "weather-nominal", "--test", "weather-nominal", *QUICK
    right = {name: each["correct"] for name, each in by_name(whyso.json(*asked)).items()}
    assert right == {"tree": 14, "majority": 9, "oner": 10, "bayes": 13}
    shown = " ".join(whyso(*asked, "--format", "working").split())
    assert "overcast → yes 4 of 4" in shown and "× outlook = sunny 0.5 0.25" in shown


def test_the_tree_scores_as_whyso_tree_does_under_any_plan(whyso):
    for plan, key in ((("--cv", 4, "--cost", "1:3"), "cv"), (("--holdout", 0.3, "--seed", 2), "test")):
        found = whyso.json("score", "true-false-big-noisy", "--learner", "tree", "--max-depth", 3, *plan)
        own = whyso.json("tree", "true-false-big-noisy", "--max-depth", 3, *plan)[key]
        assert all(found["learners"][0][name] == own[name] for name in ("correct", "auc", "confusion"))


def test_repeats_give_more_folds_and_no_narrower_interval(whyso):
    once, thrice = (
        whyso.json("score", "true-false-big", "--learner", "majority", "--cv", 2, "--repeats", n)["learners"][
            0
        ]
        for n in (1, 3)
    )
    assert (len(thrice["folds"]), thrice["rows"]) == (6, 600)
    assert thrice["high"] - thrice["low"] == pytest.approx(once["high"] - once["low"], abs=0.002)


def test_numbers_have_their_own_learners_and_a_misfit_says_why(whyso, write):
    path = write(LINE)
    found = by_name(whyso.json("score", path, "--cv", 2, "--curve", "roc"))
    assert list(found) == ["tree", "mean", "linear", "forest", "boosting"]
    assert found["linear"]["r2"] > 0.99 > 0.05 > found["mean"]["r2"] and len(found["linear"]["curve"]) == 60
    shown = whyso("score", path, "--learner", "bayes", "--learner", "linear", "--learner", "mean")
    assert "it predicts classes, and 'y' is a number" in shown and "worse (p < 0.001)" in shown


def test_a_slow_learner_states_its_sample(whyso, write, monkeypatch):
    monkeypatch.setattr("whyso.scoring.learners.MAX_FOREST_ROWS", 20)
    assert "a sample of the rows: forest 20" in whyso(
        "score", write(noise(60)), "--learner", "forest", "--cv", 2
    )


def test_size_and_learning_curves_show_overfitting_on_noise(whyso, write):
    asked = "score", write(noise(90)), "--learner", "id3", "--cv", 3, "--curve"
    size, learning = (whyso.json(*asked, name)["learners"][0] for name in ("size", "learning"))
    assert size["training_curve"][0][1] > 0.35 and size["training_curve"][-1][1] == 0
    assert size["curve"][-1] == pytest.approx([size["leaves"], 1 - size["accuracy"]])
    assert learning["curve"][-1] == pytest.approx([60, 1 - size["accuracy"]]) and size["accuracy"] < 0.65
    points = [*csv.DictReader(io.StringIO(whyso(*asked, "size", "--format", "csv")))]
    assert [[float(p["leaves"]), float(p["error"])] for p in points if p["rows"] == "held-out"] == size[
        "curve"
    ]


@pytest.mark.parametrize("curve", ["roc", "precision", "lift", "calibration", "learning", "size"])
def test_every_plot_has_an_ascii_form(whyso, curve):
    shown = whyso("score", "weather-numeric", *QUICK, "--cv", 2, "--curve", curve, "--ascii")
    assert shown.isascii() and "?" not in shown and "*" * 2 in shown


@pytest.mark.parametrize("command", [("tree", "--cv", 3), ("score", "--cv", 3, "--learner", "tree")])
def test_a_leak_and_copies_are_told_with_cures_that_work(whyso, write, command):
    name, *rest = *command, "--preset", "id3"
    assert "'alive' alone gives 'survived' away; --ignore alive" in whyso(name, write(LEAKY), *rest)
    path = write(noise(60, copies=3))
    assert "different cases; --keep-together '*'" in whyso.json(name, path, *rest)["warnings"][0]
    cured = whyso.json(name, path, *rest, "--keep-together", "*")
    assert not cured["warnings"] and (cured.get("cv") or cured["learners"][0])["accuracy"] < 0.7


@pytest.mark.parametrize(("column", "warnings"), [("ticket", 0), ("serial", 1)])
def test_look_alikes_with_other_tickets_are_no_copies(whyso, write, column, warnings):
    header, *rows = noise(60, copies=3).splitlines()
    rows.sort()  # each row's copies are together, and get different tickets; one ticket in ten is shared
    ids = [f"T{i - 9 * (column == 'ticket' and i % 10 == 9)}x" for i in range(len(rows))]
    path = write("".join(f"{a},{b}\n" for a, b in zip([column, *ids], [header, *rows], strict=True)))
    assert len(whyso.json("tree", path, "--preset", "id3", "--cv", 3)["warnings"]) == warnings


def test_costs_give_each_learner_its_total(whyso):
    """Always yes is wrong about the 5 days of no; at 9:1 it is always no, and wrong about the other 9."""
    ask = ("score", "weather-nominal", "--test", "weather-nominal", "--learner", "majority", "--cost")
    assert [whyso.json(*ask, costs)["learners"][0]["cost"] for costs in ("2:3", "9:1")] == [10, 9]


def test_rows_that_can_only_repeat_are_no_flattery(whyso, write):
    draw = random.Random(0).choice
    path = write("a,b,y\n" + "".join(f"{draw('uv')},{draw('rst')},{draw('pq')}\n" for _ in range(120)))
    assert whyso.json("tree", path, "--preset", "id3", "--cv", 2)["warnings"] == []


def test_a_tree_that_uses_a_date_is_scored_on_later_rows_too(whyso, write, tmp_path):
    days = [
        f"2025-{month:02}-{day:02},{'pq'[month in (2, 4, 6, 8, 9, 10)]}\n"
        for month in range(1, 11)
        for day in range(1, 10)
    ]
    path, model = (
        write("day,y\n" + "".join(days[:72] + [each[:-2] + "q\n" for each in days[72:]])),
        tmp_path / "m.json",
    )
    assert "latest 30% of the rows it gets 0.0% right" in whyso("tree", path, "--holdout", 0.2)
    later = whyso.json("tree", path, "--holdout", 0.3, "--time-column", "day", "--save", model)
    assert (later["test"]["rows"], later["test"]["correct"], later["warnings"]) == (27, 0, [])
    assert "day <= 2025-06-09" in whyso("tree", path, "--model", model, "--format", "working")


def test_marking_goes_on_past_a_damaged_model(whyso, tmp_path):
    for name, depth in (("ann", 0), ("=bob", 2)):
        whyso("tree", "weather-nominal", "--max-depth", depth, "--save", tmp_path / f"{name}.json")
    saved = json.loads((tmp_path / "ann.json").read_text())
    (tmp_path / "ann.json").write_text(json.dumps(saved | {"edits": [{"edit": "cut", "path": []}]}))
    (tmp_path / "cy.json").write_text("{")
    asked = "score", "weather-nominal", "--model", tmp_path
    rows = [*csv.DictReader(io.StringIO(whyso(*asked, "--format", "csv")))]
    assert [[row[key] for key in ("name", "data", "leaves", "edits", "correct")] for row in rows] == [
        ["'=bob.json", "weather-nominal.csv", "5", "0", "14"],
        ["ann.json", "weather-nominal.csv", "1", "1", "9"],
        ["cy.json", "", "", "", ""],
    ]
    assert "damaged" in rows[2]["error"] and "2 of the 3 models grew on this very file" in whyso(*asked)


def test_models_marked_together_score_as_each_does_alone(whyso, tmp_path):
    ways = (
        ["--max-depth", 1],
        ["--ignore", "outlook"],
        ["--where", "outlook=rainy|overcast"],
        ["--nominal", "humidity"],
        ["--target", "windy"],
        ["--map", "sunny=rainy"],
    )
    for number, way in enumerate(ways):
        whyso("tree", "weather-numeric", *way, "--save", tmp_path / f"{number}.json")
    for each in whyso.json("score", "weather-numeric", "--model", tmp_path)["learners"]:
        alone = whyso.json("tree", "weather-numeric", "--model", tmp_path / each["name"])["test"]
        assert (each["confusion"], each["brier"]) == (alone["confusion"], alone["brier"])


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["score", "--cv", 3, "--holdout", 0.5], "give --cv or --holdout, not both"),
        (["score", "--cv", 15], "cannot make 15 folds"),
        (["score", "--test", "weather-numeric", "--repeats", 2], "--repeats draws"),
        (["score", "--time-column", "outlook"], "needs dates or numbers"),
        (["score", "--learner", "mean"], "mean: it predicts numbers"),
        (["score", "--learner", "oner", "--curve", "size"], "only a tree"),
        (["score", "--model", "nowhere"], "nowhere"),
        (["score", "--model", "m.json", "--cv", 3], "--cv is for growing"),
        (["tree", "--keep-together", "outlook"], "give --holdout or --cv"),
    ],
)
def test_refusals(whyso, arguments, words):
    assert words in whyso.refusal(arguments[0], "weather-numeric", *arguments[1:])


def test_under_costs_the_verdict_is_on_cost(whyso, write):
    """Yes is 30% of u and none of v, so at 1:9 OneR calls all u yes: less often right, but cheaper."""
    path = write("w,y\n" + "u,yes\n" * 30 + "u,no\n" * 70 + "v,no\n" * 700)
    asked = "score", path, "--learner", "majority", "--learner", "oner", "--cost", "1:9"
    majority, oner = whyso.json(*asked)["learners"]
    assert (majority["correct"], majority["cost"], oner["correct"], oner["cost"]) == (770, 270, 730, 70)
    assert oner["verdict"] == "better" and "cost against majority" in whyso(*asked)
    assert whyso.json(*asked, "--threshold", 0.9)["learners"][1]["cost"] == 270


def test_part_finds_wekas_rules_and_wekas_names_are_known(whyso):
    asked = "score", "weather-nominal", "--test", "weather-nominal", "--learner"
    shown = " ".join(whyso(*asked, "PART", "--format", "working").split())
    assert "1. outlook = overcast → yes (4 of 4 right) 2. humidity = high → no (4 of 5 right)" in shown
    assert "3. any other row → yes (4 of 5 right)" in shown
    found = whyso.json(*asked, "J48", "--learner", "ZeroR", "--learner", "IBk", "--learner", "knn14")
    right = {name: each["correct"] for name, each in by_name(found).items()}
    assert right == {"c45": 14, "majority": 9, "knn1": 14, "knn14": 9}


def test_a_line_has_its_equation_and_goes_on_where_a_tree_stays_level(whyso, write):
    path = write("x,y\n" + "".join(f"{i}.5,{3 * i + 11.5}\n" for i in range(1001)))
    asked = "score", path, "--cv", 2, "--max-depth", 1, "--learner", "tree", "--learner", "linear"
    tree, linear = whyso.json(*asked, "--curve", "fit")["learners"]
    assert linear["curve"][-1] == pytest.approx([1150.5, 3 * 1150.5 + 10])
    assert len({y for _, y in tree["curve"]}) == 2 and tree["training_curve"][0] == [0.5, 11.5]
    assert "y = 10 + 3 × x" in " ".join(whyso(*asked, "--format", "working").split())


def test_models_are_marked_on_the_hold_out_that_they_were_given(whyso, write, tmp_path):
    path, folder, plan = write(noise(100)), tmp_path / "back", ("--holdout", 0.3, "--seed", 1)
    folder.mkdir()
    own = whyso.json("tree", path, "--preset", "id3", *plan, "--save", folder / "ada.json")["test"]
    whyso("tree", path, "--preset", "id3", "--save", folder / "bob.json")
    (folder / "cy.json").write_bytes((folder / "ada.json").read_bytes())
    found = whyso.json("score", path, *plan, "--model", folder)
    marks = [(each["rows"], each["correct"], each["saw_test_rows"]) for each in found["learners"]]
    assert marks[:2] == [(30, own["correct"], False), (30, 30, True)]
    assert found["warnings"] == [
        "'bob.json' grew without this hold-out, and so saw test rows",
        "'cy.json' is identical to 'ada.json'",
    ]


def test_a_preset_shows_the_same_working_under_either_name(whyso, write):
    """`auto` would smooth the two rows of q towards the rest, and answer p for them."""
    path = write("w,y\n" + "u,p\n" * 150 + "v,q\nv,q\nv,p\n")
    for asked in (("--learner", "id3"), ("--learner", "tree", "--preset", "id3")):
        assert "v: q (2 of 3" in whyso("score", path, "--test", path, *asked, "--format", "working")


def test_the_working_lists_each_splits_score_and_their_standard_deviation(whyso):
    asked = "score", "true-false-big-noisy", "--learner", "tree", "--holdout", 0.1, "--repeats", 3
    folds = whyso.json(*asked)["learners"][0]["folds"]
    shown = " ".join(whyso(*asked, "--format", "working").split())
    assert ", ".join(f"{each:.1%}" for each in folds) in shown and "tree (id3)" in shown
    assert f"standard deviation {statistics.stdev(folds):.1%}" in shown


def test_marking_names_a_tree_of_another_target(whyso, tmp_path):
    for name, target in (("ada", "play"), ("bo", "play"), ("cy", "windy")):
        whyso("tree", "weather-nominal", "--target", target, "--save", tmp_path / f"{name}.json")
    warnings = whyso.json("score", "weather-nominal", "--model", tmp_path)["warnings"]
    assert "'cy.json' predicts 'windy' and not 'play', so its scores do not compare" in warnings
