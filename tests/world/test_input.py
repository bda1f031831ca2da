import json
from random import Random

import pytest

from links import Network
from mien import MienError, State, World, dumps, loads
from mien.inspect import explain
from mien.net import Session
from mien.scene import Frames, Input, Tint, feed, pressed
from mien.testing import assert_survives_play
from parts import start


def test_press_and_release_each_last_one_tick():
    keys, seen = Input(), []
    for held in (["jump"], ["jump"], [], []):
        keys.feed(held)
        seen.append(("jump" in keys.pressed, "jump" in keys.held, "jump" in keys.released))
    assert seen == [(True, True, False), (False, True, False), (False, False, True), (False,) * 3]


def test_pressed_takes_one_name_as_held_does():
    feed("jump", world := World(resources=[Input()]), pressed="jump")
    keys = world.resource(Input)
    assert (keys.held, keys.pressed, keys.released) == ({"jump"}, {"jump"}, set())


def test_input_is_made_with_one_name_for_each_set():
    keys = Input(held="run", pressed="jump", released="duck")
    assert (keys.held, keys.pressed, keys.released) == ({"run"}, {"jump"}, {"duck"})


@pytest.mark.parametrize("wrong", [3, [3], b"jump", [["jump"]]])
def test_action_that_is_not_a_name_is_refused(wrong):
    for use in Input, Input().feed, lambda it: Input().feed([], pressed=it):
        with pytest.raises(MienError, match="An action is a name"):
            use(wrong)


def test_tester_takes_one_name_and_so_does_its_bot():
    seen = set()

    def listen(keys: Input):
        seen.update(keys.held, keys.pressed)

    def build():
        return World(systems=[listen], resources=[Input()])

    assert_survives_play(build, "jump", ticks=200, bot=lambda world: "duck")
    assert seen == {"jump", "duck"}


def test_tap_between_two_ticks_is_both_pressed_and_released():
    keys = Input()
    keys.feed([], pressed=["jump"])
    assert (keys.pressed, keys.held, keys.released) == ({"jump"}, set(), {"jump"})


def test_press_waits_in_the_buffer_until_it_is_taken_or_stale():
    keys = Input(patience=3)
    keys.feed(["jump", "dash"])
    keys.feed([])
    assert keys.take("dash") and not keys.take("dash")
    keys.feed([])
    assert keys.buffered("jump")
    keys.feed([])
    assert not keys.buffered("jump")


def test_frames_loop_or_stay_on_the_last():
    times = [0, 0.1, 0.29, 0.3, 5]
    assert [Frames(list("abc")).at(t) for t in times] == list("abcac")
    assert [Frames(list("abc"), loop=False).at(t) for t in times] == list("abccc")


def test_pressed_is_a_condition_that_says_its_action():
    a, b = State("a"), State("b")
    world, e = start([a, b], [a.to(b).when(pressed("jump"))])
    feed("duck", world)
    assert explain(world, e).reasons[0].text == (
        "pressed(jump) is false for Input(held: duck; pressed: duck; buffered: duck)"
    )
    feed("jump", world)
    world.step()
    assert world.states(e) == ["b"]


def test_tint_refuses_what_is_no_colour():
    with pytest.raises(MienError, match=r"Tint\(\*colour\)"):
        Tint((255, 0, 0))


def test_fed_click_presses_and_drags_until_its_action_is_let_go():
    keys = Input()
    keys.feed(["pick"], clicks=[("pick", (1, 2))])
    assert (keys.pressed, keys.pointer) == ({"pick"}, (1, 2))
    keys.feed(["pick"], pointer=(3, 4))
    assert (keys.clicks, keys.drags, keys.dragging) == ((), (), (("pick", (1, 2), (3, 4)),))
    keys.feed([], pointer=(5, 6))
    assert (keys.drags, keys.dragging) == ((("pick", (1, 2), (5, 6)),), ())


@pytest.mark.parametrize("click", [(1, 2), ("pick", (1,)), ("pick", (float("nan"), 0))])
def test_bad_click_is_refused_and_changes_nothing(click):
    keys = Input()
    with pytest.raises(MienError, match="Write clicks="):
        keys.feed(["pick"], clicks=[click])
    assert keys == Input()


def test_save_from_before_clicks_loads():
    feed(["jump"], world := World())
    save = json.loads(dumps(world))
    for name in "clicks", "drags", "dragging":
        del save["components"]["mien.Input"]["1"][name]
    loads(other := World(), json.dumps(save).encode())
    assert other.resource(Input) == world.resource(Input)


def test_random_tester_clicks_and_drags():
    def watch(keys: Input):
        clicks.extend(keys.clicks)
        drags.extend(keys.drags)

    def build():
        return World(systems=[watch], resources=[Input()])

    clicks, drags = [], []
    assert_survives_play(build, ["pick"], ticks=300, games=1, pointer=(64, 48))
    assert any(it.start != it.end for it in drags)
    assert {it.start for it in drags} <= {it.point for it in clicks}


def test_session_takes_one_name_for_pressed():
    network, seen = Network(), set()

    def listen(keys: Input):
        seen.update(keys.pressed)

    worlds = [World(systems=[listen], resources=[Input()]) for _ in range(2)]
    sessions = [Session(world, network.link(n), n, 2) for n, world in enumerate(worlds, 1)]
    for _ in range(30):
        network.tick()
        for session in sessions:
            session.step(pressed="jump")
    assert seen == {"jump"}


def test_feed_with_no_mouse_buttons_is_the_same_as_with_empty_lists_of_them():
    random, usual, general = Random(0), Input(), Input()
    for _ in range(300):
        held = {name: random.choice([0, 0.3, 1]) for name in random.sample("abc", 2)}
        pressed, pointer = random.choice([None, ["a"]]), random.choice([None, (1, 2)])
        clicks = (("a", (3, 4)),) * (random.random() < 0.1)
        usual.feed(held, pressed, clicks=clicks, pointer=pointer)
        general.feed(held, pressed, clicks=list(clicks), drags=[], pointer=pointer)
        assert repr(usual) == repr(general)
