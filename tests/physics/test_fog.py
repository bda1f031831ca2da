import random
from dataclasses import dataclass, replace

import pytest

from mien import Machine, MienError, State, World, dumps, loads
from mien.physics import Body, Grid, Solid
from mien.scene import Fog, Position

HALL = """
    ###########
    #....#....#
    #.........#
    #....#....#
    ###########
"""


@dataclass
class Eyes: ...


def at(column, row):
    return Position(column * 32 + 16, row * 32 + 16)


def start(rows=HALL, reach=1000, cell=(1, 2), **options):
    world = World(resources=[Grid(rows, **options), Fog(reach, Eyes)])
    hero = world.spawn(at(*cell), Eyes())
    world.step()
    return world, hero


def picture(world, columns=11, rows=5):
    fog = world.resource(Fog)
    return [
        "".join(
            "o" if (x, y) in fog.visible else "-" if (x, y) in fog.seen else " "
            for x in range(columns)
        )
        for y in reversed(range(rows))
    ]


def caves(size, seed):
    rng = random.Random(seed)
    return ["".join(rng.choices(".#", [6, 1], k=size)) for _ in range(size)]


def test_walls_are_seen_and_hide_what_is_behind_and_what_was_seen_is_remembered():
    world, hero = start(cell=(4, 3))
    assert picture(world) == [
        "oooooo     ",
        "oooooo     ",
        "ooooooo    ",
        "ooooooooo  ",
        "oooooooooo ",
    ]
    world.add(hero, at(9, 3))
    world.step()
    assert picture(world) == [
        "-----oooooo",
        "-----oooooo",
        "ooooooooooo",
        "oooo-oooooo",
        "ooo--oooooo",
    ]


def test_reach_is_a_circle_and_takes_in_each_cell_that_it_touches():
    world, _ = start(["." * 30] * 30, reach=100, cell=(13, 2))
    circle = {(x, y) for x in range(10, 17) for y in range(6)} - {(10, 5), (16, 5)}
    fog = world.resource(Fog)
    assert fog.visible == circle and set(fog.visible) == circle and len(fog.visible) == len(circle)
    fog.reach = 16
    world.step()
    assert set(fog.visible) == {(13, 2)} and fog.seen == circle
    assert not any(it in fog.seen for it in [(-3, 2), (13, -1), (13.5, 2), (13, 99), (21, 1)])


def test_a_shut_door_and_a_new_wall_stop_sight_at_once():
    world, _ = start()
    fog, sees = world.resource(Fog), []
    door = world.spawn(at(5, 2), Body(6, 32))
    for change in (
        lambda: world.add(door, Solid()),
        lambda: world.add(door, Solid(one_way=True)),
        lambda: world.resource(Grid).set(5, 2, "#"),
        lambda: world.resource(Grid).set(5, 2, "."),
    ):
        change()
        world.step()
        assert (5, 2) in fog.visible
        sees.append((8, 2) in fog.visible)
    assert sees == [False, True, False, True]


def test_low_walls_and_a_seers_own_solid_do_not_stop_sight():
    world, hero = start(["..~.."], cell=(0, 0), low="~")
    world.add(hero, Body(60, 20))
    world.add(hero, Solid())
    world.step()
    assert len(world.resource(Fog).visible) == 5


def test_several_see_and_one_that_has_gone_leaves_a_memory():
    world, hero = start(["." * 40], reach=32, cell=(1, 0))
    scout, fog = world.spawn(at(30, 0), Eyes()), world.resource(Fog)
    world.step()
    assert {x for x, _ in fog.visible} == {0, 1, 2, 29, 30, 31}
    world.despawn(scout)
    world.remove(hero, Eyes)
    world.step()
    assert not fog.visible and len(fog.seen) == 6


def test_one_that_is_off_the_grid_looks_from_the_nearest_cell():
    world, _ = start(["...", "..."], reach=1, cell=(-7, 90))
    assert set(world.resource(Fog).visible) == {(0, 1)}


