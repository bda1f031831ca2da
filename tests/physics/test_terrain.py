"""Ground that has a cost, more kinds of wall, and walking up to things."""

import heapq
import math
import random
import subprocess
import sys
from itertools import pairwise, product

import pytest

from levels import box, faller, level
from mien import MienError, World, dumps, loads
from mien.behaviours import KeepApart, MoveTo, Steer, arrived, unreachable
from mien.physics import Grid, Solid, Space, has_room
from mien.scene import Position, feed

COSTS = {"=": 0.5, "~": 3, ",": 1.3}


def quickest(grid, start, goal):
    """Plain Dijkstra, in cells. A step crosses half of each of its two."""
    size = len(grid.rows)
    cost = {
        cell: COSTS.get(grid.get(*cell), 1)
        for cell in product(range(size), repeat=2)
        if grid.get(*cell) not in "#TW"
    }
    waiting, seen = [(0, start)], set()
    while waiting:
        time, (x, y) = heapq.heappop(waiting)
        if (x, y) == goal:
            return time
        if (x, y) not in seen:
            seen.add((x, y))
            for dx, dy in product((-1, 0, 1), repeat=2):
                if {to := (x + dx, y + dy), (x + dx, y), (x, y + dy)} <= cost.keys():
                    step = math.hypot(dx, dy) * (cost[x, y] + cost[to]) / 2
                    heapq.heappush(waiting, (time + step, to))
    return None


def ground_under(grid, path):
    """The symbol at each of many points along it, with the length that each stands for."""
    for a, b in pairwise(path):
        count = math.ceil(math.dist(a, b) * 4)
        for n in range(count):
            point = [p + (q - p) * (n + 0.501) / count for p, q in zip(a, b)]
            yield grid.get(*grid.cell(point)), math.dist(a, b) / count / grid.size


@pytest.mark.parametrize("seed", range(30))
def test_path_is_as_quick_as_dijkstras(seed):
    chance = random.Random(seed)
    size, weights = chance.choice([8, 30, 50]), [chance.random() * n for n in (9, 4, 4, 2, 1, 1, 1)]
    rows = ["".join(chance.choices(".=~,#TW", weights, k=size)) for _ in range(size)]
    space = Space.of(level(grid := Grid(rows, costs=COSTS, solid="T", low="W")))
    for _ in range(4):
        ends = [(chance.randrange(size), chance.randrange(size)) for _ in "ab"]
        for cell in ends:
            grid.set(*cell, chance.choice(".=~"))
        best = quickest(grid, *ends)
        path = space.path(*((32 * x + 16, 32 * y + 16) for x, y in ends), 20)
        assert (path is None) == (best is None)
        if path:
            ground = list(ground_under(grid, path))
            assert not {symbol for symbol, _ in ground} & set("#TW")
            assert sum(COSTS.get(symbol, 1) * far for symbol, far in ground) <= best * 1.01 + 0.02


def test_path_goes_out_of_its_way_for_a_road_and_is_never_pulled_through_a_swamp():
    grid = Grid(["=" * 12, "." * 12, "." * 12], costs=COSTS)
    assert max(y for _, y in Space.of(level(grid)).path((16, 16), (368, 16), 8)) == 80
    grid = Grid([".......", "..~~~..", "..~~~..", "..~~~.."], costs={"~": 3})
    path = Space.of(level(grid)).path((16, 16), (208, 16), 8)
    assert {symbol for symbol, _ in ground_under(grid, path)} == {"."}


@pytest.mark.parametrize(("symbol", "far"), [("=", 120), (".", 60), ("~", 20)])
@pytest.mark.parametrize("part", [Steer(60), MoveTo((300, 16), 60)])
def test_ground_sets_the_pace(symbol, far, part):
    world = level(Grid([symbol * 10], costs=COSTS))
    _, at, _ = box(world, 16, 16, type(part)(**{n: getattr(part, n) for n in part.__slots__}))
    for _ in range(60):
        feed(["right"], world)
        world.step()
    assert at.x == pytest.approx(16 + far)


