import gc

import arcade
import pyglet
import pytest
from arcade import key

from mien import Machine, MienError, Query, Recorder, Replay, State, World, dumps, loads
from mien.arcade import WorldView
from mien.scene import Input, pressed


def send(window, event, *arguments):
    window.dispatch_event(event, *arguments)
    window.dispatch_events()


@pytest.fixture
def game(window):
    seen = []

    def watch(keys: Input):
        seen.append((set(keys.pressed), set(keys.held)))

    world = World(systems=[watch], resources=[Input()])
    view = WorldView(world, controls={"jump": [key.SPACE, key.W], "fire": "mouse left"})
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


class Pad(pyglet.event.EventDispatcher):
    """It has the events of pyglet's Controller."""

    name = "simulated"
    event_types = (
        *("on_button_press", "on_button_release"),
        *("on_stick_motion", "on_dpad_motion", "on_trigger_motion"),
    )

    def open(self):
        pass

    def do(self, event, *details):
        self.dispatch_event(f"on_{event}", self, *details)


def showing(window, controls, world=None, **options):
    view = WorldView(world or World(resources=[Input()]), controls=controls, **options)
    window.show_view(view)
    return view


def tick(view):
    view.on_tick()
    return view.world.resource(Input)


@pytest.fixture
def padded(window):
    controls = {
        "left": ["a", "pad leftstick left", "pad dpad left"],
        "right": ["d", "pad leftstick right"],
        "jump": ["space", "pad a"],
        "fire": "pad2 righttrigger",
    }
    view, pads = showing(window, controls), (Pad(), Pad())
    for pad in pads:
        view.controls.gamepads.on_connect(pad)
    yield view, *pads
    for pad in pads:
        view.controls.gamepads.on_disconnect(pad)


def test_stick_is_analogue_past_its_dead_zone(padded):
    view, pad, _ = padded
    seen = []
    for vector in [(0.15, 0.1), (0.4, 0), (1, 0), (0.57, 0), (0.64, 0), (-0.6, 0), (0, 0)]:
        pad.do("stick_motion", "leftstick", vector)
        keys = tick(view)
        seen.append((keys.axis("left", "right"), *keys.pressed))
    assert seen == [(0,), (0.25,), (1, "right"), (0.5,), (0.55,), (-0.5, "left"), (0,)]


def test_pad_that_is_pulled_out_lets_go_and_the_next_takes_its_number(padded):
    view, first, second = padded
    first.do("trigger_motion", "righttrigger", 1)
    first.do("dpad_motion", (-1, 0))
    assert tick(view).held == {"left"}
    second.do("trigger_motion", "righttrigger", 1)
    second.do("button_press", "a")
    assert tick(view).held == {"left", "fire", "jump"}
    view.controls.gamepads.on_disconnect(second)
    assert tick(view).released == {"fire", "jump"}
    view.controls.gamepads.on_connect(second)
    second.do("trigger_motion", "righttrigger", 1)
    assert tick(view).pressed == {"fire"}


def test_saves_and_replays_hold_analogue_values(padded, tmp_path):
    view, pad, _ = padded
    with Recorder(view.world, tmp_path / "replay"):
        pad.do("stick_motion", "leftstick", (0.4, 0))
        tick(view)
    for load in (
        lambda w: loads(w, dumps(view.world)),
        lambda w: Replay(w, tmp_path / "replay").play(),
    ):
        load(other := World(resources=[Input()]))
        assert other.resource(Input).strength("right") == 0.25


