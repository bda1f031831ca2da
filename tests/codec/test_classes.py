import abc
import functools
import gc
import sys
import threading
from collections import namedtuple
from dataclasses import KW_ONLY, InitVar, dataclass, field
from typing import ClassVar, Generic, NamedTuple, TypeVar

import attrs
import msgspec
import pytest

from codec.trips import TRIPS, holding, portrait, restore, round_trip
from mien import World, dumps, loads

HERE = [sys.modules[__name__]]
T = TypeVar("T")
every_trip = pytest.mark.parametrize("trip", TRIPS)
built = []


@dataclass
class Plain:
    x: int = 0
    y: object = 0.5


@dataclass(slots=True)
class Slotted:
    x: int = 0
    y: object = 0.5


@dataclass(frozen=True)
class Frozen:
    x: int = 0
    y: object = 0.5


@dataclass(frozen=True, slots=True)
class FrozenSlotted:
    x: int = 0
    y: object = 0.5


@dataclass
class Inherited(Slotted):
    _: KW_ONLY
    z: str = "z"
    count: ClassVar[int] = 0


class Undecorated(Plain):
    def __init__(self, x, y):
        super().__init__(x, y)
        self.extra = x


@dataclass
class Derived:
    x: int
    y: InitVar[object]
    twice: int = field(init=False)
    later: int = field(init=False, default=0)
    never: int = field(init=False, repr=False)

    def __post_init__(self, y):
        built.append(self)
        self.twice, self.undeclared = self.x * 2, y


class Doubling:
    def __set_name__(self, owner, name):
        self.name = f"_{name}"

    def __get__(self, instance, owner):
        return 0 if instance is None else getattr(instance, self.name)

    def __set__(self, instance, value):
        built.append(value)
        setattr(instance, self.name, value * 2)


@dataclass
class Described:
    x: int = Doubling()
    y: object = 0


@dataclass
class Typed(Generic[T], abc.ABC):
    x: int
    y: T


@attrs.define
class Defined:
    x: int = attrs.field(converter=lambda x: x + 1)
    _y: object = attrs.Factory(list)

    def __attrs_post_init__(self):
        built.append(self)


@attrs.define(slots=False)
class DefinedOpen:
    x: int = attrs.field(converter=lambda x: x + 1)
    y: object = 0


@attrs.frozen(cache_hash=True)
class Hashed:
    x: int
    y: object


@attrs.frozen(cache_hash=True, slots=False)
class HashedOpen:
    x: int
    y: object


class Record(msgspec.Struct, rename="upper"):
    x: int
    y: object = msgspec.field(default_factory=list)


class Checked(msgspec.Struct, frozen=True, cache_hash=True, tag=True):
    x: int
    y: object

    def __post_init__(self):
        built.append(self)


class OpenRecord(Record, dict=True, weakref=True):
    def __post_init__(self):
        self.extra = self.x


class Untracked(msgspec.Struct, gc=False):
    x: int
    y: object


class Named(NamedTuple):
    x: int
    y: object = 0


class Tupled(namedtuple("Tupled", "x y")):
    def __new__(cls, x, y):
        built.append(x)
        value = super().__new__(cls, x + 1, y)
        value.extra = x
        return value


class Bare:
    z = "the class's"

    def __init__(self, x, y):
        built.append(self)
        self.x, self.__y, self.total = x, y, x + 1


class BareSlotted:
    __slots__ = ("__y", "unset", "x")

    def __init__(self, x, y):
        self.x, self.__y = x, y


class Mixed(BareSlotted):
    def __init__(self, x, y):
        super().__init__(x, y)
        self.open = x


class Guarded:
    def __init__(self, x, y):
        self.x, self.y = x, y

    def __setattr__(self, name, value):
        built.append(name)
        super().__setattr__(name, value)

    @property
    def x(self):
        return self._x

    @x.setter
    def x(self, value):
        self._x = value + 1


class Proxy:
    def __init__(self, x, y):
        self.inner = Plain(x, y)

    def __getattr__(self, name):
        return getattr(self.inner, name)


class Cached(Plain):
    @functools.cached_property
    def area(self):
        return [self.x]


class Tag: ...


CLASSES = [
    *(Plain, Slotted, Frozen, FrozenSlotted, Inherited, Undecorated, Derived, Described, Typed),
    *(Defined, DefinedOpen, Hashed, HashedOpen, Record, Checked, OpenRecord, Untracked),
    *(Named, Tupled, Bare, BareSlotted, Mixed, Guarded, Proxy, Cached),
]


@every_trip
@pytest.mark.parametrize("cls", CLASSES)
def test_component_comes_back_exactly_and_none_of_its_code_runs_again(trip, cls):
    for y in (3, (1, [Frozen(2.5, None)])):  # the flat path, and the tree
        world, e = holding(original := cls(1, y), HERE)
        built.clear()
        trip(world, e)
        may_be_kept = trip is restore and cls in (
            Frozen,
            FrozenSlotted,
            Named,
            Hashed,
            HashedOpen,
            Checked,
        )
        assert built == [] and (may_be_kept or world.get(e, cls) is not original)
        assert portrait(world.get(e, cls)) == portrait(original)


@pytest.mark.parametrize("cls", CLASSES)
def test_many_components_of_one_class_come_back_exactly(cls):
    world = World(types=HERE)
    for x in range(12):
        world.spawn(cls(x, [x] if x % 2 else None))
    built.clear()
    before = world.query(cls)
    loads(world, dumps(world))
    assert built == [] and portrait(world.query(cls)) == portrait(before)


