"""The system that refuses bad values before the other systems run, so that they need not."""

import sys
from collections.abc import Callable, Iterable
from numbers import Real
from operator import attrgetter
from typing import Any, TypeAlias, TypeVar

from mien import MienError, Query, World
from mien.behaviours.common import MOST, is_point
from mien.behaviours.controls import Climb, Jump, Steer
from mien.behaviours.crowds import KeepApart
from mien.behaviours.goals import Chase, Flee, MoveTo, Patrol, Wander
from mien.behaviours.sight import Sight, Target, eye_of
from mien.errors import brief
from mien.physics import Body, Gravity
from mien.scene import Facing, Heading, Input, Position

T = TypeVar("T")
Placed: TypeAlias = Query[T, Position | None, Body | None]


def _is_number(value: Any) -> bool:
    is_real = type(value) in (int, float) or isinstance(value, Real)
    return is_real and bool(abs(value) <= sys.float_info.max)


def _is_amount(value: Any) -> bool:
    return (type(value) in (int, float) or isinstance(value, Real)) and bool(0 <= value < MOST)


def _is_place(value: Any) -> bool:
    return (type(value) in (int, float) or isinstance(value, Real)) and bool(-MOST < value < MOST)


def _are_actions(value: Any) -> bool:
    return isinstance(value, tuple | list) and [isinstance(it, str) for it in value] == [True] * 4


#: A test of a value, and the words for what passes it.
Rule = tuple[Callable[[Any], bool], str]
Rules = dict[type, dict[str, Rule]]


def _or_none(rule: Rule) -> Rule:
    return lambda value: value is None or rule[0](value), f"None, or {rule[1]}"


_NUMBER = _is_number, "a finite number"
_AMOUNT = _is_amount, f"a finite number, 0 or more and below {MOST:g}"
_PLACE = _is_place, f"a finite number, within {MOST:g} of 0"
_POINT = is_point, "a point, which is a tuple of two finite numbers"
_GOAL: Rule = lambda value: type(value) is int or is_point(value), f"an entity, or {_POINT[1]}"
_ACTIONS = _are_actions, "four names: for left, right, down and up"
_ACTION: Rule = lambda value: isinstance(value, str), "the name of one action"
_COUNT: Rule = lambda value: isinstance(value, int) and value >= 0, "a whole number, 0 or more"
_CLASS: Rule = lambda value: isinstance(value, type), "a component's class"
_ROUTE: Rule = lambda value: hasattr(value, "__len__"), "a list: Patrol(speed, [(x, y), ...])"

_RULES: Rules = {
    Position: {"x": _PLACE, "y": _PLACE},
    Body: {"width": _AMOUNT, "height": _AMOUNT},
    Gravity: {"pull": _NUMBER},
    Facing: {"direction": _NUMBER},
    Heading: {"degrees": _NUMBER},
    Target: {"last_seen": _or_none(_POINT)},
    Sight: {"reach": _AMOUNT, "senses": _CLASS, "angle": _AMOUNT},
    MoveTo: {"goal": _GOAL, "speed": _AMOUNT, "within": _AMOUNT},
    Patrol: {"points": _ROUTE, "speed": _AMOUNT, "next": _COUNT},
    Chase: {"speed": _AMOUNT},
    Flee: {"speed": _AMOUNT},
    Wander: {"speed": _AMOUNT, "radius": _AMOUNT, "home": _or_none(_POINT)},
    KeepApart: {"distance": _AMOUNT, "speed": _AMOUNT},
    Steer: {"speed": _AMOUNT, "actions": _ACTIONS, "acceleration": _or_none(_AMOUNT)},
    Climb: {"speed": _AMOUNT, "actions": _ACTIONS},
    Jump: dict.fromkeys(["speed", "coyote", "cut"], _AMOUNT)
    | {"action": _ACTION, "down": _ACTION, "air_jumps": _COUNT},
}
_THROWN: Rules = {Body: {"vx": _PLACE, "vy": _PLACE}}


def check(
    movers: Placed[MoveTo],
    patrols: Placed[Patrol],
    wanderers: Placed[Wander],
    crowd: Placed[KeepApart],
    climbers: Placed[Climb],
    jumpers: Placed[Jump],
    steerers: Query[Steer, Body | None],
    chasers: Query[Chase, Position | None, Body | None, Target | None],
    fleers: Query[Flee, Position | None, Body | None, Target | None],
    seers: Query[Sight, Position | None, Target | None, Facing | None, Heading | None],
    turning: Query[Patrol, Facing],
    falling: Query[Jump, Gravity],
    world: World,
) -> None:
    for rows in movers, patrols, wanderers, crowd, climbers, jumpers:
        check_rows(rows, Position, Body)
    check_rows(chasers, Position, Body, Target)
    check_rows(fleers, Position, Body, Target)
    check_rows(steerers, Body)
    check_rows(turning, Facing)
    check_rows(falling, Gravity)
    check_rows([(row[0], row[3]) for row in jumpers], rules=_THROWN)
    eyes: list[Any] = [(row[0], row[1], *eye_of(world, row)[1:]) for row in seers]
    check_rows([eye[:4] for eye in eyes], Position, Target)
    for entity, sight, _, _, facing, heading in eyes:
        if sight.angle != 360 and not (facing or heading):
            raise MienError(
                f"Entity {entity}'s Sight has an angle, so it needs a Heading() or a Facing()."
            )
    check_rows([(eye[0], eye[5]) for eye in eyes if eye[5]])
    check_rows([(eye[0], eye[4]) for eye in eyes if eye[4]])
    if not world.has(world.resources, Input):
        for entity, control, *_ in (*steerers, *climbers, *jumpers):
            if not world.has(entity, Input):
                raise MienError(
                    f"Entity {entity}'s {type(control).__name__} needs the player's input. "
                    "Add Input() to World(resources=...), and give the view its controls."
                )


def check_rows(rows: Iterable[tuple[Any, ...]], *needed: type, rules: Rules = _RULES) -> None:
    """Each row has an entity, a behaviour, and what that needs. It goes a column at a time."""
    if not (rows := list(rows)):
        return
    entities, *columns = zip(*rows)
    behaviour = type(rows[0][1])
    for kind, column in zip((behaviour, *needed), columns):
        if not all(column):
            remedy = {Position: "x, y", Body: "width, height"}.get(kind, "")
            raise MienError(
                f"Entity {entities[column.index(None)]}'s {behaviour.__name__} needs a "
                f"{kind.__name__}. Add {kind.__name__}({remedy}) to what it is spawned with."
            )
        for name, (test, words) in rules[kind].items():
            values = list(map(attrgetter(name), column))
            if not all(map(test, values)):
                entity, value = next(pair for pair in zip(entities, values) if not test(pair[1]))
                raise MienError(
                    f"Entity {entity}'s {kind.__name__}.{name} is {brief(value, 60)}, "
                    f"and must be {words}."
                )
