"""Rays, queries and paths, and getting at them."""

import gc
import math
import random
import weakref

import pytest
from tcod.path import Pathfinder

from levels import SYSTEMS, Player, box, level
from mien import Entity, Machine, MienError, State, World, dumps, loads
from mien.inspect import explain
from mien.physics import Body, Budget, Grid, Solid, Space
from mien.scene import Position

ROOMS = [
    "#########",
    "#...#...#",
    "#.......#",
    "#...#####",
    "#...#...#",
    "#########",
]


def maze(side):
    """One corridor that winds over the whole grid."""
    walls = "." + "#" * (side - 1), "#" * (side - 1) + "."
    return [walls[row // 2 % 2] if row % 2 else "." * side for row in range(side)]


def test_ray_says_where_it_is_stopped_and_by_what():
    world = level(ROOMS)
    space, (crate, _, _) = Space.of(world), box(world, 200, 112, Solid())
    assert space.raycast((48, 144), (250, 144)) == ((128, 144), (-1, 0), None)
    assert space.raycast((48, 112), (250, 112)) == ((188, 112), (-1, 0), crate)
    assert space.raycast((48, 112), (250, 112), ignore=[crate]) is None
    assert space.raycast((5, 5), (48, 48)) == ((5, 5), (0, 0), None)
    assert space.raycast((128, 144), (48, 144)) is space.raycast((48, 144), (128, 144)) is None
    assert space.raycast((-1e9, 48), (1e9, 48)).point == pytest.approx((0, 48), abs=1e-6)


@pytest.mark.parametrize(
    ("rows", "is_blocked"), [(["#.", ".#"], 1), (["#.", ".."], 0), (["..", ".#"], 0)]
)
def test_ray_through_a_corner_is_stopped_only_between_two_walls(rows, is_blocked):
    space = Space.of(level(rows))
    assert (
        bool(space.raycast((16, 16), (48, 48)))
        == bool(space.raycast((48, 48), (16, 16)))
        == is_blocked
    )


def test_ray_along_the_join_of_two_solids_is_stopped():
    world = level()
    for x, y in (-16, -16), (-16, 16), (16, -16), (16, 16):
        box(world, x, y, Solid(), size=(32, 32))
    for x, y in (1, 0), (-1, 0), (0, 1), (0, -1):
        hit = Space.of(world).raycast((99 * x, 99 * y), (-99 * x, -99 * y))
        assert (hit.point, hit.normal) == (pytest.approx((32 * x, 32 * y)), (x, y))


def test_path_to_a_wall_to_the_start_to_a_sealed_room_or_outside():
    space, start = Space.of(level(ROOMS)), (48, 48)
    assert space.path(start, start) == [start, start]
    assert [space.path(start, end) for end in [(144, 48), (200, 48), (-5, 48)]] == [None] * 3
    assert space.path((200, 48), start) is space.path((-5, 48), start) is None
    assert Space.of(level([".#.", ".#."])).path((16, 16), (80, 16)) is None


def test_path_allows_for_size_and_ends_as_near_as_the_box_fits():
    space = Space.of(level(ROOMS))
    assert space.path((64, 64), (255, 159), 32)[-1] == (240, 144)
    assert space.path((64, 64), (255, 159))[-1] == (255, 159)
    assert space.path((64, 64), (208, 128), (20, 33)) is None
    assert space.path((64, 64), (208, 128), 1e9) is None


def test_path_follows_solids_and_edits():
    world = level(ROOMS)
    space, (door, _, _) = Space.of(world), box(world, 144, 112, Solid(), size=(6, 32))
    ends, shut = ((48, 48), (240, 144)), space.checksum
    assert space.path(*ends) is None
    world.resource(Grid).set(4, 4, ".")
    assert space.path(*ends)
    assert space.checksum != shut
    world.resource(Grid).set(4, 4, "#")
    assert space.path(*ends) is None
    world.add(door, Solid(one_way=True))
    assert space.path(*ends)


def test_path_goes_round_solids_with_no_grid():
    world = level()
    box(world, 0, 0, Solid(), size=(20, 300))
    path = Space.of(world).path((-100, 0), (100, 0), 24)
    assert max(abs(y) for _, y in path) >= 162


def test_long_search_is_spread_over_ticks_and_a_cache_changes_nothing():
    def search(space):
        resume, ticks = 0, 0
        while resume or not ticks:
            (path, resume), ticks = space.search(*ends, 24, Budget(), resume), ticks + 1
        return path, ticks

    space, ends = Space.of(level(maze(251))), ((16, 16), (16, 250.5 * 32))
    path, ticks = search(space)
    assert 4 <= ticks <= 12
    assert sum(map(math.dist, path, path[1:])) > 124 * 249 * 32
    assert search(space) == (path, ticks)
    assert space.path(*ends, 24) == path


def search_while(change, is_loaded=False):
    """The ticks that a long search takes, and its path, with a Solid that is changed at each."""
    world, resume = level(maze(251)), 0
    crate, _, _ = box(world, -99, 16, Solid())
    for tick in range(1, 60):
        change(world, crate)
        world.step()
        if is_loaded:
            save, world = dumps(world), level(["."])
            loads(world, save)
        path, resume = Space.of(world).search((16, 16), (16, 8016), 24, Budget(), resume)
        if not resume:
            return tick, path
    return None


def drive(world, crate):
    world.get(crate, Body).vy = 2000


def hop(world, crate):
    world.get(crate, Position).y += 32 * (world.tick % 3 == 0)


@pytest.mark.parametrize("change", [drive, hop])
def test_long_search_among_changing_walls_ends_at_the_same_tick_after_any_load(change):
    _, path = found = search_while(change)
    assert path == search_while(lambda *_: None)[1]
    assert search_while(change, is_loaded=True) == found


def test_moving_solid_makes_a_long_search_start_again_only_once(monkeypatch):
    made, init = [], Pathfinder.__init__
    monkeypatch.setattr(Pathfinder, "__init__", lambda *given: made.append(1) or init(*given))
    assert search_while(drive)[0] > 4
    assert len(made) == 2


@pytest.mark.parametrize("is_added", [False, True])
def test_hooks_of_one_tick_see_an_added_position_at_once_and_a_set_one_later(is_added):
    seen = []

    def hook(space: Space):
        hit = space.raycast((0, 500), (900, 500))
        seen.append((space.in_box((400, 500), 2), hit and hit.point[0]))
        if is_added:
            world.add(e, Position(400, 500))
        else:
            at.y = 500

    a, b = State("a"), State("b", on_enter=hook)
    moves = [a.to(b).after(0.02), b.to(a).after(0.02)]
    world = level(machines=[m := Machine("m", states=[a, b], transitions=moves)])
    for n in range(3):
        box(world, 50 * n, 0, m, Solid())
    e, at, _ = box(world, 400, 0, Solid())
    world.step(6)
    absent, there = ([], None), ([e], 388)
    assert seen == [absent, *[there if is_added else absent] * 2, *[there] * 3]


def test_checksum_is_that_of_a_loaded_copy_after_leaving_the_only_grid():
    rooms = Machine("rooms", states=[State("hall", Grid(ROOMS)), State("field")])
    world, other = (World(systems=SYSTEMS, resources=[rooms]) for _ in "ab")
    world.step()
    world.change_state(world.resources, "field")
    loads(other, dumps(world))
    never = Space.of(level())
    assert Space.of(world).checksum == Space.of(other).checksum == never.checksum


def test_system_hook_and_condition_can_ask_for_the_space_and_see_what_has_moved():
    seen = []

    def move(world: World):
        world.get(hero, Position).x += 50

    def system(space: Space):
        seen.append(space.in_circle((100, 0), 5, Player))

    def is_near(at: Position, space: Space):
        return space.nearest((at.x, at.y), Player, reach=5) is not None

    def hook(space: Space, entity: Entity):
        seen.append(space.nearest((100, 0), Position, ignore=[entity]))

    a, b = State("a"), State("b", on_enter=hook)
    machine = Machine("m", states=[a, b], transitions=[a.to(b).when(is_near)])
    world = World(machines=[machine], systems=[system, move, system, *SYSTEMS])
    hero, e = world.spawn(Position(), Player()), world.spawn(Position(100, 0), machine)
    assert "is_near" in str(explain(world, e))
    world.step(2)
    assert seen == [[], [], [], [hero], hero]


def test_space_is_right_after_a_load_and_goes_with_its_world():
    world, other = level(ROOMS), level(["."])
    space = Space.of(other)
    crate, _, _ = box(world, 80, 48, Solid())
    world.resource(Grid).set(1, 2, "#")
    assert space.raycast((48, 48), (100, 48)) is None
    loads(other, dumps(world))
    assert space.raycast((48, 48), (100, 48)).entity == crate
    assert space.checksum == Space.of(world).checksum
    gone = weakref.ref(world)
    del world
    gc.collect()
    assert gone() is None


@pytest.mark.parametrize(
    ("ask", "message"),
    [
        (lambda space: space.raycast((0, math.nan), (1, 1)), r"two finite numbers, not \(0, nan\)"),
        (lambda space: space.path((0, 0), Position()), r"Write \(at.x, at.y\)"),
        (lambda space: space.path((0, 0), (1, 1), -3), "A size is"),
        (lambda space: space.path((-99, 0), (1, 1), -3), "A size is"),
        (lambda space: space.in_circle((0, 0), math.inf), "A distance is"),
        (lambda space: space.nearest((0, 0), reach=math.nan), "A distance is"),
        (lambda space: space.in_box((0, 0), 5, "Player"), "component classes"),
        (lambda space: space.nearest((0, 0), [Player]), "component classes"),
        (lambda space: space.world.resource(Grid).cell((math.nan, 0)), "two finite numbers"),
    ],
)
def test_wrong_question_is_refused(ask, message):
    with pytest.raises(MienError, match=message):
        ask(Space.of(level(ROOMS)))


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize("is_in_hooks", [False, True])
def test_long_run_of_questions_sees_every_change_between_them(seed, is_in_hooks):
    chance, asked = random.Random(seed), []

    def place():
        return chance.uniform(0, 400), chance.uniform(0, 400)

    def spawn():
        parts = chance.choice([[], [Solid()], [Player()]])
        box(world, *place(), *parts, size=(chance.choice([9, 9, 9, 150]), 9))

    def ask_and_change():
        space, (x, y), rows = Space.of(world), place(), world.query(Position, Body, Solid | None)
        near = [row for row in rows if abs(row[1].x - x) < 50 + row[2].width / 2]
        near = [row for row in near if abs(row[1].y - y) < 50 + row[2].height / 2]
        asked.append(space.in_box((x, y), 100) == [row[0] for row in near])
        asked.append(bool(space.boxcast((x, y), (x, y), 100)) == any(row[3] for row in near))
        e, at, body, _ = chance.choice(rows)
        writes = [
            lambda: world.add(e, Position(*place())),
            lambda: world.add(e, Body(chance.choice([9, 300]), 9)),
            lambda: world.remove(e, Solid) if world.has(e, Solid) else world.add(e, Solid()),
            lambda: world.despawn(e),
            spawn,
        ]
        in_place = [
            lambda: setattr(at, "xy", place()),
            lambda: setattr(body, "width", chance.choice([9, 300])),
            lambda: [setattr(row[1], "x", row[1].x + 1) for row in rows],
        ]
        chance.choice(writes if is_in_hooks else writes + in_place)()

    a, b = State("a"), State("b", on_enter=ask_and_change)
    world = level(machines=[m := Machine("m", states=[a, b], transitions=[a.to(b).after(0.01)])])
    for _ in range(40):
        spawn()
    for _ in range(300):
        world.spawn(m) if is_in_hooks else ask_and_change()
    world.step()
    assert len(asked) == 600 and all(asked)
