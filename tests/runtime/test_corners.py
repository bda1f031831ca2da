"""Where two features meet: small cases of what tests/model looks for at random."""

from contextlib import suppress

import pytest

from mien import ANY, Entity, Machine, MienError, State, World, child, dumps, fresh, loads
from parts import Back, Clip, Cone, Go, Senses, Swing, always, far, near, start


def test_parked_gives_each_state_its_own_interrupted_visit():
    swing = fresh(Swing())
    a, b, stun = State("a", swing), State("b", swing), State("stun")
    world, e = start([a, b, stun], [stun.to(a.resume()).on(Go), stun.to(b.resume()).on(Back)])
    for state, frames in ((a, 1), (b, 2)):
        world.change_state(e, state)
        world.get(e, Swing).frames = frames
        world.change_state(e, stun)
    assert [world.parked(e, state, Swing).frames for state in (a, b)] == [1, 2]


@pytest.mark.parametrize("has_another_condition", [False, True])
def test_any_condition_is_tried_in_the_tick_when_an_event_stops_it_being_skipped(
    has_another_condition,
):
    def revive(world: World):
        world.change_state(e, alive)

    dead, alive = State("dead"), State("alive")
    others = [dead.to(dead).when(near)] if has_another_condition else []
    transitions = [ANY.to(dead).when(always), *others]
    world, e = start([dead, alive], transitions, Senses(), systems=[revive])
    world.step()
    assert world.states(e) == ["dead"]


def test_save_loads_after_entering_a_state_whose_child_entity_is_gone():
    a, b = State("a", child("eyes", Cone())), State("b")
    world, e = start([a, b])
    world.change_state(e, b)
    world.despawn(world.child(e, "eyes"))
    world.change_state(e, a)
    loads(world, dumps(world))
    assert world.states(e) == ["a"]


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


def test_target_inside_another_target_s_history_is_refused():
    a, b, away = State("a"), State("b"), State("away")
    outer = State("outer", children=[a, b])
    with pytest.raises(MienError, match="'b' is inside 'outer', whose history"):
        Machine("m", states=[outer, away], transitions=[away.to(outer.history(), b).on(Go)])


def test_enter_hook_that_spawns_two_of_its_own_kind_is_an_error_not_a_hang():
    spawned = []

    def split(world: World):
        assert len(spawned) < 50_000, "nothing stopped it"
        spawned.extend([world.spawn(slime), world.spawn(slime)])

    slime = Machine("slime", states=[State("splitting", on_enter=split)])
    world = World(machines=[slime])
    with pytest.raises(MienError, match=r"chain .* through slime\.splitting"):
        world.spawn(slime)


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
