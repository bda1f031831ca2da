"""A loaded field is checked against its annotation, and whatever a save wrote is accepted."""

import enum
import json
from collections.abc import Sequence
from dataclasses import dataclass, field, make_dataclass
from typing import Any, Literal, NamedTuple

import numpy as np
import pytest

from mien import Entity, Machine, MienError, Migration, State, World, dumps, loads


class Mood(enum.Enum):
    CALM = 1


class Spot(NamedTuple):
    x: int = 0


@dataclass
class Flat:
    points: int = 3
    speed: float = 1.5


@dataclass
class Deep:
    target: Entity | None = None
    mood: Mood = Mood.CALM
    stops: list[tuple[float, float]] = field(default_factory=list)
    names: dict[str, int] = field(default_factory=dict)
    spot: Spot = field(default_factory=Spot)
    side: Literal[-1, 1] = 1
    anything: Any = None
    sequence: Sequence[int] = ()
    unknown: "Missing | None" = None  # noqa: F821


def world_of(component, count, is_parked):
    machine = Machine("m", states=[State("a", component), State("b")])
    world = World(machines=[machine])
    for _ in range(count):
        entity = world.spawn(machine)
        world.change_state(entity, "b" if is_parked else "a")
    return world


def edited(world, name, value):
    save = json.loads(dumps(world))
    tables = [*save["components"].values(), save["behaviours"][0]["declarations"][0].get("parked")]
    next(filter(None, tables))["1"][name] = value
    return json.dumps(save)


@pytest.mark.parametrize("is_parked", [False, True])
@pytest.mark.parametrize("count", [1, 20])
@pytest.mark.parametrize(
    ("component", "name", "value", "error"),
    [
        (Flat(), "points", "lots", "Flat.points holds text, but is annotated int"),
        (Flat(), "points", 2.5, "Flat.points holds a float"),
        (Flat(), "speed", None, "Flat.speed holds None"),
        (Flat(), "speed", [1], "Flat.speed holds a list"),
        (Deep(), "target", "bob", "Deep.target holds text"),
        (Deep(), "mood", "CALM", "Deep.mood holds text, but is annotated Mood"),
        (Deep(), "stops", [{"$type": "tuple", "$value": [1, "2"]}], "Deep.stops holds text"),
        (Deep(), "side", "left", "Deep.side holds text"),
        (Deep(), "names", {"a": "1"}, "Deep.names holds text"),
        (Deep(), "spot", {"$type": "Spot", "x": "1"}, "Spot.x holds text"),
    ],
)
def test_edited_field_of_the_wrong_kind_is_named(component, name, value, error, count, is_parked):
    world = world_of(component, count, is_parked)
    before = dumps(world)
    with pytest.raises(MienError, match=error):
        loads(world, edited(world, name, value))
    assert dumps(world) == before


@pytest.mark.parametrize(
    ("component", "name", "value"),
    [
        (Flat(), "speed", 2),
        (Flat(), "points", True),
        (Deep(), "target", 7),
        (Deep(), "anything", "x"),
        (Deep(), "sequence", [1]),
        (Deep(), "unknown", "x"),
    ],
)
def test_edited_field_that_a_program_could_use_is_accepted(component, name, value):
    world = world_of(component, 1, is_parked=False)
    loads(world, edited(world, name, value))
    assert getattr(world.get(1, type(component)), name) == value


@pytest.mark.parametrize("is_parked", [False, True])
@pytest.mark.parametrize("count", [1, 20])
@pytest.mark.parametrize("points", [2.5, None, np.int32(2), Mood.CALM])
def test_value_that_did_not_fit_when_saved_loads_and_text_still_does_not(points, count, is_parked):
    world = world_of(Flat(points), count, is_parked)
    loads(world, dumps(world))
    world.change_state(1, "a")
    assert world.get(1, Flat).points == points
    with pytest.raises(MienError, match=r"Flat\.points holds text"):
        loads(world, edited(world, "points", "lots"))


def test_noted_value_loads_after_its_field_is_renamed():
    new = make_dataclass("Flat", [("hp", int), ("speed", float)])
    world = World(types=[Flat])
    world.spawn(Flat(2.5))
    later = World(types=[new], migration=Migration(version=2, renamed={"Flat.points": "hp"}))
    loads(later, dumps(world))
    assert later.get(1, new).hp == 2.5


def test_save_of_format_1_has_no_notes_and_so_is_not_checked():
    world = world_of(Flat(), 1, is_parked=False)
    loads(world, edited(world, "points", 2.5).replace('"version": 4', '"version": 1'))
    assert world.get(1, Flat).points == 2.5


def test_attribute_that_post_init_has_gained_takes_its_value_or_is_an_error():
    def flat(post_init):
        return make_dataclass("Flat", ["points", "speed"], namespace={"__post_init__": post_init})

    def constant(self):
        self.trail = []

    def computed(self):
        self.top = self.points * 2

    def after_a_check(self):
        if self.points < 0:
            raise ValueError
        self.top = 0

    world = World(types=[Flat])
    world.spawn(Flat()), world.spawn(Flat())
    loads(later := World(types=[new := flat(constant)]), dumps(world))
    assert later.get(1, new).trail == []
    for post_init in (computed, after_a_check):
        with pytest.raises(MienError, match=r"Flat\.top is not in the save, and has no default"):
            loads(World(types=[flat(post_init)]), dumps(world))
