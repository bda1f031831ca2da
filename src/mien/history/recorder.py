"""Recording a game as its starting save and its outside input."""

import gzip
from collections import Counter
from collections.abc import Iterable, Iterator
from math import inf
from pathlib import Path
from typing import Self

import msgspec
from msgspec import Raw

from mien.chart.machine import Start
from mien.chart.state import check_seconds, to_ticks
from mien.codec import Encoder, explaining, layout_of, no_collection, reachable, referents
from mien.errors import MienError, file_errors, log
from mien.history.log import HEADERS, MOST_TICKS, Entry, Started, check_entry, count_marks
from mien.saves.api import check_path, compact_dumps, dumps_in_steps, dumps_of, require_idle
from mien.saves.files import FilePath
from mien.saves.format import RANDOM, Value
from mien.saves.registry import TypeRegistry, with_registry
from mien.saves.writer import encoded
from mien.world import (
    Add,
    ChangeState,
    Command,
    Despawn,
    Input,
    Listener,
    PlayerInput,
    Remove,
    Send,
    Snapshot,
    Spawn,
    World,
    internals,
    pairs_in,
)

#: Work on a checkpoint stops for the tick once its steps have covered this many entities.
ENTITIES_A_TICK = 1000

_lines = msgspec.json.Encoder().encode_lines