def test_walker_turns_from_a_new_swamp_or_cost_and_a_load_agrees():
    world = level(grid := Grid(["." * 12] * 3, costs={"~": 1}))
    _, at, _ = box(world, 16, 16, MoveTo((368, 16), 60), size=(8, 8))
    grid.set(6, 0, "~")
    world.step(20)
    assert at.y == 16
    grid.costs["~"] = 9
    world.step(20)
    loads(other := level(["."]), dumps(world))
    world.step(150), other.step(150)
    assert at.y > 32 and other.snapshot().checksum == world.snapshot().checksum


@pytest.mark.parametrize(("symbol", "is_seen"), [("T", False), ("≈", True)])
@pytest.mark.parametrize("is_built", [False, True])
def test_low_wall_stops_bodies_and_paths_but_not_rays(symbol, is_seen, is_built):
    world = level(grid := Grid([f".{'.' if is_built else symbol}."], solid="T", low="≈"))
    if is_built:
        grid.set(1, 0, symbol)
    space, (_, at, _) = Space.of(world), box(world, 16, 16, vx=600)
    world.step(9)
    assert (at.x, space.path((16, 16), (80, 16)), grid.get(1, 0)) == (20, None, symbol)
    assert (space.raycast((16, 16), (80, 16)) is None) == is_seen


@pytest.mark.parametrize(
    ("options", "message"),
    [
        *(
            ({"costs": {"~": it}}, "cost for '~' is .* from 0.1 to 100")
            for it in (0, -1, math.nan, "3", None, 1e9)
        ),
        ({"costs": {"#": 2}}, "'#' is a wall"),
        ({"costs": {"mud": 2}}, "by symbol"),
        ({"costs": "~"}, "takes its own symbols as in"),
        ({"solid": "T", "low": "T"}, "cannot mean two things"),
        ({"low": "."}, "cannot mean two things"),
    ],
)
def test_wrong_symbols_are_refused(options, message):
    with pytest.raises(MienError, match=message):
        Grid(["."], **options)


TOWN = [".........", "...###...", "...###...", "...###...", "........."]


@pytest.mark.parametrize(
    ("start", "end"), [((16, 80), (89, 80)), ((272, 80), (199, 80)), ((144, 150), (144, 135))]
)
def test_walker_goes_up_to_the_near_side_of_a_building(start, end):
    world = level(TOWN)
    _, at, _ = box(world, *start, move := MoveTo((144, 80), 90), size=(14, 14))
    world.step(120)
    assert arrived(move) and at.xy == pytest.approx(end)


def test_walker_goes_up_to_the_side_of_a_wall_that_it_can_reach():
    world = level(["..###..", "..###..", "..###.."])
    _, at, _ = box(world, 16, 16, move := MoveTo((150, 48), 90), size=(14, 14))
    world.step(90)
    assert arrived(move) and at.xy == pytest.approx((57, 48))


def test_walker_follows_an_entity_to_within_a_distance_until_that_is_gone():
    world = level(TOWN)
    leader = world.spawn(there := Position(272, 80))
    _, at, _ = box(world, 16, 80, move := MoveTo(leader, 120, within=40), size=(14, 14))
    for there.xy in (272, 80), (272, 16), (16, 144):
        world.step(2)
        assert not arrived(move)
        world.step(200)
        assert arrived(move) and 37 < math.dist(at.xy, there.xy) <= 40
    loads(world, dumps(world))
    world.despawn(leader)
    world.step()
    assert unreachable(world.query(MoveTo)[0][1])


def test_walker_goes_up_to_a_solid_entity():
    world = level(["." * 9] * 5)
    house, _, _ = box(world, 144, 80, Solid(), size=(90, 90))
    _, at, _ = box(world, 16, 80, move := MoveTo(house, 120), size=(14, 14))
    world.step(90)
    assert arrived(move) and at.xy == (92, 80)


