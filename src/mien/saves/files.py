"""Writing a file so that it is never left half written, and reading one up to a limit."""

import os
import secrets
import shutil
import sys
import time
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import IO

if sys.platform != "win32":
    import fcntl

FilePath = str | os.PathLike[str]


def write_whole(path: FilePath, data: bytes) -> None:
    """A crash or a full disk leaves the previous file as it was."""
    target = Path(os.path.realpath(path))
    target.parent.mkdir(parents=True, exist_ok=True)
    _clear_leftovers(target.parent)
    with ExitStack() as afterwards:
        temporary, file = _open_temporary(target.parent, afterwards)
        with file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
            if sys.platform == "darwin":  # whose fsync stops at the drive's own cache
                with suppress(OSError):
                    fcntl.fcntl(file, fcntl.F_FULLFSYNC)
        with suppress(FileNotFoundError):
            shutil.copymode(target, temporary)
        _replace(temporary, target)
    _sync_folder(target.parent)


def read_up_to(file: IO[bytes], limit: int) -> bytes:
    """At most a little over `limit`. `file.read(limit)` would set aside that much memory first."""
    data = bytearray()
    while len(data) <= limit and (chunk := file.read(2**20)):
        data += chunk
    return bytes(data)


def _open_temporary(folder: Path, until: ExitStack) -> tuple[Path, IO[bytes]]:
    """Until it is locked, another game may take it for a leftover. Then this makes a new one."""
    while True:
        path = folder / f".mien-{secrets.token_hex(8)}.tmp"
        until.callback(_discard, path)
        file = until.enter_context(path.open("xb"))
        try:
            _lock(file, until)
        except BlockingIOError:  # the other game has the lock, and is about to delete it
            continue
        except OSError:  # not every file system has locks
            pass
        if path.exists():
            return path, file


def _replace(temporary: Path, target: Path) -> None:
    """Windows refuses while a virus scanner, say, has either file open. Wait up to two seconds."""
    for _ in range(100):
        with suppress(PermissionError):
            return os.replace(temporary, target)
        time.sleep(0.02)
    os.replace(temporary, target)


def _discard(temporary: Path) -> None:
    with suppress(OSError):  # if it is still held open, the next save clears it
        temporary.unlink()


def _clear_leftovers(folder: Path) -> None:
    """Delete the temporary files of a game that was killed. A game that is saving holds a lock."""
    for leftover in folder.glob(f".mien-{'[0-9a-f]' * 16}.tmp"):
        with suppress(OSError), ExitStack() as afterwards:
            with leftover.open("rb") as file:
                _lock(file, afterwards)
            leftover.unlink()


def _lock(file: IO[bytes], until: ExitStack) -> None:
    """Windows needs none, since it deletes no file that is open."""
    if sys.platform != "win32":
        handle = os.dup(file.fileno())
        until.callback(os.close, handle)
        fcntl.flock(handle, fcntl.LOCK_EX | fcntl.LOCK_NB)


def _sync_folder(folder: Path) -> None:
    """Make the rename outlast a power cut, on the systems that can."""
    with suppress(OSError):
        handle = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(handle)
        finally:
            os.close(handle)
