"""Rooms: entities that are parked while their owner is out of a state."""

import json
import threading
from dataclasses import make_dataclass

import esper
import pytest

from mien import (
    Entity,
    Machine,
    MienError,
    Migration,
    Owner,
    Recorder,
    Replay,
    Rewind,
    State,
    World,
    child,
    dumps,
    loads,
)
from mien.files import replace_machine
from mien.inspect import explain
from parts import Cone, Go, Health, Route, Senses, Walk, logged, near, ticks_until

ROOMS = Machine("rooms", states=[State("hall"), State("cellar")])


def guard_of(log=None, speed=60, walk=Walk):
    hooks = logged([] if log is None else log, "patrol")
    patrol, rest = (
        State("patrol", walk(speed), child("eyes", Cone()), **hooks),
        State("rest", Route()),
    )
    ways = [patrol.to(rest).after(1), rest.to(patrol).on(Go), rest.to(patrol).when(near).held(0.5)]
    return Machine("guard", states=[patrol, rest], transitions=ways)


def house(guard, rooms=ROOMS, **options):
    return World(machines=[guard], resources=[rooms], rate=10, types=[Health, Senses], **options)


def kept(world, room):
    return Owner(world.resources, room, keep=True)


def go(world, room):
    world.change_state(world.resources, room)


def reload_all(world):
    loads(world, data := dumps(world))
    assert dumps(world) == data


@pytest.mark.parametrize("trip", [lambda w: None, reload_all, lambda w: w.restore(w.snapshot())])
def test_entity_is_parked_with_all_it_owns_and_comes_back_as_it_was(trip):
    world = house(guard := guard_of(log := []))
    e = world.spawn(Health(7), Senses(), guard, kept(world, "hall"))
    eyes, spark = world.child(e, "eyes"), world.spawn(Health(), Owner(e, "patrol"))
    world.get(e, Walk).speed = 9
    world.step(4)
    go(world, "cellar")
    assert not any(map(world.exists, (e, eyes, spark))) and world.query(Owner) == []
    assert esper.get_component(Health) == []
    world.send(e, Go()), world.change_state(e, "rest")
    world.step(50)
    trip(world)
    assert world.spawn() == spark + 1
    world.step(3)
    go(world, "hall")
    assert world.query(Health, Walk) == [(e, Health(7), Walk(9))] and world.has(eyes, Cone)
    assert (world.time_in(e, "patrol"), world.time_left(e, "patrol"), log) == (
        0.4,
        0.6,
        ["+patrol"],
    )
    assert ticks_until(world, e, "rest") == 6 and not world.exists(spark)


def test_held_stands_still_too():
    world = house(guard := guard_of())
    e = world.spawn(Senses(near=True), guard.using(start="rest"), kept(world, "hall"))
    world.step(3)
    go(world, "cellar"), world.step(50), go(world, "hall")
    assert ticks_until(world, e, "patrol") == 2


def test_entities_spawned_for_another_room_are_parked_after_their_spawn_and_keep_what_they_share():
    world, squad = house(guard := guard_of(log := [])), []
    world.step(2)
    a, b = (world.spawn(Health(squad), Senses(), guard, kept(world, "cellar")) for _ in "ab")
    assert log == ["+patrol"] * 2 and not world.exists(a)
    world.step(5)
    reload_all(world)
    go(world, "cellar")
    assert world.get(a, Health).points is world.get(b, Health).points
    assert world.time_in(a, "patrol") == 0


def test_hooks_see_their_own_room_and_an_exit_hook_can_take_an_entity_along():
    def look(world: World):
        seen.append([health.points for _, health in world.query(Health)])

    def leave(world: World):
        look(world)
        world.add(pet, kept(world, "cellar"))
        world.add(chair, Health(20))

    rooms, seen = (
        Machine("rooms", states=[State("hall", on_exit=leave), State("cellar", on_enter=look)]),
        [],
    )
    world = house(guard_of(), rooms)
    pet, chair, _, _ = (
        world.spawn(Health(n), kept(world, room))
        for n, room in enumerate(["hall", "hall", "hall", "cellar"])
    )
    go(world, "cellar")
    look(world)
    assert seen == [[0, 1, 2], [0, 1, 3], [0, 3]]
    go(world, "hall")
    assert [health.points for _, health in world.query(Health)] == [20, 2]


