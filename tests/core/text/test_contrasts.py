import random

import pytest
from scipy.stats import binomtest

from whyso.errors import UserError
from whyso.text.contrasts import find_contrasts


def reviews(seed, extra=lambda rating, group, chance: "", groups="MW", size=1500):
    """The last group is rated higher, and `great` goes with a high rating in every group."""
    chance, rows = random.Random(seed), ["rating,group,text"]
    for _ in range(size):
        group = chance.choice(groups)
        rating = 5 if chance.random() < (0.8 if group == groups[-1] else 0.3) else 1
        words = [f"w{chance.randrange(60)}" for _ in range(8)] + ["great"] * (
            rating == 5 and chance.random() < 0.6
        )
        rows.append(f"{rating},{group},{' '.join(words)} {extra(rating, group, chance)}")
    return "\n".join(rows)


def test_a_difference_in_ratings_alone_is_no_contrast(read):
    results = [find_contrasts(read(reviews(seed))) for seed in range(10)]
    assert min(each.tested for each in results) >= 60
    assert sum(bool(each.found) for each in results) <= 1


@pytest.mark.parametrize("groups", ["MW", "ABW"])
def test_a_planted_phrase_is_found_once(read, groups):
    def extra(rating, group, chance):
        return "bossy" if chance.random() < (0.2 if group == "W" else 0.05) else ""

    (found,) = find_contrasts(read(reviews(1, extra, groups))).found
    assert (found.term, found.group, found.band) == ("bossy", "W", None)
    assert (found.rate, found.others) == pytest.approx((0.2, 0.05), abs=0.04)


def test_differences_that_cancel_over_the_bands_are_still_found(read):
    def extra(rating, group, chance):
        return "tough" if chance.random() < (0.3 if (group == "W") == (rating == 1) else 0.1) else ""

    found = find_contrasts(read(reviews(2, extra))).found[0]
    assert (found.term, (found.group, found.band) in [("W", "low"), ("M", "high")]) == ("tough", True)


def test_the_statistic_is_the_textbook_one(read):
    rows = ["M,yes word"] * 30 + ["M,word word"] * 70 + ["W,yes word"] * 10 + ["W,word word"] * 90
    found = find_contrasts(read("\n".join(["group,text", *rows])), longest=1).found[0]
    variance = 100 * 100 * 40 * 160 / (200**2 * 199)
    assert (found.term, found.reviews, found.z) == ("yes", 30, pytest.approx((30 - 20 - 0.5) / variance**0.5))


def test_contrasts_need_something_to_compare(read):
    with pytest.raises(UserError, match="need two groups, and"):
        find_contrasts(read("rating,text\n1,a b\n5,c d\n"), by="group")
    with pytest.raises(UserError, match="need two groups or two labels"):
        find_contrasts(read("a b\nc d\n", "a.txt"))


def test_a_telling_phrase_comes_before_a_surer_common_one(read):
    rows = ["0,not awful"] * 60 + ["0,not it"] * 1740 + ["0,it"] * 200 + ["1,not it"] * 1000 + ["1,it"] * 1000
    found = find_contrasts(read("\n".join(["label,text", *rows])), longest=1)
    awful, common = found.listed(only="0")
    assert (found.by, awful.term, common.term, awful.z < common.z) == ("label", "awful", "not", True)
    least = binomtest(1800, 2800).proportion_ci(0.998, "wilson").low
    assert common.at_least == pytest.approx(least / (1 - least), abs=1e-3)


def test_a_rare_label_has_its_phrases_too_and_its_turn_in_the_list(read):
    rows = ["late,late flight"] * 500 + ["rude,rude crew"] * 490 + ["bag,torn bag"] * 10
    listed = find_contrasts(read("\n".join(["label,text", *rows])), longest=1).listed(3)
    assert [(each.group, each.term) for each in listed] == [
        ("bag", "bag"),
        ("late", "flight"),
        ("rude", "crew"),
    ]


def test_rare_labels_given_at_random_are_marked_by_nothing(read):
    chance = random.Random(0)
    labels = (chr(97 + int(chance.expovariate(0.3)) % 26) for _ in range(3000))
    rows = [f"l{label},{' '.join(f'w{chance.randrange(500)}' for _ in range(9))}" for label in labels]
    found = find_contrasts(read("\n".join(["label,text", *rows])))
    assert (found.tested, found.found) == (500, ())


@pytest.mark.parametrize("by", ["group", "label"])
def test_copies_of_a_text_are_no_further_evidence(read, by):
    header, *rows = reviews(3).split("\n")
    spam = "1,M,pills cured my old goldfish"
    once = find_contrasts(read("\n".join([header, *rows, spam])), by=by)
    repeated = [*rows * 3, spam, *["1,M,<b>Pills</b> cured my old goldfish!"] * 40]
    often = find_contrasts(read("\n".join([header, *repeated])), by=by)
    assert (often.found, often.tested) == (once.found, once.tested)
    assert (once.copies, often.copies) == (0, 2 * len(rows) + 40)


def test_a_few_words_that_many_people_write_all_count(read):
    rows = ["no,far too expensive"] * 40 + ["yes,fine"] * 60
    found = find_contrasts(read("\n".join(["label,text", *rows])), longest=1)
    assert ({each.reviews for each in found.listed(only="no")}, found.copies) == ({40}, 0)