def test_captured_press_is_bound_and_does_nothing_else(window, padded, tmp_path):
    view, pad, _ = padded
    told = []
    for press in (
        lambda: send(window, "on_key_press", key.ESCAPE, 0),
        lambda: send(window, "on_key_press", key.D, 0),
        lambda: pad.do("button_press", "x"),
    ):
        view.controls.capture("jump", told.append)
        assert view.controls.capturing == "jump"
        press()
        assert not tick(view).held and view.controls.capturing is None
    assert (told, view.controls.bindings["jump"]) == ([None, "d", "pad x"], ("d", "pad x"))
    view.controls.bind("right", key.RIGHT, "Mouse Left")
    view.controls.save(tmp_path / "keys.json")
    later = showing(window, {"jump": "space", "right": "d", "left": [], "fire": [], "new": "n"})
    later.controls.load(tmp_path / "keys.json")
    assert later.controls.bindings == view.controls.bindings | {"new": ("n",)}
    send(window, "on_key_press", key.RIGHT, 0)
    assert tick(later).pressed == {"right"}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_bindings_file_can_be_typed_by_hand(window, tmp_path, encoding):
    (tmp_path / "keys").write_text('{\r\n"jump": "Return"}', encoding)
    view = showing(window, {"jump": "space"})
    view.controls.load(tmp_path / "keys")
    assert view.controls.bindings == {"jump": ("enter",)}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('{"dash": "x", "jump": "spce"}', "Did you mean 'space'"),
        ('{"jump": "x", "jump": "y"}', "'jump' is in it twice"),
        ('{"jump": null}', "not None"),
        ("[]", "should be like"),
        ("", "line 1"),
        ("[" * 2**21, "over the limit"),
    ],
    ids=range(6),
)
def test_bad_bindings_file_changes_nothing(window, tmp_path, text, message):
    (tmp_path / "keys").write_text(text)
    view = showing(window, {"dash": "k", "jump": "space"})
    with pytest.raises(MienError, match=message):
        view.controls.load(tmp_path / "keys")
    assert view.controls.bindings == {"dash": ("k",), "jump": ("space",)}


@pytest.mark.parametrize("code", [key.MOD_SHIFT, key.MOD_CTRL, key.MOD_ALT, key.MOD_CAPSLOCK])
def test_modifier_cannot_be_taken_for_a_mouse_button(window, code):
    with pytest.raises(MienError, match="'run' to"):
        showing(window, {"run": code})


def paused_game(window, resumes, on_an_entity=False):
    """Returns a function that plays a tick after each event, and lists what the level saw."""

    class Running:
        pass

    def fight(keys: Input):
        seen.append(
            "swing" if keys.take("attack") or "attack" in keys.held else "up" * bool(keys.released)
        )

    def play(running: Query[Running]):
        level.step(len(running))

    def after(*events):
        for event in events:
            for kind, symbol in [event] if event else ():
                send(window, f"on_key_{kind}", symbol, 0)
            tick(view)
        return seen

    seen, level = [], World(systems=[fight], resources=[Input()])
    paused, playing = State("paused"), State("playing", Running())
    ways = [resumes(paused.to(playing)), playing.to(paused).when(pressed("pause"))]
    machine = Machine("screens", states=[paused, playing], transitions=ways)
    screens = World(machines=[machine], systems=[play], resources=[Input()])
    screens.attach(screens.spawn() if on_an_entity else screens.resources, machine)
    view = showing(
        window, {"confirm": "space", "attack": "space", "pause": "p"}, level, screens=screens
    )
    return after


DOWN, UP = ("press", key.SPACE), ("release", key.SPACE)


@pytest.mark.parametrize("on_an_entity", [False, True])
def test_press_that_resumes_does_not_attack(window, on_an_entity):
    after = paused_game(window, lambda way: way.when(pressed("confirm")), on_an_entity)
    assert after(DOWN, None, None, UP, DOWN) == ["", "", "", "swing"]


def test_press_as_a_countdown_ends_counts_and_a_release_in_a_pause_is_told(window):
    after = paused_game(window, lambda way: way.after(3 / 60))
    assert after(None, None, DOWN, None, ("press", key.P), UP, None, None, None) == [
        "swing",
        "swing",
        "up",
    ]


@pytest.mark.parametrize("menu", ["a plain view", "a WorldView", "the clock"])
def test_press_that_resumes_a_view_does_not_count_but_a_key_held_from_before_does(window, menu):
    def resume(symbol, modifiers):
        if symbol == key.SPACE:
            view.clock.paused = False
            window.show_view(view)

    class Resumes:
        def on_key_press(self, symbol, modifiers):
            resume(symbol, modifiers)

    class Plain(Resumes, arcade.View):
        pass

    class Menu(Resumes, WorldView):
        def on_update(self, delta_time):
            if self.clock.paused:
                super().on_update(delta_time)

    view = Menu(World(resources=[Input()]), controls={"jump": "space", "right": "d"})
    view.clock.paused = menu == "the clock"
    window.show_view(
        {"a plain view": Plain(), "a WorldView": Menu(World()), "the clock": view}[menu]
    )
    send(window, "on_key_press", key.D, 0)
    send(window, "on_update", 0.0)
    send(window, "on_key_press", key.SPACE, 0)
    assert (tick(view).held, view.world.resource(Input).waiting) == ({"right"}, {})


