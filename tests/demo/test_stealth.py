"""The game's rules, played with no window."""

from pathlib import Path

import pytest

import mien
from mien import Entity, World, scene
from mien.behaviours import Pace, Sight, Steer, Target
from mien.physics import Grid, Solid, Space
from mien.scene import Clip, Darkness, Heading, Light, Position, Say, Sound, Text, Tween, feed
from mien.testing import assert_survives_play, step_until
from mien_demo.stealth.bot import choose
from mien_demo.stealth.controls import CONTROLS
from mien_demo.stealth.level import build_level
from mien_demo.stealth.parts import (
    Bag,
    Caught,
    Cover,
    Cutscene,
    Entrance,
    Exposed,
    Guard,
    Hero,
    Noise,
    Point,
)
from mien_demo.stealth.powers import haste, poison
from mien_demo.stealth.rooms import ALL_GOLD, MAPS, Room
from mien_demo.stealth.story import ALARM, START
from mien_demo.stealth.style import ASSETS
from mien_demo.stealth.talk import WREN
from mien_demo.stealth.things import Item, Lock

ANTIDOTE = "The antidote, 2 gold: toadstools do you no harm"
CLOAK = "The grey cloak, 4 gold: guards are slow to give chase"


def hold(world: World, ticks: int, *actions: str) -> None:
    for _ in range(ticks):
        feed(actions, world)
        world.step()


def hero(level: World) -> Entity:
    entity: Entity = level.query(Hero)[0][0]
    return entity


def where(level: World, entity: Entity) -> Point:
    at = level.get(entity, Position)
    return at.x, at.y


def put(level: World, at: Point, ticks: int = 2) -> None:
    level.add(hero(level), Position(*at))
    hold(level, ticks)


def speed(level: World) -> float:
    put(level, START)
    hold(level, 6, "right")
    return (where(level, hero(level))[0] - START[0]) * 10


def find(level: World, machine: str) -> Entity:
    entity: Entity = next(e for e, _ in level.query(Position) if machine in level.machines(e))
    return entity


def take(level: World, name: str) -> None:
    put(level, next((at.x, at.y) for _, it, at in level.query(Item, Position) if it.name == name))


def keep_guards(level: World, *places: Point) -> list[Entity]:
    """Leave only so many guards, each resting at a place and looking right."""
    guards = [guard for guard, _ in level.query(Guard)]
    for guard in guards[len(places) :]:
        level.despawn(guard)
    for guard, place in zip(guards, places, strict=False):
        level.change_state(guard, "rest")
        level.add(guard, Position(*place))
        level.add(guard, Heading(0))
    return guards[: len(places)]


def enter(level: World, room: str, at: Point) -> None:
    level.change_state(level.resources, room)
    arrival = MAPS[room].named("from garden" if room == "hall" else "from hall")
    level.resource(Entrance).at = arrival.x, arrival.y
    put(level, at)


def bot_wins(level: World) -> None:
    step_until(level, level.resources, "escaped", 12_000, lambda w: feed(choose(w), w))


def words(world: World) -> str:
    return " ".join(text.text for _, text in world.query(Text))


def answer(level: World, *labels: str | None) -> None:
    for label in labels:
        scene.choose(level, label)
        hold(level, 1)


def greet_wren(level: World) -> Say:
    put(level, (WREN.x, WREN.y - 12))
    hold(level, 1, "confirm")
    return level.resource(Say)


def buy(level: World, ware: str) -> None:
    level.resource(Bag).gold = 4
    greet_wren(level)
    answer(level, "What do you sell?", ware, None, "Goodbye")


@pytest.fixture
def level() -> World:
    """Just after the opening cutscene."""
    world = build_level()
    step_until(world, world.resources, "sneaking", drive=lambda w: feed(choose(w), w))
    step_until(world, hero(world), "exposed", drive=lambda w: feed([], w))
    return world


