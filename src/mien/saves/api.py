"""Saving and loading, as users call them."""

import os
from collections.abc import Iterator
from contextlib import contextmanager

import msgspec
from msgspec.structs import replace

from mien.codec import Sets, no_collection, reorder_sets
from mien.codec.columns import is_text
from mien.errors import MienError, file_errors
from mien.saves.files import FilePath, read_up_to, write_whole
from mien.saves.format import MAX_BYTES, Save, check_size, parse
from mien.saves.migration import foreign_machines
from mien.saves.reader import Reader
from mien.saves.registry import TypeRegistry, registry_of, with_registry
from mien.saves.writer import Steps, Writer, finish
from mien.world import Contents, Snapshot, World, internals


def dumps(world: World) -> bytes:
    """The whole world as JSON. A world that `loads` it goes on exactly as this one would."""
    return _with_note(world, "")


def _with_note(world: World, note: str) -> bytes:
    compact, sets = _dump(world, note)
    data = msgspec.json.format(compact, indent=1) + b"\n"
    check_size(len(data))
    internals(world).reorder_sets(sets)
    return data


def compact_dumps(world: World) -> bytes:
    """As `dumps`, but on one line, and it does not reorder the world's sets."""
    return _dump(world)[0]


def dumps_of(snapshot: Snapshot, world: World) -> bytes:
    """As `compact_dumps`, for a world as it once was."""
    return _encode(_write(world, snapshot.contents(world.random)))


def dumps_in_steps(world: World) -> Steps[bytes]:
    """As `compact_dumps`, with no trial load. The world may go on after the first step."""
    inner = internals(world)
    inner.prepare_to_read("save")
    contents, sets = inner.contents(), Sets()
    size = len(contents.entities)
    snapshot = Snapshot(contents, world.random, inner.charts.rate, sets)
    if sets.needs_search:  # unpacking could reorder a frozenset that the world shares with it
        return _encode(_write(world, inner.contents()))
    yield size
    contents = snapshot.contents(world.random)
    yield size
    try:
        save = yield from Writer(world, contents, registry_of(world)).write()
    except MienError:  # the game may have defined a class since
        save = _write(world, contents)
    yield size
    data = _encode(save)
    yield size
    return data


def _write(world: World, contents: Contents) -> Save:
    return with_registry(world, lambda registry: finish(Writer(world, contents, registry).write()))


def _encode(save: Save) -> bytes:
    data = msgspec.json.encode(save)
    check_size(len(data))
    return data


def _dump(world: World, note: str = "") -> tuple[bytes, Sets]:
    def write(registry: TypeRegistry) -> tuple[bytes, Sets]:
        writer = Writer(world, internals(world).contents(), registry)
        try:
            data = _encode(replace(finish(writer.write()), note=note))
        except RecursionError:
            raise MienError("Cannot save: a component is nested too deep.") from None
        if writer.encoder.needs_verifying:
            try:
                Reader(world, parse(data), registry).read()
            except MienError as error:
                raise MienError(f"Cannot save what would not load again. {error}") from error
        return data, writer.encoder.sets

    require_idle(world, "save")
    internals(world).prepare_to_read("save")
    with no_collection():
        return with_registry(world, write)


def loads(world: World, data: bytes | str) -> None:
    """Replace the world's contents with what `dumps` returned. An error leaves it as it was."""
    require_idle(world, "load")
    with no_collection():
        internals(world).load(read_contents(world, data))


def read_contents(world: World, data: bytes | str) -> Contents:
    """What the world would hold if it loaded this save."""

    def read(registry: TypeRegistry) -> Contents:
        save = parse(data)
        strangers = foreign_machines(save, world)
        try:
            contents = Reader(world, save, registry).read()
        except MienError as error:
            if not strangers:
                raise
            raise MienError(
                "This seems to be from another game: it has machines that this world lacks, such "
                f"as {', '.join(map(repr, strangers[:3])):.200}.\n{error}"
            ) from error.__cause__
        reorder_sets(contents.columns)
        return contents

    return with_registry(world, read)


def save(world: World, path: FilePath, note: str = "") -> None:
    """Write the world to a file. A crash or a full disk leaves the previous file whole.

    `note` is any text for `read_note`, such as what a menu should say of this save.

    >>> world = World()
    >>> save(world, "slot1.json", note="The cellar")
    >>> read_note("slot1.json")
    'The cellar'
    """
    if not isinstance(note, str) or not is_text(note):
        raise MienError(f"A save's note is text, not {note!r:.60}.")
    data = _with_note(world, note)
    check_path(path, "save")
    with file_errors(f"save to {path}"):
        write_whole(path, data)


def load(world: World, path: FilePath) -> None:
    """Replace the world's contents with a saved file.

    >>> world = World()
    >>> hero = world.spawn(Position(10, 20))
    >>> save(world, "slot1.json")
    >>> world.despawn(hero)
    >>> load(world, "slot1.json")
    >>> world.get(hero, Position).xy
    (10, 20)
    """
    require_idle(world, "load")
    with _reading(path) as data:
        loads(world, data)


def read_note(path: FilePath) -> str:
    """The note that a file was saved with. It needs no world."""
    with _reading(path) as data:
        return parse(data).note


@contextmanager
def _reading(path: FilePath) -> Iterator[bytes]:
    check_path(path, "load")
    with file_errors(f"load {path}"), open(path, "rb") as file:
        check_size(os.fstat(file.fileno()).st_size)
        data = read_up_to(file, MAX_BYTES)
    try:
        yield data
    except MienError as error:
        raise MienError(f"{path}: {error}") from error.__cause__


def check_path(path: object, doing: str) -> None:
    if not isinstance(path, str | os.PathLike) or "\0" in str(path):
        raise MienError(f"To {doing}, pass a file's path, not {path!r:.60}.")


def require_idle(world: World, doing: str) -> None:
    if not isinstance(world, World):
        raise MienError(f"To {doing}, pass the World first, not {world!r:.60}.")
    internals(world).require_idle(doing)
