"""Playing a game at random, to find what breaks it."""

import traceback
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from random import Random
from typing import NamedTuple

from mien.errors import MienError, name_of
from mien.history import Recorder, Replay
from mien.saves import dumps, loads
from mien.saves.files import FilePath
from mien.scene import Input
from mien.testing.coverage import Coverage
from mien.testing.scripts import Bot, Move, Script, described, random_moves, shrunk
from mien.world import Snapshot, World, drift, feed_choice

#: How many ticks may be played to shrink an input.
SHRINKING_TICKS = 60_000
RAISED = "the game raised an error"
OUTSIDE = (
    "The same input gives another game each time, even with no load. So some state is outside the "
    "world, as in a global or the `random` module, and the replay may go differently.\n"
)


def assert_survives_play(
    build: Callable[[], World],
    actions: Iterable[str],
    *,
    ticks: int = 1000,
    games: int = 5,
    seed: int = 0,
    invariant: Callable[[World], object] | None = None,
    bot: Bot | None = None,
    pointer: tuple[float, float] | None = None,
    replay: FilePath | None = None,
) -> list[str]:
    """Play `games` of `ticks` each, holding `actions` at random, and saving and loading all along.

    It fails on an exception, on data that cannot be saved, on a load that has another future, or
    if `invariant(world)` raises or returns False at any time. It then shrinks the input, and
    writes that to the file `replay`. If all is well, it prints and returns the transitions that
    never fired.

    Each player who has an `Input` gets moves of their own. `bot(world)` returns actions for
    player 1 to hold, or a `Click`. It leads for a while, and then takes turns with chance.
    `pointer` is a width and height in which to move the mouse, and each press is then a click too.
    It may call `choose` too. Chance also presses the rows of any `Menu` or `Say`.

    >>> from mien.testing import assert_survives_play
    >>> def build() -> World:
    ...     world = World(resources=[Grid(["#...#"], size=32)])
    ...     world.spawn(Position(80, 16), Body(16, 16), Steer(300), Input())
    ...     return world
    >>> def is_indoors(world: World) -> bool:
    ...     return all(32 < at.x < 128 for _, at in world.query(Position))
    >>> assert_survives_play(build, ["left", "right"], ticks=60, invariant=is_indoors)
    []
    """
    __tracebackhide__ = True
    names = [actions] if isinstance(actions, str) else list(actions)
    if not all(isinstance(name, str) for name in names):
        raise MienError(f"assert_survives_play takes the names of actions, not {names!r:.60}.")
    if not all(isinstance(count, int) and count > 0 for count in (ticks, games)):
        raise MienError("assert_survives_play needs at least one game of one tick.")
    player, coverage = _Player(build, invariant), Coverage()
    for game in range(1, games + 1):
        world, random = coverage.watch(player.new_world()), Random(f"{seed} {game}")
        moves = random_moves(world, random, sorted(set(names)), pointer, bot, ticks)
        played = None
        try:
            played = player.play(world, moves)
            player.check_loads(*played)
        except _Failure as failure:
            path = Path(replay or f"survives-play-{seed}.replay")
            found = player.smallest(failure, needs_loads=played is not None)
            player.record(found.script, path)
            outside = "" if player.is_repeatable(found.script) else OUTSIDE
            if bot and played is not None:
                outside += "If the bot changes the world, that is why: it should only read.\n"
            how = (
                "To watch that"
                if played is None and player.is_shown(found, path)
                else "A replay has no loads or after_tick functions, so it cannot show the fault. "
                "To see how play got there"
            )
            raise AssertionError(
                f"In game {game} of seed {seed}, {found}\n{outside}"
                f"The input, shrunk from {len(failure.script):,} ticks to {len(found.script):,}:\n"
                + "".join(f"  {line}\n" for line in described(found.script))
                + f"{how}, pass replay={str(path.resolve())!r} to the game's WorldView."
            ) from found.__cause__
    if missed := coverage.missed():
        print("These transitions never fired:", *missed, sep="\n  ")
    return missed


class _Saved(NamedTuple):
    data: bytes
    snapshot: Snapshot


class _Failure(Exception):
    """`kind` is what two inputs must share to count as showing the same fault."""

    def __init__(self, text: str, kind: object, script: Script) -> None:
        super().__init__(text)
        self.kind = kind
        self.script = list(script)
        if script:
            self.script[-1] = script[-1]._replace(saves=True)


