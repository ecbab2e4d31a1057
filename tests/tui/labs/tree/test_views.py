"""The figures for the weather table are those in Witten and Frank's Data Mining."""

import random

import pytest

from tests.tui.driving import SIZES, using
from whyso.trees.conditions import branch
from whyso.trees.reading_order import reading_order

VIEWS = {
    "cuts": ([], ["tab", "down", "enter"], {"<= 80 1 6 7/14 × 0.592", "gain = 0.940 − 0.788 = 0.152"}),
    "by-hand": ([], ["tab", "down", "s", "down"], {"○ Not grown yet.", "if humidity <= 80 then yes"}),
    "rows": ([], ["down", "d"], {"temperature 85, 80, 72, 69, 75", "7 72 95 false no"}),
    "method": (
        [],
        ["m"],
        {"● id3 the textbook tree, grown in full", "depth limit: none the most tests on the way to a leaf"},
    ),
}


@pytest.mark.parametrize(("files", "keys", "shown"), VIEWS.values(), ids=VIEWS)
async def test_what_each_view_shows(files, keys, shown):
    async with using(*files) as user:
        await user.press(*keys)
        assert shown <= user.phrases


LOANS = "balance_of_the_checking_account,how_the_earlier_loans_were_repaid,defaulted\n" + "".join(
    f"{balance},{history},{defaulted}\n" * rows
    for balance, history, defaulted, rows in [
        ("over 200", "all paid back in time", 0, 90),
        ("over 200", "all paid back in time", 1, 10),
        ("under 0", "all paid back in time", 0, 27),
        ("under 0", "all paid back in time", 1, 9),
        ("under 0", "late more than once", 1, 24),
        ("0 to 200", "all paid back in time", 0, 40),
    ]
)


@pytest.mark.parametrize("size", SIZES)
async def test_long_names_get_the_room_and_values_their_natural_order(write, size):
    async with using(write(LOANS), size=size, preset="id3") as user:
        await user.press("end")
        listed = [" ".join(each.split()) for each in user.app.lab.outline.export()][1:7]
        assert [each.lstrip("│├╰─▾ ").rstrip("█▏▎▍▌▋▊▉ ") for each in listed] == [
            "all rows 200 22%",
            "how_the_earlier_loans_were_repaid = all paid back in time 176 11%",
            "balance_of_the_checking_account = under 0 → 0 36 25%",
            "balance_of_the_checking_account = 0 to 200 → 0 40 0%",
            "balance_of_the_checking_account = over 200 → 0 100 10%",
            "how_the_earlier_loans_were_repaid = late more than once → 1 24 100%",
        ]
        assert "if how_the_earlier_loans_were_repaid = late more than once then 1" in user.phrases
        assert not user.app.lab.explain.gains.display  # one class is left
        await user.press("home", "down")
        assert (
            "under 0 27 9 36/176 × 0.811" in user.phrases
            or {"under 0", "27 9 36/176 × 0.811"} <= user.phrases
        )
        assert "…" not in user.screen.partition("Gain")[0].partition("\n")[2]
        assert all(key in user.screen for key in ("m method", "v scores", "T test", "e export"))


async def test_every_branch_is_listed_whole_and_in_order(write):
    draw = random.Random(1)
    rows = [[draw.choice(["10+", "2-9", "0-1", ""]) for _ in "abc"] + [draw.choice("xyz")] for _ in range(90)]
    async with using(write("a,b,c,kind\n" + "".join(",".join(row) + "\n" for row in rows))) as user:
        tree = user.app.lab.history.tree

    def under(node):
        children = {branch(tree, child).brief(): child for child in tree.children(node)}
        wanted = (children[word] for word in ("0-1", "2-9", "10+", "(missing)") if word in children)
        return [node, *(each for child in wanted for each in under(child))]

    assert len(tree) > 40 and reading_order(tree).tolist() == under(0)


def test_numbered_classes_are_not_mistaken_for_counts(write, whyso):
    assert "200 rows: 157 of '0', 43 of '1'" in whyso("gains", write(LOANS))


async def test_figures_that_miss_by_their_rounding_say_so():
    async with using() as user:
        assert "gain = 0.940 − 0.694 ≈ 0.247" in user.phrases


@pytest.mark.parametrize(
    ("file", "settings", "offered", "left_out"),
    [
        ("weather-numeric", {}, ["Criterion", "gini", "threshold: 0.5", "positive: yes"], ["confidence"]),
        ("weather-numeric", {"preset": "c45"}, ["Pruning", "confidence: 0.25"], ["Criterion", "gini"]),
        ("flats", {"preset": "id3"}, ["fall in variance"], ["c45", "gini", "Answers", "Pruning"]),
    ],
)
async def test_the_method_offers_only_what_applies(file, settings, offered, left_out):
    async with using(file, **settings) as user:
        await user.press("m")
        menu = "\n".join(user.app.screen.list.export())
        assert all(each in user.screen for each in offered) and not any(each in menu for each in left_out)


async def test_importance_and_zoom():
    async with using() as user:
        await user.press("I")
        assert "outlook 26.2%" in " ".join(user.screen.split())  # 0.247 of 0.940 bits
        await user.press("escape", "Z")
        assert "Gain" not in user.screen
        await user.press("escape")
        assert "Gain" in user.screen


async def test_with_costs_the_score_is_a_cost(write):
    rows = write("x,y\n" + "u,bad\n" * 20 + "u,good\n" * 80 + "v,bad\n" * 4 + "v,good\n" * 396)
    async with using(rows, tests=[rows], cost="1:9") as user:
        assert "cost 116 · baseline 216" in user.screen  # 80 + 9 × 4, against 9 × 24


async def test_what_if_warns_of_a_number_outside_the_table():
    async with using() as user:
        await user.press("w", "down", "enter", *"120", "enter")
        assert "humidity 120 is outside" in user.screen


async def test_the_size_keys_say_how_to_get_back_from_a_tree_changed_by_hand():
    async with using() as user:
        await user.press("x", "]")
        assert "The size keys choose" in user.screen
        await user.press("escape", "r", "[")
        assert "at most 4 leaves" in user.screen


def test_a_small_tables_entropies_are_derived_term_by_term(whyso):
    working = " ".join(whyso("gains", "weather-nominal", "--criterion", "ratio").split())
    assert "entropy before = −(5/14)log2(5/14) − (9/14)log2(9/14) = 0.940" in working
    assert "entropy of sunny = −(3/5)log2(3/5) − (2/5)log2(2/5) = 0.970" in working
    assert "split information = −(5/14)log2(5/14) − (4/14)log2(4/14) − (5/14)log2(5/14) = 1.577" in working


async def test_a_split_by_hand_follows_a_change_of_preset():
    async with using("weather-nominal", preset="auto") as user:
        await user.press("s", *"outlook", "enter")
        assert "3 nodes" in user.screen
        await user.press("m", *"id3", "enter")
        assert "4 nodes" in user.screen and "✓ outlook 0.246750" in " ".join(user.screen.split())
