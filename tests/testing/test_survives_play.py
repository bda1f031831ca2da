"""The random player finds each kind of planted bug, and shrinks the input that shows it."""

import random
import re
from dataclasses import dataclass, field

import pytest

from mien import Machine, MienError, Replay, State, World, physics
from mien.physics import Body, Space
from mien.scene import Click, Input, Position, feed, pressed
from mien.testing import assert_survives_play

ACTIONS = ["left", "right", "jump", "fire"]


@dataclass
class Hero:
    x: int = 0
    bag: list = field(default_factory=list)


def game(*bugs):
    def walk(hero: Hero, keys: Input):
        hero.x += keys.axis("left", "right")

    def build():
        ground, air, secret = State("ground"), State("air"), State("secret")
        ways = [ground.to(air).when(pressed("jump")), air.to(ground).after(0.2)]
        ways.append(air.to(secret).when(pressed("cheat")))
        hero = Machine("hero", states=[ground, air, secret], transitions=ways)
        return World(systems=[walk, *(bug() for bug in bugs)], resources=[Hero(), Input(), hero])

    return build


def divides_by_zero():
    def shoot(hero: Hero, keys: Input):
        if "fire" in keys.pressed and hero.x >= 5:
            hero.x //= 0

    return shoot


def holds_a_function_for_a_moment():
    def shoot(hero: Hero, keys: Input):
        hero.bag = [lambda: 0] if {"fire", "jump"} <= keys.held else []

    return shoot


def counts_outside_the_world():
    shots = []

    def shoot(hero: Hero, keys: Input):
        if "fire" in keys.pressed:
            shots.append(1)
            hero.bag = [len(shots)]

    return shoot


def uses_the_random_module():
    def shoot(hero: Hero, keys: Input):
        hero.bag = [random.random()] if "fire" in keys.held else hero.bag

    return shoot


def keeps_a_component_across_a_load():
    kept = []

    def shoot(hero: Hero, world: World):
        kept.extend([hero] * (world.tick == 0))
        kept[0].x += 0

    return shoot


def failure(tmp_path, *bugs, **options):
    with pytest.raises(AssertionError) as caught:
        assert_survives_play(game(*bugs), ACTIONS, replay=tmp_path / "run", **options)
    return str(caught.value), re.findall(r"^  (\d+) ticks?: (.*)", str(caught.value), re.M)


def test_sound_game_passes_and_says_what_it_never_reached(capsys):
    missed = assert_survives_play(game(), ACTIONS, ticks=200, games=2)
    assert missed == ["hero: air -> secret when pressed(cheat)"]
    assert missed[0] in capsys.readouterr().out


@pytest.mark.parametrize("seed", range(3))
def test_exception_is_shrunk_and_its_replay_runs_into_it(tmp_path, seed):
    text, script = failure(tmp_path, divides_by_zero, seed=seed)
    assert "the game raised an error" in text and "ZeroDivisionError" in text
    assert script == [("4", "right"), ("1", "fire right")] or script[0] == ("5", "right")
    assert failure(tmp_path, divides_by_zero, seed=seed)[0] == text
    with pytest.raises(ZeroDivisionError):
        Replay(game(divides_by_zero)(), tmp_path / "run").play()


def test_data_that_cannot_be_saved(tmp_path):
    text, script = failure(tmp_path, holds_a_function_for_a_moment)
    assert "cannot be saved" in text and "Hero.bag" in text and script == [("1", "fire jump")]
    Replay(world := game(holds_a_function_for_a_moment)(), tmp_path / "run").play()
    assert callable(world.resource(Hero).bag[0])


@pytest.mark.parametrize(
    ("bug", "ticks"), [(counts_outside_the_world, 3), (uses_the_random_module, 1)]
)
def test_another_future(tmp_path, bug, ticks):
    text, script = failure(tmp_path, bug)
    assert re.search(r"future is different after a load at tick \d+.*Hero\.bag\[0\]", text)
    assert sum(int(count) for count, _ in script) <= ticks + 1


def test_exception_that_comes_only_after_a_load(tmp_path):
    text, _ = failure(tmp_path, keeps_a_component_across_a_load)
    assert "raised an error after a load at tick 1" in text and "IndexError" in text


def stays_on_the_map(world):
    return world.resource(Hero).x > -7


def asserts_it(world):
    assert stays_on_the_map(world), "fell off"


@pytest.mark.parametrize(("invariant", "said"), [(stays_on_the_map, "False"), (asserts_it, "fell")])
def test_invariant(tmp_path, invariant, said):
    text, script = failure(tmp_path, invariant=invariant)
    assert "the invariant is broken" in text and said in text and script == [("7", "left")]


