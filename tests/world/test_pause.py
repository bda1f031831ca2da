"""While a Pause is live, the world's time stands still."""

from dataclasses import dataclass

import pytest

import mien
from links import Network
from mien import (
    Machine,
    Owner,
    Pause,
    Query,
    Recorder,
    Replay,
    Rewind,
    State,
    World,
    difference,
    sequence,
    step,
)
from mien.inspect import explain
from mien.net import Session
from mien.physics import Body
from mien.scene import Input, Lifetime, Next, Position, Say, Tween, choose, feed, pressed
from mien.testing import assert_rolls_back, assert_same_future, assert_survives_play
from parts import Back, Go, Health, Hit


def hurt(health: Health):
    health.points -= 1


def heal(health: Health):
    health.points = 9


sick = State("sick")
poison = Machine("poison", states=[sick], transitions=[sick.to(sick).after(0.1).do(hurt)])
well = State("well")
healing = Machine("healing", states=[well], transitions=[well.on(Go).do(heal)])
free, in_bag, stopped = State("free"), State("in_bag", Pause()), State("stopped", Pause())
moves = [
    free.to(in_bag).when(pressed("bag")),
    in_bag.to(free).when(pressed("bag")),
    free.to(stopped).on(Hit),
    stopped.to(free).after(0.1),
]
hero = Machine("hero", states=[free, in_bag, stopped], transitions=moves)


def build(*systems):
    world = World(machines=[hero, poison, healing], systems=systems, resources=[Input()])
    world.spawn(Health(100), Position(), Body(8, 8, vx=60), hero, poison, healing)
    return world


HERO = 2


def tap(world, action):
    feed({action}, world)
    world.step()
    feed((), world)


def test_poison_cannot_hurt_a_hero_whose_bag_is_open():
    tap(world := build(), "bag")
    world.step(600)
    assert (world.tick, world.steps, world.get(HERO, Health).points) == (1, 601, 100)
    tap(world, "bag")
    world.step(4)
    assert world.get(HERO, Health).points == 100
    world.step()
    assert (world.tick, world.get(HERO, Health).points) == (6, 99)


def test_bodies_tweens_and_lifetimes_wait():
    world = build()
    spark = world.spawn(Position(), Tween(Position, "y", to=60, seconds=1), Lifetime(0.5))
    world.step(10)
    stopper = world.spawn(Pause())
    world.step(100)
    assert (world.get(HERO, Position).x, world.get(spark, Position).y) == (10, 10)
    world.despawn(stopper)
    world.step(19)
    assert (world.get(HERO, Position).x, world.get(spark, Position).y) == (29, 29)


def test_timer_of_the_machine_that_holds_the_pause_makes_hit_stop():
    world = build()
    world.send(HERO, Hit())
    world.step(5)
    assert world.is_in(HERO, stopped)
    assert world.time_left(HERO, stopped) == pytest.approx(1 / 60)
    world.step()
    assert (world.is_in(HERO, free), world.tick, world.steps) == (True, 0, 6)


def test_time_goes_on_only_when_the_last_pause_has_gone():
    world = build()
    world.add(world.resources, Pause())
    world.send(HERO, Hit())
    world.step(20)
    assert (world.is_in(HERO, free), world.tick) == (True, 0)
    world.remove(world.resources, Pause)
    world.step()
    assert world.tick == 1


def test_events_reach_machines_that_are_paused():
    tap(world := build(), "bag")
    world.send(HERO, Go())
    assert world.get(HERO, Health).points == 9


def test_a_pause_parameter_says_when_a_system_runs():
    ran = []

    def usual():
        ran.append("usual")

    def only(pause: Pause):
        ran.append("only")

    def always(pause: Pause | None):
        ran.append(f"always {pause}")

    world = build(usual, only, always)
    tap(world, "bag")
    world.step()
    assert ran == ["usual", "always None", "only", "always Pause()"]


