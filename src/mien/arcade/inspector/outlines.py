"""What the inspector draws over the game: bodies, areas, sight cones and paths."""

from collections import defaultdict
from itertools import pairwise
from typing import Any

import arcade

from mien.arcade.draw.cones import draw_cones
from mien.arcade.draw.projection import Projection, place_of
from mien.behaviours import Chase, Flee, MoveTo, Patrol, Wander
from mien.physics import Area, Body, Solid
from mien.scene import Position
from mien.world import World

BODY, SOLID, PATH = (90, 255, 130), (255, 160, 60), (255, 110, 255)
AREA, OCCUPIED, CONE = (90, 200, 255), (255, 70, 70), (255, 240, 120, 50)


def draw_outlines(world: World, camera: arcade.Camera2D | None) -> None:
    """Call with the window's own camera in use."""
    draw_cones(world, camera, CONE)
    project, lines = Projection(camera), defaultdict[Any, list[tuple[float, float]]](list)

    def add_line(color: tuple[int, ...], *points: tuple[float, float]) -> None:
        for ends in pairwise(project(*point) for point in points):
            lines[color] += ((end.real, end.imag) for end in ends)

    def add_box(color: tuple[int, ...], x: float, y: float, box: Body | Area) -> None:
        across, up = box.width / 2, box.height / 2
        if project.shows(project(x, y), (across + up) * project.zoom):
            corners = (-1, -1), (1, -1), (1, 1), (-1, 1), (-1, -1)
            add_line(color, *((x + dx * across, y + dy * up) for dx, dy in corners))

    for _, at, body, solid in world.query(Position, Body, Solid | None):
        add_box(SOLID if solid else BODY, at.x, at.y, body)
    for entity, area in world.query(Area):
        if place := place_of(world, entity):
            centre = complex(place.position.x, place.position.y) + place.turned(*area.offset)
            add_box(OCCUPIED if area.inside else AREA, centre.real, centre.imag, area)
    for kind in (MoveTo, Patrol, Chase, Flee, Wander):
        for _, at, walker in world.query(Position, kind):
            add_line(PATH, (at.x, at.y), *walker.path)
    for color, ends in lines.items():
        arcade.draw_lines(ends, color, 2)