def test_owner_can_be_changed_or_taken_away_while_it_is_live():
    world = house(guard_of())
    moved, freed = (world.spawn(Health(), kept(world, "hall")) for _ in "ab")
    world.add(moved, kept(world, "cellar"))
    world.remove(freed, Owner)
    assert not world.exists(moved)
    go(world, "cellar")
    assert world.exists(moved) and world.exists(freed)


@pytest.mark.parametrize("count", [1, 2, 9])
@pytest.mark.parametrize("room", ["hall", "cellar"])
def test_despawn_ends_a_parked_entity_for_good_with_no_hooks(count, room):
    world = house(guard := guard_of(log := []))
    guards = [world.spawn(Senses(), guard, kept(world, room)) for _ in range(10)]
    go(world, "cellar" if room == "hall" else "hall")
    before = world.snapshot()
    for e in guards[:count]:
        world.despawn(e)
    assert f"{2 * (10 - count)} parked for rooms.{room}" in str(explain(world, world.resources))
    for snapshot, left in [(world.snapshot(), guards[count:]), (before, guards)]:
        world.restore(snapshot)
        reload_all(world)
        go(world, room)
        assert [e for e, _ in world.query(Walk)] == left and len(world.query(Cone)) == len(left)
    assert "-patrol" not in log


def chest_in_hall():
    chest = Machine("chest", states=[State("shut"), State("open")])
    world = house(chest)
    box = world.spawn(chest, kept(world, "hall"))
    return world, box, world.spawn(Health(), Owner(box, "open", keep=True))


def test_room_inside_a_room_stays_parked_until_its_own_state():
    world, box, coin = chest_in_hall()
    go(world, "cellar"), reload_all(world), go(world, "hall")
    assert world.exists(box) and not world.exists(coin)
    world.change_state(box, "open")
    go(world, "cellar"), reload_all(world), go(world, "hall")
    assert world.exists(coin)


@pytest.mark.parametrize("is_parked", [False, True])
@pytest.mark.parametrize(
    "end",
    [
        lambda world, box: world.despawn(box),
        lambda world, box: world.despawn(world.resources),
        lambda world, box: world.detach(world.resources, "rooms"),
    ],
)
def test_owners_end_is_the_end_of_what_it_keeps(end, is_parked):
    world, box, coin = chest_in_hall()
    go(world, "cellar" if is_parked else "hall")
    end(world, box)
    assert {box, coin}.isdisjoint(json.loads(dumps(world))["entities"])


def test_entering_the_same_room_again_leaves_it_alone():
    hall = State("hall")
    world = house(guard_of(), Machine("rooms", states=[hall], transitions=[hall.to(hall).on(Go)]))
    e = world.spawn(health := Health(), kept(world, "hall"))
    world.send(world.resources, Go())
    assert world.get(e, Health) is health


def test_watchers_hear_of_both_ways():
    world, seen = house(guard_of()), []
    world.spawn(Health(), kept(world, "hall"))
    world.watch(Health, lambda e, _: seen.append(e), lambda e, _: seen.append(-e))
    go(world, "cellar"), go(world, "hall")
    assert seen == [2, -2, 2]


def test_parked_room_follows_a_reload_and_a_migration():
    world = house(guard := guard_of())
    e = world.spawn(Senses(), guard, kept(world, "hall"))
    world.step(4)
    go(world, "cellar")
    before = world.snapshot()
    replace_machine(world, guard_of(speed=90))
    for snapshot in (world.snapshot(), before):
        world.restore(snapshot)
        go(world, "hall")
        assert world.get(e, Walk) == Walk(90) and world.time_left(e, "patrol") == 0.6
        go(world, "cellar")
    run = make_dataclass("Run", ["pace"])
    rooms = Machine("rooms", states=[State("lobby"), State("cellar")])
    migration = Migration(renamed={"Walk": "Run", "Run.speed": "pace", "rooms.hall": "lobby"})
    loads(later := house(guard_of(speed=120, walk=run), rooms, migration=migration), dumps(world))
    assert not later.exists(e)
    go(later, "lobby")
    assert later.get(e, run) == run(120)


