from dataclasses import dataclass

import pytest
import pytweening

from mien import Machine, MienError, State, World, child, dumps, loads, scene
from mien.files import load_machine
from mien.scene import Angle, Bar, Lifetime, Position, Sprite, Tint, Tween, tween_done
from parts import Back, Go


def world_of(*machines):
    return World(machines=machines, systems=scene.systems)


def test_tween_eases_in_world_time_and_ends_on_its_value():
    world = world_of()
    world.spawn(at := Position(10, 0), Tween(Position, "x", 110.1, seconds=1, ease="out_bounce"))
    world.step(30)
    assert at.x == pytest.approx(10 + 100.1 * pytweening.easeOutBounce(0.5))
    world.step(30)
    assert at.x == 110.1
    at.x = 0
    world.step()
    assert at.x == 0


def test_frozen_components_whole_numbers_and_tuples_can_be_tweened_at_once():
    world = world_of()
    grow = Tween(Sprite, "offset", by=(10, 20), seconds=1)
    redden = Tween(Tint, "green", 0, 1, "in_back", also=Tween(Tint, "blue", 0, 1, also=grow))
    e = world.spawn(Tint(), Sprite("a"), redden)
    world.step(30)
    assert (world.get(e, Tint), world.get(e, Sprite).offset) == (Tint(255, 255, 128), (5, 10))


def test_it_stands_still_while_parked_and_plays_again_once_it_has_ended():
    rise = State("rise", child("arm", Angle()), Tween(Position, "y", by=60, seconds=1))
    stunned, rest = State("stunned"), State("rest")
    ways = [rise.to(stunned).on(Go), stunned.to(rise).on(Back), rest.to(rise).on(Back)]
    ways.append(rise.to(rest).when(tween_done))
    machine = Machine("m", states=[rise, stunned, rest], transitions=ways)
    world, seen = world_of(machine), []
    e = world.spawn(at := Position(), machine)
    for event, ticks in [(None, 20), (Go, 100), (Back, 39), (None, 1), (Back, 60)]:
        if event:
            world.send(e, event())
        world.step(ticks)
        seen.append((round(at.y), *world.states(e)))
    assert seen == [(20, "rise"), (20, "stunned"), (59, "rise"), (60, "rest"), (120, "rest")]


def test_loop_goes_there_and_back_and_is_the_same_after_any_load():
    world = world_of()
    e = world.spawn(Angle(), Tween(Angle, "degrees", 30, 0.5, "in_out_sine", start=-30, loop=True))
    seen = []
    for _ in range(6):
        loads(other := world_of(), dumps(world))
        for each in (world, other):
            each.step(15)
        assert dumps(other) == dumps(world)
        seen.append(round(world.get(e, Angle).degrees))
    assert seen == [0, 30, 0, -30, 0, 30]


def test_ended_tween_does_not_play_again_after_a_load():
    world = world_of()
    e = world.spawn(Position(), Tween(Position, "x", by=5, seconds=0))
    world.step()
    loads(world, dumps(world))
    world.step()
    assert world.get(e, Position).x == 5


def test_lifetime_ends_an_entity():
    world = world_of()
    e = world.spawn(Lifetime(0.5))
    world.step(29)
    assert world.exists(e)
    world.step()
    assert not world.exists(e)


def test_machine_file_can_declare_effects(tmp_path):
    (tmp_path / "m.toml").write_text(
        """[states.a.components]
        Flash = { color = [255, 0, 0], seconds = inf }
        Text = { text = "{x}", shows = "Position" }
        Bar = { value = 0 }
        Tween = { kind = "Bar", field = "value", to = 1, seconds = 1, also = {ALSO} }""".replace(
            "ALSO", 'kind = "Flash", field = "alpha", to = 0'
        )
    )
    machine = load_machine(tmp_path / "m.toml", [scene])
    world = world_of(machine)
    e = world.spawn(machine)
    world.step(30)
    assert world.get(e, Bar).value == 0.5 and world.get(e, scene.Text).shows is Position


class Plain:
    def __init__(self):
        self.size = 1


