"""Statecharts for 2D games on esper and arcade, where a state is a set of components."""

from mien.chart.declaration import child, fresh
from mien.chart.machine import Machine
from mien.chart.state import ANY, State, Transition
from mien.codec import register_codec
from mien.entity import Entity
from mien.errors import MienError
from mien.runtime.changes import Change
from mien.runtime.migration import Migration
from mien.runtime.owner import Owner
from mien.runtime.world import World, despawn
from mien.saves import Recorder, Replay, Rewind, dumps, load, loads, save
from mien.store import Query, Without

__all__ = [
    "ANY",
    "Change",
    "Entity",
    "Machine",
    "MienError",
    "Migration",
    "Owner",
    "Query",
    "Recorder",
    "Replay",
    "Rewind",
    "State",
    "Transition",
    "Without",
    "World",
    "child",
    "despawn",
    "dumps",
    "fresh",
    "load",
    "loads",
    "register_codec",
    "save",
]