def test_a_game_can_reveal_and_forget():
    world, _ = start(reach=1)
    fog = world.resource(Fog)
    fog.seen |= {(9, 1), (400, 2)}
    world.step()
    assert fog.seen == {(1, 2), (9, 1)} and fog.seen - fog.visible == {(9, 1)}
    fog.seen = set()
    world.step()
    assert fog.seen == {(1, 2)}


def test_cells_that_are_far_off_the_grid_in_a_save_are_dropped():
    world, _ = start(reach=1)
    world.resource(Fog).seen = replace(world.resource(Fog).seen, first_byte=2**24, first_row=2**24)
    loads(world, dumps(world))
    world.step()
    assert world.resource(Fog).seen == {(1, 2)}


def test_each_room_remembers_its_own():
    rooms = [State(name, Grid(["." * 9]), Fog(1, Eyes)) for name in "ab"]
    world = World(resources=[Machine("rooms", states=rooms)])
    hero = world.spawn(Eyes())
    for column, room in enumerate("aba"):
        world.change_state(world.resources, room)
        world.add(hero, at(column, 0))
        world.step()
    assert world.resource(Fog).seen == {(0, 0), (2, 0)}


@pytest.mark.parametrize("seed", range(5))
def test_a_world_that_is_loaded_or_rewound_at_every_tick_sees_the_same(seed):
    rng, rows = random.Random(seed), caves(40, seed)
    plain, rewound = start(rows, 200)[0], start(rows, 200)[0]
    for world in plain, rewound:
        hero, scout, door = (
            2,
            world.spawn(at(9, 9), Eyes()),
            world.spawn(at(3, 3), Body(40, 9), Solid()),
        )
    loaded, ever = plain, set(plain.resource(Fog).seen)
    for _ in range(40):
        loads(fresh := World(resources=[Grid(rows), Fog(1, Eyes)]), dumps(loaded))
        loaded, before = fresh, rewound.snapshot()
        rewound.add(scout, at(rng.randrange(40), rng.randrange(40)))
        rewound.step()
        rewound.restore(before)
        who, dx, dy = rng.choice([hero, scout, door]), rng.uniform(-20, 60), rng.uniform(-20, 60)
        edit = rng.randrange(12), rng.randrange(12), rng.choice("#.")
        digs = rng.random() < 0.3
        for world in plain, loaded, rewound:
            world.get(who, Position).x += dx
            world.get(who, Position).y += dy
            if digs:
                world.resource(Grid).set(*edit)
            world.step()
        assert len({world.snapshot().checksum for world in (plain, loaded, rewound)}) == 1
        ever |= set(plain.resource(Fog).visible)
        assert set(loaded.resource(Fog).seen) == ever


def test_every_computer_sees_these_cells():
    world, hero = start(caves(120, 0), reach=2000)
    total = 0
    for step in range(40):
        world.add(hero, at(step * 3, step * 7 % 120))
        world.step()
        total += sum(x * 1009 + y for x, y in world.resource(Fog).visible)
    assert total == 987_932_984


def test_mistakes_are_named():
    with pytest.raises(MienError, match=r"Fog\.seen_by is a component's class, not Eyes\(\)"):
        Fog(100, Eyes())
    with pytest.raises(MienError, match="needs a Grid resource"):
        World(resources=[Fog(100, Eyes)]).step()
    (world := World(resources=[Grid(HALL)])).spawn(Fog(100, Eyes))
    with pytest.raises(MienError, match=r"Entity 2's Fog does nothing\. List it in"):
        world.step()
    for field, value, message in [
        ("reach", -1, r"Fog\.reach is -1"),
        ("seen", [1, 2], r"Cells are a set of \(column, row\)"),
        ("seen", None, r"Cells are a set of \(column, row\)"),
    ]:
        world, _ = start()
        setattr(world.resource(Fog), field, value)
        with pytest.raises(MienError, match=message):
            world.step()
    world, hero = start()
    world.get(hero, Position).x = float("nan")
    with pytest.raises(MienError, match=r"Entity 2's Position\.x is nan"):
        world.step()
