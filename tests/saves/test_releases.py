"""A player who skips releases ends with the same data as one who plays them all."""

import enum
import json
from dataclasses import field, make_dataclass
from itertools import combinations

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mien import Machine, MienError, Migration, Owner, Recorder, Replay, State, World, dumps, loads


def record(name, **defaults):
    return make_dataclass(name, [(n, object, field(default=v)) for n, v in defaults.items()])


def double_health(save, version):
    assert version == 2
    for stats in save["components"]["Stats"].values():
        stats["health"] *= 2


def count_from_zero(save, version):
    assert version == 3
    for behaviour in save["behaviours"]:
        assert behaviour["machines"] == ["guard"]
        for declared in behaviour["declarations"]:
            for path in declared.get("parked", {}).values() if declared["type"] == "Path" else ():
                path["idx"] -= 1


MIGRATIONS = [
    Migration(version=2, renamed={"Stats.hp": "health", "Route": "Path"}, removed=["m.swim"]),
    Migration(
        version=3,
        renamed={"Stats.health": "max_health", "m": "guard", "Kind.A": "B", "Kind.B": "C"},
        upgrade=double_health,
    ),
    Migration(
        version=4,
        renamed={"guard.walk": "rest", "guard.rest": "walk", "Stats": "Route"},
        removed=["Route.mana"],
        upgrade=count_from_zero,
    ),
    Migration(
        version=5, renamed={"Route.health": "hp", "Path.idx": "index"}, removed=["guard.swim"]
    ),
]
#: The machine, its states, and the classes. Several names come back with another meaning.
RELEASES = [
    ("m", "walk rest swim", record("Stats", hp=0, mana=0, kind=0), record("Route", idx=0), "A B"),
    ("m", "walk rest", record("Stats", health=0, mana=0, kind=0), record("Path", idx=0), "A B"),
    (
        "guard",
        "walk rest swim",
        record("Stats", max_health=0, health=1, mana=0, kind=0),
        record("Path", idx=0),
        "B C",
    ),
    (
        "guard",
        "rest walk swim",
        record("Route", max_health=0, health=1, kind=0),
        record("Path", idx=0),
        "B C",
    ),
    (
        "guard",
        "rest walk",
        record("Route", max_health=0, hp=1, mana=7, kind=0),
        record("Path", index=0),
        "A B C",
    ),
]


def release(number):
    name, names, stats, route, kinds = RELEASES[number - 1]
    first, second, *others = names.split()
    states = [State(first), State(second), State("patrol", route()), *map(State, others)]
    machine = Machine(name, states=states, transitions=[states[1].to(states[0]).after(1)])
    kind = enum.Enum("Kind", kinds)
    world = World(machines=[machine], types=[stats, kind], migration=MIGRATIONS[: number - 1][::-1])
    return world, machine, stats, route, kind


def first_save():
    world, machine, stats, route, kind = release(1)
    for state in ("rest", "swim"):
        entity = world.spawn(stats(125, 3, kind.A), machine.using(route(5), start="patrol"))
        world.change_state(entity, state)
        world.spawn(Owner(entity, state))
    world.step(20)
    return dumps(world)


@pytest.mark.parametrize("played", [c for n in range(4) for c in combinations((2, 3, 4), n)])
def test_every_path_through_five_releases_gives_the_same_world(played):
    data = first_save()
    for number in (*played, 5):
        world, _, stats, path, kind = release(number)
        loads(world, data)
        data = dumps(world)
    assert world.query(stats) == [(e, stats(250, 1, 7, kind.B)) for e in (1, 3)]
    assert world.query(Owner) == [(2, Owner(1, "guard.walk"))]
    assert (world.states(1), world.states(3)) == (["walk"], ["rest"])
    assert world.parked(1, "patrol", path) == path(4)
    world.step(39)
    assert world.is_in(1, "walk")
    world.step()
    assert world.is_in(1, "rest")


@settings(max_examples=60)
@given(st.randoms(use_true_random=True))
def test_random_renames_and_removals_follow_each_field_to_the_last_release(random):
    """Each release shuffles a few names among the fields, and reuses those that are free."""
    name, fields, migrations = "A", {"a": 1, "b": 2, "c": 3}, []

    def world_of():
        cls = record(name, **dict.fromkeys(fields, 0))
        return World(types=[cls, holder], migration=migrations), cls

    holder = record("Holder", item=None)
    world, cls = world_of()
    world.spawn(cls(**fields))
    world.spawn(holder([cls(**fields)]))
    data = dumps(world)
    for version in range(2, 7):
        old, name = name, random.choice("AB")
        kept = random.sample([*fields], random.randint(len(fields) - 1, len(fields)))
        new = random.sample("abcde", 3)
        renamed = {f"{old}.{was}": now for was, now in zip(kept, new) if was != now}
        removed = [f"{old}.{was}" for was in fields if was not in kept]
        fields = dict.fromkeys(new, 0) | {now: fields[was] for was, now in zip(kept, new)}
        renamed |= {old: name} if old != name else {}
        migrations.append(Migration(version=version, renamed=renamed, removed=removed))
        if version == 6 or random.random() < 0.3:
            world, cls = world_of()
            loads(world, data)
            data = dumps(world)
    assert world.get(1, cls) == world.get(2, holder).item[0] == cls(**fields)