class _Player:
    def __init__(
        self, build: Callable[[], World], invariant: Callable[[World], object] | None
    ) -> None:
        self._build, self._invariant = build, invariant
        self._last: World | None = None

    def new_world(self) -> World:
        world = self._build()
        if not isinstance(world, World) or world is self._last:
            raise MienError(f"{name_of(self._build)} must return a new World each time.")
        self._last = world
        return world

    def play(self, world: World, moves: Iterable[Move]) -> tuple[Script, dict[int, _Saved]]:
        """Returns the moves, and the saves by how many moves came before each."""
        script: Script = []
        saves = {0: self._save(world, script)}
        self._check(world, script)
        for move in moves:
            script.append(move)
            self._step(world, move, script)
            if move.saves:
                saves[len(script)] = self._save(world, script)
        if len(script) not in saves:
            saves[len(script)] = self._save(world, script)
        return script, saves

    def check_loads(self, script: Script, saves: dict[int, _Saved]) -> None:
        """Play it all again, in one new world after another. Each takes over from a save."""
        played: Script = []
        for move in script:
            if not played or played[-1].loads:
                world = self.new_world()
                with _failing("a save does not load", world, played):
                    loads(world, saves[len(played)].data)
                after = f" after a load at tick {world.tick}"
            played.append(move)
            self._step(world, move, played, after)
            if len(played) in saves:
                with _failing(f"the world cannot be saved{after}", world, played):
                    found = drift(world.snapshot(), saves[len(played)].snapshot)
                if found:
                    text = f"the future is different{after}. At tick {world.tick}, {found}"
                    raise _Failure(text, "future", played)

    def smallest(self, failure: _Failure, needs_loads: bool) -> _Failure:
        smallest = failure

        def failing(script: Script) -> Script | None:
            nonlocal smallest
            try:
                played = self.play(self.new_world(), script)
                if needs_loads:
                    self.check_loads(*played)
            except _Failure as other:
                if other.kind == failure.kind:
                    smallest = other
                    return other.script
            return None

        shrunk(failure.script, failing, SHRINKING_TICKS // (3 if needs_loads else 1))
        return smallest

    def is_repeatable(self, script: Script) -> bool:
        """Whether the same input gives the same game twice, with no load."""
        ends = []
        for _ in range(2):
            try:
                _, saves = self.play(self.new_world(), script)
                ends.append(saves[len(script)].data)
            except _Failure as failure:
                ends.append(f"{failure.kind} {len(failure.script)}".encode())
        return ends[0] == ends[1]

    def record(self, script: Script, path: Path) -> None:
        world = self.new_world()
        try:
            dumps(world)
        except MienError as error:  # so there is nothing to watch
            raise AssertionError(f"The world cannot be saved as it is built: {error}") from None
        recorder = Recorder(world, path, checkpoint=len(script) * world.dt + 1)
        with suppress(_Failure):
            self.play(world, script)
        with suppress(MienError):  # the failure may be that it cannot be saved
            recorder.close()

    def is_shown(self, failure: _Failure, path: Path) -> bool:
        """Whether the replay runs into the error that a step raised, if that is the failure."""
        if not str(failure).startswith(RAISED):
            return True
        try:
            Replay(self.new_world(), path).play()
        except (Exception, SystemExit) as error:
            return type(error) is type(failure.__cause__)
        return False

    def _step(self, world: World, move: Move, script: Script, when: str = "") -> None:
        if not world.has(world.resources, Input):
            world.add(world.resources, Input())
        for press in move.presses:
            feed_choice(world, press.choice)
        for _, keys in world.query(Input):
            if keys.player:
                held = {name: it for (who, name), it in move.held.items() if who == keys.player}
                new = [it for it in held if it not in keys.held]
                clicks = [(name, move.pointer) for name in new] if move.pointer else []
                keys.feed(held, clicks=clicks, pointer=move.pointer)
        with _failing(RAISED + when, world, script):
            world.step()
        self._check(world, script, when)

    def _check(self, world: World, script: Script, when: str = "") -> None:
        if self._invariant:
            with _failing(f"the invariant is broken{when}", world, script):
                if (result := self._invariant(world)) is not None and not result:
                    raise AssertionError(f"{name_of(self._invariant)} returned {result!r}")

    def _save(self, world: World, script: Script) -> _Saved:
        with _failing("the world cannot be saved", world, script):
            return _Saved(dumps(world), world.snapshot())


@contextmanager
def _failing(what: str, world: World, script: Script) -> Iterator[None]:
    try:
        yield
    except (Exception, SystemExit) as error:
        *_, (frame, line) = traceback.walk_tb(error.__traceback__)
        kind = what.partition(" at tick")[0], type(error), frame.f_code.co_name, line
        text = f"{what}. At tick {world.tick}: {type(error).__name__}: {error}"
        raise _Failure(text, kind, script) from error
