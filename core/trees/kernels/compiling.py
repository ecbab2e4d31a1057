"""Compiling the kernels with Numba, through a cache that can only ever cost time.

Numba trusts its cache, and would run damaged machine code. So once a kernel is cached, a *seal* records its
files' checksum, and files that do not match their seal are deleted before Numba sees them.
"""

import hashlib
import inspect
import shutil
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Any

from whyso.trees.kernels.layout import unowned

Kernel = Callable[..., Any]
MODULES = (
    "layout",
    "encode",
    "scan",
    "score",
    "search",
    "divide",
    "grow",
    "prune",
    "held_out",
    "pessimistic",
)
HERE = Path(__file__).parent
INSTALLED = HERE / "__pycache__"
OPTIONS = {"error_model": "numpy", "no_cfunc_wrapper": True}

_loaded: dict[Kernel, Kernel] = {}
_loading = threading.RLock()


def run(kernel: Kernel, arguments: Sequence[Any]) -> Any:
    if kernel not in _loaded:
        with _loading:
            if kernel not in _loaded:
                _loaded[kernel] = _load(kernel, arguments)
    return _loaded[kernel](*arguments)


def is_loaded(kernel: Kernel) -> bool:
    return kernel in _loaded


def cache_folder(kernel: Kernel) -> Path | None:
    """The first of Numba's that can be written, if any can."""
    with _loading, suppress(RuntimeError, AttributeError):  # no folder, or compiling is switched off
        return Path(_jit(kernel, cache=True).stats.cache_path)
    return None


def is_cached(kernel: Kernel) -> bool:
    with suppress(OSError):
        return (folder := cache_folder(kernel)) is not None and _has_cache(kernel, folder)
    return False


def is_possible() -> bool:
    with _loading:
        return not _numba().config.DISABLE_JIT


def _load(kernel: Kernel, arguments: Sequence[Any]) -> Kernel:
    signature, compiled = tuple(map(_numba().typeof, arguments)), None
    with suppress(Exception):  # no folder can hold the cache, the disk is full, or another process is at it
        compiled = _jit(kernel, cache=True)
        folder = Path(compiled.stats.cache_path)
        if not _has_cache(kernel, folder):
            for path in _files(kernel, folder):
                path.unlink()
        compiled.compile(signature)
        if compiled.stats.cache_misses:
            _seal(kernel, folder).write_bytes(_checksum(kernel, folder))
    return compiled if compiled and compiled.signatures else _jit(kernel, cache=False)  # type: ignore[no-any-return]


def _jit(kernel: Kernel, cache: bool) -> Any:
    kernel.__qualname__ = _name(kernel)
    return _numba().njit(kernel, nogil=True, cache=cache, **OPTIONS)


def _name(kernel: Kernel) -> str:
    """Numba notices changes only in a kernel's own file, so its name in the cache stands for all files."""
    return f"{kernel.__name__}_{_stamp()}"


@cache
def _stamp() -> str:
    sources = b"".join((HERE / f"{name}.py").read_bytes() for name in (*MODULES, "compiling"))
    return hashlib.sha256(sources + sys.version.encode()).hexdigest()[:12]


def _has_cache(kernel: Kernel, folder: Path) -> bool:
    """Numba passes over a read-only install's kernels, so they are copied into the user's own cache."""
    if not _is_sealed(kernel, folder) and _is_sealed(kernel, INSTALLED):
        for path in (*_files(kernel, INSTALLED), _seal(kernel, INSTALLED)):
            shutil.copyfile(path, folder / path.name)
    return _is_sealed(kernel, folder)


def _is_sealed(kernel: Kernel, folder: Path) -> bool:
    return _seal(kernel, folder).exists() and _seal(kernel, folder).read_bytes() == _checksum(kernel, folder)


def _seal(kernel: Kernel, folder: Path) -> Path:
    return folder / f"{_name(kernel)}.sha256"


def _files(kernel: Kernel, folder: Path) -> list[Path]:
    return sorted(folder.glob(f"*.{_name(kernel)}-*.nb[ic]"))


def _checksum(kernel: Kernel, folder: Path) -> bytes:
    return hashlib.sha256(b"".join(path.read_bytes() for path in _files(kernel, folder))).digest()


def _functions() -> Iterator[Kernel]:
    for module in (import_module(f"{__package__}.{name}") for name in MODULES):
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
        register_jitable(forceinline=True, **OPTIONS)(function)

    # Counting references to every array, at every call in the inner loops, would cost a fifth of the time.
    def disowned(context: Any, builder: Any, kind: Any, value: Any) -> Any:
        if isinstance(kind, types.Array):
            owner = context.data_model_manager[kind].get_field_position("meminfo")
            return builder.insert_value(value, value.type.elements[owner](None), owner)
        parts = [(part, builder.extract_value(value, i)) for i, part in enumerate(kind)]
        return context.make_tuple(builder, kind, [disowned(context, builder, *each) for each in parts])

    type_callable(unowned)(lambda context: lambda value: value)
    lower_builtin(unowned, types.Any)(
        lambda context, builder, signature, values: disowned(context, builder, *signature.args, *values)
    )
    return numba
