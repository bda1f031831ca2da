from collections import Counter
from contextlib import suppress

import pytest

from mien import Entity, Machine, MienError, State, World, child
from parts import Back, Go, Hit, Senses, always, far, near, start, ticks_until


def test_held_needs_the_condition_unbroken():
    asleep, awake = State("asleep"), State("awake")
    world, e = start([asleep, awake], [asleep.to(awake).when(near).held(3)], Senses(True))
    world.step(120)
    world.get(e, Senses).near = False
    world.step(120)
    world.get(e, Senses).near = True
    ticks_until(world, e, awake)
    assert world.tick == 7 * 60


def test_held_notices_a_break_while_it_is_outranked():
    a, out = State("a"), State("out")
    quiet = State("quiet")
    outer = State("outer", children=[quiet, a])
    ways = [a.to(quiet).when(always), outer.to(out).when(near).held(0.1)]
    world, e = start([outer, out], ways, Senses(True))
    world.step(4)
    world.change_state(e, a)
    world.get(e, Senses).near = False
    world.step()
    world.get(e, Senses).near = True
    assert ticks_until(world, e, out) == 6


def test_held_starts_over_after_a_resume():
    a, b, stunned = State("a"), State("b"), State("stunned")
    ways = [a.to(b).when(always).held(1), a.to(stunned).on(Hit), stunned.to(a.resume()).on(Back)]
    world, e = start([a, b, stunned], ways)
    world.step(50)
    world.send(e, Hit())
    world.send(e, Back())
    assert ticks_until(world, e, b) == 60


@pytest.mark.parametrize(
    ("ticks", "expected"), [(11, "attack"), (12, "combo"), (15, "combo"), (21, "idle")]
)
def test_combo_is_accepted_only_within_its_window(ticks, expected):
    attack, combo, idle = State("attack"), State("combo"), State("idle")
    ways = [attack.to(combo).on(Go).after(0.2), attack.to(idle).after(0.3)]
    world, e = start([attack, combo, idle], ways)
    world.step(ticks)
    world.send(e, Go())
    assert world.states(e) == [expected]


def test_after_with_when_needs_the_condition_then_and_not_earlier():
    a, b = State("a"), State("b")
    world, e = start([a, b], [a.to(b).when(near).after(1)], Senses(True))
    world.step(59)
    world.get(e, Senses).near = False
    world.step(30)
    assert world.states(e) == ["a"]
    world.get(e, Senses).near = True
    assert ticks_until(world, e, b) == 1


def test_random_duration_is_asked_once_a_visit_and_follows_the_seed():
    asked = []

    def nap(world: World):
        asked.append(world.random.randint(10, 500))
        return asked[-1] / 60

    a, b = State("a"), State("b")
    waits = [ticks_until(*start([a, b], [a.to(b).after(nap)], seed=seed), b) for seed in (1, 1, 2)]
    assert waits == asked and waits[0] == waits[1] != waits[2]


def test_duration_function_must_return_a_time():
    a, b = State("a"), State("b")
    with pytest.raises(MienError, match=r"a -> b.*seconds.*-1"):
        start([a, b], [a.to(b).after(lambda: -1)])


def test_every_spreads_a_costly_condition_evenly_over_ticks():
    asked = []

    def look(world: World, entity: Entity):
        asked.append((world.tick, entity))

    a, b = State("a", child("eyes", Senses())), State("b")  # so ids go up in twos
    machine = Machine("m", states=[a, b], transitions=[a.to(b).when(look).every(0.1)])
    world = World(machines=[machine])
    for _ in range(600):
        world.spawn(machine)
    world.step(12)
    assert set(Counter(entity for _, entity in asked).values()) == {2}
    assert all(95 <= count <= 105 for count in Counter(tick for tick, _ in asked).values())


def test_held_condition_is_not_asked_once_a_prior_transition_leaves_its_state():
    a, b = State("a"), State("b")
    world, e = start([a, b], [a.to(b).when(always), a.to(b).when(lambda: 1 / 0).held(1)])
    world.step()
    assert world.states(e) == ["b"]


def test_held_is_broken_in_a_tick_when_an_exit_hook_stops_another_transition():
    a, b = State("a", on_exit=lambda: 1 / 0 if not senses.near else None), State("b")
    senses = Senses()
    world, e = start([a, b], [a.to(a).when(far), a.to(b).when(near).held(3)], senses, rate=1)
    for is_near in (True, False, True, True):
        senses.near = is_near
        with suppress(ZeroDivisionError):
            world.step()
        assert world.states(e) == ["a"]
    world.step()
    assert world.states(e) == ["b"]
