import gc
from dataclasses import dataclass

import pytest

from mien import Entity, Machine, MienError, Query, State, World
from parts import Back, Go, Health, Position, Senses, Swing, Walk, always, near, start, ticks_until


def test_timer_gives_a_state_exactly_that_many_runs_of_the_systems():
    def count(swings: Query[Swing]):
        for _, swing in swings:
            swing.frames += 1

    for seconds, runs in [(0.5, 30), (0.4, 24), (0.1 + 0.2, 18), (0.12, 8), (0, 1)]:
        a, b = State("a", Swing()), State("b")
        world, e = start([a, b], [a.to(b).after(seconds)], systems=[count])
        world.step(100)
        assert world.parked(e, a, Swing).frames == runs


def test_every_system_of_a_tick_sees_the_same_state():
    seen = []

    def ask(walkers: Query[Walk], world: World):
        for entity, _ in walkers:
            world.change_state(entity, "drive")

    def walk(walkers: Query[Walk], world: World):
        seen.extend(world.tick for _ in walkers)

    world, _ = start([State("walk", Walk()), State("drive")], systems=[ask, walk])
    world.step(3)
    assert seen == [0]


def test_writes_in_a_system_take_effect_when_it_returns():
    seen = []

    def write(rows: Query[Position], world: World):
        for entity, _ in rows:
            new = world.spawn(Position(9))
            world.add(new, Health())
            world.despawn(entity)
            world.despawn(entity)
            seen.append(
                (world.exists(new), world.exists(entity), len(rows), len(world.query(Health)))
            )

    def read(rows: Query[Position, Health]):
        seen.append(list(rows))

    world = World(systems=[write, read])
    world.spawn(Position())
    world.step()
    assert seen == [(False, False, 1, 0), [(2, Position(9), Health())]]


def test_events_come_before_conditions_and_conditions_before_timers():
    def send(senses: Query[Health], world: World):
        for entity, _ in senses:
            world.send(entity, Go())

    for components, expected in [
        ([Senses(True), Health()], "event"),
        ([Senses(True)], "condition"),
        ([Senses(False)], "timer"),
    ]:
        a, timer, condition, event = map(State, ["a", "timer", "condition", "event"])
        ways = [a.to(timer).after(1 / 60), a.to(condition).when(near), a.to(event).on(Go)]
        world, e = start([a, timer, condition, event], ways, *components, systems=[send])
        world.step()
        assert world.states(e) == [expected]


def test_a_state_gets_a_tick_before_its_own_conditions_are_tried():
    asked = []

    def ready(world: World):
        asked.append(world.tick)
        return True

    def send(world: World):
        world.send(1, Go())

    a, b, c, d = map(State, "abcd")
    ways = [a.to(b).on(Go), b.to(c).when(ready), c.to(d).when(always)]
    world, e = start([a, b, c, d], ways, systems=[send])
    path = []
    for _ in range(3):
        world.step()
        path += world.states(e)
    assert (path, asked) == (["b", "c", "d"], [2])


def test_parents_condition_is_still_tried_in_a_tick_when_an_event_moved_its_child():
    def send(world: World):
        world.send(1, Go())

    a, b, out = State("a"), State("b"), State("out")
    outer = State("outer", children=[a, b])
    ways = [a.to(b).on(Go), outer.to(out).when(near)]
    world, e = start([outer, out], ways, Senses(True), systems=[send])
    world.step()
    assert world.states(e) == ["out"]


@dataclass
class Token:
    free: bool = True


def test_conditions_see_what_earlier_entities_did_in_the_same_tick():
    def is_free(token: Token):
        return token.free

    def take(token: Token):
        token.free = False

    wait, attack = State("wait"), State("attack")
    machine = Machine(
        "m", states=[wait, attack], transitions=[wait.to(attack).when(is_free).do(take)]
    )
    world = World(machines=[machine], resources=[Token()])
    guards = [world.spawn(machine) for _ in range(3)]
    world.step()
    assert [world.states(e) for e in guards] == [["attack"], ["wait"], ["wait"]]


