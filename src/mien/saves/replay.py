"""A game as its starting save and its outside input: gzipped JSON, an entry a line."""

import gzip
import zlib
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Any, Self

import msgspec
from msgspec import Meta, Raw, Struct

from mien.chart.state import check_seconds, to_ticks
from mien.codec import Decoder, Encoder, Refusal
from mien.entity import Entity
from mien.errors import MienError, file_errors, report
from mien.runtime.changes import Tap
from mien.runtime.world import World
from mien.saves.api import FilePath, loads, snapshot
from mien.saves.catalogue import catalogue_of
from mien.saves.difference import between_saves
from mien.saves.format import MAX_BYTES, parse
from mien.saves.renames import Renames
from mien.scene.input import Input

_HEADER = b'{"format":"mien-replay","version":1}'
_MOST_TICKS = 100_000  # in one entry


class _Entry(Struct, forbid_unknown_fields=True, omit_defaults=True):
    """One of these is set."""

    load: Raw = Raw()
    checkpoint: Raw = Raw()
    step: Annotated[int, Meta(ge=0, le=_MOST_TICKS)] = 0
    #: Values are a tree and its shared parts.
    input: tuple[Any, list[Any]] | None = None
    send: tuple[int, tuple[Any, list[Any]]] | None = None
    change_state: tuple[int, str] | None = None
    end: bool = False


class Recorder(Tap):
    """Writes what happens to a world from now until `close`, for `Replay`.

    It records the `Input` resource, events and state changes between ticks, and loads and
    rewinds, with the whole world as a checkpoint every `checkpoint` seconds.
    """

    def __init__(self, world: World, path: FilePath, checkpoint: float = 1.0) -> None:
        self._world, self._path = world, path
        seconds = check_seconds(checkpoint, "Recorder's checkpoint")
        self._interval = min(max(1, to_ticks(seconds, world._core.rate)), _MOST_TICKS)
        self._steps = self._since_checkpoint = 0
        self._jumped = False
        self._input = self._current_input()
        start = snapshot(world)
        with file_errors(f"record to {path}"):
            Path(path).parent.mkdir(parents=True, exist_ok=True)
            self._file = gzip.GzipFile(path, "wb", mtime=0)
            self._file.write(_HEADER + b"\n")
        self._write(_Entry(load=Raw(start)))
        world._core.taps.append(self)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def close(self) -> None:
        """Write a last checkpoint, and stop."""
        if self in self._world._core.taps:
            self._world._core.taps.remove(self)
            with self._file:
                self._catch_up()
                self._checkpoint()
                self._write(_Entry(end=True))

    def before_tick(self) -> None:
        self._catch_up()

    def after_tick(self) -> None:
        self._steps += 1
        self._since_checkpoint += 1
        self._input = self._current_input()
        if self._since_checkpoint >= self._interval:
            self._checkpoint()

    def before_send(self, entity: Entity, event: object) -> None:
        self._catch_up()
        self._write(_Entry(send=(entity, self._encode(event))))
        self._input = None  # the event's actions may write to it

    def before_change_state(self, entity: Entity, path: str) -> None:
        self._catch_up()
        self._write(_Entry(change_state=(entity, path)))
        self._input = None

    def after_load(self) -> None:
        self._jumped = True  # written when play goes on: scrubbing makes many loads in a row

    def after_callback(self) -> None:
        self._jumped = True  # playback must not run it, since it may read or write a file

    def _catch_up(self) -> None:
        now = self._current_input()
        if self._jumped:
            self._write(_Entry(load=Raw(snapshot(self._world))))
        elif now is not None and now != self._input:
            self._write(_Entry(input=now))
        self._jumped, self._input = False, now

    def _checkpoint(self) -> None:
        self._since_checkpoint = 0
        self._write(_Entry(checkpoint=Raw(snapshot(self._world))))
        with file_errors(f"record to {self._path}"):
            self._file.flush()  # so that a crash leaves a replay of how it came about

    def _current_input(self) -> tuple[Any, list[Any]] | None:
        core = self._world._core
        core.store.activate()
        current = core.resource(Input)
        return None if current is None else self._encode(current)

    def _encode(self, value: object) -> tuple[Any, list[Any]]:
        encoder = Encoder(catalogue_of(self._world).name)
        try:
            root = {"": encoder.value(value)}
        except Refusal as refusal:
            raise refusal.explain("record") from refusal.__cause__
        shared = encoder.share([root])
        return root[""], shared

    def _write(self, entry: _Entry) -> None:
        entries = [_Entry(step=self._steps), entry] if self._steps else [entry]
        self._steps = 0
        with file_errors(f"record to {self._path}"):
            self._file.write(msgspec.json.Encoder().encode_lines(entries))


