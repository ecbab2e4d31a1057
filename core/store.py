"""State that outlives the process, versioned and private to the user; and files that people share."""

import errno
import hashlib
import json
import os
import stat
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

import platformdirs

from whyso.atomic import replace_file, write_atomically, writing_to
from whyso.errors import UserError

T = TypeVar("T")


def write_shared(path: Path, data: bytes) -> None:
    """Replace a file that other people use too. Every link to it, and their access, survives.

    That is atomic, unless only writing in place can keep those. Then a whole copy stays at `spare_of(path)`
    until the file is whole again, and the room is claimed first, so that a full disk changes nothing.
    """
    with writing_to(path):
        if _is_replaceable(path.resolve()):
            try:
                replace_file(path, [data])
                return
            except OSError as error:
                if error.errno != errno.EBUSY:  # the file is a mount point, as Docker's `-v FILE:FILE` makes
                    raise
        _write_in_place(path, data)


def spare_of(path: Path) -> Path:
    """Exists only if writing this file in place was cut short."""
    return state_path() / f"spare-{key_of(path.resolve())}{path.suffix}"


def key_of(name: object) -> str:
    """A short file name that stands for a path or any other text."""
    return hashlib.sha256(os.fsencode(str(name))).hexdigest()[:20]


def is_writable(path: Path) -> bool:
    """Root may write anything, but a file that nobody may write is meant to stay as it is."""
    return path.is_file() and os.access(path, os.W_OK) and bool(path.stat().st_mode & 0o222)


@contextmanager
def locked_file(path: Path, waiting: Callable[[], object] = lambda: None) -> Iterator[None]:
    """Hold this round reading and replacing a shared file. `waiting` is called while another holds it.

    The folder's lock outlasts the file's replacement; the file's own reaches hard links and NFS clients.
    """
    target = path.resolve()
    with _locked(target.parent, os.O_RDONLY, waiting), _locked(target, os.O_RDWR, waiting):
        yield


@contextmanager
def _locked(path: Path, mode: int, waiting: Callable[[], object]) -> Iterator[None]:
    import fcntl  # POSIX only, and the commands need no lock

    with ExitStack() as held:
        while True:
            try:
                descriptor = os.open(path, mode)
                held.callback(os.close, descriptor)
                fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
                if os.path.samestat(os.fstat(descriptor), path.stat()):
                    break
            except BlockingIOError:
                waiting()
                time.sleep(0.002)
            except OSError:  # some network file systems have no locks
                break
            held.close()
        yield


def _write_in_place(path: Path, data: bytes) -> None:
    spare = state_folder() / spare_of(path).name
    write_atomically(spare, data, private=True)
    with path.open("r+b") as file:
        size = os.fstat(file.fileno()).st_size
        try:
            _lengthen(file.fileno(), size, len(data))
        except OSError:
            os.ftruncate(file.fileno(), size)
            spare.unlink()
            raise
        file.write(data.ljust(size, b"\n"))  # one write, which leaves no tail of the old text
        file.truncate(len(data))
        os.fsync(file.fileno())
    spare.unlink()


def _is_replaceable(target: Path) -> bool:
    if not target.is_file():
        return True
    file, folder, me = target.stat(), target.parent.stat(), os.geteuid()
    inherited = [folder.st_gid] if folder.st_mode & stat.S_ISGID else []
    keeps_group = me == 0 or file.st_gid in (os.getegid(), *os.getgroups(), *inherited)
    guarded = folder.st_mode & stat.S_ISVTX and me not in (0, file.st_uid, folder.st_uid)
    return file.st_nlink == 1 and keeps_group and not guarded and os.access(target.parent, os.W_OK)


def _lengthen(descriptor: int, size: int, wanted: int) -> None:
    while size < wanted:
        size += os.pwrite(descriptor, b"\n" * (wanted - size), size)
    os.fsync(descriptor)


def state_path() -> Path:
    return platformdirs.user_state_path("whyso")


def state_folder() -> Path:
    """Made if it is not there."""
    folder = state_path()
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise UserError(f"{folder}: cannot keep state there: {error.strerror}; set XDG_STATE_HOME") from None
    return folder


@dataclass(frozen=True)
class Store:
    """One JSON file in the user's state folder."""

    name: str
    version: int

    @property
    def path(self) -> Path:
        return state_path() / f"{self.name}.json"

    def load(self, parse: Callable[[Any], T]) -> T | None:
        """What was saved, through `parse`, which reads every version so far; or `None` if nothing was.

        A file that is damaged or newer, or that trips `parse`, is set aside and reported as a `UserError`.
        """
        path = self.path
        try:
            saved = json.loads(path.read_bytes())
            if saved["version"] <= self.version:
                return parse(saved["state"])
            fault = "was written by a newer whyso"
        except (FileNotFoundError, NotADirectoryError):
            return None
        except OSError as error:
            raise UserError(f"{path}: cannot be read: {error.strerror}") from None
        except (ValueError, LookupError, TypeError, AttributeError):
            fault = "is damaged"
        aside = path.with_name(f"{path.name}.{time.time_ns()}.aside")
        with suppress(OSError):  # another copy of the app may have got there first
            path.replace(aside)
        raise UserError(f"{path.name} {fault}; it was set aside as {aside}")

    def save(self, state: Any) -> None:
        data = json.dumps({"version": self.version, "state": state}).encode()
        write_atomically(state_folder() / self.path.name, data, private=True)


def state_locked() -> AbstractContextManager[None]:
    """Hold this round a load and a save, so that two copies of the app keep each other's changes."""
    return _locked(state_folder(), os.O_RDONLY, lambda: None)
