import pytest


def test_json_for_the_worked_example(whyso):
    found = whyso.json(
        "recommend", "four-readers", "--user", "kalid", "--method", "weighted", "--neighbour", "Bob"
    )
    assert found["neighbours"][0] == {"user": "Suelyn", "similarity": 16}
    reasons = [
        {"name": "Rabia", "share": -70},
        {"name": "Suelyn", "share": -48},
        {"name": "Bob", "share": -20},
    ]
    assert found["items"] == [{"item": "b3", "score": -138, "raters": 3, "reasons": reasons}]
    assert [term["product"] for term in found["terms"]] == [5, -9]


def test_a_newcomer_gets_popular_items_until_they_rate(whyso):
    assert whyso.json("recommend", "book-club")["personal"] is False
    found = whyso.json("recommend", "book-club", "--user", "me", "--rate", "emma=loved", "-k", "0")
    assert (found["personal"], len(found["items"])) == (True, 59)
    assert found["items"][0]["reasons"][0]["name"] == "Emma"


def test_ids_stay_and_titles_are_added(whyso, write):
    path, items = (
        write("user,item,rating\na,1,5\na,2,4\nb,1,4\n"),
        write("id,title\n1,E=mc2\n2,Us\n", "t.csv"),
    )
    (item,) = whyso.json("recommend", path, "--items", items, "--rate", "E=mc2=5")["items"]
    assert (item["item"], item["title"]) == ("2", "Us")


def test_scores_stand_beside_the_most_rated(whyso, write):
    test = write("user,item,rating\nKalid,b3,5\n")
    assert whyso.json("recommend", "four-readers", "--test", test)["test"]["ndcg"] == 1
    shown = whyso("recommend", "book-club", "--holdout", "0.2", "--compare")
    assert all(name in shown for name in ("auto", "weighted", "nearest", "average", "most rated"))


def test_names_never_reach_the_terminal_as_controls(whyso, write):
    path = write("user,item,rating\n[/]a,x,5\n\x1b[2Jb,x,5\n\x1b[2Jb,\x1b[31my,5\n")
    shown = whyso("recommend", path, "--user", "[/]a", "--why", "--method", "weighted")
    assert "\x1b" not in shown
    assert "For [/]a" in shown


@pytest.mark.parametrize(
    "arguments, message",
    [
        (["--user", "Adda"], "did you mean 'Ada'"),
        (["--rate", "Hobbit=5"], "did you mean 'The Hobbit'"),
        (["--rate", "Dune"], "ITEM=VALUE"),
        (["--rate", "Dune=9"], "off the scale -5..5"),
        (["--items", "nowhere.txt"], "no such file"),
        (["--test", "four-readers"], "no user has ratings to train on"),
    ],
)
def test_mistakes_name_their_cure(whyso, arguments, message):
    assert message in whyso.refusal("recommend", "book-club", *arguments)
