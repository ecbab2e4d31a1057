"""Runs the kernels as plain Python or compiled. Both give the same tree."""

import hashlib
import inspect
import threading
from collections.abc import Callable
from functools import cache
from itertools import starmap
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import platformdirs

from whyso.arrays import Array
from whyso.progress import Progress
from whyso.trees.kernels import divide, scan, score, search

# About this many cells of a table take Python as long to grow a tree on as it takes to load Numba.
INTERPRETED_CELLS = 40_000
COMPILING = "Compiling the tree kernels; this happens once"
_loading = threading.Lock()


class Engine(NamedTuple):
    rank_values: Callable[..., None]
    search: Callable[..., None]
    divide: Callable[..., tuple[int, int]]
    tally: Callable[..., None]
    regroup: Callable[..., None]
    compiled: bool = False


KERNELS = (scan.rank_values, search.search, divide.divide, divide.tally, divide.regroup)


def _viewed(value: Any) -> Any:
    """Indexing a memoryview gives Python's own numbers, which are several times quicker than NumPy's."""
    if isinstance(value, np.ndarray):
        return value.data if value.ndim == 1 else [row.data for row in value]
    return value._make(map(_viewed, value)) if isinstance(value, tuple) else value  # type: ignore[attr-defined]


def _interpreted(kernel: Callable[..., Any]) -> Callable[..., Any]:
    last: dict[int, tuple[Any, Any]] = {}  # most arguments are those of the call before

    def viewed(place: int, value: Any) -> Any:
        if (known := last.get(place)) is None or known[0] is not value:
            known = last[place] = value, _viewed(value)
        return known[1]

    return lambda *arguments: kernel(*starmap(viewed, enumerate(arguments)))


INTERPRETED = Engine(*map(_interpreted, KERNELS))  # type: ignore[arg-type]


def engine_for(cells: float, progress: Progress) -> Engine:
    """`cells` is rows x attributes, over all the trees that a job will grow."""
    if cells > INTERPRETED_CELLS:
        return compiled(progress)
    ready = _jitted.cache_info().currsize and _jitted().divide.signatures  # type: ignore[attr-defined]
    return _jitted() if ready else INTERPRETED


def compiled(progress: Progress) -> Engine:
    with _loading:
        if not _jitted.cache_info().currsize and not _is_cached():
            progress.announce(COMPILING)
        return _jitted()


def warm_up() -> None:
    """Start loading Numba while a large file is read, which leaves the interpreter mostly idle."""

    def load() -> None:
        with _loading:
            if _is_cached():
                _jitted().rank_values(np.zeros(1), np.zeros(1), np.zeros(1, np.uint8))

    threading.Thread(target=load, daemon=True).start()


def _is_cached() -> bool:
    return any(_cache_folder().rglob("divide.divide*.nbc"))


def _cache_folder() -> Path:
    """Numba notices changes only in a kernel's own file, so the folder is named for all of them."""
    files = sorted(Path(__file__).parent.glob("*.py"))
    stamp = hashlib.sha256(repr([(str(file), file.stat().st_mtime_ns) for file in files]).encode())
    return platformdirs.user_cache_path("whyso") / f"kernels-{stamp.hexdigest()[:16]}"


@cache
def _jitted() -> Engine:
    import numba
    from numba.core.caching import FunctionCache
    from numba.core.runtime import rtsys
    from numba.extending import register_jitable

    class QuickCache(FunctionCache):  # type: ignore[misc]
        """Numba's own readies the whole compiler before loading, where the runtime is enough.

        That saves a fifth of a second and 50 MB, and is why Numba's version is pinned.
        """

        def load_overload(self, signature: Any, context: Any) -> Any:
            rtsys.initialize(context)
            with self._guard_against_spurious_io_errors():
                return self._load_overload(signature, context)

    numba.config.CACHE_DIR = str(_cache_folder())
    # Without the runtime there is no reference counting, which would cost more than a small node's scan.
    options = {"_nrt": False, "error_model": "numpy"}
    for module in (scan, score, search, divide):
        for _, function in inspect.getmembers(module, inspect.isfunction):
            if function.__module__ == module.__name__ and function not in KERNELS:
                # Only with the runtime may a function return an array, even a view of its argument.
                gives_view = function.__annotations__["return"] is Array
                register_jitable(forceinline=True, **options | {"_nrt": gives_view})(function)
    kernels = [numba.njit(kernel, nogil=True, **options) for kernel in KERNELS]
    for kernel in kernels:
        kernel._cache = QuickCache(kernel.py_func)
    return Engine._make([*kernels, True])
