"""Saving and loading, as users call them."""

import gc
import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import msgspec

from mien.errors import MienError, file_errors
from mien.runtime.world import World
from mien.saves.catalogue import Catalogue, with_catalogue
from mien.saves.format import MAX_BYTES, check_size, parse
from mien.saves.reader import Reader
from mien.saves.writer import Writer

FilePath = str | os.PathLike[str]


def dumps(world: World) -> bytes:
    """The whole world as JSON. A world that loads it has exactly the same future."""
    data = msgspec.json.format(snapshot(world), indent=1) + b"\n"
    check_size(len(data))
    return data


def snapshot(world: World) -> bytes:
    """As `dumps`, on one line."""

    def write(catalogue: Catalogue) -> bytes:
        writer = Writer(world, catalogue)
        try:
            data = msgspec.json.encode(writer.write())
        except RecursionError:
            raise MienError("Cannot save: a component is nested too deep.") from None
        check_size(len(data))
        if writer.encoder.delicate:
            try:
                Reader(world, parse(data, world._release.migration), catalogue).check()
            except MienError as error:
                raise MienError(f"Cannot save what would not load again. {error}") from error
        return data

    require_idle(world, "save")
    world._engine.sync()
    with _no_collection():
        return with_catalogue(world, write)


def loads(world: World, data: bytes | str) -> None:
    """Replace the world's contents with a save. On any error the world stays as it was."""

    def read(catalogue: Catalogue) -> Reader:
        reader = Reader(world, parse(data, world._release.migration), catalogue)
        reader.check()
        return reader

    require_idle(world, "load")
    world._core.store.activate()
    with _no_collection():
        with_catalogue(world, read).commit()


def save(world: World, path: FilePath) -> None:
    """Write the world to a file. A crash or a full disk leaves the previous file whole."""
    data = dumps(world)
    check_path(path, "save")
    with file_errors(f"save to {path}"):
        target = Path(path).resolve()
        target.parent.mkdir(parents=True, exist_ok=True)
        temporary = target.with_name(f".mien-{secrets.token_hex(8)}.tmp")
        try:
            with temporary.open("xb") as file:
                file.write(data)
                file.flush()
                os.fsync(file.fileno())
            with suppress(FileNotFoundError):
                shutil.copymode(target, temporary)
            os.replace(temporary, target)
        finally:
            temporary.unlink(missing_ok=True)
    _sync_folder(target.parent)


def load(world: World, path: FilePath) -> None:
    """Replace the world's contents with a saved file."""
    require_idle(world, "load")
    check_path(path, "load")
    with file_errors(f"load {path}"), open(path, "rb") as file:
        check_size(os.fstat(file.fileno()).st_size)
        data = file.read(MAX_BYTES + 1)
    try:
        loads(world, data)
    except MienError as error:
        raise MienError(f"{path}: {error}") from error.__cause__


def check_path(path: object, doing: str) -> None:
    if not isinstance(path, str | os.PathLike) or "\0" in str(path):
        raise MienError(f"To {doing}, pass a file's path, not {path!r:.60}.")


def require_idle(world: World, doing: str) -> None:
    if not isinstance(world, World):
        raise MienError(f"To {doing}, pass the World first, not {world!r:.60}.")
    world._engine.require_idle(doing)


def _sync_folder(folder: Path) -> None:
    """Make the rename outlast a power cut, on the systems that can."""
    with suppress(OSError):
        handle = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(handle)
        finally:
            os.close(handle)


@contextmanager
def _no_collection() -> Iterator[None]:
    """Making this many objects would set off the cycle collector again and again, for nothing."""
    enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if enabled:
            gc.enable()
