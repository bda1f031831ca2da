import logging
from functools import partial
from itertools import pairwise

import pytest

import mien
from mien import ANY, Entity, Machine, MienError, Query, State, World
from mien.scene import Position
from parts import (
    Back,
    Go,
    Health,
    Hit,
    Senses,
    Swing,
    Walk,
    always,
    far,
    logged,
    near,
    start,
)


def sender(event):
    def send(world: World, entity: Entity):
        world.send(entity, event)

    return send


def test_order_is_exit_hooks_swap_action_enter_hooks():
    log = []

    def leave(walk: Walk):
        walk.speed = 1
        log.append("-a")

    def act(swing: Swing, walk: Walk | None):
        log.append(("action", swing, walk))

    a = State("a", Walk(), on_exit=leave)
    b = State("b", **logged(log, "b"))
    one = State("one", children=[a], **logged(log, "one"))
    two = State("two", Swing(), children=[b], **logged(log, "two"))
    world, e = start([one, two], [a.to(b).on(Go).do(act)])
    world.send(e, Go())
    assert log == ["+one", "-a", "-one", ("action", Swing(), None), "+two", "+b"]
    assert world.parked(e, a, Walk).speed == 1


def test_event_from_an_enter_hook_waits_for_the_hook_to_finish():
    log = []

    def enter(world: World, entity: Entity):
        world.send(entity, Back())
        log.append("b's hook ends")

    a, c = State("a"), State("c", **logged(log, "c"))
    b = State("b", on_enter=enter, on_exit=lambda: log.append("-b"))
    world, e = start([a, b, c], [a.to(b).on(Go), b.to(c).on(Back)])
    world.send(e, Go())
    assert log == ["b's hook ends", "-b", "+c"]


def test_action_and_enter_hook_see_the_event_and_the_restored_data():
    seen = []

    def act(hit: Hit, swing: Swing):
        seen.append((hit.damage, swing.frames))

    def enter(hit: Hit | None, swing: Swing):
        seen.append((hit and hit.damage, swing.frames))

    stunned, idle = State("stunned", Swing(), on_enter=enter), State("idle")
    world, e = start([stunned, idle], [stunned.to(idle).on(Go), idle.to(stunned).on(Hit).do(act)])
    world.get(e, Swing).frames = 2
    world.send(e, Go())
    world.send(e, Hit(damage=7))
    assert seen == [(None, 0), (7, 2), (7, 2)]


def test_change_inside_a_parent_leaves_the_parent_alone():
    log = []
    rise, fall = State("rise"), State("fall")
    air = State("air", Walk(), children=[rise, fall], **logged(log, "air"))
    world, e = start([air], [rise.to(fall).on(Go)])
    airborne = world.get(e, Walk)
    world.send(e, Go())
    assert world.get(e, Walk) is airborne and log == ["+air"]


def test_transition_to_a_descendant_stays_inside_unless_it_reenters():
    log = []
    a, b = State("a"), State("b")
    outer = State("outer", children=[a, b], **logged(log, "outer"))
    world, e = start([outer], [outer.to(b).on(Go), outer.to(a).on(Back).reenter()])
    world.send(e, Go())
    assert log == ["+outer"]
    world.send(e, Back())
    assert log == ["+outer", "-outer", "+outer"]


def test_deepest_source_wins_then_declaration_order_and_a_false_guard_is_passed_over():
    class Heavy(Hit):
        pass

    a, b, c, d = map(State, "abcd")
    outer = State("outer", children=[a])
    ways = [outer.to(d).on(Hit), a.to(b).on(Hit).when(near), a.to(c).on(Heavy), a.to(d).on(Heavy)]
    for sensed, event, expected in [
        (True, Heavy(), "b"),
        (False, Heavy(), "c"),
        (False, Hit(), "d"),
    ]:
        world, e = start([outer, b, c, d], ways, Senses(sensed))
        world.send(e, event)
        assert world.states(e) == [expected]


