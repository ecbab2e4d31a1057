"""Times each side of a comparison in a process of its own, so that peak memory is that side's alone."""

import multiprocessing
import os
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

WHYSO = [str(Path(sys.executable).with_name("whyso"))]
LONG_SECONDS = 20  # a side that takes longer is timed once


class Skip(Exception):
    """A peer or a data file is not here."""


@dataclass(frozen=True)
class Inputs:
    scratch: Path  # for generated files, shared by all sides
    real: Path | None

    def find(self, pattern):
        """A file of real data, anywhere under the folder that `--data` names."""
        found = sorted(self.real.rglob(pattern)) if self.real else []
        if not found:
            raise Skip(f"needs {pattern} under --data")
        return found[0]

    def generated(self, name, make):
        """A scratch file, which `make(path)` writes the first time."""
        path = self.scratch / name
        if not path.exists():
            make(path)
        return path


# Prepares, and returns the work to time, which returns something small that shows what it did.
Side = Callable[[Inputs], Callable[[], Any]]


@dataclass(frozen=True)
class Case:
    work: str
    peer_name: str
    target: float  # how many times faster than the peer
    ours: Side
    peer: Side
    same: Callable[[Any, Any], bool]  # whether the two results show the same work
    prepare: Callable[[Inputs], Any] | None = None  # makes files, so that neither side pays for it


@dataclass(frozen=True)
class Timing:
    seconds: float
    megabytes: float
    result: Any


def output_of(*command):
    return subprocess.run([str(word) for word in command], check=True, capture_output=True, text=True).stdout


def measure(side, inputs, repeats):
    return _in_child(_measure, side, inputs, repeats)


def _in_child(*call):
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(*call).result()


def prepare(case, inputs):
    """In a child, because a process inherits its parent's peak memory."""
    if case.prepare:
        _in_child(_quietly, case.prepare, inputs)


def _quietly(make, inputs):
    with suppress(Skip, ImportError):  # the sides report these
        make(inputs)


def _measure(side, inputs, repeats):
    os.environ["XDG_STATE_HOME"] = tempfile.mkdtemp(dir=inputs.scratch)
    try:
        work = side(inputs)
    except ImportError as error:
        raise Skip(f"needs {error.name}: pip install -e '.[peers]'") from None
    times = []
    for _ in range(repeats + 1):
        start = time.perf_counter()
        result = work()
        times.append(time.perf_counter() - start)
        if len(times) > 1 and times[-1] > LONG_SECONDS:
            break
    # The first run only warms caches up.
    peak = max(resource.getrusage(who).ru_maxrss for who in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))
    return Timing(statistics.median(times[1:]), peak / (1e6 if sys.platform == "darwin" else 1e3), result)
