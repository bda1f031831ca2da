"""Playing a recording back, and noticing when the world no longer follows it."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from mien.chart.declaration import child
from mien.chart.graph import Goal
from mien.chart.machine import Start
from mien.codec import Decoder
from mien.entity import Entity
from mien.errors import MienError, add_note, report
from mien.history.log import Started, entries, is_finished, is_old
from mien.saves.api import check_path, loads, read_contents, require_idle
from mien.saves.files import FilePath
from mien.saves.format import RANDOM, Game, parse
from mien.saves.migration import steps_after
from mien.saves.names import SavedNames
from mien.saves.registry import registry_of
from mien.saves.renames import Renames
from mien.saves.rewriting import Rewriter
from mien.world import ChangeState, Input, Listener, Snapshot, World, drift, feed_all, internals


class Replay(Listener):
    """Plays a recording back into a world, which it loads at once.

    It stops with a `MienError` at the first checkpoint that the world does not match.
    """

    def __init__(self, world: World, path: FilePath) -> None:
        require_idle(world, "start a Replay")
        check_path(path, "replay")
        self._world, self._path = world, path
        self._checkpoints = 0
        self._is_stepping = False
        #: The release that wrote the last save, whose names the entries after it use.
        self._game = Game(1)
        self._ticks = self._run()
        self._has_more = False
        try:
            self._set_playing(True)
            with self._explaining_errors():
                self._has_more = next(self._ticks, False)
        finally:
            self._set_playing(self._has_more)

    def step(self) -> bool:
        """Play one tick. False if the recording is over, or an error has stopped it."""
        if not self._has_more:
            return False
        self._has_more = False
        try:
            self._is_stepping = True
            self._set_playing(True)
            with self._explaining_errors():
                self._world.step()
                self._has_more = next(self._ticks, False)
        finally:
            self._is_stepping = False
            self._set_playing(self._has_more)
        return True

    def play(self) -> None:
        """Play to the end."""
        while self.step():
            pass

    def before_tick(self) -> None:
        if not self._is_stepping:  # the game has taken over
            self._set_playing(False)

    def _set_playing(self, is_playing: bool) -> None:
        engine = internals(self._world)
        engine.replaying = is_playing
        engine.listeners[:] = [it for it in engine.listeners if it is not self]
        if is_playing:
            engine.listeners.append(self)

    @contextmanager
    def _explaining_errors(self) -> Iterator[None]:
        """Read the whole file before blaming the game: one wrong byte can cause any error."""
        path = self._path
        try:
            yield
        except EOFError:
            raise _cut_short(path, f"it stops short at tick {self._world.steps}.") from None
        except _Drift as drift:
            if not is_finished(path):
                raise _cut_short(path, f"it stops short, and does not match by {drift}") from None
            cause = "An earlier mien recorded it, the" if is_old(path) else "The"
            raise MienError(
                f"The replay drifted by {drift} {cause} game's code has changed, or a component "
                "was edited in place between ticks, which no Recorder sees: use world.add for that."
            ) from None
        except Exception as error:
            if is_finished(path):
                if is_old(path):
                    add_note(error, f"An earlier mien recorded {path}.")
            elif isinstance(error, MienError):
                raise _cut_short(path, f"it stops short, and before that: {error}") from error
            raise

    def _run(self) -> Iterator[bool]:
        """Applies the entries, and yields where the world must tick."""
        world = self._world
        for entry in entries(self._path):
            if entry.load:
                loads(world, bytes(entry.load))
                self._game = parse(bytes(entry.load)).game
            if entry.reorder:
                internals(world).reorder_sets(as_recorded=True)
            if entry.input:
                self._set_input(world.resources, self._decode(*entry.input))
            if entry.own_input:
                self._set_input(Entity(entry.own_input[0]), self._decode(*entry.own_input[1]))
            if entry.feed:
                feed_all(entry.feed, world)
            if entry.random:
                self._set_random(entry.random)
            if entry.send:
                world.send(Entity(entry.send[0]), self._decode(*entry.send[1]))
            if entry.change_state:
                self._change_state(*entry.change_state)
            if entry.spawn:
                components, machines = entry.spawn
                parts = [self._decode(*value) for value in components]
                world.spawn(*parts, *map(self._start, machines))
            if entry.despawn:
                world.despawn(Entity(entry.despawn))
            if entry.add:
                world.add(Entity(entry.add[0]), self._decode(*entry.add[1]))
            if entry.remove:
                world.remove(Entity(entry.remove[0]), self._decode(*entry.remove[1]))
            if entry.checkpoint:
                self._compare(bytes(entry.checkpoint))
            for _ in range(entry.step):
                yield True

    def _decode(self, tree: Any, shared: list[Any]) -> Any:
        registry = registry_of(self._world)
        names = SavedNames(registry)
        try:
            for step in self._renames():
                tree, shared = Rewriter(step).value([tree, shared])
            value = Decoder(names, shared, {RANDOM: self._world.random}).value(tree)
        except Exception as error:
            raise MienError(f"{self._path} is damaged: {error!r}") from error
        if names.problems:
            raise report(f"Cannot play {self._path}", list(names.problems))
        return value

    def _renames(self) -> Iterator[Renames]:
        return filter(None, steps_after(self._game, self._world, registry_of(self._world)))

    def _start(self, started: Started) -> Start:
        name, first = started.machine, started.first
        machines = internals(self._world).charts.machines
        for step in self._renames():
            if first:
                first = step.state(name, first)
            name = step.machine(name) or name
        if name not in machines:
            raise MienError(f"{self._path} spawns the machine {name!r}, which this world lacks.")
        parts = [(host, self._decode(*value)) for host, value in started.values]
        parts += started.bound.items()
        given = (child(host, part) if host else part for host, part in parts)
        return machines[name].using(*given, start=first)

    def _change_state(self, entity: int, goal: str | Goal) -> None:
        if isinstance(goal, str):
            self._world.change_state(Entity(entity), self._path_today(goal))
        elif goal:
            goal = tuple((self._path_today(path), how) for path, how in goal)
            internals(self._world).submit(ChangeState(Entity(entity), goal))

    def _path_today(self, path: str) -> str:
        for step in self._renames():
            path = Rewriter(step).path(path, machines=[path.partition(".")[0]])
        return path

    def _set_input(self, entity: Entity, value: object) -> None:
        world = self._world
        if type(value) is not Input:
            raise MienError(f"{self._path} is damaged: its input is not an Input.")
        value.__post_load__()
        if world.has(entity, Input):  # in place, as it was fed: others may hold it
            vars(world.get(entity, Input)).update(vars(value))
        else:
            world.add(entity, value)

    def _set_random(self, state: tuple[Any, ...]) -> None:
        try:
            self._world.random.setstate(state)
        except (ValueError, OverflowError) as error:
            raise MienError(f"{self._path} is damaged: {error}") from None

    def _compare(self, recorded: bytes) -> None:
        self._checkpoints += 1
        world, inner = self._world, internals(self._world)
        inner.prepare_to_read("compare a replay")
        # Not `world.snapshot`, since only the recording says when sets are put in order.
        live, saved = inner.contents(), read_contents(world, recorded)
        actual = Snapshot(live, world.random, inner.charts.rate)
        expected = Snapshot(saved, world.random, inner.charts.rate)
        if found := drift(actual, expected):
            raise _Drift(f"checkpoint {self._checkpoints} (tick {expected.steps}): {found}")


class _Drift(Exception):
    pass


def _cut_short(path: FilePath, detail: str) -> MienError:
    return MienError(f"{path} is damaged, or its Recorder was not closed: {detail}")