def test_walker_goes_round_a_solid_whose_near_side_is_walled_in():
    world = level([".........", "..###....", "..#......", "..###....", "........."])
    house, _, _ = box(world, 144, 80, Solid(), size=(32, 32))
    _, at, _ = box(world, 16, 80, move := MoveTo(house, 200), size=(14, 14))
    for _ in range(150):
        world.step()
        assert not unreachable(move)
    assert arrived(move) and math.dist(at.xy, (144, 80)) < 60


@pytest.mark.parametrize(("is_solid", "within"), [(False, 0), (True, 0), (True, 130)])
def test_crowd_settles_at_a_large_building(is_solid, within):
    middle = "." * 10 + "#."[is_solid] * 6 + "...."
    world = level(["." * 20] * 7 + [middle] * 6 + ["." * 20] * 7)
    goal = box(world, 416, 320, Solid(), size=(192, 192))[0] if is_solid else (416, 320)
    moves = [MoveTo(goal, 120, within) for _ in range(30)]
    for n, move in enumerate(moves):
        box(world, 20 + n % 5 * 20, 250 + n // 5 * 20, move, KeepApart(20), size=(14, 14))
    world.step(500)
    places = [pytest.approx(at.xy) for _, at in world.query(Position)]
    world.step(30)
    assert all(map(arrived, moves)) and places == [at.xy for _, at in world.query(Position)]


@pytest.mark.parametrize("spawn", [box, faller])
@pytest.mark.parametrize("within", [0, 10])
def test_walker_sets_off_again_when_it_has_to_come_closer(spawn, within):
    world = level(["." * 20, "#" * 20])
    _, at, _ = spawn(world, 16, 44, move := MoveTo((400, 44), 120, within=100))
    world.step(200)
    move.within = within
    assert not arrived(move)
    world.step(60)
    assert arrived(move) and at.x == pytest.approx(400 - within, abs=2)


@pytest.mark.parametrize(("x", "is_there"), [(90, True), (150, True), (170, False), (210, False)])
def test_walker_with_gravity_arrives_at_the_wall_that_its_goal_is_in(x, is_there):
    world = level(["...##.#.", "########"])
    _, at, _ = faller(world, 16, 44, move := MoveTo((x, 44), 120))
    world.step(60)
    for _ in range(3):
        world.step()
        assert (at.x, arrived(move), unreachable(move)) == (84, is_there, not is_there)


def test_condition_says_whether_there_is_room_to_stand():
    world = level(["##..", "....", "####"])
    places = [box(world, x, 44)[1:] for x in (32, 76)]
    assert [has_room(48)(*place, Space.of(world)) for place in places] == [False, True]
    assert has_room(32)(*places[0], Space.of(world))


def test_game_that_asks_for_no_path_does_not_import_tcod():
    code = """
import sys
from mien import World, behaviours, physics, scene
world = World(systems=[*behaviours.systems, *physics.systems], resources=[scene.Input()])
world.spawn(scene.Position(), physics.Body(9, 9), behaviours.Steer(9))
world.step()
sys.exit("tcod" in sys.modules)
"""
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def test_floor_symbols_are_empty_and_can_be_found_as_the_grid_is_now():
    grid = Grid(["C.P", "#C,"], 10, floor="CP,")
    assert Space.of(World(resources=[grid])).raycast((5, 15), (25, 5)) is None
    assert grid.find("C") == [(5, 15), (15, 5)] and grid.centre(2, 0) == (25, 5)
    grid.set(0, 1, ".")
    grid.set(2, 1, "C")
    assert grid.find("C") == [(25, 15), (15, 5)] and grid.find("P") == []
    with pytest.raises(MienError, match=r"is one of .* C P ,, not 'X'"):
        grid.find("X")
    with pytest.raises(MienError, match="'C' cannot mean two things"):
        Grid(["C"], floor="C", solid="C")
