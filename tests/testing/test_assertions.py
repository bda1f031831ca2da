"""Each helper passes on a sound game, and fails on a planted bug."""

import threading
from dataclasses import dataclass, field
from itertools import count

import pytest

from mien import Query, Recorder, State, World
from mien.testing import (
    Coverage,
    assert_path,
    assert_replays,
    assert_round_trips,
    assert_same_future,
    assert_states_survive,
    step_until,
)
from parts import Go, Position, Route, Senses, near, start


@dataclass
class Forgetful:
    anger: int = 0
    cache: object = field(default=None, compare=False)

    def __getstate__(self):
        return {}


class Lossy:
    def __init__(self, path):
        self.path = path

    def __getstate__(self):
        return {"path": list(self.path)}


a, b, c = State("a", Route()), State("b", Forgetful()), State("c")
WAYS = [a.to(b).after(0.1), b.to(c).when(near), c.to(a).on(Go)]


def game(*systems):
    return start([a, b, c], WAYS, Senses(), Position(), systems=systems)


def walk(rows: Query[Position], world: World):
    for _, position in rows:
        position.x += world.random.random()


def rage(rows: Query[Forgetful]):
    for _, mood in rows:
        mood.anger += 1


def test_assert_round_trips():
    assert_round_trips(Route([(1, {2: {3.0}}), float("nan")]))
    assert_round_trips(Forgetful(cache=[1]))
    assert_round_trips(Forgetful(anger=2), ignore=["anger"])
    with pytest.raises(AssertionError, match=r"Forgetful\.anger came back as 0, but was 2"):
        assert_round_trips(Forgetful(anger=2))
    with pytest.raises(
        AssertionError, match=r"stops\[0\]\.path came back as \[1\], but was \(1,\)"
    ):
        assert_round_trips(Route([Lossy((1,))]))
    with pytest.raises(AssertionError, match=r"Cannot park Route\.stops\[0\]"):
        assert_round_trips(Route([threading.Lock()]))


def test_assert_states_survive():
    world, e = game(walk)
    assert_states_survive(world, e)
    assert (world.tick, world.states(e)) == (0, ["a"])
    with pytest.raises(AssertionError, match=r"Entity 1 in m\.b: Forgetful\.anger"):
        assert_states_survive(*game(rage))


def test_assert_same_future():
    def leaky():
        calls = count()  # state outside the world

        def drift(rows: Query[Position]):
            for _, position in rows:
                position.y = next(calls)

        return game(drift)[0]

    assert_same_future(lambda: game(walk)[0], ticks=10, horizon=5)
    with pytest.raises(
        AssertionError, match=r"from tick 1 .* entity 1: Position\.y is 0, but should be 1"
    ):
        assert_same_future(leaky, ticks=10, horizon=5)


def test_step_until():
    world, e = game()
    assert step_until(world, e, b) == 6
    with pytest.raises(
        AssertionError, match=r"(?s)not reach m\.c.*near is false for Senses\(near=False\)"
    ):
        step_until(world, e, "c", limit=10)


def test_assert_path():
    world, e = game()
    world.get(e, Senses).near = True
    with assert_path(world, e, b, "c"):
        world.step(10)
    with pytest.raises(AssertionError, match=r"Entity 1 entered \['a', 'b', 'c'\], not \['a'\]"):  # noqa: SIM117
        with assert_path(world, e, a):
            world.send(e, Go())
            world.step(10)


def test_assert_replays(tmp_path):
    def wander(rows: Query[Position], world: World):
        for _, position in rows:
            position.x -= world.random.random()

    world, _ = game(walk)
    with Recorder(world, tmp_path / "replay"):
        world.step(100)
    assert_replays(game(walk)[0], tmp_path / "replay")
    with pytest.raises(AssertionError, match=r"checkpoint 1 .*entity 1: Position\.x"):
        assert_replays(game(wander)[0], tmp_path / "replay")


def test_coverage_lists_the_transitions_that_never_fired():
    coverage = Coverage()
    world, e = game()
    coverage.watch(world).step(10)
    assert coverage.missed() == ["m: b -> c when near", "m: c -> a on Go"]
    world.get(e, Senses).near = True
    world.step()
    world.send(e, Go())
    assert coverage.missed() == []


def test_step_until_sees_a_state_that_is_left_in_the_same_tick():
    assert step_until(*start([a, b, c], [a.to(b).after(0.1), b.to(c)]), b) == 6


def test_coverage_tells_apart_transitions_that_read_the_same():
    coverage = Coverage()
    world, _ = start([a, b], [a.to(b).when(lambda: False), a.to(b).when(lambda: True)])
    coverage.watch(world).step()
    assert coverage.missed() == ["m: a -> b when <lambda>"]
