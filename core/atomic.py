"""Replacing a file whole or not at all, by renaming a draft over it."""

import os
import re
import secrets
import shutil
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from whyso.errors import UserError

DRAFT = re.compile(r"\.whyso-[0-9a-f]{16}")
ABANDONED_SECONDS = 600


@contextmanager
def writing_to(path: Path) -> Iterator[None]:
    """Turns a failure of the file system into a message that names the file."""
    try:
        yield
    except OSError as error:
        raise UserError(f"{path}: cannot be written: {error.strerror}") from None


def write_atomically(path: Path, data: bytes | Iterable[bytes], *, private: bool = False) -> None:
    """Replace a file whole or not at all. Its permissions, its group and symbolic links to it survive."""
    with writing_to(path):
        replace_file(path, [data] if isinstance(data, bytes) else data, private)


def replace_file(path: Path, pieces: Iterable[bytes], private: bool = False) -> None:
    """`write_atomically`, for a caller that needs the `OSError`."""
    if path.exists() and not path.is_file():  # a pipe or a device cannot be replaced
        with path.open("wb") as file:
            file.writelines(pieces)
        return
    target = Path(os.path.realpath(path))
    _remove_abandoned_drafts(target.parent)
    draft, inherits = target.with_name(f".whyso-{secrets.token_hex(8)}"), target.exists() and not private
    try:
        _write_draft(draft, pieces, 0o600 if private or inherits else 0o666)
        if inherits:
            _copy_access(target, draft)
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)


def _write_draft(draft: Path, pieces: Iterable[bytes], mode: int) -> None:
    """On Linux the draft has no name until it is whole, so a killed process leaves nothing behind."""
    unnamed = None
    if hasattr(os, "O_TMPFILE") and Path("/proc/self/fd").is_dir():
        with suppress(OSError):  # NFS has no such files
            unnamed = os.open(draft.parent, os.O_TMPFILE | os.O_WRONLY, mode)
    descriptor = os.open(draft, os.O_CREAT | os.O_EXCL | os.O_WRONLY, mode) if unnamed is None else unnamed
    with os.fdopen(descriptor, "wb") as file:
        file.writelines(pieces)
        file.flush()
        os.fsync(descriptor)
        if unnamed is not None:  # Python follows the link only if given a `dir_fd`, which the path overrides
            os.link(f"/proc/self/fd/{unnamed}", draft, src_dir_fd=unnamed)


def _remove_abandoned_drafts(folder: Path) -> None:
    """Those of killed processes. whyso 0.1 put each in a folder of its own."""
    for each in folder.glob(".whyso-*"):
        with suppress(OSError):
            if time.time() - each.stat().st_mtime < ABANDONED_SECONDS:
                continue
            if DRAFT.fullmatch(each.name):
                each.unlink()
            elif [inside.name for inside in each.iterdir()] == ["draft"]:
                shutil.rmtree(each)


def _copy_access(original: Path, draft: Path) -> None:
    status = original.stat()
    for owner in (-1, status.st_uid):  # members may hand a file to their group; only root to another owner
        with suppress(PermissionError):
            os.chown(draft, owner, status.st_gid)
    shutil.copystat(original, draft)
    os.utime(draft)
