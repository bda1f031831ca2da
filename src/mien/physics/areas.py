"""The system that tells each Area what has come into it and left it."""

from collections.abc import Iterable, Iterator
from itertools import chain
from typing import NamedTuple

from mien import Derived, Entity, Owner, Query, World, required_by
from mien.checks import explain
from mien.maths import length
from mien.physics.components import Area, Body, Entered, Exited
from mien.physics.nearby import nearby
from mien.physics.sweeps import AreaRow, Sweep, Sweeps
from mien.physics.trails import Trails, meeting_time
from mien.scene import Facing, Heading, Position
from mien.terrain.geometry import TOUCH


class Touch(NamedTuple):
    """Touches are sorted by these fields. Ids come last, so that an older fighter has no edge."""

    #: When in the tick, from 0 to 1. It is -1 for one that has left.
    time: float
    gap: float
    places: tuple[float, ...]
    area: Entity
    other: Entity
    is_exit: bool


class Swings(Derived):
    """Empties an Area when its state begins again, so that the next swing hits the same enemy.

    When a state's Area takes another's place, the overlaps of the old one end. `add` keeps them.
    """

    def __init__(self, world: World) -> None:
        super().__init__(world)
        self._kept: dict[Entity, list[Entity]] = {e: area.inside for e, area in world.query(Area)}
        world.watch(Area, self._begin, self._end)
        self._kept.clear()  # which `_begin` has not done, if it is a load that brought them

    def _begin(self, entity: Entity, area: Area) -> None:
        if not self.world.restoring:
            area.inside = [*self._kept.pop(entity, ())]

    def _end(self, entity: Entity, area: Area) -> None:
        world = self.world
        if world.adding:
            self._kept[entity] = area.inside
        elif not world.restoring and world.exists(entity) and world.has(entity, Area):
            for other in area.inside:
                world.send(hearer_of(world, entity), Exited(other))


@required_by(Area)
def sense_bodies(
    areas: Query[Area, Position | None, Body | None, Facing | None, Heading | None, Owner | None],
    world: World,
    trails: Trails,
    _: Swings,
) -> None:
    sweeps = Sweeps(world, trails)
    # All are found first, so that a bad value raises before any `inside` has changed.
    found = [nearby(world, sweeps, rows, kind) for kind, rows in _by_sense(areas).items()]
    touches: list[Touch] = []
    for area, own, near in chain.from_iterable(found):
        touches += _touches(area, own, near, trails)
    if touches:
        world.send_all(
            (hearer_of(world, it.area), Exited(it.other) if it.is_exit else Entered(it.other))
            for it in sorted(touches)
        )


def hearer_of(world: World, entity: Entity) -> Entity:
    """Who gets the events for an entity: itself, or if it is a child with no machine, its owner."""
    while world.has(entity, Owner) and not world.machines(entity):
        owner = world.get(entity, Owner)
        if (owner.state and world.has(entity, Position)) or owner.entity == entity:
            break  # it lasts for a state or a room, and is no child
        entity = owner.entity
    return entity


def _by_sense(areas: Iterable[AreaRow]) -> dict[type | None, list[AreaRow]]:
    groups: dict[type | None, list[AreaRow]] = {}
    kind: object = object()
    for row in areas:
        if row[1].senses is not kind:  # most are like the one before
            kind = row[1].senses
            if not (isinstance(kind, type) or kind is None):
                raise explain(*row[:2])
            group = groups.setdefault(kind, [])
        group.append(row)
    return groups


def _touches(area: Area, own: Sweep, near: list[Sweep], trails: Trails) -> Iterator[Touch]:
    """Brings `area.inside` up to date."""
    entity, x, y, hw, hh, host, body = own[4:]
    inside, before = [], set(area.inside)
    for _, _, _, _, other, its_x, its_y, its_hw, its_hh, its_host, its_body in near:
        if its_host == host:
            continue
        across, up = hw + its_hw, hh + its_hh
        is_in = abs(its_x - x) < across - TOUCH and abs(its_y - y) < up - TOUCH
        if is_in:
            inside.append(other)
        if other not in before:
            box = x - across, y - up, x + across, y + up
            motions = (its_body, trails.get(its_host)), (body, trails.get(host))
            time = meeting_time(box, its_x, its_y, *motions)
            if is_in or time is not None:
                order = 1.0 if time is None else time, length(its_x - x, its_y - y)
                yield Touch(*order, (x, y, its_x, its_y), entity, other, False)
                if not is_in:  # it has gone right through
                    yield Touch(*order, (x, y, its_x, its_y), entity, other, True)
    inside.sort()
    if inside != area.inside:
        area.inside = inside
        yield from (Touch(-1, 0, (x, y), entity, it, True) for it in before.difference(inside))
