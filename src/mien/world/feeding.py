"""Giving a world its players' input."""

from collections.abc import Collection, Iterable

from mien.entity import Entity
from mien.errors import MienError
from mien.maths import Point
from mien.world.data.choices import MOST_WAITING, Choice
from mien.world.data.input import Input, check_player
from mien.world.data.player_input import PlayerInput
from mien.world.inner import internals
from mien.world.world import World


def feed(
    held: Collection[str],
    *worlds: World,
    player: int = 1,
    pressed: Collection[str] | None = None,
    clicks: Collection[tuple[str, Point]] = (),
    drags: Collection[tuple[str, Point, Point]] = (),
    pointer: Point | None = None,
) -> None:
    """Set a player's actions for these worlds' next tick, as a test or a bot does.

    >>> world = World(resources=[Input()])
    >>> feed({"jump"}, world)
    >>> "jump" in world.resource(Input).pressed
    True
    """
    for world in worlds:
        for keys in inputs_of(world, player):
            keys.feed(held, pressed, clicks=clicks, drags=drags, pointer=pointer)


def feed_all(inputs: Iterable[PlayerInput], world: World) -> None:
    """Feed every player's input for a tick, as a session and its replay do."""
    _give_resource(world)
    everyone = [keys for _, keys in world.query(Input)]
    for player, it in enumerate(inputs, 1):
        if it.choice:
            entity, row, digest, text = it.choice
            _queue(world, Choice(player, Entity(entity), row, digest, text))
        for keys in everyone:
            if keys.player != player:
                continue
            pressed = it.pressed or None
            keys.feed(it.held, pressed, clicks=it.clicks, drags=it.drags, pointer=it.pointer)


def clear_inputs(world: World) -> None:
    """Make each player's Input as if it had never been fed."""
    _give_resource(world)
    for _, keys in world.query(Input):
        if keys.player:
            # Not through `vars(keys)`, which would slow its every use from then on.
            for name, value in vars(Input(patience=keys.patience, player=keys.player)).items():
                setattr(keys, name, value)


def feed_choice(world: World, choice: Choice) -> None:
    """Have a coming step judge it. In a match, it first goes to the other players."""
    check_player(choice.player)
    match = internals(world).match
    if not match or match.is_stepping:
        _queue(world, choice)
    elif choice.player != match.player:
        raise MienError(f"In this match, this computer cannot press for player {choice.player}.")
    elif len(match.choices) < MOST_WAITING:
        match.choices.append(choice)


def _queue(world: World, choice: Choice) -> None:
    _give_resource(world)
    shared = world.resource(Input)
    if sum(each.player == choice.player for each in shared.choices) < MOST_WAITING:
        shared.choices += (choice,)


def inputs_of(world: World, player: int) -> list[Input]:
    """A player's. For player 1, a world that lacks the resource is given it."""
    check_player(player)
    if player == 1:
        _give_resource(world)
    return [keys for _, keys in world.query(Input) if keys.player == player]


def _give_resource(world: World) -> None:
    if not world.has(world.resources, Input):
        world.add(world.resources, Input())
