"""Judging the presses of menus' rows, as a step begins."""

from collections.abc import Callable

from mien.entity import Entity
from mien.errors import log
from mien.world.data.choices import Choice, Choosable
from mien.world.data.commands import Command, Send
from mien.world.data.input import Input
from mien.world.data.world_data import WorldData


def take_choices(data: WorldData, shared: Input, settle: Callable[[Command], None]) -> None:
    """Take one from each player, in turn, so that each is judged after the last has had its effect.

    A named action has none until the systems have run, so the other players then wait for the
    next step. `shared` is the resource.
    """
    if shared.has_tapped:
        shared.has_tapped = False
        for keys in data.column(Input).values():
            keys.let_go()
    players = sorted({choice.player for choice in shared.choices})
    first = data.steps % (len(players) or 1)  # or the host would win every tie
    for player in players[first:] + players[:first]:
        choice = _pop(shared, player)
        if choice is None or (action := judge(data, choice)) is None:
            continue
        if isinstance(action, str):
            shared.has_tapped = True
            return _press(data, choice, action)
        if hearer := next(filter(data.states.__contains__, data.with_owners(choice.entity)), None):
            settle(Send(hearer, action))
        else:
            log.warning(
                f"Entity {choice.entity}'s menu sends {type(action).__name__}, which does nothing: "
                "neither it nor an owner has a machine."
            )


def judge(data: WorldData, choice: Choice) -> object:
    """The event or the action's name that a choice would give now, or None."""
    if not data.alive(choice.entity) or own_player(data, choice.entity) not in (
        None,
        choice.player,
    ):
        return None
    menus = [it for it in data.components(choice.entity).values() if isinstance(it, Choosable)]
    actions = (menu.action_for(data.world(), choice) for menu in menus)
    return next((action for action in actions if action is not None), None)


def own_player(data: WorldData, entity: Entity) -> int | None:
    """The player whose Input an entity has, or else an owner. The resource is nobody's own."""
    for each in data.with_owners(entity):
        if each != data.resources and (keys := data.components(each).get(Input)):
            player: int | None = keys.player
            return player
    return None


def _pop(shared: Input, player: int) -> Choice | None:
    for at, choice in enumerate(shared.choices):
        if choice.player == player:
            shared.choices = shared.choices[:at] + shared.choices[at + 1 :]
            return choice
    return None


def _press(data: WorldData, choice: Choice, action: str) -> None:
    """For that player. A shared menu's machine reads the resource, so that hears it too."""
    is_shared = own_player(data, choice.entity) is None
    for entity, keys in data.column(Input).items():
        if keys.player == choice.player or (is_shared and entity == data.resources):
            keys.tap(action)
