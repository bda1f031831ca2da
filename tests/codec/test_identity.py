"""Which objects are one, and the order of their attributes, come back too, or it is refused."""

import sys
from collections import deque
from contextlib import nullcontext
from dataclasses import dataclass, field
from types import SimpleNamespace
from typing import ClassVar, Final, NamedTuple

import attrs
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from codec.trips import (
    TRIPS,
    Box,
    boxed,
    holding,
    park,
    restore,
    round_trip,
    save_live,
    save_parked,
)
from mien import Entity, Machine, MienError, State, World, asset, dumps, fresh
from parts import Route, Walk, start

HERE = [sys.modules[__name__]]
every_trip = pytest.mark.parametrize("trip", TRIPS)


@dataclass(frozen=True)
class Item:
    name: object


class Named(NamedTuple):
    name: object


@attrs.frozen
class Sealed:
    name: object


@every_trip
@pytest.mark.parametrize("cls", [Item, Named, Sealed])
@pytest.mark.parametrize("count", [2, 20])
def test_frozen_object_reached_twice_is_one_and_its_equal_is_another(trip, cls, count):
    items = [cls("potion") for _ in range(count)]
    items, equipped = round_trip(trip, (items, items[1]), HERE)
    assert [at for at, item in enumerate(items) if item is equipped] == [1]


@pytest.mark.parametrize("trip", [save_live, restore])
@pytest.mark.parametrize("count", [2, 20])
def test_frozen_component_that_several_hold_is_one(trip, count):
    world = World(types=[Item, Box])
    red, other = Item("red"), Item("red")
    for item in [other] + [red] * count:
        world.spawn(item)
    holder = world.spawn(Box([red] * count))
    trip(world, holder)
    other, *reds = (item for _, item in world.query(Item))
    assert {id(item) for item in reds + world.get(holder, Box).item} == {id(reds[0])} != {id(other)}


WRAPS = [lambda x: [x], lambda x: (x,), lambda x: {1: x}, Item, Named, Box, lambda x: deque([x])]


@settings(max_examples=60)
@given(
    st.lists(st.sampled_from(WRAPS), max_size=3),
    st.lists(st.sampled_from(WRAPS), max_size=3),
    st.booleans(),
)
def test_parking_is_refused_just_when_a_live_component_shares_a_list(mine, theirs, is_shared):
    def wrapped(value, wraps):
        for wrap in wraps:
            value = wrap(value)
        return value

    seen = ["player"]
    world, e = boxed(wrapped(seen, mine))
    world.spawn(Route(wrapped(seen if is_shared else ["player"], theirs)))
    if is_shared:
        with pytest.raises(
            MienError, match=r"Cannot park Box\.item.*same list as in entity 2's Route"
        ):
            park(world, e)
        assert world.parked(e, "here", Box).item == wrapped(seen, mine)
    else:
        park(world, e)
        assert world.get(e, Box).item == wrapped(seen, mine)


@pytest.mark.parametrize(
    "make", [set, dict, Walk, bytearray, lambda: np.zeros(2), lambda: Item([])]
)
def test_anything_that_can_change_is_refused_when_shared(make):
    world, e = boxed(make())
    world.add(world.resources, Route([world.get(e, Box).item]))
    with pytest.raises(MienError, match=r"the same (?s:.*)mien\.asset"):
        park(world, e)


def test_view_of_a_live_array_is_refused():
    world, e = boxed((array := np.zeros(4))[:2])
    world.spawn(Route([array]))
    with pytest.raises(MienError, match="the same ndarray as in entity 2's Route"):
        park(world, e)


@pytest.mark.parametrize("value", [(1, 2), Item("a"), Sealed("a"), asset("test stops", [1, 2])])
def test_what_cannot_change_may_be_shared(value):
    world, e = boxed(value)
    world.spawn(Route([value]))
    park(world, e)
    assert world.get(e, Box).item == value


def test_sharing_that_begins_after_an_innocent_look_is_refused():
    world, e = boxed(outside := [1])
    other = world.spawn(Route())
    park(world, e)
    world.get(e, Box).item = world.get(other, Route).stops = outside
    with pytest.raises(MienError, match="the same list"):
        park(world, e)