def test_captured_pad_button_is_kept_from_other_controls_too(window, padded):
    game, pad, _ = padded
    options = showing(window, {"back": "pad b"})
    game.controls.capture("jump")
    pad.do("button_press", "b")
    assert not tick(options).held and game.controls.bindings["jump"] == ("space", "pad b")


def test_key_released_under_a_view_that_handles_that_is_up(window, game):
    class Menu(arcade.View):
        def on_key_release(self, symbol, modifiers):
            return True

        def on_mouse_release(self, *details):
            return True

    view, _ = game
    send(window, "on_key_press", key.SPACE, 0)
    send(window, "on_mouse_press", 1, 1, arcade.MOUSE_BUTTON_LEFT, 0)
    assert tick(view).held == {"jump", "fire"}
    window.show_view(Menu())
    send(window, "on_key_release", key.SPACE, 0)
    send(window, "on_mouse_release", 1, 1, arcade.MOUSE_BUTTON_LEFT, 0)
    window.show_view(view)
    assert not tick(view).held


@pytest.mark.parametrize("repeats", [False, True])
def test_key_that_comes_up_as_its_shifted_symbol_is_up(window, repeats):
    view = showing(window, {"sword": "1", "right": "d"})
    for symbol in (key.KEY_1, key.D, key.LSHIFT):
        send(window, "on_key_press", symbol, 0)
    if repeats:
        send(window, "on_key_press", key.EXCLAMATION, key.MOD_SHIFT)
    assert tick(view).held == {"sword", "right"}
    send(window, "on_key_release", key.EXCLAMATION, key.MOD_SHIFT)
    assert tick(view).held == {"right"}


def test_action_that_nothing_binds_gets_one_warning(window, caplog):
    def read(keys: Input):
        keys.axis("lefft", "right")

    a, b = State("a"), State("b")
    machine = Machine("m", states=[a, b], transitions=[a.to(b).when(pressed("confrim"))])
    world = World(systems=[read], resources=[machine, Input()])
    view = showing(window, {"confirm": "enter", "left": "a", "right": []}, world)
    for _ in range(5):
        tick(view)
    assert [message.split("'")[1::2] for message in caplog.messages] == [
        ["confrim", "confirm"],
        ["lefft", "left"],
    ]


def test_view_that_is_collected_just_as_another_is_shown_takes_no_handlers_with_it(
    window, monkeypatch
):
    def collecting(*handlers, **named):
        discarded.clear()
        gc.collect()
        set_handlers(*handlers, **named)

    discarded, set_handlers = [WorldView(World(), controls={})], window.set_handlers
    view = WorldView(World(resources=[Input()]), controls={"fire": "mouse left"})
    monkeypatch.setattr(window, "set_handlers", collecting)
    window.show_view(view)
    send(window, "on_mouse_press", 1, 1, arcade.MOUSE_BUTTON_LEFT, 0)
    assert tick(view).held == {"fire"}


def test_each_player_has_their_own_controls_and_the_screens_hear_all(window):
    def play():
        world.step()

    world, screens = World(), World(systems=[play])
    own = [Input(player=1), Input(player=2), Input(player=2), Input(player=None), Input(player=1)]
    for keys, home in zip(own, [world, world, screens, world, screens]):
        home.spawn(keys)
    controls = [{"jump": "w", "left": "a"}, {"jump": "up", "left": "left"}]
    window.show_view(view := WorldView(world, screens=screens, controls=controls))
    view.players[1].bind("jump", "enter")
    for symbol in key.A, key.ENTER:
        send(window, "on_key_press", symbol, 0)
    view.on_update(1 / 60)
    assert [keys.pressed for keys in own] == [{"left"}, {"jump"}, {"jump"}, set(), {"left"}]
    assert screens.resource(Input).held == {"jump", "left"}
    assert world.resource(Input).held == {"left"}
