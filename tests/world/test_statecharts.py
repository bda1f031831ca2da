"""Regions, several machines, history, resume and pass-throughs."""

import gc
import tracemalloc
from dataclasses import make_dataclass
from itertools import pairwise
from random import Random

import pytest

from mien import ANY, Entity, Machine, MienError, Query, State, World, fresh
from parts import (
    Back,
    Clip,
    Go,
    Hit,
    Senses,
    Swing,
    Walk,
    logged,
    near,
    start,
    ticks_until,
)


def regions():
    a1, a2, b1, b2, out = map(State, ["a1", "a2", "b1", "b2", "out"])
    both = State(
        "both",
        parallel=True,
        children=[State("a", children=[a1, a2]), State("b", children=[b1, b2])],
    )
    return both, a1, a2, b1, b2, out


def test_entering_one_region_from_outside_starts_the_others():
    both, _, a2, _, b2, out = regions()
    world, e = start(
        [out, both], [out.to(b2).on(Go), both.to(out).on(Back), out.to(a2, b2).on(Hit)]
    )
    world.send(e, Go())
    assert world.states(e) == ["a1", "b2"]
    world.send(e, Back())
    world.send(e, Hit())
    assert world.states(e) == ["a2", "b2"]


def test_one_event_or_tick_moves_every_region():
    both, a1, a2, b1, b2, _ = regions()
    ways = [a1.to(a2).on(Go), b1.to(b2).on(Go), a2.to(a1).when(near), b2.to(b1).when(near)]
    world, e = start([both], ways, Senses(True))
    world.send(e, Go())
    assert world.states(e) == ["a2", "b2"]
    world.step()
    assert world.states(e) == ["a1", "b1"]


def test_of_two_conflicting_transitions_the_earlier_region_wins():
    both, a1, a2, b1, b2, out = regions()
    ways = [b1.to(out).on(Go), a1.to(a2).on(Go), b1.to(b2).on(Hit), a2.to(out).on(Hit)]
    world, e = start([both, out], ways)
    world.send(e, Go())
    assert world.states(e) == ["a2", "b1"]
    world.send(e, Hit())
    assert world.states(e) == ["out"]


def test_reaction_gets_a_component_that_another_region_parks_on_the_same_event():
    seen = []

    def react(walk: Walk):
        seen.append(walk)

    a, b1, b2 = State("a"), State("b1", Walk()), State("b2")
    both = State("both", parallel=True, children=[a, State("b", children=[b1, b2])])
    world, e = start([both], [a.on(Go).do(react), b1.to(b2).on(Go)])
    world.send(e, Go())
    assert (seen, world.states(e)) == ([Walk()], ["a", "b2"])


def test_machines_on_one_entity_act_as_regions_in_spawn_order():
    walk, stand = State("idle", Clip("walk")), State("stand", Clip("stand"))
    well, hurt = State("idle"), State("hurt", Clip("hurt"))
    walker = Machine("walker", states=[walk, stand], transitions=[walk.to(stand).on(Hit)])
    mortal = Machine(
        "mortal", states=[well, hurt], transitions=[ANY.to(hurt).on(Hit), hurt.to(well).after(0.1)]
    )
    world = World(machines=[mortal, walker])
    e = world.spawn(walker, mortal)
    with pytest.raises(MienError, match=r"'walker\.idle' or 'mortal\.idle'"):
        world.is_in(e, "idle")
    assert world.is_in(e, "mortal.idle") and world.is_in(e, walk)
    world.send(e, Hit())
    assert (world.states(e), world.get(e, Clip)) == (["stand", "hurt"], Clip("hurt"))
    world.step(6)
    assert world.get(e, Clip) == Clip("stand")


@pytest.mark.parametrize(("deep", "expected"), [(False, "b1"), (True, "b2")])
def test_history_returns_to_the_child_or_to_the_leaf(deep, expected):
    a, b1, b2, out = map(State, ["a", "b1", "b2", "out"])
    outer = State("outer", children=[a, State("b", children=[b1, b2])])
    ways = [outer.to(out).on(Go), out.to(outer.history(deep, default=b1)).on(Back)]
    world, e = start([out, outer], ways)
    world.send(e, Back())
    assert world.states(e) == ["b1"]
    world.change_state(e, b2)
    world.send(e, Go())
    world.send(e, Back())
    assert world.states(e) == [expected]


def swing(swings: Query[Swing]):
    for _, current in swings:
        current.frames += 1


@pytest.mark.parametrize(("how", "frames", "ticks"), [("resume", 24, 6), ("history", 0, 30)])
def test_resume_continues_the_visit_and_history_starts_a_new_one(how, frames, ticks):
    log = []
    attack, chase = State("attack", fresh(Swing()), **logged(log, "attack")), State("chase")
    fighting, stunned = State("fighting", children=[attack, chase]), State("stunned")
    ways = [
        attack.to(chase).after(0.5),
        fighting.to(stunned).on(Hit),
        stunned.to(getattr(fighting, how)()).after(1),
    ]
    world, e = start([fighting, stunned], ways, systems=[swing])
    world.step(24)
    world.send(e, Hit())
    world.step(60)
    assert (world.get(e, Swing).frames, world.time_in(e, attack)) == (frames, frames / 60)
    assert log == ["+attack", "-attack", "+attack"]
    assert ticks_until(world, e, chase) == ticks