@dataclass
class Name:
    text: str = ""


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: Tween(Position, "z", 1), "Position has no field 'z' for a Tween"),
        (lambda: Tween(Plain, "sise", 1), "Plain has no field 'sise' for a Tween. Did you mean"),
        (lambda: Tween(Position, "x"), "needs either to= or by="),
        (lambda: Tween(Position, "x", 1, ease="outquad"), "Did you mean 'out_quad'"),
        (lambda: Tween(Position(), "x", 1), "a component's class first"),
        (lambda: Tween(Angle, "degrees", 1), "Entity 1's Tween needs a component, Angle"),
        (lambda: Tween(Name, "text", 1), "cannot take Name.text from ''"),
        (lambda: Tween(Position, "x", float("nan")), "cannot take Position.x"),
    ],
)
def test_mistake_is_named(make, message):
    world = world_of()
    with pytest.raises(MienError, match=message):
        world.spawn(Position(), Plain(), Name(), make())
        world.step()


def test_one_tween_and_lifetime_serve_many_entities():
    world, rise = (
        world_of(),
        Tween(Position, "y", by=60, seconds=1, also=Tween(Position, "x", 6, 1)),
    )
    life, places = Lifetime(1), [Position(0, 0), Position(0, 300)]
    for at in places:
        world.spawn(at, rise, life)
        world.step(30)
    assert places == [Position(6, 60), Position(3, 330)] and len(world.query(Lifetime)) == 1


def test_ended_tween_plays_again_at_a_reentry_but_not_when_it_is_uncovered():
    slide = State("slide", Tween(Position, "x", by=64, seconds=0.1))
    door = Machine("door", states=[slide], transitions=[slide.to(slide).on(Go)])
    rattle = Machine("rattle", states=[State("rattle", Tween(Position, "y", by=1))])
    world, seen = world_of(door, rattle), []
    e = world.spawn(at := Position(), door)
    for call, what in [(world.attach, rattle), (world.detach, rattle), (world.send, Go())]:
        world.step(20)
        call(e, what)
        world.step(20)
        seen.append(at.x)
    assert seen == [64, 64, 128]


def test_overshoot_stops_where_the_component_would_refuse_it():
    world, music = world_of(), scene.Sound("a.wav", loop=True)
    e = world.spawn(music, Tween(scene.Sound, "volume", 0, ease="out_back"))
    world.step(20)
    assert world.get(e, scene.Sound).volume == 0
    world.spawn(scene.Sound("a.wav"), Tween(scene.Sound, "volume", 0))
    with pytest.raises(MienError, match="only a Sound that loops"):
        world.step()


def test_games_own_name_in_a_machine_file_outranks_miens(tmp_path):
    (tmp_path / "m.toml").write_text("states.a.components.Lifetime = {}")
    machine = load_machine(tmp_path / "m.toml", [scene, {"Lifetime": Name}])
    world = world_of(machine)
    assert world.has(world.spawn(machine), Name)


@pytest.mark.parametrize(
    ("goal", "next_x", "last_x"), [({"by": (60, 0)}, 231, 260), ({"to": (60, 0)}, 224.33, 60)]
)
def test_tween_goes_on_from_where_the_entity_was_knocked_to(goal, next_x, last_x):
    glide, stunned = State("glide", Tween(Position, "xy", seconds=1, **goal)), State("stunned")
    world = World(machines=[bat := Machine("bat", states=[glide, stunned])], systems=scene.systems)
    e = world.spawn(at := Position(), bat)
    world.step(30)
    world.change_state(e, stunned)
    at.x = 230
    world.step(10)
    world.change_state(e, glide)
    world.step()
    assert at.x == pytest.approx(next_x, abs=0.01)
    world.step(40)
    assert at.xy == (last_x, 0)


def test_tween_done_with_no_tween_says_what_the_game_can_do_about_it():
    a, b = State("a"), State("b")
    machine = Machine("m", states=[a, b], transitions=[a.to(b).when(tween_done)])
    with pytest.raises(MienError, match=r"or put the condition has\(Tween\) before it"):
        World(resources=[machine]).step()
