"""The inspector's list of what is not in the picture, such as resources and parked rooms."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import partial
from itertools import islice
from typing import Any, NamedTuple

from mien.arcade.inspector import panel_text
from mien.arcade.inspector.panel import COLUMNS, Line, Link
from mien.entity import Entity
from mien.inspect.explanation import Held
from mien.world import Owner, RoomKey, World, internals

MAX_LINES = 200


class Choice(NamedTuple):
    """What the panels describe: an entity, a parked room, an entity in such a room, or nothing."""

    world: World
    entity: Entity | None = None
    room: RoomKey | None = None


Choose = Callable[[Choice], object]


def everything(
    world: World, screens: World | None, has_place: Callable[[Entity], object], choose: Choose
) -> Iterator[Line]:
    yield Line("Click an entity in the game, or one of these.", panel_text.TEXT)
    inner = internals(world)
    if inner.match:
        yield from _section("NETPLAY", [Line(inner.match.figures, panel_text.TEXT)])
    yield from _section("RESOURCES", _entities(world, filter(None, [inner.resources]), choose))
    if screens:
        yield from _section("SCREENS", _entities(screens, internals(screens).entities(), choose))
    rooms = ((owner, path) for owner, paths in inner.rooms.batches.items() for path in paths)
    yield from _section(
        "PARKED ROOMS",
        (
            _link(
                f"{key[1]} of {key[0]}: {inner.rooms.count(key)}", choose, Choice(world, None, key)
            )
            for key in sorted(rooms)
        ),
    )
    children = {child for state in inner.states.values() for child in state.children.values()}
    others = sorted(inner.entities() - children - {inner.resources or 0})
    unplaced = (entity for entity in others if not has_place(Entity(entity)))
    yield from _section("WITH NO POSITION", _entities(world, unplaced, choose))


def parked_room(choice: Choice, choose: Choose) -> tuple[list[Line], list[Line]]:
    """Its entities, and the components of the one that is chosen."""
    assert choice.room
    inner = internals(choice.world)
    group = inner.rooms.unpack(choice.room, choice.world.tick, choice.world.random)

    def components(entity: int) -> dict[type, Any]:
        return {kind: column[entity] for kind, column in group.columns.items() if entity in column}

    lines = (
        _link(
            _summary(e, group.states.get(e), components(e)),
            choose,
            choice._replace(entity=Entity(e)),
        )
        for e in sorted(group.entities)
    )
    left = list(_section(f"PARKED FOR {choice.room[1]}", lines))
    if not (entity := choice.entity):
        return left, []
    held = [Held(component, "", entity) for component in components(entity).values()]
    return left, [Line(f"ENTITY {entity}, PARKED", panel_text.TITLE), *panel_text.stored(held)]


def _entities(world: World, entities: Iterable[int], choose: Choose) -> Iterator[Line]:
    inner = internals(world)
    for entity in entities:
        state, components = inner.states.get(entity), inner.components(entity)
        if state or components.keys() - {Owner}:  # a child may have nothing in this state
            yield _link(_summary(entity, state, components), choose, Choice(world, Entity(entity)))


def _summary(entity: int, state: Any, components: Mapping[type, Any]) -> str:
    states = "+".join(node.name for node in state.configuration.leaves) + ": " if state else ""
    names = sorted(kind.__name__ for kind in components if kind is not Owner)
    return f"{entity} {states}{', '.join(names)}"


def _link(text: str, choose: Choose, choice: Choice) -> Line:
    return Line(text[:COLUMNS], panel_text.TIME, [Link(0, COLUMNS, partial(choose, choice))])


def _section(title: str, lines: Iterable[Line]) -> Iterator[Line]:
    if shown := list(islice(lines, MAX_LINES + 1)):
        yield from (
            Line("", panel_text.DIM),
            Line(title[:COLUMNS], panel_text.TITLE),
            *shown[:MAX_LINES],
        )
    if len(shown) > MAX_LINES:
        yield Line("and more", panel_text.DIM)
