import arcade
import pytest
from arcade import key

from mien import Recorder, Replay, World, dumps, loads
from mien.arcade import WorldView
from mien.scene import Input


def send(window, event, *arguments):
    window.dispatch_event(event, *arguments)
    window.dispatch_events()


@pytest.fixture
def game(window):
    seen = []

    def watch(keys: Input):
        seen.append((set(keys.pressed), set(keys.held)))

    world = World(systems=[watch], resources=[Input()])
    view = WorldView(world, controls={"jump": [key.SPACE, key.W], "fire": arcade.MOUSE_BUTTON_LEFT})
    window.show_view(view)
    return view, seen


def test_press_counts_once_whether_a_frame_has_no_tick_or_several(window, game):
    view, seen = game
    send(window, "on_key_press", key.SPACE, 0)
    view.on_update(0.2 / 60)
    send(window, "on_key_release", key.SPACE, 0)
    view.on_update(0.2 / 60)
    view.on_update(3 / 60)
    assert seen == [({"jump"}, set()), (set(), set()), (set(), set())]


def test_action_is_held_while_any_of_its_keys_or_buttons_is(window, game):
    view, seen = game
    send(window, "on_key_press", key.SPACE, 0)
    send(window, "on_key_press", key.W, 0)
    send(window, "on_mouse_press", 30, 40, arcade.MOUSE_BUTTON_LEFT, 0)
    send(window, "on_key_release", key.W, 0)
    view.on_update(2 / 60)
    assert seen[1] == (set(), {"jump", "fire"})
    assert view.world.get(view.world.resources, Input).pointer == pytest.approx((30, 40), abs=0.01)


@pytest.mark.parametrize("how", ["the clock", "another view"])
def test_key_released_during_a_pause_is_up_and_presses_then_do_not_count(window, game, how):
    view, seen = game
    send(window, "on_key_press", key.SPACE, 0)
    view.on_update(1 / 60)
    view.clock.paused = how == "the clock"
    window.show_view(view if view.clock.paused else arcade.View())
    for event, symbol in [("release", key.SPACE), ("press", key.W), ("release", key.W)]:
        send(window, f"on_key_{event}", symbol, 0)
    window.current_view.on_update(1 / 60)
    view.clock.paused = False
    window.show_view(view)
    view.on_update(1 / 60)
    assert seen == [({"jump"}, {"jump"}), (set(), set())]


def test_replay_records_the_keys(window, game, tmp_path):
    view, seen = game
    with Recorder(view.world, tmp_path / "replay"):
        for event in ("on_key_press", "on_key_release"):
            send(window, event, key.SPACE, 0)
            view.on_update(2 / 60)
    Replay(view.world, tmp_path / "replay").play()
    assert len(seen) == 8 and seen[:4] == seen[4:] and seen[0] == ({"jump"}, {"jump"})


def test_key_held_across_a_load_is_no_new_press(window, game):
    view, seen = game
    data = dumps(view.world)
    send(window, "on_key_press", key.SPACE, 0)
    view.on_update(1 / 60)
    loads(view.world, data)
    view.on_update(1 / 60)
    assert seen == [({"jump"}, {"jump"}), (set(), {"jump"})]