class Recorder(Listener):
    """Writes what happens to a world from now until `close`, for `Replay`.

    It records every `Input`, the World's calls between ticks, and loads and rewinds,
    with the whole world as a checkpoint every `checkpoint` seconds.
    """

    sees_guesses = False

    def __init__(self, world: World, path: FilePath, checkpoint: float = 1.0) -> None:
        require_idle(world, "start a Recorder")
        check_path(path, "record")
        self._world, self._path = world, path
        seconds = check_seconds(checkpoint, "Recorder's checkpoint")
        self._interval = min(max(1, to_ticks(seconds, internals(world).charts.rate)), MOST_TICKS)
        self._unwritten_ticks = self._since_checkpoint = 0
        #: Whether the world has changed in a way that no small entry can repeat, as in a load.
        #: `_catch_up` then writes a whole save.
        self._needs_whole_world = False
        #: Stays set after the tick if a system raises.
        self._is_in_tick = False
        self._note_playback()
        #: The components that have been spawned or added since the last tick.
        self._added: list[object] = []
        #: The checkpoint that is being written, and the lines that have to wait for it.
        self._pending: Iterator[int] | None = None
        self._held: list[bytes] = []
        match = internals(world).match
        start = dumps_of(match.last_true_world, world) if match else compact_dumps(world)
        if not match:
            internals(world).reorder_sets()
        with file_errors(f"record to {path}"):
            Path(path).parent.mkdir(parents=True, exist_ok=True)
            self._file = gzip.GzipFile(path, "wb", compresslevel=3, mtime=0)
            self._file.write(HEADERS[-1] + b"\n")
        self._write(Entry(load=Raw(start)))
        self._listeners().append(self)

    def _listeners(self) -> list[Listener]:
        """The list that this Recorder is in. While a session steps, it is set aside in another."""
        inner = internals(self._world)
        return inner.match.hidden if inner.match and inner.match.is_stepping else inner.listeners

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def close(self) -> None:
        """Write a last checkpoint, and stop."""
        if self in self._listeners():
            require_idle(self._world, "close a Recorder")
            self._listeners().remove(self)
            with self._file:
                try:
                    self._last_checkpoint()
                finally:  # a world that can no longer be saved is still worth watching
                    self._write(Entry(end=True))
                    self._advance(inf)

    def _last_checkpoint(self) -> None:
        if match := internals(self._world).match:
            self._write(Entry(checkpoint=Raw(dumps_of(match.last_true_world, self._world))))
            return self.after_true_ticks(match.true_inputs, None, False)
        self.before_match()
        if not internals(self._world).interrupted:  # a half-run tick cannot be saved
            self._checkpoint()

    def before_match(self) -> None:
        self._check_added()
        self._catch_up()
        self._advance(inf)

    def after_match(self) -> None:
        self._note_playback()

    def after_true_ticks(
        self, inputs: list[list[PlayerInput]], after: Snapshot | None, was_edited: bool
    ) -> None:
        for each in inputs:
            self._write(Entry(feed=each), Entry(step=1))
        self._since_checkpoint += len(inputs)
        if after is None:
            return
        self._write(Entry(reorder=True))
        if was_edited or self._since_checkpoint >= self._interval:
            save = Raw(dumps_of(after, self._world))
            self._since_checkpoint = 0
            self._write(Entry(load=save) if was_edited else Entry(checkpoint=save))
            with file_errors(f"record to {self._path}"):
                self._file.flush()

    def before_tick(self) -> None:
        self._check_added()
        self._catch_up()
        self._is_in_tick = True

    def after_tick(self) -> None:
        self._is_in_tick = False
        self._unwritten_ticks += 1
        self._since_checkpoint += 1
        self._note_playback()
        if self._since_checkpoint >= self._interval and not self._needs_whole_world:
            self._checkpoint()
        self._advance(ENTITIES_A_TICK)

    def before_command(self, command: Command) -> None:
        """Write its entry, unless a whole save will be written before the next tick anyway."""
        inner = internals(self._world)
        if isinstance(command, Send | ChangeState):
            self._catch_up()
        elif self._is_in_tick or inner.interrupted or inner.resources != self._known_resources:
            self._needs_whole_world = True
        if not self._needs_whole_world:
            self._catch_up()
            try:
                entry = self._entry(command)
            except MienError:
                if isinstance(command, Send):
                    raise
                entry = None  # the save will say why, if the component is still there by then
            if entry is None:
                self._needs_whole_world = True
            else:
                self._write(entry)

    def after_command(self) -> None:
        if not self._needs_whole_world:
            self._note_playback()

    def _note_playback(self) -> None:
        """Playback will have the world as it is now. Note what may change with no call."""
        # Compared as text, since `==` would miss a change from 0 to 0.0.
        self._known_inputs = {e: repr(vars(keys)) for e, keys in self._inputs()}
        self._known_random = self._world.random.getstate()
        self._known_resources = internals(self._world).resources

    def _entry(self, command: Command) -> Entry | None:
        """None for a command that only a whole save can stand for, such as `attach`."""
        entity, encode = command.entity, self._encode
        match command:
            case Send(event=event):
                return Entry(send=(entity, encode(event)))
            case ChangeState(goal=goal):
                path, how = goal[0]
                return Entry(change_state=(entity, path if how == "plain" else goal))
            case Spawn(components=components, starts=starts):
                self._added += components.values()
                values = [*map(encode, components.values())]
                return Entry(spawn=(values, [*map(self._started, starts)]))
            case Despawn():
                return Entry(despawn=entity)
            case Add(component=component):
                self._added.append(component)
                return Entry(add=(entity, encode(component)))
            case Remove(kind=kind, had=True):  # any other raises, and would stop playback
                return Entry(remove=(entity, encode(kind)))
        return None

    def _started(self, start: Start) -> Started:
        chart = start.machine.chart
        slots = ((chart.slots[index], data) for index, data in start.values.items())
        values = [(slot.child, self._encode(slot.packer.unpack(data))) for slot, data in slots]
        first = start.first and chart.by_path[start.first].name
        return Started(start.machine.name, first, start.bound, values)

    def _check_added(self) -> None:
        """Ask for a whole save if the copies in `spawn` and `add` entries would play differently.

        Two guards that were spawned with one list would get a list each, and a set could come back
        in another order.
        """
        added, self._added = reachable(self._added), []
        if changeable := {key for key, it in added.items() if layout_of(type(it)).can_change}:
            live = [each for _, each in pairs_in(internals(self._world).contents().columns)]
            inside = reachable(live).values()
            uses = Counter(map(id, live + referents(inside, set(map(type, inside)))))
            self._needs_whole_world |= any(uses[key] > 1 for key in changeable)
        self._needs_whole_world |= any(isinstance(it, set | frozenset) for it in added.values())

    def after_load(self) -> None:
        """The save is written when play goes on, since scrubbing makes many loads in a row."""
        self._needs_whole_world = True

    def after_reorder(self) -> None:
        """Playback must reorder its sets too. A load does that itself, and so needs no entry."""
        is_undone = internals(self._world).match is not None  # by the session, at its next step
        if not (self._needs_whole_world or self._is_in_tick or is_undone):
            self._write(Entry(reorder=True))

    def before_reload(self) -> None:
        """Playback has one version of each machine, so it could not follow."""
        self.close()
        log.warning("The recording %s ends here, because a machine was reloaded.", self._path)

    def after_outside_write(self) -> None:
        """Playback skips an `after_tick` function, which may write a file, and loads its result."""
        self._needs_whole_world = True

    def _catch_up(self) -> None:
        """Write whatever playback needs to reach the world as it is now."""
        if internals(self._world).interrupted:  # the world cannot be saved until a tick is done
            self._needs_whole_world, self._is_in_tick = True, False
            return
        if self._is_in_tick:  # a system raised, and playback should run that tick to show it
            self._unwritten_ticks += 1
            self._needs_whole_world, self._is_in_tick = True, False
        if self._needs_whole_world:
            self._write(Entry(load=Raw(compact_dumps(self._world))))
            internals(self._world).reorder_sets()
        else:
            self._write_changes()
        self._needs_whole_world = False
        self._note_playback()

    def _write_changes(self) -> None:
        for entity, keys in self._inputs():
            if repr(vars(keys)) != self._known_inputs.get(entity):
                value, is_resource = self._encode(keys), entity == self._world.resources
                self._write(Entry(input=value) if is_resource else Entry(own_input=(entity, value)))
        if (random := self._world.random.getstate()) != self._known_random:
            self._write(Entry(random=random))

    def _checkpoint(self) -> None:
        """Begin a checkpoint. The first call of `_advance` copies the world, so make it at once."""
        self._advance(inf)
        self._since_checkpoint = 0
        self._write()  # the ticks so far, which must come before the checkpoint
        self._pending = self._write_checkpoint()

    def _write_checkpoint(self) -> Iterator[int]:
        save = yield from dumps_in_steps(self._world)
        self._to_file(_lines([Entry(checkpoint=Raw(save))]))
        with file_errors(f"record to {self._path}"):
            self._file.flush()  # so that a crash leaves a replay up to here

    def _advance(self, budget: float) -> None:
        """Go on with the checkpoint. One that fails is left out, and the rest is still written."""
        steps, self._pending = self._pending, None
        if steps is None:
            return
        try:
            with no_collection():
                for size in steps:
                    budget -= size
                    if budget <= 0:
                        self._pending = steps
                        break
        finally:
            while self._held and not self._pending:
                self._to_file(self._held.pop(0))

    def _inputs(self) -> Iterable[tuple[int, Input]]:
        return internals(self._world).column(Input).items()

    def _encode(self, value: object) -> Value:
        def encode(registry: TypeRegistry) -> Value:
            encoder = Encoder(registry.name, outside={RANDOM: self._world.random}, is_portable=True)
            with explaining("record"):
                return encoded(value, encoder)

        return with_registry(self._world, encode)

    def _write(self, *entries: Entry) -> None:
        steps = [Entry(step=self._unwritten_ticks)] if self._unwritten_ticks else []
        self._unwritten_ticks = 0
        lines = _lines([*steps, *entries])
        if self._pending:
            self._held.append(lines)
        else:
            self._to_file(lines)

    def _to_file(self, lines: bytes) -> None:
        with file_errors(f"record to {self._path}"):
            self._file.write(lines)
            check_entry(len(lines), count_marks(lines), self._path)
