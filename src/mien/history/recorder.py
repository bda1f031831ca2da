"""Recording a game as its starting save and its outside input."""

import gzip
from collections import Counter
from pathlib import Path
from typing import Self

import msgspec
from msgspec import Raw

from mien.chart.machine import Start
from mien.chart.state import check_seconds, to_ticks
from mien.codec import Encoder, Refusal, layout_of, reachable, referents
from mien.errors import MienError, file_errors, log
from mien.history.log import HEADERS, MOST_TICKS, Entry, Started, Value, check_entry, count_marks
from mien.saves.api import check_path, compact_dumps, require_idle
from mien.saves.files import FilePath
from mien.saves.format import RANDOM
from mien.saves.registry import TypeRegistry, with_registry
from mien.world import (
    Add,
    ChangeState,
    Command,
    Despawn,
    Input,
    Listener,
    Remove,
    Send,
    Spawn,
    World,
    internals,
    pairs_in,
)


class Recorder(Listener):
    """Writes what happens to a world from now until `close`, for `Replay`.

    It records the `Input` resource, the World's calls between ticks, and loads and rewinds,
    with the whole world as a checkpoint every `checkpoint` seconds.
    """

    def __init__(self, world: World, path: FilePath, checkpoint: float = 1.0) -> None:
        require_idle(world, "start a Recorder")
        check_path(path, "record")
        self._world, self._path = world, path
        seconds = check_seconds(checkpoint, "Recorder's checkpoint")
        self._interval = min(max(1, to_ticks(seconds, internals(world).charts.rate)), MOST_TICKS)
        self._steps = self._since_checkpoint = 0
        self._jumped = self._ticking = False
        self._input, self._resources = self._current_input(), internals(world).resources
        #: The components that have been spawned or added since the last tick.
        self._given: list[object] = []
        start = compact_dumps(world)
        internals(world).reorder_sets()
        with file_errors(f"record to {path}"):
            Path(path).parent.mkdir(parents=True, exist_ok=True)
            self._file = gzip.GzipFile(path, "wb", mtime=0)
            self._file.write(HEADERS[-1] + b"\n")
        self._write(Entry(load=Raw(start)))
        internals(world).listeners.append(self)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def close(self) -> None:
        """Write a last checkpoint, and stop."""
        if self in internals(self._world).listeners:
            require_idle(self._world, "close a Recorder")
            internals(self._world).listeners.remove(self)
            with self._file:
                try:
                    self._check_given()
                    self._catch_up()
                    if not internals(self._world).interrupted:  # or it ends at the last whole tick
                        self._checkpoint()
                finally:  # a world that can no longer be saved is still worth watching
                    self._write(Entry(end=True))

    def before_tick(self) -> None:
        self._check_given()
        self._catch_up()
        self._ticking = True

    def after_tick(self) -> None:
        self._ticking = False
        self._steps += 1
        self._since_checkpoint += 1
        self._input, self._resources = self._current_input(), internals(self._world).resources
        if self._since_checkpoint >= self._interval and not self._jumped:
            self._checkpoint()

    def before_command(self, command: Command) -> None:
        """Nothing is written if the whole world is going to be, before the next tick."""
        inner = internals(self._world)
        if isinstance(command, Send | ChangeState):
            self._catch_up()
        elif self._ticking or inner.interrupted or inner.resources != self._resources:
            self._jumped = True
        if not self._jumped:
            self._catch_up()
            try:
                entry = self._entry(command)
            except MienError:
                if isinstance(command, Send):
                    raise
                entry = None  # the save will say why, if the component is still there by then
            self._write(entry) if entry else self.after_outside_write()
            self._input = None  # a hook may write to it

    def _entry(self, command: Command) -> Entry | None:
        entity, encode = command.entity, self._encode
        match command:
            case Send(event=event):
                return Entry(send=(entity, encode(event)))
            case ChangeState(goal=goal):
                return Entry(change_state=(entity, goal[0][0] if goal[0][1] == "plain" else goal))
            case Spawn(components=components, starts=starts):
                self._given += components.values()
                values = [*map(encode, components.values())]
                return Entry(spawn=(values, [*map(self._started, starts)]))
            case Despawn():
                return Entry(despawn=entity)
            case Add(component=component):
                self._given.append(component)
                return Entry(add=(entity, encode(component)))
            case Remove(kind=kind, had=True):  # or else it raises, which playback must not
                return Entry(remove=(entity, encode(kind)))
        return None

    def _started(self, start: Start) -> Started:
        chart = start.machine.chart
        slots = ((chart.slots[index], data) for index, data in start.values.items())
        values = [(slot.child, self._encode(slot.packer.unpack(data))) for slot, data in slots]
        first = start.first and chart.by_path[start.first].name
        return Started(start.machine.name, first, start.bound, values)

    def _check_given(self) -> None:
        """An entry has copies. They would not share as the originals do, nor order sets alike."""
        given, self._given = reachable(self._given), []
        if changeable := {key for key, it in given.items() if layout_of(type(it)).can_change}:
            live = [each for _, each in pairs_in(internals(self._world).contents().columns)]
            inside = reachable(live).values()
            uses = Counter(map(id, live + referents(inside, set(map(type, inside)))))
            self._jumped |= any(uses[key] > 1 for key in changeable)
        self._jumped |= any(isinstance(it, set | frozenset) for it in given.values())

    def after_load(self) -> None:
        self._jumped = True  # written when play goes on: scrubbing makes many loads in a row

    def after_reorder(self) -> None:
        """Playback has to repeat that, unless it is about to load a save, which does the same."""
        if not (self._jumped or self._ticking):
            self._write(Entry(reorder=True))

    def before_reload(self) -> None:
        """Playback has one version of each machine, so it could not follow."""
        self.close()
        log.warning("The recording %s ends here, because a machine was reloaded.", self._path)

    def after_outside_write(self) -> None:
        self._jumped = True  # playback must not run it, since it may read or write a file

    def _catch_up(self) -> None:
        if internals(self._world).interrupted:  # the world cannot be saved until a tick is done
            self._jumped, self._ticking = True, False
            return
        if self._ticking:  # a system raised: playback runs into that too, unless it is fixed
            self._steps += 1
            self._jumped, self._ticking = True, False
        now = self._current_input()
        if self._jumped:
            self._write(Entry(load=Raw(compact_dumps(self._world))))
            internals(self._world).reorder_sets()
        elif now is not None and repr(now) != repr(self._input):  # since 0 == 0.0
            self._write(Entry(input=now))
        self._jumped, self._input, self._resources = False, now, internals(self._world).resources

    def _checkpoint(self) -> None:
        self._since_checkpoint = 0
        self._write(Entry(checkpoint=Raw(compact_dumps(self._world))))
        with file_errors(f"record to {self._path}"):
            self._file.flush()  # so that a crash leaves a replay of how it came about

    def _current_input(self) -> Value | None:
        inner = internals(self._world)
        current = inner.components(inner.resources or 0).get(Input)
        return None if current is None else self._encode(current)

    def _encode(self, value: object) -> Value:
        def encode(registry: TypeRegistry) -> Value:
            encoder = Encoder(registry.name, outside={RANDOM: self._world.random})
            try:
                root = {"": encoder.value(value)}
            except Refusal as refusal:
                raise refusal.explain("record") from refusal.__cause__
            shared = encoder.share([root])
            return root[""], shared

        return with_registry(self._world, encode)

    def _write(self, entry: Entry) -> None:
        entries = [Entry(step=self._steps), entry] if self._steps else [entry]
        self._steps = 0
        with file_errors(f"record to {self._path}"):
            lines = msgspec.json.Encoder().encode_lines(entries)
            self._file.write(lines)
            check_entry(len(lines), count_marks(lines), self._path)
