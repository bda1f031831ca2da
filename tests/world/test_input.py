import json

import pytest

from mien import MienError, State, World, dumps, loads
from mien.inspect import explain
from mien.scene import Frames, Input, Tint, feed, pressed
from mien.testing import assert_survives_play
from parts import start


def test_press_and_release_each_last_one_tick():
    keys, seen = Input(), []
    for held in (["jump"], ["jump"], [], []):
        keys.feed(held)
        seen.append(("jump" in keys.pressed, "jump" in keys.held, "jump" in keys.released))
    assert seen == [(True, True, False), (False, True, False), (False, False, True), (False,) * 3]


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
