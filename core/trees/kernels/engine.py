"""Runs the kernels as plain Python or compiled. Both give the same tree."""

import threading
from collections.abc import Callable
from types import SimpleNamespace
from typing import Any, ParamSpec, TypeVar

import numpy as np

from whyso.progress import Progress
from whyso.trees.kernels import compiling
from whyso.trees.kernels.encode import rank_values
from whyso.trees.kernels.grow import grow

P = ParamSpec("P")
R = TypeVar("R")

LOADING_CELLS = 45_000  # plain Python grows trees on so many in the time that loading cached kernels takes
SLOW_CELLS = 120_000  # on more it takes seconds, so the kernels are worth compiling
COMPILING_CELLS = 1_200_000  # on more it takes longer than compiling them does
MEANWHILE = "Growing slowly while the tree kernels compile in the background; this happens once"
COMPILING = "Compiling the tree kernels; this happens once"
UNCACHED = "Compiling the tree kernels; set NUMBA_CACHE_DIR to a folder that can keep them"


class Engine:
    """`engine(kernel, ...)` runs a kernel as plain Python."""

    compiled = False

    def __call__(self, kernel: Callable[P, R], *arguments: P.args, **named: P.kwargs) -> R:
        return kernel(*map(viewed, arguments), **named)


class CompiledEngine(Engine):
    compiled = True

    def __call__(self, kernel: Callable[P, R], *arguments: P.args, **named: P.kwargs) -> R:
        result: R = compiling.run(kernel, arguments)
        return result


class StandInEngine(Engine):
    """Plain Python, while the slow kernels are compiled for later jobs."""

    def __call__(self, kernel: Callable[P, R], *arguments: P.args, **named: P.kwargs) -> R:
        if kernel in compiling.SLOW_TO_COMPILE:
            compiling.compile_in_background(kernel, arguments)
        return super().__call__(kernel, *arguments, **named)


INTERPRETED, COMPILED, STAND_IN = Engine(), CompiledEngine(), StandInEngine()
_interpreted_cells = 0.0
_compiling = False  # a job is compiling the kernels, and small ones must not queue behind it


def viewed(value: Any) -> Any:
    """Indexing a memoryview gives Python's own numbers, which are several times quicker than NumPy's."""
    if isinstance(value, tuple):
        return value._make(map(viewed, value))  # type: ignore[attr-defined]
    if not isinstance(value, np.ndarray):
        return value
    if value.dtype.names:
        return SimpleNamespace(**{name: value[name].data for name in value.dtype.names})
    return value.data if value.ndim == 1 else [row.data for row in value]


def engine_for(cells: float, progress: Progress) -> Engine:
    """`cells` is rows x attributes, over all the trees that a job will grow.

    Many small jobs add up, so that a loop over small tables soon runs compiled too.
    """
    global _interpreted_cells, _compiling
    if compiling.is_loaded(grow):
        return COMPILED
    _interpreted_cells += cells
    if _interpreted_cells <= LOADING_CELLS or (cells <= LOADING_CELLS and _compiling):
        return INTERPRETED
    if not compiling.is_possible() or (cells <= SLOW_CELLS and must_compile()):
        return INTERPRETED
    if not must_compile():
        return COMPILED
    cacheable = compiling.cache_folder(grow) is not None
    if cells <= COMPILING_CELLS and not cacheable:
        return INTERPRETED
    if cells <= COMPILING_CELLS:
        progress.announce(MEANWHILE)
        return STAND_IN
    progress.announce(COMPILING if cacheable else UNCACHED)
    _compiling = True
    return COMPILED


def must_compile() -> bool:
    """Whether compiled kernels would take seconds to get."""
    return not (compiling.is_loaded(grow) or compiling.is_cached(grow))


def warm_up() -> None:
    """Start loading Numba while a large file is read, which leaves the interpreter mostly idle."""

    def load() -> None:
        if compiling.is_possible():
            COMPILED(rank_values, np.zeros(1), np.zeros(1), np.zeros(1, np.uint8))

    threading.Thread(target=load, daemon=True).start()