def test_reaction_runs_its_action_and_stays_put():
    log = []

    def wound(hit: Hit, health: Health):
        health.points -= hit.damage

    a = State("a", **logged(log, "a"))
    world, e = start([a], [a.on(Hit).do(wound)], Health(3))
    world.step(6)
    world.send(e, Hit(2))
    assert (world.get(e, Health), log, world.time_in(e, a)) == (Health(1), ["+a"], 0.1)


def test_change_state_needs_no_transition_and_ignores_an_active_state():
    log = []
    a, b = State("a", **logged(log, "a")), State("b")
    outer = State("outer", children=[a, b], **logged(log, "outer"))
    world, e = start([outer])
    world.change_state(e, outer)
    world.change_state(e, "a")
    world.change_state(e, "b")
    assert (world.states(e), log) == (["b"], ["+outer", "+a", "-a"])


def test_dead_written_first_stays_dead():
    def is_spent(health: Health):
        return health.points <= 0

    log = []
    idle, hurt, dead = (State(name, **logged(log, name)) for name in ("idle", "hurt", "dead"))
    ways = [idle.to(hurt).when(is_spent), ANY.to(dead).when(is_spent), ANY.to(hurt).on(Hit)]
    world, e = start([idle, hurt, dead], ways, Health(0))
    world.step(5)
    world.send(e, Hit())
    assert (world.states(e), log) == (["dead"], ["+idle", "-idle", "+dead"])


def test_machine_whose_first_any_keeps_it_in_its_first_state_says_so(caplog):
    hall, cave = State("hall"), State("cave")
    doors = [ANY.to(hall).on(Back), ANY.to(cave).on(Go)]
    for ways in doors[:1], doors[::-1], [*doors, hall.to(cave).on(Go)]:
        Machine("rooms", states=[hall, cave], transitions=ways)
    Machine("rooms", states=[hall, cave], transitions=doors, initial=cave)
    assert not caplog.messages
    Machine("rooms", states=[hall, cave], transitions=doors)
    (warning,) = caplog.messages
    assert "starts in 'hall', and nothing leads out" in warning and "hall.to(cave)" in warning


def test_any_leaves_no_more_than_it_has_to():
    log = []
    idle, hurt = State("idle"), State("hurt", **logged(log, "hurt"))
    alive = State("alive", children=[idle, hurt], **logged(log, "alive"))
    world, e = start([alive], [ANY.to(hurt).on(Hit)])
    world.send(e, Hit())
    world.send(e, Hit())
    assert log == ["+alive", "+hurt"]


@pytest.mark.parametrize("events_each", [1, 2])
def test_hooks_that_send_each_other_back_get_an_error_naming_both(events_each):
    def bounce(world: World, entity: Entity):
        for _ in range(events_each):
            world.send(entity, Go())

    idle, ping, pong = State("idle"), State("ping", on_enter=bounce), State("pong", on_enter=bounce)
    ways = [idle.to(ping).on(Go), ping.to(pong).on(Go), pong.to(ping).on(Go)]
    world, e = start([idle, ping, pong], ways)
    with pytest.raises(MienError, match=r"over 100 transitions.*m\.ping, m\.pong"):
        world.send(e, Go())
    world.change_state(e, idle)
    world.step()
    assert world.states(e) == ["idle"]


def test_chain_of_a_hundred_is_allowed_and_one_more_is_not():
    def run(length):
        states = [State("s0"), *(State(f"s{n + 1}", on_enter=sender(Go())) for n in range(length))]
        world, e = start(states, [a.to(b).on(Go) for a, b in pairwise(states)])
        world.send(e, Go())
        return world.states(e)

    assert run(100) == ["s100"]
    with pytest.raises(MienError, match="chain"):
        run(101)


def test_enter_hook_that_spawns_its_own_kind_is_stopped():
    def breed(world: World):
        world.spawn(machine)

    machine = Machine("m", states=[State("a", on_enter=breed)])
    with pytest.raises(MienError, match="chain"):
        World(machines=[machine]).spawn(machine)


