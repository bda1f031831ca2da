"""Drawing each `Sight`'s cone, cut short by walls."""

import cmath
import math
from functools import cache
from itertools import pairwise

import arcade
import numpy as np
from arcade.gl import BufferDescription, Geometry

from mien.arcade.draw.fog import FogLayer
from mien.arcade.draw.projection import Projection, place_of
from mien.behaviours import Sight
from mien.checks import check_rows
from mien.physics import Space
from mien.scene.checks import rgba
from mien.world import World

#: A cone costs up to 91 raycasts a frame.
MAX_CONES = 40
DEGREES_PER_RAY = 4


def draw_cones(
    world: World, camera: arcade.camera.Projector | None, override: tuple[int, ...] = ()
) -> None:
    """Draw the cones that have a colour. Given the colour `override`, draw them all in that."""
    sights = world.query(Sight)
    if not override:
        sights = [row for row in sights if row[1].color]
    if not sights:
        return
    project, space, fog = Projection(camera), Space.of(world), FogLayer.of(world)
    corners = []
    count = 0
    for entity, sight in sights:
        if count == MAX_CONES or (place := place_of(world, entity)) is None:
            continue
        check_rows([(entity, sight)], Sight)
        reach = sight.reach
        eye = place.position.x, place.position.y
        centre = project(*eye)
        if not project.shows(centre, reach * project.zoom):
            continue
        if not (override or fog.shows(*np.array(eye)[:, None])):
            continue
        count += 1
        angle = min(sight.angle, 360)
        rim = []
        rays = math.ceil(angle / DEGREES_PER_RAY) or 1
        for ray in range(rays + 1):
            way = cmath.rect(reach, math.radians(place.ahead() + angle * (ray / rays - 0.5)))
            end = eye[0] + way.real, eye[1] + way.imag
            wall = space.raycast(eye, end, (place.host,))
            rim.append(project(*(wall.point if wall else end)))
        color = override or rgba(sight)
        for pair in pairwise(rim):
            corners += [(point.real, point.imag, *color) for point in (centre, *pair)]
    if corners:
        _draw_triangles(np.array(corners, "f4"))


def _draw_triangles(corners: np.ndarray) -> None:
    window = arcade.get_window()
    geometry, buffer = _geometry(window.ctx)
    buffer.orphan(size=corners.nbytes)
    buffer.write(corners.tobytes())
    with window.default_camera.activate(), window.ctx.enabled(window.ctx.BLEND):
        geometry.render(window.ctx.line_generic_with_colors_program, vertices=len(corners))


@cache
def _geometry(context: arcade.ArcadeContext) -> tuple[Geometry, arcade.gl.Buffer]:
    buffer = context.buffer(reserve=72)  # one triangle; each draw resizes it
    layout = BufferDescription(buffer, "2f 4f", ["in_vert", "in_color"])
    return context.geometry([layout], mode=context.TRIANGLES), buffer
