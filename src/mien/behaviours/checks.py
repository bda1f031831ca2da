"""The system that refuses bad values before the other systems run, so that they need not."""

from collections.abc import Iterable
from contextlib import suppress
from functools import cache
from typing import Annotated, Any, TypeAlias, TypeVar

from mien import MienError, Query, Without, World
from mien.behaviours.common import MOST, as_point, is_point
from mien.behaviours.controls import Climb, Jump, Steer
from mien.behaviours.crowds import KeepApart
from mien.behaviours.goals import Chase, Flee, MoveTo, Patrol, Wander
from mien.behaviours.sight import Sight, Target, eye_of
from mien.errors import brief
from mien.physics import Body, Gravity, Solid
from mien.scene import Facing, Heading, Input, Position

T = TypeVar("T")
Placed: TypeAlias = Query[T, Position | None, Body | None]
#: A test of a value, and the words for what passes it. The test is an expression, so that all of a
#: row's can be compiled into one: a call for each field would take as long as the walking does.
Rule = tuple[str, str]


def _or_none(rule: Rule) -> Rule:
    return f"{{0}} is None or {rule[0]}", f"None, or {rule[1]}"


_NUMBER = "{0} * 0.0 == 0", "a finite number"
_AMOUNT = f"0.0 <= {{0}} * 1.0 < {MOST}", f"a finite number, 0 or more and below {MOST:g}"
_SIGNED = f"-{MOST} < {{0}} * 1.0 < {MOST}", f"a finite number, within {MOST:g} of 0"
_POINT = "is_point({0})", "a point, which is a tuple of two finite numbers"
_GOAL = "type({0}) is int or is_point({0})", f"an entity, or {_POINT[1]}"
_COUNT = "isinstance({0}, int) and {0} >= 0", "a whole number, 0 or more"
_CLASS = "isinstance({0}, type)", "a component's class"
_ROUTE = "len({0}) >= 0", "a list: Patrol(speed, [(x, y), ...])"
_ACTION = "isinstance({0}, str)", "the name of one action"
_ACTIONS = (
    "isinstance({0}, tuple | list) and [isinstance(it, str) for it in {0}] == [True] * 4",
    "four names: for left, right, down and up",
)

_RULES: dict[type, dict[str, Rule]] = {
    Position: {"x": _SIGNED, "y": _SIGNED},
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
#: No behaviour needs these, but some use them.
_OPTIONAL = Gravity, Facing, Heading


def check(
    movers: Placed[MoveTo],
    wanderers: Placed[Wander],
    crowd: Query[KeepApart],
    standing: Annotated[Placed[KeepApart], Without(MoveTo, Patrol, Chase, Flee, Wander)],
    climbers: Placed[Climb],
    patrols: Query[Patrol, Position | None, Body | None, Facing | None],
    chasers: Query[Chase, Position | None, Body | None, Target | None],
    fleers: Query[Flee, Position | None, Body | None, Target | None],
    jumpers: Query[Jump, Position | None, Body | None, Gravity | None],
    steerers: Query[Steer, Body | None],
    seers: Query[Sight, Position, Target | None, Facing | None, Heading | None],
    children: Annotated[
        Query[Sight, Target | None, Facing | None, Heading | None], Without(Position)
    ],
    world: World,
) -> None:
    check_rows(movers, MoveTo, Position, Body)
    check_rows(wanderers, Wander, Position, Body)
    check_rows(crowd, KeepApart)
    check_rows(standing, KeepApart, Position, Body)
    check_rows(climbers, Climb, Position, Body)
    check_rows(patrols, Patrol, Position, Body, Facing)
    check_rows(chasers, Chase, Position, Body, Target)
    check_rows(fleers, Flee, Position, Body, Target)
    check_rows(jumpers, Jump, Position, Body, Gravity)
    check_rows(steerers, Steer, Body)
    for entity, _, _, body, _ in jumpers:
        as_point(entity, body, "vx and vy", body and (body.vx, body.vy))
    borrowed = ((e, it, *eye_of(world, (e, it, None, *own))[1:]) for e, it, *own in children)
    eyes: list[Any] = [*seers, *borrowed]
    check_rows(eyes, Sight, Position, Target, Facing, Heading)
    for entity, sight, _, _, facing, heading in eyes:
        if sight.angle != 360 and not (facing or heading):
            raise MienError(
                f"Entity {entity}'s Sight has an angle, so it needs a Heading() or a Facing()."
            )
    for entity, *_ in climbers:
        if world.has(entity, Solid) and not world.has(entity, Gravity):
            raise MienError(
                f"Entity {entity} is a Solid with no Gravity, so no floor would end its Climb. "
                "Put Gravity(0) beside the Climb."
            )
    for entity, control, *_ in (*steerers, *climbers, *jumpers):
        if not (world.has(entity, Input) or world.has(world.resources, Input)):
            raise MienError(
                f"Entity {entity}'s {type(control).__name__} needs the player's input. "
                "Add Input() to World(resources=...), and give the view its controls."
            )


def check_rows(rows: Iterable[tuple[Any, ...]], *kinds: type) -> None:
    """Each row has an entity, a behaviour, and what that uses, of these kinds."""
    with suppress(TypeError, ValueError, OverflowError, AttributeError):
        if all(map(_test_of(kinds), rows)):
            return
    for entity, *parts in rows:
        for kind, part in zip(kinds, parts):
            if part is None and kind not in _OPTIONAL:
                remedy = {Position: "x, y", Body: "width, height"}.get(kind, "")
                raise MienError(
                    f"Entity {entity}'s {kinds[0].__name__} needs a {kind.__name__}. "
                    f"Add {kind.__name__}({remedy}) to what it is spawned with."
                )
            for name, (test, words) in _RULES[kind].items() if part else ():
                with suppress(TypeError, ValueError, OverflowError):
                    if _compiled("value", test.format("value"))(getattr(part, name)):
                        continue
                raise MienError(
                    f"Entity {entity}'s {kind.__name__}.{name} is "
                    f"{brief(getattr(part, name), 60)}, and must be {words}."
                )


@cache
def _test_of(kinds: tuple[type, ...]) -> Any:
    tests = []
    for place, kind in enumerate(kinds, 1):
        fields = (f"({test.format(f'part.{name}')})" for name, (test, _) in _RULES[kind].items())
        is_absent = f"(part := row[{place}]) is None"
        both = " and ".join(fields)
        tests.append(
            f"({is_absent} or {both})" if kind in _OPTIONAL else f"not {is_absent} and {both}"
        )
    return _compiled("row", " and ".join(tests))


@cache
def _compiled(parameter: str, expression: str) -> Any:
    return eval(f"lambda {parameter}: {expression}", {"is_point": is_point})
