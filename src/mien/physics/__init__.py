"""Boxes that move and slide, areas that notice them, rays and paths. None of it needs a window.

All state is in components, so saves, rewind and replay stay exact. Speeds are per second, y goes
up, and a `Position` is the centre of its box.
"""

from mien.physics.areas import sense_bodies
from mien.physics.components import Area, Body, Entered, Exited, Friction, Gravity, Solid, Squeezed
from mien.physics.conditions import has_room, in_air, occupied, on_ceiling, on_floor, on_wall
from mien.physics.fog import lift_fog
from mien.physics.friction import slow_bodies
from mien.physics.motion import move_bodies
from mien.physics.paths import Budget, Search
from mien.physics.relay import send_to_other
from mien.physics.space import Contact, Space
from mien.physics.unused import warn_of_unused
from mien.requirements import stage
from mien.terrain.grid import Grid

#: The systems that move bodies and fill areas. They run by themselves, after the game's.
#: List them in `World(systems=...)` only to put a system of yours after them.
systems = stage("physics", slow_bodies, move_bodies, sense_bodies, lift_fog, warn_of_unused)

__all__ = [
    "Area",
    "Body",
    "Budget",
    "Contact",
    "Entered",
    "Exited",
    "Friction",
    "Gravity",
    "Grid",
    "Search",
    "Solid",
    "Space",
    "Squeezed",
    "has_room",
    "in_air",
    "occupied",
    "on_ceiling",
    "on_floor",
    "on_wall",
    "send_to_other",
    "systems",
]