class Replay:
    """Plays a recording back into a world, which it loads at once.

    It stops with a `MienError` at the first checkpoint that the world does not match.
    """

    def __init__(self, world: World, path: FilePath) -> None:
        self._world, self._path = world, path
        self._checkpoints = 0
        self._migrated: set[str] = set()
        self._ticks = self._run()
        self._more = next(self._ticks, False)

    def step(self) -> bool:
        """Play one tick. False if the recording is over."""
        if not self._more:
            return False
        with self._no_callbacks():
            self._world.step()
            self._more = next(self._ticks, False)
        return True

    def play(self) -> None:
        """Play to the end."""
        while self.step():
            pass

    @contextmanager
    def _no_callbacks(self) -> Iterator[None]:
        """The recording has what they did, and a quick-save must not be overwritten."""
        agenda = self._world._core.agenda
        callbacks, agenda.after_tick = agenda.after_tick, deque(maxlen=0)
        try:
            yield
        finally:
            agenda.after_tick = callbacks

    def _run(self) -> Iterator[bool]:
        """Applies the entries, and yields where the world must tick."""
        world, migration = self._world, self._world._release.migration
        for entry in self._entries():
            with self._no_callbacks():
                if entry.load:
                    loads(world, bytes(entry.load))
                    self._migrated = set(parse(bytes(entry.load), migration).game.migrated)
                if entry.input:
                    self._set_input(self._decode(*entry.input))
                if entry.send:
                    world.send(Entity(entry.send[0]), self._decode(*entry.send[1]))
                if entry.change_state:
                    world.change_state(Entity(entry.change_state[0]), entry.change_state[1])
            if entry.checkpoint:
                self._compare(bytes(entry.checkpoint))
            for _ in range(entry.step):
                yield True

    def _entries(self) -> Iterator[_Entry]:
        try:
            with file_errors(f"play {self._path}"), gzip.open(self._path) as file:
                if file.readline(100).strip() != _HEADER:
                    raise MienError(f"{self._path} is not a replay that this mien can play.")
                while line := file.readline(MAX_BYTES):
                    entry = msgspec.json.decode(line, type=_Entry)
                    if entry.end:
                        return
                    yield entry
            raise EOFError
        except EOFError:
            raise MienError(
                f"{self._path} stops short at tick {self._world.tick}. Was its Recorder closed?"
            ) from None
        except (msgspec.DecodeError, zlib.error, RecursionError) as error:
            raise MienError(f"{self._path} is damaged: {error}") from None

    def _decode(self, tree: Any, shared: list[Any]) -> object:
        names = Renames(catalogue_of(self._world), self._world._release.migration, self._migrated)
        try:
            value = Decoder(names, shared).value(tree)
        except Exception as error:
            raise MienError(f"{self._path} is damaged: {error!r}") from error
        if names.problems:
            raise report(f"Cannot play {self._path}", list(names.problems))
        return value

    def _set_input(self, value: object) -> None:
        if not isinstance(value, Input):
            raise MienError(f"{self._path} is damaged: its input is not an Input.")
        vars(self._world.get(self._world.resources, Input)).update(vars(value))

    def _compare(self, recorded: bytes) -> None:
        self._checkpoints += 1
        actual = snapshot(self._world)
        if actual != recorded:
            migration = self._world._release.migration
            expected = parse(recorded, migration)
            if found := between_saves(expected, parse(actual, migration)):
                raise MienError(
                    f"The replay drifted by checkpoint {self._checkpoints} (tick {expected.tick}): "
                    f"{found}. The code has changed, or something else wrote to the world."
                )