def test_the_cutscene_holds_the_hero_and_waits_for_each_line() -> None:
    level = build_level()
    hold(level, 200, "right")
    assert where(level, hero(level)) == START
    assert "The Baron took" in level.resource(Say).text and level.tick < 20
    answer(level, None)
    hold(level, 30)
    assert "behind those hedges" in level.resource(Say).text


def test_a_save_from_the_middle_of_an_older_cutscene_goes_on_from_its_line() -> None:
    level = build_level()
    mien.load(level, Path(__file__).with_name("fixtures") / "stealth-cutscene.json")
    assert "behind those hedges" in level.resource(Say).text and words(level) == ""
    step_until(level, level.resources, "sneaking", drive=lambda w: feed(choose(w), w))
    assert "What do you need?" in greet_wren(level).text


def test_the_guards_wait_while_wren_talks(level: World) -> None:
    greet_wren(level)
    before = [where(level, guard) for guard, _ in level.query(Guard)]
    hold(level, 60)
    assert [where(level, guard) for guard, _ in level.query(Guard)] == before
    answer(level, "Goodbye")
    hold(level, 60)
    assert [where(level, guard) for guard, _ in level.query(Guard)] != before


def test_wren_is_heard_only_from_close_by_in_the_garden(level: World) -> None:
    hold(level, 2, "confirm")
    enter(level, "hall", (WREN.x, WREN.y))
    hold(level, 2, "confirm")
    assert not level.query(Say)


@pytest.mark.parametrize(("items", "advice"), [([], "brass key"), (["brass key"], "The door")])
def test_her_advice_follows_the_bag(level: World, items: list[str], advice: str) -> None:
    level.resource(Bag).items = items
    greet_wren(level)
    answer(level, "Any advice?")
    assert advice in level.resource(Say).text


def test_she_gives_no_credit_and_sells_each_thing_once(level: World) -> None:
    bag = level.resource(Bag)
    bag.gold = 3
    greet_wren(level)
    answer(level, "What do you sell?", CLOAK)
    assert bag == Bag(3, [])
    answer(level, ANTIDOTE, None)
    assert bag == Bag(1, ["antidote"]) and [row.label for row in bag.wares] == [CLOAK]


def test_with_the_antidote_toadstools_do_no_harm(level: World) -> None:
    buy(level, ANTIDOTE)
    put(level, where(level, find(level, "toadstools")))
    assert level.machines(hero(level)) == ["thief"]


@pytest.mark.parametrize(("ware", "ticks"), [(ANTIDOTE, 30), (CLOAK, 90)])
def test_with_the_cloak_a_guard_is_slow_to_chase(level: World, ware: str, ticks: int) -> None:
    buy(level, ware)
    (guard,) = keep_guards(level, (200, 136))
    put(level, (255, 136), ticks=0)
    step_until(level, guard, "notice")
    assert step_until(level, guard, "chase") == ticks


@pytest.mark.parametrize(
    ("way", "degrees"), [("right", 0), ("up", 90), ("left", 180), ("down", 270)]
)
def test_the_hero_walks_four_ways(level: World, way: str, degrees: int) -> None:
    hold(level, 5, way)
    assert level.get(hero(level), Heading).degrees % 360 == degrees
    assert level.get(hero(level), Clip).name == "walk"


def test_guards_patrol_with_cones(level: World) -> None:
    before = {guard: where(level, guard) for guard, _ in level.query(Sight)}
    hold(level, 200)
    assert len(before) == 4
    assert all(where(level, g) != at and level.get(g, Sight).color for g, at in before.items())


def test_a_guard_sees_ahead_but_not_behind(level: World) -> None:
    (guard,) = keep_guards(level, (200, 136))
    put(level, (170, 136))
    assert level.is_in(guard, "patrol")
    put(level, (250, 136))
    assert level.is_in(guard, "notice")


def test_a_bush_hides(level: World) -> None:
    x, y = where(level, level.query(Cover)[0][0])
    put(level, (x, y))
    (guard,) = keep_guards(level, (x - 30, y))
    hold(level, 20)
    assert level.is_in(guard, "patrol") and not level.has(hero(level), Exposed)