def saved(component, **changes):
    world = World(types=[type(component)], migration=Migration(**changes))
    world.spawn(component)
    return dumps(world)


def test_one_migration_whose_renames_could_mean_two_things_is_refused():
    stats = record("Stats", max_health=10, health=1)
    renamed = {"Stats.hp": "health", "Stats.health": "max_health"}
    world = World(types=[stats], migration=Migration(version=3, renamed=renamed))
    with pytest.raises(MienError, match=r"could mean two things.*'Stats.hp'.*migration=\[...\]"):
        loads(world, saved(record("Stats", hp=0)(250)))
    loads(world, saved(record("Stats", health=0)(250), version=2, renamed={"Stats.hp": "health"}))
    assert world.get(1, stats) == stats(250, 1)
    loads(world, saved(record("Stats", hp=0, health=0)(5, 250), version=2))  # so both at once
    assert world.get(1, stats) == stats(250, 5)


@pytest.mark.parametrize(("name", "is_refused"), [("Path", True), ("Route", False)])
def test_one_migration_whose_upgrade_expects_a_later_name_is_refused(name, is_refused):
    def upgrade(save, version):
        for path in save["components"].get(name, {}).values():
            path["idx"] -= 1

    path = record("Path", idx=0)
    migration = Migration(version=3, renamed={"Route": "Path"}, upgrade=upgrade)
    world, data = World(types=[path], migration=migration), saved(record("Route", idx=0)(5))
    if is_refused:
        with pytest.raises(MienError, match=r"could mean two things.*components\.Path\.1\.idx"):
            loads(world, data)
    else:
        loads(world, data)
        assert world.get(1, path) == path(4)


def test_line_that_stays_in_one_running_list_spares_a_name_that_came_back():
    stats, renamed = record("Stats", a=0, b=0), {"Stats.a": "b"}
    world = World(types=[stats], migration=Migration(version=3, renamed=renamed))
    loads(world, saved(stats(1, 2), version=2, renamed=renamed))
    assert world.get(1, stats) == stats(1, 2)


def test_name_that_came_back_can_be_removed_again():
    stats = record("Stats", a=0)
    world = World(types=[stats], migration=Migration(version=4, removed=["Stats.b"]))
    loads(world, saved(record("Stats", a=0, b=0)(1, 2), version=3, removed=["Stats.b"]))
    assert world.get(1, stats) == stats(1)


def test_two_states_can_become_one():
    old = Machine("m", states=[State("a"), State("b"), State("c")])
    world = World(machines=[old])
    world.spawn(old.using(start="b")), world.spawn(old.using(start="c"))
    new = Machine("m", states=[State("a"), State("c", children=[State("inner")])])
    later = World(machines=[new], migration=[Migration(version=2, renamed={"m.b": "c"})])
    loads(later, dumps(world))
    assert later.states(1) == later.states(2) == ["inner"]


def test_recording_plays_in_a_release_that_renamed_its_events_and_components(tmp_path):
    def game(hit, stats, **options):
        a, b = State("a", stats(3)), State("b")
        machine = Machine("m", states=[a, b], transitions=[a.to(b).on(hit)])
        return World(machines=[machine], **options), machine

    world, machine = game(hit := record("Hit", n=0), record("Stats", hp=0))
    world.spawn(machine)
    with Recorder(world, tmp_path / "run"):
        world.step(70)
        world.send(1, hit(1))
    migration = Migration(
        version=2, renamed={"Hit": "Blow", "Hit.n": "damage", "Stats.hp": "health"}
    )
    later, _ = game(record("Blow", damage=0), record("Stats", health=0), migration=migration)
    Replay(later, tmp_path / "run").play()
    assert later.states(1) == ["b"]


def test_two_migrations_cannot_have_one_version():
    with pytest.raises(MienError, match="Two Migrations have version 2"):
        World(migration=[Migration(version=2), Migration(version=2)])
    assert json.loads(dumps(World(migration=MIGRATIONS)))["game"]["version"] == 5
