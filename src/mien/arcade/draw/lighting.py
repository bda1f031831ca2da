"""Drawing a world's `Darkness` and its `Light`s."""

from collections import defaultdict
from typing import NamedTuple

import arcade
import numpy as np

from mien.arcade.draw.light_map import BEAM, light_map_of
from mien.arcade.draw.occluders import PIECE, Occluders
from mien.arcade.draw.projection import place_of
from mien.checks import HUGE, VALUE_ERRORS, check, check_rows, is_number
from mien.entity import Entity
from mien.errors import log
from mien.physics import Body, Grid, Solid
from mien.scene import Darkness, Light, Position
from mien.scene.checks import check_numbers, rgba
from mien.terrain.geometry import Box, Piece
from mien.world import World, internals

MAX_COLORS = 1024
#: The shadow map could not tell near walls from far ones for a larger light.
MAX_RADIUS = 1e6
#: The number of the Solid of a light that has none.
_NO_SOLID = -1


class _Shining(NamedTuple):
    """A light that reaches the view. Its host is the entity whose Position it has."""

    x: float
    y: float
    radius: float
    color: tuple[float, ...]
    host: Entity


class Lighting:
    def __init__(self, world: World) -> None:
        self._world, self._occluders = world, Occluders()
        #: For the hosts of lights, and for Solids: each Position and its numbers a tick ago.
        self._before: dict[Entity, tuple[Position, float, float]] = {}
        self._placed: dict[Entity, Position] = {}
        self._blend, self._restores, self._has_rolled_back = 1.0, 0, False
        self._colors: dict[tuple[int, ...], tuple[float, ...]] = {}
        self._warned_of: set[str] = set()

    def before_last_tick(self, restores: int) -> None:
        """Keep the positions to interpolate from."""
        if self._placed or self._before:
            held = internals(self._world).components
            now = ((entity, held(entity).get(Position)) for entity in self._placed)
            self._before = {entity: (at, at.x, at.y) for entity, at in now if at}
            self._restores = restores

    def draw(self, blend: float, restores: int) -> None:
        """`restores` counts rollbacks, which replace every Position but are glided through."""
        inner, self._placed = internals(self._world), {}
        if not inner.has_any(Darkness, Light):
            return
        self._warn_of_unused()
        if (darkness := inner.resource(Darkness)) is None:
            return
        check_numbers(darkness, "alpha")
        *color, opacity = (part / 255 for part in rgba(darkness))
        if (alpha := min(darkness.alpha / 255, 1) * opacity) <= 0:
            return
        self._blend, self._has_rolled_back = blend, restores != self._restores
        self._occluders.follow(inner.resource(Grid))
        light_map = light_map_of(arcade.get_window().ctx)
        view = light_map.cover_view(face_depth=self._occluders.cell_size)
        try:
            shadowed, unshadowed = self._lights_in(view)
            beams, pieces = self._cast(shadowed, view) if shadowed else ([], b"")
            plain = [_beam(light) for light in unshadowed]
        except VALUE_ERRORS:
            check_rows(self._world.query(Light), Light)
            for entity, at in self._placed.items():
                check(entity, at, inner.components(entity).get(Body))
            raise
        light_map.draw(color, alpha, beams, plain, pieces)

    def _lights_in(self, view: Box) -> tuple[list[_Shining], list[_Shining]]:
        """Those with shadows, and those without."""
        inner, (left, bottom, right, top) = internals(self._world), view
        shadowed, unshadowed = list[_Shining](), list[_Shining]()
        for entity, light in inner.column(Light).items():
            host = Entity(entity)
            if (at := inner.components(host).get(Position)) is None:
                if (place := place_of(self._world, host)) is None:
                    reason = "neither it nor an owner has a mien.scene.Position"
                    self._warn("place", f"Entity {host}'s Light is not drawn, since {reason}.")
                    continue
                host, at = place.host, place.position
            (x, y), radius = self._drawn_at(host, at), light.radius
            if not 0 < radius < MAX_RADIUS:
                if not is_number(radius):
                    check(entity, light)
                if radius <= 0:  # a Tween may overshoot
                    continue
                radius = MAX_RADIUS
            if left - radius < x < right + radius and bottom - radius < y < top + radius:
                shining = _Shining(x, y, radius, self._color_of(light), host)
                (shadowed if light.shadows else unshadowed).append(shining)
        return shadowed, unshadowed

    def _drawn_at(self, entity: Entity, at: Position) -> tuple[float, float]:
        self._placed[entity] = at
        x, y = at.x, at.y
        if not abs(x) + abs(y) < HUGE:
            check(entity, at)
        before = self._before.get(entity)
        if before and (before[0] is at or self._has_rolled_back):
            _, last_x, last_y = before
            return last_x + (x - last_x) * self._blend, last_y + (y - last_y) * self._blend
        return x, y

    def _color_of(self, light: Light) -> tuple[float, ...]:
        key = tuple(light.color)
        if (color := self._colors.get(key)) is None:
            if len(self._colors) >= MAX_COLORS:
                self._colors.clear()
            *parts, alpha = rgba(light)
            color = self._colors[key] = tuple(part * alpha / 255**2 for part in parts)
        return color

    def _cast(self, lights: list[_Shining], view: Box) -> tuple[list[bytes], bytes]:
        """The beams of lights that have shadows, and the pieces that may be in their way."""
        xs, ys, _, _, hosts = zip(*lights)
        box = min(view[0], *xs), min(view[1], *ys), max(view[2], *xs), max(view[3], *ys)
        solids = self._solids_in(box)
        numbers: dict[Entity | None, int] = {}
        pieces, lit = [self._occluders.pieces_in(box)], set(hosts)
        for number, solid in enumerate(solids, 1):
            if solid.entity in lit:
                numbers[solid.entity] = number
            pieces.append(PIECE.pack(*solid[:4], 0, 0, 0, 0, 0, 0, numbers.get(solid.entity, 0)))
        beams, beside = [], self._solids_beside(lights, xs, ys, solids)
        for index, light in enumerate(lights):
            x, y, radius, color, host = light
            own = numbers.get(host, _NO_SOLID)
            exits = self._occluders.exits(x, y, radius, beside.get(index, ()))
            if exits is None:
                beams.append(_beam(light, own))
                continue
            ways = [way for way, _ in exits]
            for (dx, dy), distance in exits:
                eye = x + dx * distance, y + dy * distance
                others = (-dy, dx) in ways, (-dx, -dy) in ways, (dy, -dx) in ways
                beams.append(BEAM.pack(x, y, radius, own, *color, 0, *eye, dx, dy, *others, 0))
        return beams, b"".join(pieces)

    def _solids_in(self, box: Box) -> list[Piece]:
        (left, bottom, right, top), found = box, []
        for entity, at, body, solid in self._world.query(Position, Body, Solid):
            try:
                across, up = body.width / 2, body.height / 2
                is_near = left - across < at.x < right + across and bottom - up < at.y < top + up
            except VALUE_ERRORS:
                check(entity, at, body)
                raise
            if is_near and not solid.one_way:
                x, y = self._drawn_at(entity, at)
                found.append(Piece(x - across, y - up, x + across, y + up, entity=entity))
        return found

    def _solids_beside(
        self,
        lights: list[_Shining],
        xs: tuple[float, ...],
        ys: tuple[float, ...],
        solids: list[Piece],
    ) -> dict[int, list[Piece]]:
        """By the index of a light, the Solids within a cell of it, but for its own."""
        beside = defaultdict[int, list[Piece]](list)
        if solids:
            x, y = np.array([xs, ys])[:, :, None]
            left, bottom, right, top = np.array([solid[:4] for solid in solids]).T
            gaps = np.maximum(np.maximum(left - x, x - right), np.maximum(bottom - y, y - top))
            for light, solid in np.argwhere(gaps < self._occluders.cell_size).tolist():
                if solids[solid].entity != lights[light].host:
                    beside[light].append(solids[solid])
        return beside

    def _warn_of_unused(self) -> None:
        inner = internals(self._world)
        hint = "List a Darkness in World(resources=...), or in a room."
        for entity in inner.column(Darkness):
            if entity != inner.resources:
                self._warn("darkness", f"Entity {entity}'s Darkness does nothing. {hint}")
        # A lantern can be carried through a room that is not dark.
        if not inner.has_any(Darkness) and Darkness not in inner.resource_types:
            entity = min(inner.column(Light))
            self._warn("light", f"Entity {entity}'s Light does nothing in daylight. {hint}")

    def _warn(self, topic: str, message: str) -> None:
        if topic not in self._warned_of:
            self._warned_of.add(topic)
            log.warning(message)


def _beam(light: _Shining, own: int = _NO_SOLID) -> bytes:
    """That of a light that is in no wall."""
    x, y, radius, (red, green, blue), _ = light
    return BEAM.pack(x, y, radius, own, red, green, blue, 0, x, y, 0, 0, 0, 0, 0, 0)
