"""Runs the kernels as plain Python or compiled. Both give the same tree."""

import hashlib
import inspect
import threading
from collections.abc import Callable
from functools import cache, partial
from itertools import starmap
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from whyso.progress import Progress
from whyso.trees.kernels import divide, layout, scan, score, search

# About this many cells of a table take Python as long to grow a tree on as it takes to load Numba.
INTERPRETED_CELLS = 40_000
COMPILING = "Compiling the tree kernels; this happens once"
_loading = threading.Lock()


class Engine(NamedTuple):
    rank_values: Callable[..., None]
    search: Callable[..., None]
    divide: Callable[..., tuple[int, int]]
    count_classes: Callable[..., None]
    regroup: Callable[..., None]
    compiled: bool = False


KERNELS = (scan.rank_values, search.search, divide.divide, divide.count_classes, divide.regroup)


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
        engine = _jitted()
    if not _is_ready(engine):
        progress.announce(COMPILING)
    return engine


def warm_up() -> None:
    """Start loading Numba while a large file is read, which leaves the interpreter mostly idle."""

    def load() -> None:
        compiled(Progress()).rank_values(np.zeros(1), np.zeros(1), np.zeros(1, np.uint8))

    threading.Thread(target=load, daemon=True).start()


def _is_ready(engine: Engine) -> bool:
    """Whether the kernels are compiled, in this process or in Numba's cache."""
    last: Any = engine.divide
    folder = last.stats.cache_path
    return bool(last.signatures or (folder and any(Path(folder).glob(f"*{last.__qualname__}*.nbc"))))


@cache
def _jitted() -> Engine:
    import numba
    from numba.extending import register_jitable

    modules = scan, score, search, divide
    for module in modules:
        for _, function in inspect.getmembers(module, inspect.isfunction):
            if function.__module__ == module.__name__ and function not in KERNELS:
                register_jitable(forceinline=True, error_model="numpy")(function)
    # Numba notices changes only in a kernel's own file, so each is cached under a name that stands for all.
    stamp = hashlib.sha256("".join(map(inspect.getsource, (layout, *modules))).encode()).hexdigest()[:12]
    for kernel in KERNELS:
        kernel.__qualname__ = f"{kernel.__name__}_{stamp}"
    jit = partial(numba.njit, nogil=True, error_model="numpy")
    try:
        return Engine._make([*(jit(kernel, cache=True) for kernel in KERNELS), True])
    except RuntimeError:  # no folder can hold the cache
        return Engine._make([*map(jit, KERNELS), True])
