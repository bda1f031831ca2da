"""The World: its commands, the tick, transitions, rooms and snapshots.

A file imports only from the rows below its own, and other packages only what is imported here.

    feeding
    derived, inner          built on the World
    world                   the public face, which makes commands
    tick, watching
    engine                  carries commands out, in order
    schedule, systems
    operations/             what each command does, and what sets off a transition
    transitions/            one transition
    data/                   what a world holds. It runs nothing.
"""

from mien.world.data.choices import MOST_TYPED, Choice, Choosable
from mien.world.data.commands import (
    Add,
    ChangeState,
    Command,
    Despawn,
    Remove,
    ReplaceEach,
    Send,
    Spawn,
)
from mien.world.data.comparison import facts_of
from mien.world.data.contents import Contents
from mien.world.data.effects import Dated, Effect, Ongoing, Timed
from mien.world.data.input import HALF_WAY, Actions, Click, Drag, Input, held, pressed, strengths_of
from mien.world.data.listener import Listener
from mien.world.data.match import Left, Match
from mien.world.data.options import Migration
from mien.world.data.owners import Owner
from mien.world.data.pause import GameOver, Pause
from mien.world.data.player_input import PlayerInput
from mien.world.data.rooms import RoomKey
from mien.world.data.sharing import Place, pairs_in, refuse_shared
from mien.world.data.snapshot import Snapshot, difference, drift
from mien.world.derived import Derived
from mien.world.feeding import clear_inputs, feed, feed_all, feed_choice, inputs_of
from mien.world.inner import Internals, internals
from mien.world.systems import System
from mien.world.transitions.calls import Absent
from mien.world.world import World, despawn