def test_component_that_another_holds_is_refused():
    world, e = start([State("here", Walk()), State("away")])
    park(world, e)
    other = world.spawn(Box(world.get(e, Walk)))
    with pytest.raises(
        MienError, match=r"Cannot park Walk \(held by entity 2's Box\)(?s:.*)Entity"
    ):
        park(world, e)
    world.despawn(other)
    world.change_state(e, "here")
    world.spawn(world.get(e, Walk))
    with pytest.raises(MienError, match="one object on entities 1 and 3"):
        park(world, e)


def test_sharing_with_a_component_that_ends_in_the_same_transition_is_harmless():
    world, e = start([State("here", Route([1]), fresh(Box())), State("away")])
    world.get(e, Box).item = [world.get(e, Route), world.get(e, Route).stops]
    park(world, e)
    assert world.get(e, Route) == Route([1])


class Stats:
    def __init__(self, **stats):
        for name, value in stats.items():
            setattr(self, name, value)


class Base:
    def __init__(self):
        self.b = 0


class BaseLast(Base):
    def __init__(self):
        self.z = 0
        super().__init__()
        self.a = 0


@dataclass
class Late:
    late: int = field(init=False)
    early: int = 0

    def __post_init__(self):
        self.z = 0
        self.late = 0
        self.a = 0


@dataclass
class Pair:
    a: int = 0
    b: int = 0


def moved():
    pair = Pair()
    del vars(pair)["a"]
    pair.a = 0
    return pair


ORDERS = {
    "z a m": lambda: Stats(z=0, a=0, m=0),
    "m z a": lambda: Stats(m=0, z=0, a=0),
    "y x": lambda: SimpleNamespace(y=0, x=0),
    "z b a": BaseLast,
    "early z late a": Late,
    "b a": moved,
}


@every_trip
@pytest.mark.parametrize("order", ORDERS)
def test_attributes_keep_their_order(trip, order):
    world, e = holding(component := ORDERS[order](), HERE)
    for _ in range(12):
        last = world.spawn(ORDERS[order]())
    trip(world, e)
    assert [*vars(world.get(e, type(component)))] == order.split()
    assert [*vars(world.get(last, type(component)))] == order.split()


class Annotated:
    items: list[str] = []  # noqa: RUF012


class Bare:
    items = {"a": 1}  # noqa: RUF012


class Inherited(Annotated):
    pass


class Nested:
    items: Walk = Walk()


@pytest.mark.parametrize("cls", [Annotated, Bare, Inherited, Nested])
def test_default_in_the_class_body_that_can_change_is_refused_with_the_remedy(cls):
    world = World(types=HERE)
    uses = [
        lambda: State("a", cls()),
        lambda: world.spawn(cls()),
        lambda: world.add(world.spawn(), cls()),
    ]
    for use in [*uses, lambda: Machine("m", states=[State("a", Box(cls()))])]:
        with pytest.raises(MienError, match=r"\.items \(one object(?s:.*)__init__.*ClassVar"):
            use()
    world.spawn(Box([cls() for _ in range(20)]))
    with pytest.raises(MienError, match=r"Box\.item\[0\]\.items"):
        dumps(world)


class Fine:
    known: ClassVar[list] = []
    quoted: "ClassVar[list]" = []  # noqa: RUF012
    final: Final = []
    SPEEDS = {"walk": 1}  # noqa: RUF012
    size: tuple = (1, 2)
    item: Item = Item("a")
    target: int | None = None
    own: list = []  # noqa: RUF012

    def __init__(self):
        self.own = [1]


@every_trip
def test_constants_and_defaults_that_init_replaces_are_fine(trip):
    assert round_trip(trip, Fine(), HERE).own == [1]


@dataclass(frozen=True, eq=False)
class Unique:
    name: str


@pytest.mark.parametrize("trip", [park, save_parked])
@pytest.mark.parametrize("cls", [Item, Named, Sealed, Unique])
def test_frozen_object_that_a_live_component_holds_too_is_one_after_parking(trip, cls):
    items = [cls("potion"), cls("potion")]
    world, e = boxed(items[1], [*HERE, Route])
    bag = world.spawn(Route(items))
    trip(world, e)
    assert world.get(e, Box).item is world.get(bag, Route).stops[1]


def test_variable_that_held_one_component_does_not_let_a_shared_one_through():
    world, e = start([State("here", Walk()), State("away")])
    held = world.get(e, Walk)
    park(world, e)
    world.spawn(Box(world.get(e, Walk)))
    with pytest.raises(MienError, match="held by"):
        park(world, e)
    assert held == Walk()