@pytest.mark.parametrize("room", ["hall", "cellar"])
def test_edit_that_would_destroy_a_rooms_entities_is_refused_until_they_are_gone(room):
    world, other = house(guard_of()), ({"hall", "cellar"} - {room}).pop()
    here, there = (world.spawn(Health(), kept(world, each)) for each in (room, other))
    before, edited = dumps(world), Machine("rooms", states=[State(other), State("renamed")])
    snapshot = world.snapshot()
    with pytest.raises(MienError, match=rf"destroy the entities that are kept for rooms\.{room}"):
        replace_machine(world, edited)
    assert dumps(world) == before
    world.despawn(here)
    replace_machine(world, edited)
    assert world.exists(there)
    with pytest.raises(MienError, match="destroy the entities"):
        world.restore(snapshot)


def test_one_rewind_and_one_replay_cover_every_room(tmp_path):
    def game():
        hall, cellar = State("hall"), State("cellar")
        ways = [hall.to(cellar).after(0.7), cellar.to(hall).after(0.4)]
        world = house(
            guard := guard_of(), Machine("rooms", states=[hall, cellar], transitions=ways)
        )
        for room in ("hall", "cellar"):
            world.spawn(Senses(near=True), guard, kept(world, room))
        return world

    world = game()
    rewind = Rewind(world, interval=0.1)
    with Recorder(world, tmp_path / "run", checkpoint=0.2):
        world.step(40)
        expected = dumps(world)
        rewind.go_to(9)
        world.step(31)
    Replay(other := game(), tmp_path / "run").play()
    assert dumps(other) == dumps(world) == expected


def test_room_that_cannot_be_parked_keeps_its_owner_where_it_is():
    world = house(guard := guard_of())
    e = world.spawn(Health(threading.Lock()), kept(world, "hall"))
    with pytest.raises(MienError, match=r"Cannot park Health\.points \(.*lock\) of entity 2"):
        go(world, "cellar")
    world.add(e, Health())
    binder = world.spawn(guard.using(child("eyes", e)))
    with pytest.raises(MienError, match=f"entity 2 without entity {binder}.*the same Owner"):
        go(world, "cellar")
    assert world.is_in(world.resources, "hall") and world.exists(e)
    world.add(binder, kept(world, "hall"))
    go(world, "cellar"), world.despawn(binder), go(world, "hall")
    assert world.exists(e) and not world.has(e, Cone)


@pytest.mark.parametrize("is_spawned_parked", [False, True])
def test_room_may_share_within_itself_but_not_with_the_outside(is_spawned_parked):
    def parked_with(elsewhere):
        world, shared = house(guard_of()), []
        room = "cellar" if is_spawned_parked else "hall"
        world.spawn(Health(shared), kept(world, room))
        world.spawn(Route(shared), *(() if elsewhere else [kept(world, room)]))
        if not is_spawned_parked:
            go(world, "cellar")
        world.step()
        go(world, room)
        return world

    world = parked_with(elsewhere=False)
    assert world.get(2, Health).points is world.get(3, Route).stops
    with pytest.raises(MienError, match=r"same list as in entity 3.s Route\) of entity 2"):
        parked_with(elsewhere=True)


def test_mistakes_say_the_remedy():
    world = house(guard_of())
    e: Entity = world.spawn(Health(), kept(world, "cellar"))
    with pytest.raises(MienError, match=r"Entity 2 is parked until entity 1 is in rooms\.cellar"):
        world.get(e, Health)
    with pytest.raises(MienError, match="needs a state"):
        world.spawn(Owner(world.resources, keep=True))
    with pytest.raises(MienError, match="pass keep=True"):
        world.spawn(Owner(world.resources, "cellar"))
    with pytest.raises(MienError, match=r"Cannot park Health\.points"):
        world.spawn(Health(threading.Lock()), kept(world, "cellar"))


def test_what_is_spawned_for_a_room_inside_a_parked_room_does_not_come_back_with_the_outer_one():
    def fill(world: World, entity: Entity):
        world.spawn(Health(), Owner(entity, "open", keep=True))

    chest = Machine("chest", states=[State("shut", on_enter=fill), State("open")])
    world, seen = house(chest), []
    world.spawn(chest, kept(world, "cellar"))
    world.watch(Health, added=lambda e, _: seen.append(e))
    go(world, "cellar")
    assert seen == []