def test_a_thousand_separate_events_in_a_tick_are_fine():
    def flood(world: World):
        for _ in range(1001):
            world.send(1, Go())

    a, b = State("a", on_enter=sender(Back())), State("b")
    world, e = start([a, b], [a.to(b).on(Go), b.to(a).on(Go)], systems=[flood])
    world.step()
    assert world.states(e) == ["b"]


def test_despawn_runs_exit_hooks_once_and_nothing_fires_later():
    log = []

    def leave(walk: Walk):
        log.append(walk)

    def kill(walkers: Query[Walk], world: World):
        for entity, _ in walkers:
            world.send(entity, Go())
            world.despawn(entity)

    a, b = State("a", Walk(), on_exit=leave), State("b", **logged(log, "b"))
    world, e = start([a, b], [a.to(b).after(0.1), a.to(b).on(Go)], systems=[kill])
    world.step(20)
    world.send(e, Go())
    world.change_state(e, b)
    world.despawn(e)
    assert log == [Walk()] and not world.exists(e)


def test_observer_and_log_get_every_transition(caplog):
    a, b = State("a"), State("b")
    world, e = start([a, b], [a.to(b).on(Go), b.to(a).after(0.5)])
    changes = []
    stop = world.observe(changes.append)
    with caplog.at_level(logging.DEBUG, logger="mien"):
        world.send(e, Go())
        world.step(30)
    stop()
    world.send(e, Go())
    assert [c[:5] for c in changes] == [
        (0, e, ("a",), ("b",), "on Go"),
        (30, e, ("b",), ("a",), "after 0.5s"),
    ]
    assert caplog.messages == [
        "tick 0: entity 1 m: a -> b (on Go)",
        "tick 30: entity 1 m: b -> a (after 0.5s)",
    ]


def test_flicker_logs_one_warning_that_names_both_conditions(caplog):
    def jitter(rows: Query[Senses]):
        for _, senses in rows:
            senses.near = not senses.near

    a, b = State("a"), State("b")
    machine = Machine("m", states=[a, b], transitions=[a.to(b).when(near), b.to(a).when(far)])
    world = World(machines=[machine], systems=[jitter])
    for _ in range(3):
        world.spawn(machine, Senses())
    world.step(3)
    assert caplog.messages == []
    world.step(100)
    (message,) = caplog.messages
    assert "when near" in message and "when far" in message and "gap" in message


def is_above(at: "Position", height: float = 5) -> bool:
    return at.y > height


@pytest.mark.parametrize(
    ("condition", "y"),
    [
        (is_above, 6),
        (partial(is_above, height=50), 51),
        (mien.not_(mien.not_(is_above)), 6),
    ],
)
def test_not_is_the_opposite_of_a_condition_and_is_given_the_same(condition, y):
    low, high = State("low"), State("high")
    ways = [low.to(high).when(condition), high.to(low).when(mien.not_(condition))]
    machine = mien.Machine("m", states=[low, high], transitions=ways)
    world, seen = mien.World(machines=[machine]), []
    e = world.spawn(Position(), machine)
    for height in y, y, y - 1:
        world.add(e, Position(0, height))
        world.step()
        seen += world.states(e)
    assert seen == ["high", "high", "low"] and "not_(" in str(ways[1])
    with pytest.raises(mien.MienError, match="takes a function, uncalled, not True"):
        mien.not_(True)


@pytest.mark.parametrize("as_resource", [False, True])
def test_has_and_lacks_follow_a_component_or_a_resource(as_resource):
    class Torch:
        pass

    dark, lit = State("dark"), State("lit")
    ways = [dark.to(lit).when(mien.has(Torch)), lit.to(dark).when(mien.lacks(Torch))]
    machine = mien.Machine("m", states=[dark, lit], transitions=ways)
    world, seen = mien.World(machines=[machine], resources=[Torch] * as_resource), []
    e = world.spawn(machine)
    holder = world.resources if as_resource else e
    for change in (
        lambda: None,
        lambda: world.add(holder, Torch()),
        lambda: world.remove(holder, Torch),
    ):
        change()
        world.step()
        seen += world.states(e)
    assert seen == ["dark", "lit", "dark"] and str(ways[0]) == "dark -> lit when has(Torch)"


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