def test_a_guard_calls_those_in_earshot_and_catches(level: World) -> None:
    first, near, far = keep_guards(level, (200, 136), (180, 248), (480, 200))
    put(level, (255, 136))
    step_until(level, first, "chase")
    assert level.is_in(near, "search") and level.get(near, Target).last_seen == (255, 136)
    assert level.is_in(far, "patrol")
    step_until(level, hero(level), "caught")


def test_a_guard_goes_round_walls_searches_and_gives_up(level: World) -> None:
    (guard,) = keep_guards(level, (360, 184))
    assert Space.of(level).raycast((360, 184), (440, 184))
    level.send(guard, Noise((440, 184)))
    step_until(level, guard, "look")
    assert where(level, guard) == pytest.approx((440, 184), abs=2)
    step_until(level, guard, "patrol")


@pytest.mark.parametrize(("gold", "left"), [(5, 2), (1, 0)])
def test_being_caught_costs_gold_and_ground_but_no_key(level: World, gold: int, left: int) -> None:
    keep_guards(level)
    take(level, "brass key")
    level.resource(Bag).gold = gold
    level.send(hero(level), Caught())
    level.send(hero(level), Caught())  # two guards at once
    step_until(level, hero(level), "arriving")
    assert level.resource(Bag) == Bag(left, ["brass key"], captures=1)
    assert where(level, hero(level)) == START


def test_a_door_needs_its_own_key(level: World) -> None:
    keep_guards(level)
    door = level.query(Lock)[0][0]
    level.resource(Bag).items.append("silver key")
    put(level, (256, 240))
    hold(level, 60, "up")
    assert level.has(door, Solid) and "Needs the brass key" in words(level)
    take(level, "brass key")
    put(level, (256, 240))
    hold(level, 80, "up")
    assert level.resource(Room).name == "hall"


def test_a_room_is_found_as_it_was_left(level: World) -> None:
    coin, guard = find(level, "coin"), find(level, "guard")
    put(level, where(level, coin))
    put(level, (256, 316), ticks=0)
    step_until(level, level.resources, "hall")
    assert not level.exists(guard)
    step_until(level, level.resources, "garden", drive=lambda w: feed(["down"], w))
    left_at = where(level, guard)
    enter(level, "hall", (288, 30))
    hold(level, 200)
    enter(level, "garden", START)
    assert where(level, guard) == pytest.approx(left_at, abs=2)
    assert not level.exists(coin) and level.resource(Bag).gold == 1


def test_poison_slows_and_its_cough_draws_a_guard(level: World) -> None:
    x, y = where(level, find(level, "toadstools"))
    (guard,) = keep_guards(level, (x + 60, y))
    level.change_state(guard, "asleep")
    put(level, (x, y))
    assert level.get(hero(level), Pace).factor < 1
    step_until(level, guard, "search", limit=125)
    level.despawn(guard)
    hold(level, 125)
    assert speed(level) == pytest.approx(64)


def test_an_older_save_of_a_poisoned_hero_slows_her_until_it_wears_off() -> None:
    level = build_level()
    mien.load(level, Path(__file__).with_name("fixtures") / "stealth-poisoned.json")
    assert speed(level) < 40
    hold(level, 95)
    assert speed(level) == pytest.approx(64)


@pytest.mark.parametrize("name", ["cutscene", "poisoned", "slot"])
def test_a_save_from_before_the_lights_is_lit_in_every_room(name: str) -> None:
    old, new = build_level(), build_level()
    mien.load(old, Path(__file__).with_name("fixtures") / f"stealth-{name}.json")
    for room in MAPS:
        for level in old, new:
            level.change_state(level.resources, room)
        torches = [
            {at.xy for _, at, tween in level.query(Position, Tween) if tween.kind is Light}
            for level in (old, new)
        ]
        assert old.resource(Darkness) == new.resource(Darkness)
        assert torches[0] == torches[1] != set()
        assert all(old.has(entity, Light) for entity, _ in [*old.query(Guard), *old.query(Hero)])