def test_interrupts_nest():
    attack, done = State("attack", fresh(Swing())), State("done")
    stunned, frozen = State("stunned"), State("frozen")
    awake = State("awake", children=[attack, stunned, done])
    ways = [
        attack.to(done).after(lambda: 1),
        attack.to(stunned).on(Hit),
        stunned.to(attack.resume()).after(0.5),
        awake.to(frozen).on(Go),
        frozen.to(awake.resume()).on(Back),
    ]
    world, e = start([awake, frozen], ways, systems=[swing])
    for ticks, event in [(10, Hit()), (20, Go()), (500, Back())]:
        world.step(ticks)
        world.send(e, event)
    assert world.parked(e, attack, Swing).frames == 10
    assert ticks_until(world, e, attack) == 10
    assert ticks_until(world, e, done) == 50


def test_pass_through_is_left_at_once_with_hooks_in_order():
    log = []
    a, b, c, d = (State(name, **logged(log, name)) for name in "abcd")
    ways = [a.to(b).on(Go), b.to(d).when(near), b.to(c)]
    for sensed, end in [(False, "c"), (True, "d")]:
        log.clear()
        world, e = start([a, b, c, d], ways, Senses(sensed))
        world.send(e, Go())
        assert log == ["+a", "-a", "+b", "-b", f"+{end}"]


def test_pass_through_to_its_own_descendant_happens_once():
    a, b = State("a"), State("b")
    outer = State("outer", children=[a, b])
    world, e = start([outer], [outer.to(b), b.to(a).on(Back)])
    assert world.states(e) == ["b"]
    world.send(e, Back())
    world.step(2)
    assert world.states(e) == ["a"]


def nested(depth):
    state = leaf = State("leaf", Walk())
    for level in range(depth - 1):
        state = State(f"level{level}", children=[state])
    return state, leaf


def test_nesting_works_to_the_limit_and_is_refused_past_it():
    top, leaf = nested(99)
    out = State("out")
    world, e = start([top, out], [leaf.to(out).on(Go), out.to(top.resume()).on(Go)])
    world.send(e, Go())
    world.send(e, Go())
    assert world.states(e) == ["leaf"]
    with pytest.raises(MienError, match="deep"):
        nested(5000)


def test_a_thousand_states():
    states = [State(f"s{n}", Walk(n)) for n in range(1000)]
    world, e = start(states, [a.to(b).after(0) for a, b in pairwise(states)])
    world.step(999)
    assert world.get(e, Walk).speed == 999


def test_twelve_regions_of_four_states_use_bounded_memory():
    events = [make_dataclass(f"E{n}", []) for n in range(12)]
    rings = [[State(f"r{n}s{k}") for k in range(4)] for n in range(12)]
    top = State(
        "top", parallel=True, children=[State(f"r{n}", children=rings[n]) for n in range(12)]
    )
    ways = [rings[n][k - 1].to(rings[n][k]).on(events[n]) for n in range(12) for k in range(4)]
    world, e = start([top], ways)
    random, counts = Random(0), [0] * 12

    def peak_over(steps):
        gc.collect()
        tracemalloc.reset_peak()
        for n in random.choices(range(12), k=steps):
            world.send(e, events[n]())
            counts[n] += 1
        return tracemalloc.get_traced_memory()[1]

    tracemalloc.start()
    try:
        early, late = peak_over(1500), peak_over(3000)
    finally:
        tracemalloc.stop()
    assert late < early * 1.3
    assert world.states(e) == [f"r{n}s{count % 4}" for n, count in enumerate(counts)]


def test_parked_gives_each_state_its_own_interrupted_visit():
    swing = fresh(Swing())
    a, b, stun = State("a", swing), State("b", swing), State("stun")
    world, e = start([a, b, stun], [stun.to(a.resume()).on(Go), stun.to(b.resume()).on(Back)])
    for state, frames in ((a, 1), (b, 2)):
        world.change_state(e, state)
        world.get(e, Swing).frames = frames
        world.change_state(e, stun)
    assert [world.parked(e, state, Swing).frames for state in (a, b)] == [1, 2]


def test_resume_as_the_default_of_a_history_continues_the_visit():
    a, b = State("a", fresh(Swing())), State("b")
    outer = State("outer", children=[a, b])
    world, e = start([outer], [b.to(outer.history(default=a.resume())).on(Back)])
    world.get(e, Swing).frames = 5
    world.step(30)
    world.change_state(e, b)
    world.send(e, Back())
    assert (world.get(e, Swing), world.time_in(e, a)) == (Swing(5), 0.5)


def test_resume_brings_back_a_frozen_component_as_the_exit_hook_replaced_it():
    def mark(world: World, entity: Entity):
        world.add(entity, Clip("late"))

    a, stun = State("a", fresh(Clip("early")), on_exit=mark), State("stun")
    world, e = start([a, stun], [stun.to(a.resume()).on(Back)])
    world.change_state(e, stun)
    world.send(e, Back())
    assert world.get(e, Clip) == Clip("late")


def test_interrupted_visit_keeps_a_fresh_component_that_was_covered_throughout():
    swing = fresh(Swing())
    cover = State("cover", Swing(9))
    a, b, away = State("a", swing, children=[cover]), State("b", swing), State("away")
    outer = State("outer", children=[a, b])
    resumes = [away.to(a.resume()).on(Go), away.to(outer.resume()).on(Back)]
    world, e = start([outer, away], resumes)
    world.change_state(e, b)
    world.get(e, Swing).frames = 5
    world.change_state(e, away)
    assert [world.parked(e, state, Swing).frames for state in (a, b)] == [0, 5]