@pytest.mark.parametrize("report", [World.step, World.snapshot, dumps])
def test_held_component_is_noticed_however_long_the_game_has_run(report):
    world, e = start([State("here", Walk()), State("away")], types=[Box])
    for _ in range(300):
        held = world.get(e, Walk)
        park(world, e)
    del held
    world.spawn(Box(world.get(e, Walk)))
    world.change_state(e, "away")
    with pytest.raises(MienError, match="held by entity 2's Box"):
        report(world)
    report(world)


def test_two_components_that_share_a_list_are_noticed_when_both_are_parked():
    world, e = start([State("here", Route(), Box()), State("away")])
    world.get(e, Box).item = world.get(e, Route).stops
    with pytest.raises(MienError, match="the same list as in entity 1's"):
        park(world, e)


def test_fresh_component_that_is_kept_for_a_resume_is_checked_too():
    world, e = start([State("here", fresh(Walk()), remember=True), State("away")])
    world.spawn(Box(world.get(e, Walk)))
    with pytest.raises(MienError, match="held by"):
        park(world, e)


def test_exit_hook_may_replace_a_component_with_one_that_has_the_same_list():
    def advance(route: Route, entity: Entity, world: World):
        world.add(entity, Route(route.stops, route.index + 1))

    world, e = start([State("here", Route([1]), on_exit=advance), State("away")])
    park(world, e)
    assert world.get(e, Route) == Route([1], 1)


@pytest.mark.parametrize(("holder", "expected"), [(None, 0), ("variable", 1), ("component", 1)])
def test_tick_looks_through_the_world_once_and_only_if_something_is_held(
    holder, expected, monkeypatch
):
    def note(route: Route, entity: Entity):
        into = squad.item if holder == "component" and entity == 1000 else outside
        into += [route.stops] if holder else []

    def is_ready(route: Route, walk: Walk):
        return True

    a, b, outside, squad = State("a", Route(), Walk(), on_exit=note), State("b"), [], Box([])
    machine = Machine("m", states=[a, b], transitions=[a.to(b).when(is_ready)])
    world, looks = World(machines=[machine], resources=[squad]), []
    for _ in range(1000):
        world.spawn(machine)
    store = world._engine.store
    monkeypatch.setattr(store, "pairs", lambda f=store.pairs: looks.append(1) or f())
    with pytest.raises(MienError, match="same list") if holder == "component" else nullcontext():
        world.step()
    assert len(looks) == expected and not world.query(Route)


class Sometimes:
    items: list = []  # noqa: RUF012

    def __init__(self, items=None):
        if items:
            self.items = items


class Unannotated:
    items = Base()


def test_default_that_init_only_sometimes_replaces_or_that_is_the_games_own_object_is_refused():
    world = World()
    world.spawn(Sometimes([1]))
    for component in (Sometimes(), Unannotated()):
        with pytest.raises(MienError, match=r"\.items \(one object"):
            world.spawn(component)


def test_two_entities_may_park_one_constant_in_one_tick():
    machine = Machine("m", states=[State("here", Box()), State("away")])
    world, stops = World(machines=[machine]), [1]
    for _ in range(2):
        world.get(e := world.spawn(machine), Box).item = stops
        world.change_state(e, "away")
    world.step()
    assert world.parked(1, "here", Box) == world.parked(2, "here", Box) == Box([1])


class Cache:
    def __init__(self, items):
        self.items = items

    def __getstate__(self):
        return {}


def test_what_getstate_leaves_out_may_be_shared():
    world, e = boxed(Cache(items := [1]))
    world.spawn(Route(items))
    park(world, e)
    assert vars(world.get(e, Box).item) == {}


@pytest.mark.parametrize("fields", [{}, {"a": 1}])
def test_shared_namespace_is_named(fields):
    world, e = boxed(shared := SimpleNamespace(**fields))
    world.spawn(Route([shared]))
    with pytest.raises(MienError, match=r"Box\.item \(the same SimpleNamespace"):
        park(world, e)


def test_data_that_is_live_again_is_not_reported():
    world, e = boxed(stops := [1])
    world.change_state(e, "away")
    world.change_state(e, "here")
    world.get(e, Box).item = stops
    world.step()