def test_haste_cures_poison_and_wears_off(level: World) -> None:
    level.attach(hero(level), poison)
    put(level, where(level, find(level, "potion")))
    assert level.machines(hero(level)) == ["thief", "haste"]
    assert speed(level) > 100
    hold(level, 7 * 60)
    assert speed(level) == pytest.approx(64)


def test_smoke_comes_from_the_bombs_dazes_and_must_refill(level: World) -> None:
    enter(level, "hall", (288, 60))
    (guard,) = keep_guards(level, (288, 56))
    level.change_state(guard, "asleep")
    hold(level, 3, "smoke")
    assert level.is_in(guard, "asleep")
    take(level, "smoke bombs")
    hold(level, 3, "smoke")
    assert level.is_in(guard, "dazed") and level.is_in(hero(level), "reloading")
    level.despawn(guard)
    step_until(level, hero(level), "ready")


def test_smoke_works_just_after_a_door(level: World) -> None:
    enter(level, "hall", (288, 60))
    take(level, "smoke bombs")
    level.change_state(hero(level), "arriving")
    hold(level, 1, "smoke")
    assert level.is_in(hero(level), "reloading")


def test_the_moonstone_raises_the_alarm_and_opens_the_gate(level: World) -> None:
    hold(level, 60, "left")
    assert "Not without" in words(level)
    enter(level, "vault", (48, 30))
    take(level, "moonstone")
    assert level.has(level.resources, Cutscene) and level.is_in(level.resources, "fleeing")
    assert level.parked(level.resources, "fleeing", Sound) == ALARM  # under the cutscene's noise
    assert not any(level.is_in(guard, "asleep") for guard, _ in level.query(Guard))
    enter(level, "garden", START)
    bot_wins(level)


def test_haste_does_not_walk_out_of_a_cutscene(level: World) -> None:
    enter(level, "vault", (48, 30))
    level.attach(hero(level), haste)
    take(level, "moonstone")
    step_until(level, hero(level), "listening")
    assert level.has(hero(level), Pace) and not level.has(hero(level), Steer)
    assert speed(level) == 0


def test_roofs_controls_and_tunes() -> None:
    assert MAPS["garden"].layer("Roofs") in MAPS["garden"].front and MAPS["garden"].tiles("Roofs")
    assert all({name.startswith("pad") for name in v} == {True, False} for v in CONTROLS.values())
    assert sum(tune.stat().st_size for tune in ASSETS.glob("*.wav")) < 250_000


def test_a_save_holds_no_path_of_this_computer(level: World) -> None:
    assert str(ASSETS).encode() not in mien.dumps(level)


@pytest.mark.parametrize(("room", "at"), [("vault", (24, 280)), ("garden", (256, 300))])
def test_the_bot_copes_with_being_lost_and_keyless(level: World, room: str, at: Point) -> None:
    enter(level, room, at)
    level.attach(hero(level), poison)
    bot_wins(level)


def is_sound(level: World) -> None:
    bag, grid = level.resource(Bag), level.resource(Grid)
    assert 0 <= bag.gold <= ALL_GOLD and len(set(bag.items)) == len(bag.items)
    assert not {poison.name, haste.name} <= set(level.machines(hero(level)))
    for walker, _ in level.query(Heading):
        x, y = where(level, walker)
        assert 0 < x < 512 and 0 < y < 320 and grid.get(*grid.cell((x, y))) == "."


def test_it_survives_play(tmp_path: Path) -> None:
    missed = assert_survives_play(
        build_level,
        CONTROLS,
        ticks=3000,
        games=2,
        invariant=is_sound,
        bot=choose,
        replay=tmp_path / "run",
    )
    assert "door: locked -> opened on Entered when has_key" not in missed