def test_press_is_not_buffered_past_the_end_of_a_pause():
    jumps = []

    def jump(keys: Input):
        jumps.append(keys.take("jump"))

    tap(world := build(jump), "bag")
    feed((), world)
    world.step()
    feed({"bag", "jump"}, world)
    world.step()
    tap(world, "nothing")
    assert jumps == [False, False]


def test_pause_in_a_parked_room_stops_nothing_until_the_room_is_back():
    here, away = State("here"), State("away")
    doors = [here.to(away).on(Go), away.to(here).on(Back)]
    world = World(resources=[Machine("rooms", states=[here, away], transitions=doors)])
    world.spawn(Pause(), Owner(world.resources, here, keep=True))
    ticks = []
    for event in Go(), Back(), Go():
        world.send(world.resources, event)
        world.step(3)
        ticks.append(world.tick)
    assert ticks == [3, 3, 6]


def test_cutscene_of_lines_keeps_the_world_paused_between_them():
    lines = [step(Pause(), Say(words), until=Next) for words in ("Halt!", "Who goes there?")]
    scene = sequence("scene", *lines)
    world = World(resources=[scene])
    for _ in lines:
        world.step(5)
        choose(world)
    world.step()
    assert (world.tick, world.steps, world.query(Say)) == (0, 11, [])


def script(world):
    feed({"bag"} if world.steps in (4, 20) else (), world)
    if world.steps == 30:
        world.send(HERO, Hit())


def test_save_at_any_step_has_the_same_future():
    assert_same_future(build, ticks=45, horizon=12, drive=script)


def test_rewind_goes_back_into_a_pause_by_steps():
    world = build()
    rewind, seen = Rewind(world), {}
    for _ in range(50):
        script(world)
        world.step()
        seen[world.steps] = mien.dumps(world)
    assert rewind.ticks == list(range(0, 49, 6))
    for steps in 12, 36, 18:
        rewind.go_to(steps)
        assert mien.dumps(world) == seen[steps]


def test_replay_plays_through_pauses(tmp_path):
    with Recorder(world := build(), tmp_path / "r", checkpoint=0.1):
        for _ in range(50):
            script(world)
            world.step()
    Replay(other := build(), tmp_path / "r").play()
    assert (other.tick, other.steps) == (28, 50)
    assert difference(world.snapshot(), other.snapshot()) is None


def test_worlds_that_differ_only_in_time_spent_paused_are_not_the_same():
    worlds = World(resources=[Pause()]), World(resources=[Pause()])
    worlds[0].step()
    assert worlds[0].snapshot().checksum != worlds[1].snapshot().checksum
    assert "world.steps" in difference(*(it.snapshot() for it in worlds))


def test_one_players_pause_stops_the_match_for_both_through_rollbacks():
    network, worlds = Network(delay=5, jitter=3, loss=0.1), [build(), build()]
    one, other = (Session(it, network.link(n), n, 2) for n, it in enumerate(worlds, 1))
    for frame in range(300):
        network.tick()
        one.step(["bag"] * (frame in (30, 130)))
        other.step()
    assert other.rollbacks >= 2 and not (one.ended or other.ended)
    paused = [world.steps - world.tick for world in worlds]
    assert paused[0] == paused[1] > 80


def test_testers_play_through_pauses():
    paused = []

    def note(world):
        paused.append(world.steps - world.tick)

    missed = assert_survives_play(build, ["bag"], ticks=200, games=2, invariant=note)
    assert max(paused) > 20 and not any("in_bag" in it for it in missed)
    assert_rolls_back(build, ["bag"], ticks=100)


@dataclass
class Ship: ...


def test_explain_says_what_has_paused_the_world():
    def steer(rows: Query[Health]): ...

    tap(world := build(steer), "bag")
    ship = world.spawn(Ship(), Pause())
    about = explain(world, HERO)
    assert about.paused_by == ["entity 2, in hero.in_bag", f"entity {ship}"]
    assert [it.status for it in about.reasons] == ["false", "paused", "event"]
    assert "sick -> sick: paused; 0.08s left" in str(about)
    assert about.systems == []
