"""Components for states to compose: walking, seeing, and a player's controls.

A behaviour moves its entity only while it is live, through `Body.move`. Falls and knock-back are
the Body's own velocity, and go on. All of it is built on the public API of `mien.physics`.
"""

from mien.behaviours.apart import keep_apart
from mien.behaviours.controls import (
    Climb,
    Jump,
    Steer,
    climb,
    grabs_ladder,
    jump,
    leaves_ladder,
    stands,
    steer,
    steers,
)
from mien.behaviours.crowds import KeepApart
from mien.behaviours.goals import Chase, Flee, MoveTo, Patrol, Wander, arrived, unreachable, walk
from mien.behaviours.looking import look
from mien.behaviours.pace import Pace
from mien.behaviours.sight import Sight, Target, lost_target, near_target, sees_target
from mien.requirements import stage

#: The systems that look, walk, steer, climb and jump. They run by themselves, before
#: `physics.systems`. List them in `World(systems=...)` only to put a system of yours after them.
systems = stage("behaviours", look, walk, steer, climb, jump, keep_apart)

__all__ = [
    "Chase",
    "Climb",
    "Flee",
    "Jump",
    "KeepApart",
    "MoveTo",
    "Pace",
    "Patrol",
    "Sight",
    "Steer",
    "Target",
    "Wander",
    "arrived",
    "grabs_ladder",
    "leaves_ladder",
    "lost_target",
    "near_target",
    "sees_target",
    "stands",
    "steers",
    "systems",
    "unreachable",
]