def test_condition_is_not_called_for_an_entity_despawned_or_changed_earlier_in_the_tick():
    asked = []

    def ask(entity: Entity, senses: Senses):
        asked.append(entity)
        return senses.near

    def meddle(world: World, entity: Entity):
        if entity == 1:
            world.despawn(2)
            world.add(3, Senses(False))

    a, b = State("a"), State("b")
    machine = Machine("m", states=[a, b], transitions=[a.to(b).when(ask).do(meddle)])
    world = World(machines=[machine])
    for _ in range(4):
        world.spawn(machine, Senses(True))
    world.step()
    assert asked == [1, 3, 4]
    assert [world.states(e) for e in (1, 3, 4)] == [["b"], ["a"], ["b"]]


def test_later_condition_is_not_called_once_an_earlier_one_is_true():
    a, b = State("a"), State("b")
    world, e = start([a, b], [a.to(b).when(always), a.to(b).when(lambda: 1 / 0)])
    world.step()
    assert world.states(e) == ["b"]


def test_leaving_cancels_a_timer():
    a, b, c = map(State, "abc")
    world, e = start([a, b, c], [a.to(c).after(1), a.to(b).on(Go), b.to(a).on(Back)])
    world.step(30)
    world.send(e, Go())
    world.send(e, Back())
    assert ticks_until(world, e, c) == 60


def test_timers_of_a_child_and_its_parent_both_fire_in_one_tick():
    log = []
    a, b, out = State("a"), State("b", on_enter=lambda: log.append("b")), State("out")
    outer = State("outer", children=[a, b])
    world, e = start([outer, out], [outer.to(out).after(1), a.to(b).after(1)])
    assert (ticks_until(world, e, out), log) == (60, ["b"])


def test_timer_that_stays_inside_its_source_fires_once():
    a, b = State("a"), State("b")
    outer = State("outer", children=[a, b])
    world, e = start([outer], [outer.to(b).after(0.1), b.to(a).on(Back)])
    assert ticks_until(world, e, b) == 6
    world.send(e, Back())
    assert ticks_until(world, e, b) is None


def test_systems_may_step_another_world_but_not_their_own():
    level = World()
    level.spawn(Position())

    def play(walks: Query[Walk], world: World):
        for entity, _ in walks:
            level.step()
            world.add(entity, Health())

    playing, paused = State("playing", Walk()), State("paused")
    screens, e = start([playing, paused], [playing.to(paused).on(Go)], systems=[play])
    screens.step(3)
    screens.send(e, Go())
    screens.step(3)
    assert (level.tick, screens.tick) == (3, 6)
    assert screens.has(e, Health) and level.query(Health) == []

    def recurse(world: World):
        world.step()

    with pytest.raises(MienError, match="middle of a tick"):
        World(systems=[recurse]).step()


def test_after_tick_waits_until_the_world_is_at_rest():
    seen = []

    def ask(world: World):
        world.send(1, Go())
        world.after_tick(lambda: seen.append((world.tick, world.states(1))))

    a, b = State("a"), State("b")
    world, _ = start([a, b], [a.to(b).on(Go)], systems=[ask])
    world.step()
    assert seen == [(1, ["b"])]


@pytest.mark.parametrize("was_on", [True, False])
def test_cycle_collector_waits_for_the_end_of_a_tick_even_one_that_fails(was_on):
    seen = []

    def fail():
        seen.append(gc.isenabled())
        raise ValueError("on purpose")

    world = World(systems=[fail])
    (gc.enable if was_on else gc.disable)()
    try:
        with pytest.raises(ValueError, match="on purpose"):
            world.step()
        assert (seen, gc.isenabled()) == ([False], was_on)
    finally:
        gc.enable()
