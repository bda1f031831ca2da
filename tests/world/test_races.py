"""Two things that happen to one entity in one tick."""

import logging

import pytest

from mien import ANY, Machine, Owner, Query, State, World, child
from mien.inspect import explain
from parts import Back, Cone, Go, Health, Hit, Senses, far, logged, near, start, ticks_until


def fighter(calls):
    """A system makes these calls at the first tick."""
    attack, idle, dead, up, down = map(State, ["attack", "idle", "dead", "up", "down"])
    life = Machine(
        "life",
        states=[attack, idle, dead],
        transitions=[ANY.to(dead).on(Hit), attack.to(attack).on(Back)],
    )
    arms = Machine("arms", states=[up, down], transitions=[up.to(down).on(Go)])

    def system(world: World):
        for call in calls:
            world.change_state(1, call) if isinstance(call, str) else world.send(1, call)

    world = World(machines=[life, arms], systems=[system])
    world.spawn(life, arms)
    world.step()
    return world.states(1)


@pytest.mark.parametrize(
    ("calls", "states"),
    [
        ([Hit(), "idle"], ["dead", "up"]),
        (["idle", Hit()], ["dead", "up"]),
        ([Hit(), "down", "idle"], ["dead", "down"]),
        (["idle", Hit(), "attack"], ["dead", "up"]),
        ([Back(), "idle"], ["attack", "up"]),
        ([Go(), "idle"], ["idle", "down"]),
        ([object(), "idle"], ["idle", "up"]),
        (["dead", "idle"], ["idle", "up"]),
    ],
)
def test_systems_change_state_is_dropped_just_if_an_event_has_changed_that_region(calls, states):
    assert fighter(calls) == states


def test_change_state_between_ticks_always_applies():
    world, e = start([a := State("a"), b := State("b")], [a.to(b).on(Hit)])
    world.send(e, Hit())
    world.change_state(e, a)
    assert world.states(e) == ["a"]


def nested(log, *transitions):
    calm, alert, done = State("calm"), State("alert", **logged(log, "alert")), State("done")
    parent, gone = State("parent", children=[calm, alert, done]), State("gone")
    made = [each(parent, calm, alert, done, gone) for each in transitions]
    return start([parent, gone], made, Senses(near=True))


def test_condition_from_a_parent_enters_its_child_once_so_the_childs_timer_fires():
    world, e = nested(
        log := [],
        lambda parent, calm, alert, done, gone: parent.to(alert).when(near),
        lambda parent, calm, alert, done, gone: alert.to(gone).after(10 / 60),
    )
    world.step(5)
    assert "parent -> alert: skipped while in alert" in str(explain(world, e))
    assert ticks_until(world, e, "gone") == 6 and log == ["+alert", "-alert"]


def test_reenter_enters_it_at_every_tick():
    world, _ = nested(
        log := [], lambda parent, calm, alert, *_: parent.to(alert).when(near).reenter()
    )
    world.step(10)
    assert log.count("+alert") == 10


def test_first_true_condition_of_a_parent_keeps_its_child_and_lets_go_when_it_is_false():
    world, e = nested(
        log := [],
        lambda parent, calm, alert, *_: parent.to(alert).when(near),
        lambda parent, calm, alert, done, gone: parent.to(done).when(lambda: True),
    )
    world.step(10)
    assert log == ["+alert"] and "parent -> done: outranked" in str(explain(world, e))
    world.get(e, Senses).near = False
    assert ticks_until(world, e, "done") == 1


def test_skipped_condition_does_not_hold_up_a_way_out():
    world, e = nested(
        [],
        lambda parent, calm, alert, *_: parent.to(alert).when(near),
        lambda parent, calm, alert, done, gone: parent.to(gone).when(near),
        lambda parent, calm, *_: parent.to(calm).when(far),
    )
    assert ticks_until(world, e, "gone") == 2


def test_coin_that_two_players_touch_is_collected_once():
    seen = []

    def collect(players: Query[Health], world: World):
        for _, health in players:
            seen.append([world.exists(e) for e in (coin, world.child(coin, "glow"), spark)])
            if world.exists(coin):
                health.points += 1
                world.despawn(coin)

    machine = Machine("coin", states=[State("spin", child("glow", Cone()))])
    world = World(machines=[machine], systems=[collect])
    coin = world.spawn(machine)
    spark = world.spawn(Owner(world.child(coin, "glow")))
    world.spawn(Health(0)), world.spawn(Health(0))
    world.step()
    assert [health.points for _, health in world.query(Health)] == [1, 0]
    assert seen == [[True] * 3, [False] * 3]


def test_event_that_nothing_takes_is_logged(caplog):
    world, e = start([a := State("a"), b := State("b")], [a.to(b).on(Go).when(near)], Senses())
    plain = world.spawn()
    with caplog.at_level(logging.DEBUG, "mien"):
        world.send(e, Hit()), world.send(e, Go()), world.send(plain, Go()), world.send(99, Go())
    assert caplog.messages == [
        "tick 0: entity 1 ignores Hit: nothing in m.a takes it",
        "tick 0: entity 1 ignores Go: nothing in m.a takes it",
        "tick 0: entity 2 ignores Go: it has no machine",
        "tick 0: entity 99 ignores Go: it is gone",
    ]