@every_trip
@pytest.mark.parametrize("cls", [Plain, Inherited, DefinedOpen, OpenRecord, Bare, Cached])
def test_attribute_that_the_class_does_not_declare_is_kept(trip, cls):
    world, e = holding(original := cls(1, 2), HERE)
    original.z = original.added = 7
    getattr(original, "area", None)
    trip(world, e)
    assert portrait(world.get(e, cls)) == portrait(original)


def test_one_undeclared_attribute_among_many_components_is_kept():
    world = World(types=HERE)
    entities = [world.spawn(Plain(x), Tag()) for x in range(20)]
    world.get(entities[13], Plain).added = world.get(entities[5], Tag).added = 1
    del world.get(entities[14], Plain).x
    before = world.query(Plain, Tag)
    loads(world, dumps(world))
    assert portrait(world.query(Plain, Tag)) == portrait(before)


@every_trip
@pytest.mark.parametrize("value", [2.5, None, True, "3", b"3", 2**64, "\ud800"])
def test_value_goes_by_its_own_type_and_not_by_the_annotation(trip, value):
    world, e = holding(Slotted(value, 3))
    trip(world, e)
    assert portrait(world.get(e, Slotted)) == portrait(Slotted(value, 3))


@every_trip
@pytest.mark.parametrize("cls", [Hashed, HashedOpen, Checked])
def test_cached_hash_is_worked_out_anew(trip, cls):
    original = cls(1, "text")
    copy, members = round_trip(trip, [original, {original}], HERE)
    assert hash(copy) == hash(original) and copy in members
    world, e = holding(original)
    trip(world, e)
    assert hash(world.get(e, cls)) == hash(original) and b"cached" not in dumps(world)


class Locked:
    def __init__(self):
        self.count, self.lock = 3, threading.Lock()

    def __getstate__(self):
        return {name: value for name, value in vars(self).items() if name != "lock"}

    def __setstate__(self, state):
        vars(self).update(state, lock=threading.Lock())


class Stateful:
    def __init__(self, state):
        self.kept = state

    def __getstate__(self):
        return self.kept

    def __setstate__(self, state):
        self.kept = state


@dataclass(frozen=True, slots=True)
class Forgetful:
    x: int
    cache: object

    def __getstate__(self):
        return {"x": self.x, "cache": None}


@dataclass(frozen=True, slots=True)
class Positional:
    x: int
    y: int

    def __setstate__(self, state):
        for name, value in zip("xy", state):
            object.__setattr__(self, name, value)


@dataclass
class Woken:
    x: int

    def __setstate__(self, state):
        vars(self).update(state, awake=True)


@every_trip
def test_getstate_leaves_a_field_out_and_setstate_makes_it_again(trip):
    world, e = holding(original := Locked())
    trip(world, e)
    copy = world.get(e, Locked)
    assert copy.count == 3 and copy.lock is not original.lock and not copy.lock.locked()


@every_trip
@pytest.mark.parametrize("state", [0, (), (1, [2]), {}, {"z": 1, "a": 2}, {1: 2}, {"$type": 1}])
def test_setstate_gets_exactly_what_getstate_gave(trip, state):
    assert portrait(round_trip(trip, Stateful(state), HERE).kept) == portrait(state)


@every_trip
def test_getstate_or_setstate_works_without_the_other(trip):
    forgetful, positional = round_trip(trip, [Forgetful(1, print), Positional(2, 3)], HERE)
    assert (forgetful, positional) == (Forgetful(1, None), Positional(2, 3))
    woken = Woken(1)
    woken.awake = trip is not TRIPS[0]
    assert vars(round_trip(trip, woken, HERE)) == {"x": 1, "awake": True}


@pytest.mark.skipif(sys.version_info >= (3, 13), reason="a __dict__ no longer slows an instance")
@pytest.mark.parametrize("count", [1, 20])
def test_saving_and_loading_give_no_instance_a_real_dict(count):
    @dataclass
    class Body:
        x: float = 0
        path: object = None

    class Timer:
        def __init__(self, left):
            self.left, self.laps = left, []

    def have_dicts():
        parts = [p for _, body, timer in world.query(Body, Timer) for p in (body, body.path, timer)]
        return any(type(held) is dict for held in gc.get_referents(*parts))

    world = World(types=[Body, Timer])
    for x in range(count):
        world.spawn(Body(x, Body()), Timer(x))
    data = dumps(world)
    assert not have_dicts()
    loads(world, data)
    assert not have_dicts()
    vars(world.get(1, Body))
    assert have_dicts()


@dataclass
class Counters:
    a: int = 0
    b: int = 0
    c: int = 0


@pytest.mark.parametrize("deleted", "abc")
@pytest.mark.parametrize("others", [0, 12])
@pytest.mark.parametrize("trip", TRIPS)
def test_extra_attribute_in_place_of_a_deleted_field_comes_back(trip, others, deleted):
    world, entity = holding(Counters())
    for _ in range(others):
        world.spawn(Counters())
    delattr(counters := world.get(entity, Counters), deleted)
    counters.extra = 0
    trip(world, entity)
    expected = {name: 0 for name in ("a", "b", "c", "extra") if name != deleted}
    assert vars(world.get(entity, Counters)) == vars(counters) == expected
