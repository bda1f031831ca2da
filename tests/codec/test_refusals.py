import functools
import gc
import io
import re
import sys
import threading
import weakref

import numpy as np
import pytest

from codec.trips import TRIPS, Box, boxed, park, portrait, round_trip, save_live
from mien import Machine, MienError, State, World, dumps

HERE = [sys.modules[__name__]]


class Broken:
    def __getstate__(self):
        raise ValueError("no state")


class OneWay:
    def __getstate__(self):
        return 1

    def __setstate__(self, state):
        raise ValueError("no way back")


class Listed:
    def __getstate__(self):
        return [1]


class Handle:
    def __del__(self): ...


class Link:
    def __init__(self, rest):
        self.rest = rest


def chain(wrap, length):
    return functools.reduce(lambda rest, _: wrap(rest), range(length), None)


def sprite():
    return pytest.importorskip("arcade", exc_type=ImportError).SpriteSolidColor(4, 4)


REFUSED = {
    "lock": (threading.Lock, "lock", "register_codec"),
    "file": (lambda: io.TextIOWrapper(io.BytesIO()), "TextIOWrapper", "plain data"),
    "function": (lambda: chain, "a function", "mien.asset"),
    "method": (lambda: [].append, "a function", "mien.asset"),
    "generator": (lambda: (x for x in "a"), "a generator", "plain data"),
    "iterator": (lambda: iter([1]), "iterator", "plain data"),
    "module": (lambda: sys, "a module", "plain data"),
    "weak reference": (lambda: weakref.ref(Box), "weakref", "plain data"),
    "pattern": (lambda: re.compile("a"), "Pattern", "register_codec"),
    "exception": (ValueError, "ValueError", "plain data"),
    "masked array": (lambda: np.ma.array([1]), "numpy.MaskedArray", "register_codec"),
    "sentinel": (object, "object()", "enum"),
    "finaliser": (Handle, "Handle", "world.watch"),
    "sprite": (sprite, "an arcade.SpriteSolidColor", "world.watch"),
    "World": (World, "a mien.World", "as a parameter"),
    "State": (lambda: State("a"), "a mien.State", "Hold its name"),
    "Machine": (lambda: Machine("a", states=[State("a")]), "a mien.Machine", "Hold its name"),
    "failing getstate": (Broken, "no state", "Fix that"),
    "state with no setstate": (Listed, "not a dict", "__setstate__"),
}


@pytest.mark.parametrize("trip", [park, save_live])
@pytest.mark.parametrize("name", REFUSED)
def test_refusal_names_class_field_and_remedy_and_the_entity_keeps_its_data(trip, name):
    make, what, remedy = REFUSED[name]
    world, e = boxed(item := {"key": [make()]}, HERE)
    with pytest.raises(MienError) as caught:
        trip(world, e)
    problem, advice = str(caught.value).split("\n")
    assert "Box.item['key'][0]" in problem and f"entity {e}" in problem
    assert what in problem and remedy in advice
    assert world.states(e) == ["here"] and world.get(e, Box).item is item


def test_refusal_finds_the_one_bad_entity_among_many():
    world = World(types=[Box])
    for number in range(1, 30):
        world.spawn(Box(print if number == 17 else number))
    with pytest.raises(MienError, match=r"Box\.item \(a function\) of entity 17"):
        dumps(world)


@pytest.mark.parametrize("trip", [park, save_live])
def test_failing_getstate_in_a_set_is_a_refusal_too(trip):
    with pytest.raises(MienError, match=r"Box\.item.*no state"):
        round_trip(trip, {Broken(), 1}, HERE)


@pytest.mark.parametrize("trip", TRIPS)
def test_what_would_fail_to_come_back_fails_on_the_way_out(trip):
    world, e = boxed(item := OneWay(), HERE)
    with pytest.raises(MienError, match="no way back"):
        trip(world, e)
    assert world.get(e, Box).item is item


def test_template_that_cannot_be_serialised_is_refused_when_the_machine_is_built():
    with pytest.raises(MienError, match=r"Box\.item \(.*lock\)"):
        Machine("m", states=[State("a", Box(threading.Lock()))])


WRAPS = {"list": lambda rest: [rest], "object": Link, "set": lambda rest: frozenset([(rest,), 1])}


@pytest.mark.parametrize("trip", TRIPS)
@pytest.mark.parametrize("wrap", WRAPS)
def test_value_nested_too_deep_is_refused(trip, wrap):
    gc.collect()  # or another test's finaliser might run at the recursion limit, and fail
    with pytest.raises(MienError, match=r"Box\.item.*nested over 200 deep(?s:.*)in a list"):
        round_trip(trip, chain(WRAPS[wrap], 2000), HERE)


@pytest.mark.parametrize("trip", TRIPS)
@pytest.mark.parametrize("wrap", ["list", "object"])
def test_value_at_the_depth_limit_comes_back(trip, wrap):
    deepest = chain(WRAPS[wrap], 199)
    assert portrait(round_trip(trip, deepest, HERE)) == portrait(deepest)
    with pytest.raises(MienError, match="deep"):
        round_trip(trip, [deepest], HERE)
