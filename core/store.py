"""State that outlives the process: versioned, private to the user, and written atomically."""

import json
import os
import shutil
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

import platformdirs

from core.errors import UserError

T = TypeVar("T")


def write_atomically(path: Path, data: bytes, *, private: bool = False) -> None:
    """Replace a file whole or not at all. Its permissions, its group and symbolic links to it survive."""
    target = path.resolve()
    try:
        if target.exists() and not target.is_file():  # a pipe or a device cannot be replaced
            target.write_bytes(data)
            return
        with tempfile.TemporaryDirectory(dir=target.parent, prefix=".whyso-") as folder:
            draft = Path(folder, "draft")
            draft.touch(0o600 if private else 0o666)
            with draft.open("wb") as file:
                file.write(data)
                file.flush()
                os.fsync(file.fileno())
            if target.exists() and not private:
                _copy_access(target, draft)
            draft.replace(target)
    except OSError as error:
        raise UserError(f"{path}: cannot be written: {error.strerror}") from None


def _copy_access(original: Path, draft: Path) -> None:
    status = original.stat()
    for owner in (-1, status.st_uid):  # members may hand a file to their group; only root to another owner
        with suppress(PermissionError):
            os.chown(draft, owner, status.st_gid)
    shutil.copystat(original, draft)
    os.utime(draft)


def state_folder() -> Path:
    folder = platformdirs.user_state_path("whyso")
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
        return state_folder() / f"{self.name}.json"

    def load(self, parse: Callable[[Any], T]) -> T | None:
        """What was saved, through `parse`, or `None` if nothing was.

        A file that is damaged or newer, or that trips `parse`, is set aside and reported as a `UserError`.
        """
        path = self.path
        try:
            saved = json.loads(path.read_bytes())
            if saved["version"] == self.version:
                return parse(saved["state"])
            fault = "was written by a newer whyso"
        except FileNotFoundError:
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
        write_atomically(
            self.path, json.dumps({"version": self.version, "state": state}).encode(), private=True
        )

    def clear(self) -> None:
        self.path.unlink(missing_ok=True)

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Hold this round a load and a save, so that two copies of the app keep each other's changes."""
        import fcntl  # POSIX only, and the commands need no lock

        descriptor = os.open(state_folder(), os.O_RDONLY)
        try:
            with suppress(OSError):  # some network file systems have no locks
                fcntl.flock(descriptor, fcntl.LOCK_EX)
            yield
        finally:
            os.close(descriptor)
