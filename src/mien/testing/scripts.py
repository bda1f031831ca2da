"""A game's input, a tick at a time: making it up, and making it shorter."""

from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import suppress
from itertools import groupby, product
from random import Random
from typing import NamedTuple

from mien.scene.menus import offered
from mien.world import Click, Input, World, strengths_of

#: About how many times a game is saved, and the fraction of those saves that a new world loads.
SAVES, LOADS = 80, 1 / 3
#: While shrinking, building a world counts as playing this many ticks.
BUILD_TICKS = 20
Bot = Callable[[World], Collection[str] | Click]


#: A player, and the name of an action.
Action = tuple[int, str]


class Move(NamedTuple):
    held: dict[Action, float]
    pointer: tuple[float, float] | None
    #: Whether the world is saved after this move's tick, and whether a new world loads that save.
    saves: bool
    loads: bool
    #: The one of `held` that is a menu's button, and so counts only while a menu offers it.
    button: Action | None = None


Script = list[Move]


def random_moves(
    world: World,
    random: Random,
    names: Sequence[str],
    pointer: tuple[float, float] | None,
    bot: Bot | None,
    ticks: int,
) -> Iterator[Move]:
    """Taps and long holds, as a person's. Each game has its own favourite actions.

    That is swarm testing: a game that never holds "left" gets further to the right.
    """
    # By action: the chance that it is held, and the tick when that is next decided.
    liking: dict[Action, float] = {}
    until: dict[Action, int] = {}
    held: set[Action] = set()
    strengths: dict[Action, float] = {}
    place = None

    def welcome_players() -> None:
        players = {1, *(keys.player or 1 for _, keys in world.query(Input))}
        for action in product(sorted(players), names):
            if action not in liking:
                liking[action], until[action] = random.choice([0.05, 0.3, 0.3, 0.8]), 0

    welcome_players()
    # A bot leads for a while first, so that chance starts from somewhere far into the game.
    is_bots_turn, turn_ends = bool(bot), random.randrange(ticks)
    for tick in range(ticks):
        if bot and tick >= turn_ends:
            is_bots_turn = not is_bots_turn
            turn_ends = tick + random.randint(1, 600 if is_bots_turn else 90)
        welcome_players()  # one may join in the middle of a game
        for action in (action for action in liking if until[action] <= tick):
            until[action] = tick + random.randint(1, random.choice([2, 10, 60]))
            if random.random() < liking[action]:
                held.add(action)
            else:
                held.discard(action)
        if pointer and (place is None or random.random() < 0.05):
            place = random.uniform(0, pointer[0]), random.uniform(0, pointer[1])
        saves = random.random() < min(SAVES / ticks, 0.2)
        before, strengths = strengths, dict.fromkeys(held, 1.0)
        if bot and is_bots_turn:
            chosen = bot(world)
            if isinstance(chosen, Click):
                place = chosen.point
                must_let_go = (1, chosen.action) in before  # or it would be no new click
                chosen = [] if must_let_go else chosen.action
            strengths = {action: 1.0 for action in held if action[0] != 1}
            strengths |= {(1, name): it for name, it in strengths_of(chosen).items()}
        buttons = [it for it in offered(world) if not (is_bots_turn and it[0] == 1)]
        button = random.choice(buttons) if buttons and random.random() < 0.1 else None
        if button:
            strengths[button] = 1.0
        loads = saves and random.random() < LOADS
        yield Move(dict(sorted(strengths.items())), place, saves, loads, button)


def shrunk(script: Script, failing: Callable[[Script], Script | None], ticks: int) -> Script:
    """Delta debugging. `failing` gives the part of a script that leads to the failure, if it does.

    It gives up after trying scripts of so many `ticks` in all.
    """

    def attempt(candidate: Script) -> bool:
        nonlocal script, ticks
        if not candidate or candidate == script:
            return False
        ticks -= len(candidate) + BUILD_TICKS
        if ticks < 0:
            raise TimeoutError
        found = failing(candidate)
        script = found or script
        return bool(found)

    def without(actions: Collection[Action], start: int, end: int) -> Script:
        part = [
            move._replace(held={a: it for a, it in move.held.items() if a not in actions})
            for move in script[start:end]
        ]
        return [*script[:start], *part, *script[end:]]

    with suppress(TimeoutError):
        before = None
        while script != before:
            before = script
            for action in _actions_in(script):
                attempt(without([action], 0, len(script)))
            for size in (2**power for power in reversed(range(len(script).bit_length()))):
                start = 0
                while start < len(script):
                    if not attempt(script[:start] + script[start + size :]):
                        start += size
                for start in range(0, len(script), size):
                    for action in _actions_in(script[start : start + size]):
                        attempt(without([action], start, start + size))
    return script


def _actions_in(script: Script) -> list[Action]:
    return sorted({action for move in script for action in move.held})


def described(script: Script, most: int = 20) -> list[str]:
    lines = []
    for (held, pointer), run in groupby(script, lambda move: (move.held, move.pointer)):
        words = [
            name + (f"={it:.2f}" if it != 1 else "") + (f" (player {who})" if who != 1 else "")
            for (who, name), it in held.items()
        ]
        count = len(list(run))
        duration = "1 tick" if count == 1 else f"{count} ticks"
        place = " at {:.0f}, {:.0f}".format(*pointer) if pointer else ""
        lines.append(f"{duration}: {' '.join(words) or 'nothing'}{place}")
    return lines if len(lines) <= most else ["...", *lines[-most:]]
