"""A game's input, a tick at a time: making it up, and making it shorter."""

from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import suppress
from itertools import groupby, product
from operator import attrgetter
from random import Random
from typing import NamedTuple

from mien.scene import Field
from mien.scene.choosing import Offer, offers
from mien.world import Choice, Click, Input, World, strengths_of

#: About how many times a game is saved, and the fraction of those saves that a new world loads.
SAVES, LOADS = 80, 1 / 3
#: While shrinking, building a world counts as playing this many ticks.
BUILD_TICKS = 20
#: What is typed into a Field, cut to its length.
TYPED = "", " ", "Ann", "0", "-1", "{gold}", '"%s\\', "Zoë 李", "W" * 100
Bot = Callable[[World], Collection[str] | Click | None]


#: A player, and the name of an action.
Action = tuple[int, str]


class Press(NamedTuple):
    """Of a menu's row. If shrinking has closed that menu, the world drops it."""

    choice: Choice
    words: str


class Move(NamedTuple):
    held: dict[Action, float]
    pointer: tuple[float, float] | None
    #: Whether the world is saved after this move's tick, and whether a new world loads that save.
    saves: bool
    loads: bool
    presses: tuple[Press, ...] = ()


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
        presses: list[Press] = []
        if bot and is_bots_turn:
            chosen = _ask(bot, world, presses)
            if isinstance(chosen, Click):
                place = chosen.point
                must_let_go = (1, chosen.action) in before  # or it would be no new click
                chosen = [] if must_let_go else chosen.action
            strengths = {action: 1.0 for action in held if action[0] != 1}
            strengths |= {(1, name): it for name, it in strengths_of(chosen).items()}
        players = sorted({1, *(keys.player or 1 for _, keys in world.query(Input))})
        presses += _random_presses(world, random, players, is_bots_turn)
        loads = saves and random.random() < LOADS
        yield Move(dict(sorted(strengths.items())), place, saves, loads, tuple(presses))


def _ask(bot: Bot, world: World, presses: list[Press]) -> Collection[str] | Click:
    """If it calls `choose`, that is taken back out of the world, and added to `presses`."""
    shared = world.try_get(world.resources, Input)
    before = shared.choices if shared else ()
    chosen = bot(world)
    if shared := world.try_get(world.resources, Input):
        new, shared.choices = shared.choices[len(before) :], before
        for choice in new:
            same = (it for it in offers(world) if it.choice(world, choice.player)[:4] == choice[:4])
            presses += [_press(world, it, choice.player, choice.text) for it in same]
    return () if chosen is None else chosen


def _random_presses(
    world: World, random: Random, players: list[int], is_bots_turn: bool
) -> list[Press]:
    """Now and then, one. It may be of a disabled row, but not of one that is the bot's to press."""
    free = [it for it in offers(world) if not (is_bots_turn and it.player in (None, 1))]
    offered = [(it, who) for it in free for who in players if it.player in (None, who)]
    if not offered or random.random() >= 0.1:
        return []
    (offer, player), text = random.choice(offered), ""
    if offer.row and isinstance(field := offer.row.control, Field):
        text = random.choice(TYPED)[: field.most]
    return [_press(world, offer, player, text)]


def _press(world: World, offer: Offer, player: int, text: str) -> Press:
    label = offer.row.label(world, offer.entity) if offer.row else ""
    words = f"choose {label!r}" if label else "go on" if offer.row else "go back"
    if offer.row and isinstance(offer.row.control, Field):
        words += f" with {text!r}"
    return Press(offer.choice(world, player, text), words + _whose(player))


def _whose(player: int) -> str:
    return f" (player {player})" if player != 1 else ""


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
                    part = [move._replace(presses=()) for move in script[start : start + size]]
                    attempt([*script[:start], *part, *script[start + size :]])
    return script


def _actions_in(script: Script) -> list[Action]:
    return sorted({action for move in script for action in move.held})


def described(script: Script, most: int = 20) -> list[str]:
    lines = []
    for (held, pointer, presses), run in groupby(script, attrgetter("held", "pointer", "presses")):
        words = [
            name + (f"={it:.2f}" if it != 1 else "") + _whose(who)
            for (who, name), it in held.items()
        ]
        words += [press.words for press in presses]
        count = len(list(run))
        duration = "1 tick" if count == 1 else f"{count} ticks"
        place = " at {:.0f}, {:.0f}".format(*pointer) if pointer else ""
        lines.append(f"{duration}: {' '.join(words) or 'nothing'}{place}")
    return lines if len(lines) <= most else ["...", *lines[-most:]]
