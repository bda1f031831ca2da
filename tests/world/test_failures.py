"""An exception in user code leaves the world in order."""

from dataclasses import dataclass

import pytest

from mien import Entity, Machine, MienError, State, World
from parts import (
    Go,
    Health,
    Position,
    Senses,
    Swing,
    Walk,
    start,
)


def fail_for_first(entity: Entity):
    if entity == 1:
        raise ValueError("boom")
    return True


def notes(caught):
    return " ".join(caught.value.__notes__)


def two_entities(a, b, transition):
    machine = Machine("m", states=[a, b], transitions=[transition])
    world = World(machines=[machine])
    return world, world.spawn(machine), world.spawn(machine)


def test_failing_exit_hook_keeps_state_data_and_timer_and_others_still_change():
    broken = [True]
    a = State("a", Walk(), on_exit=lambda: None if not broken else broken.pop() / 0)
    b = State("b")
    world, first, second = two_entities(a, b, a.to(b).after(0.1))
    walk = world.get(first, Walk)
    with pytest.raises(ZeroDivisionError) as caught:
        world.step(6)
    assert "entity 1 at m.a -> m.b" in notes(caught)
    assert world.get(first, Walk) is walk and world.states(second) == ["b"]
    world.step()
    assert world.states(first) == ["b"]


def test_transition_stands_after_a_failing_action_and_its_hooks_and_timers_run():
    entered = []
    a, b = State("a", Walk()), State("b", Swing(), on_enter=lambda: entered.append(1))
    world, e = start([a, b], [a.to(b).on(Go).do(fail_for_first), b.to(a).after(lambda: 0.1)])
    with pytest.raises(ValueError, match="boom"):
        world.send(e, Go())
    assert world.has(e, Swing) and not world.has(e, Walk) and entered == [1]
    world.step(6)
    assert world.states(e) == ["a"]


def test_failing_condition_is_noted_and_does_not_hold_up_others():
    a, b = State("a"), State("b")
    world, first, second = two_entities(a, b, a.to(b).when(fail_for_first))
    with pytest.raises(ValueError, match="boom") as caught:
        world.step()
    assert "entity 1 at m: a -> b when fail_for_first" in notes(caught)
    assert (world.states(first), world.states(second), world.tick) == (["a"], ["b"], 1)


def test_calls_of_a_failing_system_are_honoured_but_the_tick_does_not_count():
    def broken(world: World):
        world.add(1, Position())
        world.send(1, Go())
        raise ValueError("boom")

    a, b = State("a"), State("b")
    world, e = start([a, b], [a.to(b).on(Go)], systems=[broken])
    with pytest.raises(ValueError, match="boom") as caught:
        world.step()
    assert "system broken" in notes(caught)
    assert (world.tick, world.states(e), world.has(e, Position)) == (0, ["b"], True)


def test_condition_is_false_while_its_component_is_parked_but_an_error_if_there_is_none():
    def is_fast(walk: Walk):
        return True

    def is_hurt(health: Health):
        return True

    a, b = State("a"), State("b", Walk())
    world, e = start([a, b], [a.to(b).when(is_fast)])
    world.step()
    assert world.states(e) == ["a"]
    world, e = start([a, b], [a.to(b).when(is_hurt)])
    with pytest.raises(MienError, match=r"is_hurt needs Health, but entity 1 has no Health"):
        world.step()


def test_hook_that_needs_a_missing_component_says_what_to_do():
    def look(senses: Senses):
        pass

    with pytest.raises(MienError, match=r"look needs Senses.*spawn\(\).*Senses \| None"):
        start([State("a", on_enter=look)])


def test_exception_that_takes_no_note_still_propagates():
    @dataclass(frozen=True)
    class GameOver(Exception):
        score: int

    def end():
        raise GameOver(3)

    with pytest.raises(GameOver):
        World(systems=[end]).step()


def test_enter_hook_that_spawns_two_of_its_own_kind_is_an_error_not_a_hang():
    spawned = []

    def split(world: World):
        assert len(spawned) < 50_000, "nothing stopped it"
        spawned.extend([world.spawn(slime), world.spawn(slime)])

    slime = Machine("slime", states=[State("splitting", on_enter=split)])
    world = World(machines=[slime])
    with pytest.raises(MienError, match=r"chain .* through slime\.splitting"):
        world.spawn(slime)
