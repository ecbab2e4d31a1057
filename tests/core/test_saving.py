"""The rule for writing files, and what a write leaves behind."""

import errno
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

from whyso.errors import UserError
from whyso.saving import WouldReplace, save_file

MODEL = '{\n"format": "whyso tree", "version": 2}'


@pytest.mark.parametrize(
    ("old", "new", "replaced"),
    [
        (MODEL + " ", MODEL, True),
        ("", "a report", True),
        (MODEL, "a report", False),
        ("a report", "another", False),
        ('[{"x": 1}]', MODEL, False),
        ('{"note": "whyso tree"}', MODEL, False),
    ],
)
def test_only_a_model_is_replaced_unasked_and_only_by_a_model(write, old, new, replaced):
    path = write(old, "file.json")
    if not replaced:
        with pytest.raises(WouldReplace):
            save_file(path, new)
        assert path.read_text() == old
    save_file(path, new, agreed=not replaced)
    assert path.read_text() == new


def test_a_read_only_file_stays_even_for_root(write):
    (path := write(MODEL + " ", "model.json")).chmod(0o444)
    with pytest.raises(UserError, match="read-only"):
        save_file(path, MODEL, agreed=True)
    assert path.read_text() == MODEL + " "


@pytest.mark.parametrize(
    ("name", "cause"), [(".", "is a folder"), ("no/such.json", "no folder"), ("x" * 300, "too long")]
)
def test_a_bad_destination_is_named(tmp_path, name, cause):
    with pytest.raises(UserError, match=cause):
        save_file(tmp_path / name, MODEL)


def test_links_and_permissions_survive(write, tmp_path):
    (path := write(MODEL + " ", "model.json")).chmod(0o640)
    (tmp_path / "soft").symlink_to(path)
    save_file(tmp_path / "soft", MODEL)
    assert (path.read_text(), path.stat().st_mode & 0o777) == (MODEL, 0o640)


def test_a_file_that_is_a_mount_point_is_written_in_place(write, monkeypatch):
    path, rename = write(MODEL + "   ", "model.json"), Path.replace

    def busy(draft, target):
        if target == path:
            raise OSError(errno.EBUSY, "Device or resource busy")
        return rename(draft, target)

    monkeypatch.setattr(Path, "replace", busy)
    save_file(path, MODEL)
    assert [each.read_text() for each in path.parent.iterdir()] == [MODEL]


@pytest.mark.parametrize("unnamed_files", [True, False])
def test_a_stream_that_fails_leaves_nothing(tmp_path, monkeypatch, unnamed_files):
    def pieces():
        yield b"half"
        raise OSError(errno.ENOSPC, "No space left on device")

    if not unnamed_files:
        monkeypatch.delattr(os, "O_TMPFILE", raising=False)
    with pytest.raises(UserError, match=r"out\.csv: cannot be written: No space"):
        save_file(tmp_path / "out.csv", pieces())
    save_file(tmp_path / "whole.csv", iter([b"a", b"b"]))
    assert [each.read_text() for each in tmp_path.iterdir()] == ["ab"]


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere a later save removes the draft")
def test_a_killed_save_leaves_nothing(tmp_path):
    script = "import os, pathlib, whyso.saving as s; os.fsync = lambda _: os.kill(os.getpid(), 9);"
    script += "s.save_file(pathlib.Path('out.txt'), 'text')"
    assert subprocess.run([sys.executable, "-c", script], cwd=tmp_path).returncode == -signal.SIGKILL
    assert not any(tmp_path.iterdir())


def test_old_drafts_are_removed_and_nothing_else(tmp_path):
    (tmp_path / ".whyso-a1b2c3d4").mkdir()
    old = [".whyso-a1b2c3d4/draft", ".whyso-a1b2c3d4", ".whyso-0123456789abcdef", ".whyso-notes"]
    for name in old:
        (tmp_path / name).touch()
        os.utime(tmp_path / name, (time.time() - 3600,) * 2)
    (tmp_path / ".whyso-fedcba9876543210").touch()
    save_file(tmp_path / "out.txt", "text")
    assert sorted(each.name for each in tmp_path.iterdir()) == [
        ".whyso-fedcba9876543210",
        ".whyso-notes",
        "out.txt",
    ]