def test_bot_and_pointer_take_play_where_chance_would_not(tmp_path):
    def is_safe(world):
        return not (
            world.is_in(world.resources, "secret") and world.resource(Input).pointer[0] > 50
        )

    def bot(world):
        return ["cheat" if world.is_in(world.resources, "air") else "jump"]

    _, script = failure(tmp_path, invariant=is_safe, bot=bot, pointer=(100, 100))
    assert [held.split()[0] for _, held in script[:2]] == ["jump", "cheat"]


def test_mistakes_are_explained():
    world = game()()
    with pytest.raises(MienError, match="must return a new World each time"):
        assert_survives_play(lambda: world, ACTIONS, ticks=5)
    with pytest.raises(MienError, match="at least one game of one tick"):
        assert_survives_play(game(), ACTIONS, ticks=0)
    with pytest.raises(AssertionError, match="cannot be saved as it is built"):
        assert_survives_play(lambda: World(resources=[Hero(bag=[lambda: 0])]), ACTIONS)


def test_bots_strengths_are_fed_as_they_are(tmp_path):
    def is_whole(world):
        return world.resource(Hero).x % 1 == 0

    _, script = failure(tmp_path, invariant=is_whole, bot=lambda _: {"right": 0.25, "left": 0})
    assert script == [("1", "right=0.25")]


def quits():
    def shoot(keys: Input):
        if "fire" in keys.pressed:
            raise SystemExit

    return shoot


def test_exit_and_an_invariant_that_is_broken_from_the_start(tmp_path):
    assert "SystemExit" in failure(tmp_path, quits)[0]
    assert "At tick 0" in failure(tmp_path, invariant=lambda world: world.tick > 0)[0]


def test_it_tells_state_outside_the_world_from_state_that_a_load_loses(tmp_path):
    texts = [
        failure(tmp_path, bug)[0] for bug in (uses_the_random_module, counts_outside_the_world)
    ]
    assert ["even with no load" in text for text in texts] == [True, False]


@pytest.mark.parametrize("is_after_tick", [False, True])
def test_says_whether_its_replay_can_show_the_fault(tmp_path, is_after_tick):
    def fail():
        raise ValueError("bug")

    def fire(keys: Input, world: World):
        if "fire" in keys.pressed:
            world.after_tick(fail) if is_after_tick else fail()

    with pytest.raises(AssertionError) as found:
        assert_survives_play(
            lambda: World(systems=[fire], resources=[Input()]), ["fire"], replay=tmp_path / "found"
        )
    assert ("To watch" in str(found.value)) is not is_after_tick
    assert ("cannot show the fault" in str(found.value)) is is_after_tick


def cards():
    def pick(keys: Input, space: Space, world: World):
        for click in keys.clicks:
            for entity in space.in_box(click.point, size=0):
                world.send(entity, click)

    down, up = State("down", Body(2, 2)), State("up")
    card = Machine("card", states=[down, up], transitions=[down.to(up).on(Click)])
    world = World(machines=[card], systems=[pick, *physics.systems], resources=[Input()])
    for x in 100, 500, 900:
        world.spawn(Position(x, 300), card)
    return world


def test_bot_can_click_one_thing_after_another(tmp_path):
    def bot(world):
        return next((Click("flip", at.xy) for _, at, _ in world.query(Position, Body)), [])

    def has_a_card_down(world):
        return bool(world.query(Body))

    options = {"games": 1, "invariant": has_a_card_down, "replay": tmp_path / "run"}
    assert_survives_play(cards, ["flip"], pointer=(1000, 1000), **options)
    with pytest.raises(AssertionError, match=r"(?s)flip at 100, 300.*flip at 500.*flip at 900"):
        assert_survives_play(cards, ["flip"], bot=bot, **options)


def test_bot_that_writes_to_the_world_is_suspected(tmp_path):
    def bot(world):
        feed(["left"], world)
        return []

    with pytest.raises(AssertionError, match="If the bot changes the world"):
        assert_survives_play(game(), ACTIONS, bot=bot, replay=tmp_path / "run")


@pytest.mark.parametrize("actions", [[Click("flip", (5, 5))], ["left", None], {3: 0.5}])
def test_action_that_is_no_name_is_refused(actions):
    with pytest.raises(MienError, match="An action is a name"):
        feed(actions, World())
    with pytest.raises(MienError, match="An action is a name"):
        assert_survives_play(game(), ACTIONS, bot=lambda _: actions)
