"""The kernel cache may only ever cost time. Each case runs one small kernel in a new process."""

import os
import subprocess
import sys

import pytest

from whyso.progress import Progress
from whyso.trees.kernels import compiling, engine

SCRIPT = """
import pathlib
import numpy as np
from whyso.trees.kernels import compiling, encode, engine
compiling.INSTALLED = pathlib.Path("no such folder")  # whatever other runs have cached there
{before}
was_cached, ranks = compiling.is_cached(encode.rank_values), np.zeros(2, np.uint8)
engine.COMPILED(encode.rank_values, np.array([7.0, 3.0]), np.array([3.0, 7.0, np.inf]), ranks)
print(ranks.tolist(), was_cached)
"""
FULL_DISK = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (0, 0))"
NO_FOLDER = (
    "import tempfile; tempfile.TemporaryFile = lambda **_: open('/', 'w')"  # how Numba tries each folder
)


def run(script, **variables):
    done = subprocess.run(
        [sys.executable, "-c", script], env=os.environ | variables, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    return done.stdout.strip()


def test_a_damaged_cache_is_made_again(tmp_path):
    def rank():
        return run(SCRIPT.format(before=""), NUMBA_CACHE_DIR=str(tmp_path))

    assert [rank(), rank()] == ["[1, 0] False", "[1, 0] True"]
    (code,), (index,) = tmp_path.rglob("*.nbc"), tmp_path.rglob("*.nbi")
    whole = code.read_bytes()
    code.write_bytes(whole[:200] + bytes(2000) + whole[2200:])  # it still unpickles
    assert rank() == "[1, 0] False"
    index.write_bytes(b"")
    assert [rank(), rank()] == ["[1, 0] False", "[1, 0] True"]


def test_a_new_user_gets_the_kernels_that_an_install_came_with(tmp_path):
    run(SCRIPT.format(before=""), NUMBA_CACHE_DIR=str(tmp_path / "install"))
    (code,) = tmp_path.rglob("*.nbc")
    script = SCRIPT.format(before=f"compiling.INSTALLED = pathlib.Path({str(code.parent)!r})")
    assert run(script, NUMBA_CACHE_DIR=str(tmp_path / "ada")) == "[1, 0] True"
    code.write_bytes(b"damaged")
    assert run(script, NUMBA_CACHE_DIR=str(tmp_path / "bob")) == "[1, 0] False"


@pytest.mark.parametrize("before", [FULL_DISK, NO_FOLDER], ids=["full disk", "no folder"])
def test_a_cache_that_cannot_be_written_is_done_without(before, tmp_path):
    assert run(SCRIPT.format(before=before), NUMBA_CACHE_DIR=str(tmp_path)) == "[1, 0] False"


def test_with_compiling_switched_off_a_large_tree_still_grows():
    arguments = ["tree", "flats", "--max-leaves", "2", "--max-depth", "1"]
    script = f"import whyso.tui.commands.main as m; m.run({arguments})"
    assert "2 leaves" in run(script, NUMBA_DISABLE_JIT="1")


def test_a_slow_kernel_is_compiled_in_another_process(tmp_path):
    before = "compiling.SLOW_TO_COMPILE.add(encode.rank_values)"
    script = (
        SCRIPT.format(before=before) + "print(len(compiling._loaded[encode.rank_values].stats.cache_misses))"
    )
    assert run(script, NUMBA_CACHE_DIR=str(tmp_path)).splitlines() == ["[1, 0] False", "0"]


def test_plain_python_stands_in_while_a_kernel_is_compiled_for_the_next_process(tmp_path):
    before = "compiling.SLOW_TO_COMPILE.add(encode.rank_values); import threading"
    script = SCRIPT.format(before=before).replace("COMPILED", "STAND_IN")
    script += "print(compiling.is_loaded(encode.rank_values)); threading.enumerate()[-1].join()"
    assert run(script, NUMBA_CACHE_DIR=str(tmp_path)).splitlines() == ["[1, 0] False", "False"]
    assert run(SCRIPT.format(before=""), NUMBA_CACHE_DIR=str(tmp_path)) == "[1, 0] True"


@pytest.mark.parametrize(
    ("cells", "folder", "chosen"),
    [
        (100_000, "a", "INTERPRETED"),
        (420_000, "a", "STAND_IN"),
        (420_000, None, "INTERPRETED"),
        (5e6, "a", "COMPILED"),
    ],
)
def test_a_new_install_waits_for_the_compiler_only_if_that_is_quicker(cells, folder, chosen, monkeypatch):
    monkeypatch.setattr(compiling, "is_loaded", lambda kernel: False)
    monkeypatch.setattr(compiling, "is_cached", lambda kernel: False)
    monkeypatch.setattr(compiling, "cache_folder", lambda kernel: folder)
    monkeypatch.setattr(engine, "_compiling", False)
    assert engine.engine_for(cells, Progress()) is getattr(engine, chosen)
