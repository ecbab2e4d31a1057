"""The small modules that every lab shares."""

import os
import threading

import numpy as np
import pytest
from sklearn.metrics import ndcg_score

from whyso.errors import UserError, find_name, listing, plural
from whyso.evaluation.measures import Score, ndcg, wilson
from whyso.evaluation.splits import SplitPlan
from whyso.options import Options
from whyso.progress import Cancelled, Progress, in_parallel
from whyso.reading.request import Request
from whyso.reading.samples import default_sample, find_sample, samples
from whyso.reading.sources import find_sources, split_label
from whyso.tui.views.flags import as_arguments, command_line


def test_names_are_found_in_any_case_or_suggested():
    assert (find_name("column", " SKY", ["a", "sky"]), find_name("column", "A", ["a", "A"])) == (1, 1)
    with pytest.raises(UserError, match="no column 'outlok'; did you mean 'outlook'"):
        find_name("column", "outlok", ["outlook"])
    assert (listing("abc", 2), plural(1, "row"), plural(1200, "row")) == (
        "'a', 'b' and 1 more",
        "1 row",
        "1,200 rows",
    )


def test_options_become_a_command_line():
    options = Options().changed({"header": False, "ignore": ["a", "b"], "exact_case": True})
    assert as_arguments(options.given()) == ["--no-header", "--exact-case", "--ignore", "a", "--ignore", "b"]
    request = Request.of(["my file.csv"], Options(target="x>1"))
    assert (
        command_line(request, "tree", max_depth=2) == "whyso tree 'my file.csv' --target 'x>1' --max-depth 2"
    )


def test_a_saved_request_holds_from_any_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    saved = Request.from_json(Request.of(["yes=a.csv"], Options(missing=("-",)), seed=0).to_json())
    assert saved == Request((f"yes={tmp_path}/a.csv",), Options(missing=("-",)), (), {"seed": 0})


def test_samples_have_their_files_and_a_real_file_comes_first(write, tmp_path, monkeypatch):
    assert default_sample("tree").name == "weather-numeric"
    assert all(
        source.size() for name, each in samples().items() if not each.maker for source in find_sources([name])
    )
    monkeypatch.chdir(tmp_path)
    write("a", "vegetables"), write("a", "k=v")
    assert find_sample("vegetables") is None
    assert (split_label("k=v"), split_label("k=w")) == ((None, "k=v"), ("k", "w"))


def test_sources_name_what_is_wrong(write, tmp_path):
    write("a", "table.csv")
    for name, cause in [("tabel.csv", "did you mean"), ("", "is a folder")]:
        with pytest.raises(UserError, match=cause):
            find_sources([str(tmp_path / name)])[0].read()


def test_a_pipe_can_be_read_again(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    threading.Thread(target=pipe.write_bytes, args=[b"a,b"], daemon=True).start()
    assert [find_sources([str(pipe)])[0].read() for _ in range(2)] == [b"a,b"] * 2


def test_folds_and_holdouts_are_stratified_and_seeded():
    classes = np.array([0] * 80 + [1] * 20)
    folds = SplitPlan(cv=5).test_masks(classes)
    assert [np.bincount(classes[fold]).tolist() for fold in folds] == [[16, 4]] * 5
    assert np.sum(folds, axis=0).tolist() == [1] * 100
    assert np.bincount(classes[SplitPlan(0.25).test_masks(classes)[0]]).tolist() == [20, 5]
    assert np.array_equal(folds, SplitPlan(cv=5).test_masks(classes))
    assert not np.array_equal(folds, SplitPlan(cv=5, seed=2).test_masks(classes))
    with pytest.raises(UserError):
        SplitPlan(cv=101).test_masks(classes)


def test_ndcg_is_scikit_learns():
    hits = np.array([0, 1, 0, 1, 1])
    assert ndcg(hits[:4], 3, 4) == pytest.approx(ndcg_score([hits], [[5, 4, 3, 2, 1]], k=4))


def test_scores():
    score = Score.of(np.array([0, 0, 0, 1]), np.array([0, 0, 1, 1]), ["no", "yes"])
    assert (score.accuracy, score.baseline, score.positive, score.classes[1].precision) == (
        0.75,
        0.75,
        1,
        0.5,
    )
    assert wilson(9, 10) == pytest.approx((0.5958, 0.9821), abs=1e-4)


def test_progress_cancels_and_parallel_work_keeps_its_order():
    progress = Progress()
    progress.report("Reading", 0.5)
    assert str(progress) == "Reading 50%"
    progress.cancel()
    with pytest.raises(Cancelled):
        progress.check()
    assert list(in_parallel(abs, range(-50, 0))) == list(range(50, 0, -1))
