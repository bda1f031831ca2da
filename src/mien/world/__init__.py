"""The World: spawning, systems, the tick, and taking or replacing all that it holds.

`world` is the public face, and `engine` puts things in order. The other packages of mien reach a
World's parts through `engine_of` and `core_of`.
"""

from mien.runtime.effects import Effect, Timed
from mien.world.contents import Contents
from mien.world.derived import Derived
from mien.world.listener import Listener
from mien.world.migration import Migration
from mien.world.requirements import required_by
from mien.world.snapshot import Snapshot
from mien.world.world import World, core_of, despawn, engine_of

__all__ = [
    "Contents",
    "Derived",
    "Effect",
    "Listener",
    "Migration",
    "Snapshot",
    "Timed",
    "World",
    "core_of",
    "despawn",
    "engine_of",
    "required_by",
]
