"""Compiling the kernels with Numba, or loading them from its cache."""

import hashlib
import inspect
import os
import pickle
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Any

from whyso.locks import locked
from whyso.trees.kernels.cache import CachedKernel
from whyso.trees.kernels.cuts import sweep_numbers, sweep_two_classes
from whyso.trees.kernels.divide import partition_in_two
from whyso.trees.kernels.grow import grow
from whyso.trees.kernels.layout import unowned

Kernel = Callable[..., Any]
Signature = tuple[Any, ...]

HERE = Path(__file__).parent
# Numba passes over the cache of a read-only install, so its kernels are copied into the user's own.
INSTALLED = HERE / "__pycache__"
NOT_KERNELS = {"__init__", "cache", "compiling", "engine"}
OPTIONS = {"error_model": "numpy", "no_cfunc_wrapper": True}
NOT_INLINED = {sweep_numbers, sweep_two_classes, partition_in_two}  # or their loops run short of registers
SLOW_TO_COMPILE: set[Kernel] = {grow}
PATIENCE = 60  # seconds with another process that is compiling, which may have been suspended
CHILD_SCRIPT = f"""
import gc, pickle, pkgutil, sys
gc.disable()
sys.path[:] = pickle.load(sys.stdin.buffer)
from {__name__} import compile_in_turn
name, signature = pickle.load(sys.stdin.buffer)
compile_in_turn(pkgutil.resolve_name(name), signature)
"""

_loaded: dict[Kernel, Kernel] = {}
_started: set[Kernel] = set()
_loading = threading.RLock()


def run(kernel: Kernel, arguments: Sequence[Any]) -> Any:
    if kernel not in _loaded:
        with _loading:
            if kernel not in _loaded:
                _loaded[kernel] = _load(kernel, _signature(arguments))
    return _loaded[kernel](*arguments)


def compile_in_background(kernel: Kernel, arguments: Sequence[Any]) -> None:
    """Into the cache, for later jobs. It goes on if this process ends first."""
    with _loading:
        if kernel in _started:
            return
        _started.add(kernel)
    threading.Thread(target=_compile_in_child, args=(kernel, _signature(arguments)), daemon=True).start()


def is_loaded(kernel: Kernel) -> bool:
    return kernel in _loaded


def cache_folder(kernel: Kernel) -> Path | None:
    """The first of Numba's that can be written, if any can."""
    with _loading, suppress(RuntimeError, AttributeError):  # no folder, or compiling is switched off
        return Path(_jit(kernel, cache=True).stats.cache_path)
    return None


def is_cached(kernel: Kernel) -> bool:
    folder = cache_folder(kernel)
    with suppress(OSError):
        return folder is not None and CachedKernel(_name(kernel), folder).borrow_from(INSTALLED)
    return False


def is_possible() -> bool:
    with _loading:
        return not _numba().config.DISABLE_JIT


def compile_cached(kernel: Kernel, signature: Signature) -> Kernel | None:
    """From the cache if it is sound, and else into it. `None` if that failed before there was a kernel."""
    compiled = None
    with suppress(Exception):  # no folder can hold the cache, the disk is full, or another process is at it
        compiled = _jit(kernel, cache=True)
        cached = CachedKernel(_name(kernel), Path(compiled.stats.cache_path))
        if not cached.borrow_from(INSTALLED):
            cached.delete()
        compiled.compile(signature)
        if compiled.stats.cache_misses:
            cached.seal()
    return compiled if compiled and compiled.signatures else None


def compile_in_turn(kernel: Kernel, signature: Signature) -> None:
    """If another process is compiling into the same cache, wait and take its result."""
    deadline = time.monotonic() + PATIENCE

    def wait() -> None:
        if time.monotonic() > deadline:
            raise TimeoutError
        time.sleep(0.1)

    if folder := cache_folder(kernel):
        with locked(folder, os.O_RDONLY, wait):
            compile_cached(kernel, signature)


def _signature(arguments: Sequence[Any]) -> Signature:
    return tuple(map(_numba().typeof, arguments))


def _load(kernel: Kernel, signature: Signature) -> Kernel:
    if kernel in SLOW_TO_COMPILE and not is_cached(kernel) and cache_folder(kernel):
        _compile_in_child(kernel, signature)
    return compile_cached(kernel, signature) or _jit(kernel, cache=False)


def _compile_in_child(kernel: Kernel, signature: Signature) -> None:
    """Put it in the cache. Compiling it here would keep the GIL from other threads for seconds on end."""
    request = pickle.dumps(sys.path) + pickle.dumps((f"{kernel.__module__}:{kernel.__name__}", signature))
    if Path(sys.executable or "").name.startswith("python"):  # else Python is embedded in another program
        with suppress(OSError):
            subprocess.run([sys.executable, "-P", "-c", CHILD_SCRIPT], input=request, capture_output=True)


def _jit(kernel: Kernel, cache: bool) -> Any:
    kernel.__qualname__ = _name(kernel)
    return _numba().njit(kernel, nogil=True, cache=cache, **OPTIONS)


def _name(kernel: Kernel) -> str:
    """Numba notices changes only in a kernel's own file, so its name in the cache stands for all files."""
    return f"{kernel.__name__}_{_stamp()}"


@cache
def _stamp() -> str:
    sources = b"".join(path.read_bytes() for path in [Path(__file__), *_sources()])
    return hashlib.sha256(sources + sys.version.encode()).hexdigest()[:12]


def _sources() -> list[Path]:
    return sorted(path for path in HERE.glob("*.py") if path.stem not in NOT_KERNELS)


def _functions() -> Iterator[Kernel]:
    for path in _sources():
        module = import_module(f"{__package__}.{path.stem}")
        for _, function in inspect.getmembers(module, inspect.isfunction):
            if function.__module__ == module.__name__ and function is not unowned:
                yield function


@cache
def _numba() -> Any:
    """Numba, taught the kernels' functions."""
    import numba
    from numba import types
    from numba.extending import lower_builtin, register_jitable, type_callable

    for function in _functions():
        register_jitable(forceinline=function not in NOT_INLINED, **OPTIONS)(function)

    def without_owners(context: Any, builder: Any, kind: Any, value: Any) -> Any:
        """An array, or a tuple with arrays in it, whose `meminfo` pointers are null."""
        if isinstance(kind, types.Array):
            owner = context.data_model_manager[kind].get_field_position("meminfo")
            return builder.insert_value(value, value.type.elements[owner](None), owner)
        if not isinstance(kind, types.BaseTuple):
            return value
        parts = [
            without_owners(context, builder, part, builder.extract_value(value, i))
            for i, part in enumerate(kind)
        ]
        return context.make_tuple(builder, kind, parts)

    # Counting references to every array, at every call in the inner loops, would cost a fifth of the time.
    type_callable(unowned)(lambda context: lambda value: value)
    lower_builtin(unowned, types.Any)(
        lambda context, builder, signature, values: without_owners(context, builder, *signature.args, *values)
    )
    return numba
