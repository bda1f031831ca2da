"""Statecharts for 2D games on esper and arcade, where a state is a set of components."""

from mien.chart.conditions import has, lacks, not_
from mien.chart.declaration import child, fresh
from mien.chart.events import Change, Done
from mien.chart.machine import Machine
from mien.chart.sequence import Step, sequence, step
from mien.chart.state import ANY, State, Transition
from mien.codec import asset, register_codec
from mien.entity import Entity
from mien.errors import MienError
from mien.history import Recorder, Replay, Rewind
from mien.requirements import required_by
from mien.saves import dumps, load, loads, read_note, save
from mien.store import Query, Without
from mien.world import Derived, Migration, Owner, Pause, Snapshot, World, despawn, difference

__all__ = [
    "ANY",
    "Change",
    "Derived",
    "Done",
    "Entity",
    "Machine",
    "MienError",
    "Migration",
    "Owner",
    "Pause",
    "Query",
    "Recorder",
    "Replay",
    "Rewind",
    "Snapshot",
    "State",
    "Step",
    "Transition",
    "Without",
    "World",
    "asset",
    "child",
    "despawn",
    "difference",
    "dumps",
    "fresh",
    "has",
    "lacks",
    "load",
    "loads",
    "not_",
    "read_note",
    "register_codec",
    "required_by",
    "save",
    "sequence",
    "step",
]
