"""Finding out, alone, whether a game is fit for netplay."""

from collections.abc import Callable, Iterable
from random import Random

from mien.errors import MienError
from mien.net.desync import refuse_sets_of_text
from mien.testing.scripts import Bot, Move, random_moves
from mien.world import Input, Match, PlayerInput, Snapshot, World, drift, feed_all, internals


def assert_rolls_back(
    build: Callable[[], World],
    actions: Iterable[str],
    *,
    ticks: int = 600,
    seed: int = 0,
    bot: Bot | None = None,
    pointer: tuple[float, float] | None = None,
) -> None:
    """Check that a game is fit for netplay, where ticks are undone and run again.

    It plays at random. After every tick it goes back, runs the tick with the wrong input, and then
    runs it again with the right one. It names the first field that comes out differently, which
    means that the game keeps some data outside the world. The arguments are as for
    `assert_survives_play`.
    """
    __tracebackhide__ = True
    names = sorted({actions} if isinstance(actions, str) else {*actions})
    world = build()
    if not isinstance(world, World) or type(ticks) is not int or ticks < 1:
        raise MienError("assert_rolls_back needs a function that returns a World, and some ticks.")
    before = world.snapshot()
    match = internals(world).match = Match(before, is_stepping=True)

    def run(move: Move, is_guess: bool) -> Snapshot:
        match.is_guess, match.has_deferred = is_guess, False
        players = max([1, *(keys.player or 1 for _, keys in world.query(Input))])
        inputs = [_input(move, player) for player in range(1, players + 1)]
        feed_all(inputs, world)
        world.step()
        return world.snapshot()

    def rerun(move: Move, is_guess: bool = True) -> Snapshot:
        match.is_resimulating, match.has_deferred = True, False
        world.restore(before)
        return run(move, is_guess)

    last = Move({}, pointer=None, saves=False, loads=False)
    try:
        for move in random_moves(world, Random(seed), names, pointer, bot, ticks):
            match.is_resimulating = False
            first = run(move, is_guess=True)
            rerun(last)  # the wrong guess
            if found := drift(rerun(move), first):
                raise AssertionError(
                    f"Tick {first.tick} comes out differently when it is run again: {found} Some "
                    "state is outside the world, as in a global, a closure or the `random` module."
                )
            before = rerun(move, is_guess=False) if match.has_deferred else first
            last = move
            try:
                refuse_sets_of_text(before)
            except MienError as error:
                raise AssertionError(str(error)) from None
    finally:
        internals(world).match = None


def _input(move: Move, player: int) -> PlayerInput:
    held = {name: it for (who, name), it in move.held.items() if who == player}
    own = (press.choice[1:] for press in move.presses if press.choice.player == player)
    return PlayerInput(held, move.pointer, choice=next(own, None))
