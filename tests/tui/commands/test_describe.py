def test_a_split_shows_each_parts_rows_and_values(whyso):
    parts = whyso.json("describe", "weather-numeric", "--split", "outlook")["parts"]
    assert sorted(len(part["indices"]) for part in parts) == [4, 5, 5]
    assert all("outlook" not in [column["name"] for column in part["columns"]] for part in parts)
    assert "humidity <= 80: 7 rows" in whyso("describe", "weather-numeric", "--split", "humidity<=80")


def test_dates_are_iso_text_and_can_select_rows(whyso, write):
    path = write("day,y\n13/01/2026,p\n20/02/2026,q\n")
    assert whyso.json("describe", path, "--where", "day>2026-02-01")["head"] == [["2026-02-20", "q"]]


def test_files_are_stacked_by_name_and_labelled(whyso, write):
    first, second = write("a,b\n1,x\n", "1.csv"), write("B,a\ny,2\n", "2.csv")
    assert whyso.json("describe", f"p={first}", f"q={second}")["head"] == [[1, "x", "p"], [2, "y", "q"]]


def test_a_target_of_many_whole_numbers_is_predicted_as_numbers(whyso, write):
    path = write("x,y\n" + "".join(f"{i % 3},{i % 30}\n" for i in range(60)))
    status, out, _ = whyso.call("gains", path)
    assert status == 0
    assert "mean 14.5" in out
    assert whyso.json("describe", path, "--nominal", "y")["target"] == "y"
