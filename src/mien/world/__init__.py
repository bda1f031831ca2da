"""The World: its commands, the tick, transitions, rooms and snapshots.

Start at `world`, the public face, which makes `commands` for the `engine` to carry out. Other
packages use only what is imported here.
"""

from mien.world.calls import Absent
from mien.world.changes import Listener
from mien.world.commands import Add, ChangeState, Command, Despawn, Remove, Send, Spawn
from mien.world.contents import Contents
from mien.world.derived import Derived
from mien.world.effects import Dated, Effect, Ongoing, Timed
from mien.world.inner import Internals, internals
from mien.world.input import (
    HALF_WAY,
    Actions,
    Click,
    Drag,
    Input,
    feed,
    feed_all,
    held,
    inputs_of,
    pressed,
    strengths_of,
)
from mien.world.match import Left, Match, PlayerInput
from mien.world.options import Migration
from mien.world.owners import Owner
from mien.world.rooms import RoomKey
from mien.world.sharing import Place, pairs_in, refuse_shared
from mien.world.snapshot import Snapshot, difference, drift
from mien.world.systems import System, required_by
from mien.world.world import World, despawn
