"""The journeys that a component makes, and a comparison that nothing slips past."""

import array
import random
from collections import deque
from dataclasses import dataclass
from enum import Enum

from mien import Machine, State, World, dumps, loads


@dataclass
class Box:
    item: object = None


def holding(component, types=()):
    """A world whose entity has `component` live in the state "here", and can go "away"."""
    machine = Machine("m", states=[State("here", component), State("away")])
    world = World(machines=[machine], types=types)
    entity = world.spawn(machine)
    world.add(entity, component)
    return world, entity


def boxed(item, types=()):
    """As `holding`, for an item that the template has never seen."""
    world, entity = holding(Box(), types)
    world.get(entity, Box).item = item
    return world, entity


def park(world, entity):
    world.change_state(entity, "away")
    world.step()
    world.change_state(entity, "here")


def save_live(world, entity):
    data = dumps(world)
    loads(world, data)
    assert dumps(world) == data


def save_parked(world, entity):
    world.change_state(entity, "away")
    save_live(world, entity)
    world.change_state(entity, "here")


def restore(world, entity):
    world.restore(world.snapshot())


TRIPS = [park, save_live, save_parked, restore]


def round_trip(trip, item, types=()):
    world, entity = boxed(item, types)
    trip(world, entity)
    return world.get(entity, Box).item


def portrait(value, seen=None):
    """Every type and value all the way down, and which lists, dicts and sets are one object."""
    seen = {} if seen is None else seen
    cls = type(value)
    if isinstance(value, Enum | type):
        return cls, repr(value)
    if not isinstance(value, tuple | frozenset) and cls.__hash__ in (None, object.__hash__):
        if id(value) in seen:
            return "again", seen[id(value)][0]
        seen[id(value)] = len(seen), value
    if isinstance(value, dict):
        inside = [(portrait(k, seen), portrait(v, seen)) for k, v in value.items()]
    elif isinstance(value, set | frozenset):
        inside = sorted(repr(portrait(item)) for item in value)
    elif isinstance(value, list | tuple | deque):
        inside = [portrait(item, seen) for item in value]
    elif isinstance(value, int):
        inside = hex(value)
    elif isinstance(value, random.Random):
        inside = value.getstate()
    elif isinstance(value, float | str | bytes | bytearray | array.array):
        inside = repr(value)
    elif cls.__module__.partition(".")[0] in _BY_REPR:
        return cls, repr(value)
    else:
        inside = None
    slots = [n for base in cls.__mro__ for n, m in vars(base).items() if type(m) is _SLOT]
    found = {n: getattr(value, n) for n in slots if not n.startswith("__") and hasattr(value, n)}
    found.update(getattr(value, "__dict__", {}))
    found.update({"maxlen": value.maxlen} if isinstance(value, deque) else {})
    found.pop("_attrs_cached_hash", None)
    return cls, inside, {name: portrait(found[name], seen) for name in sorted(found)}


_BY_REPR = {"builtins", "datetime", "decimal", "fractions", "pathlib", "uuid"}
_SLOT = type(vars(slice)["start"])
