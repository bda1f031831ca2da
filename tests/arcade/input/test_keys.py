"""Chords, and the key events that pyglet gives on Windows and macOS."""

import arcade
import pytest
from pyglet.window import key  # arcade's LOPTION and ROPTION are pyglet's F19 and F20

from mien import World
from mien.arcade import WorldView
from mien.scene import Input

SHIFT, OPTION = key.MOD_SHIFT, key.MOD_ALT | key.MOD_OPTION


class Typist:
    def __init__(self, window, *names):
        """Each name is bound to an action of that name."""
        self.view = WorldView(World(resources=[Input()]), controls={str(it): it for it in names})
        self.window, self.controls = window, self.view.controls
        window.show_view(self.view)

    def send(self, *event):
        self.window.dispatch_event(*event)
        self.window.dispatch_events()
        self.view.on_tick()
        return self.view.world.resource(Input).held

    def down(self, symbol, modifiers=0):
        return self.send("on_key_press", symbol, modifiers)

    def up(self, symbol, modifiers=0):
        return self.send("on_key_release", symbol, modifiers)


def test_longest_chord_takes_the_key_until_it_is_released(window):
    keys = Typist(window, "s", "w", "ctrl+s", "Shift + Ctrl + S")
    assert keys.down(key.W, key.MOD_CTRL) == {"w"}
    keys.up(key.W)
    keys.down(key.LCTRL)
    assert keys.down(key.S, key.MOD_CTRL) == {"ctrl+s"}
    assert keys.up(key.LCTRL) == {"ctrl+s"}
    assert not keys.up(key.S)
    assert keys.down(key.S, key.MOD_CTRL | SHIFT) == {"Shift + Ctrl + S"}
    keys.up(key.S)
    assert keys.down(key.S) == {"s"}


@pytest.mark.parametrize(
    ("symbol", "name"),
    [(key.ROPTION, "alt"), (key.LALT, "alt"), (key.LWINDOWS, "command"), (key.RCOMMAND, "command")],
)
def test_wheel_makes_a_chord_though_its_event_has_no_modifiers(window, symbol, name):
    keys = Typist(window, "mouse wheel up", chord := f"{name}+mouse wheel up")
    keys.down(symbol)
    keys.send("on_mouse_scroll", 5, 5, 0, 1)
    assert keys.view.world.resource(Input).pressed == {chord}


def test_arcades_own_number_for_option_binds_it(window):
    assert Typist(window, arcade.key.LOPTION).down(key.LOPTION, OPTION)


def test_option_is_alt(window):
    keys = Typist(window, "lalt", "loption", "alt+x", "x")
    assert keys.down(key.LOPTION, OPTION) == {"lalt", "loption"}
    assert keys.down(key.X, OPTION) == {"lalt", "loption", "alt+x"}


def test_key_whose_release_command_hid_is_up(window):
    keys = Typist(window, "d", "lshift")
    for symbol in key.D, key.LSHIFT, key.LCOMMAND:
        keys.down(symbol)
    assert keys.up(key.LCOMMAND, SHIFT) == {"lshift"}


@pytest.mark.parametrize(
    ("name", "down", "up"),
    [
        ("ampersand", (key.AMPERSAND, 0), (ord("1"), SHIFT)),
        ("2", (ord("2"), SHIFT), (None, 0)),
    ],
)
def test_key_of_a_french_mac_that_comes_up_as_another_symbol_is_up(window, name, down, up):
    keys = Typist(window, name, "d")
    keys.down(key.D)
    assert keys.down(*down) == {name, "d"}
    assert keys.up(*up) == {"d"}


def test_one_digit_does_not_let_go_of_another(window):
    keys = Typist(window, "1", "2")
    keys.down(ord("1"))
    keys.down(ord("2"))
    assert keys.up(ord("2")) == {"1"}


@pytest.mark.parametrize("modifiers", [0, SHIFT])
def test_german_keys_are_not_taken_for_shifted_american_ones(window, modifiers):
    keys = Typist(window, "3", "equal", "plus")
    assert not keys.down(key.HASH, modifiers)
    assert keys.down(key.PLUS, modifiers) == {"plus"}


def test_key_that_macos_does_not_name_cancels_a_capture_and_fires_nothing(window, tmp_path):
    keys, told = Typist(window, "space"), []
    keys.controls.capture("space", told.append)
    keys.down(None)
    assert (told, keys.controls.bindings) == ([None], {"space": ("space",)})
    (tmp_path / "old").write_text('{"space": ["key None", "roption", "key 107374182400"]}')
    keys.controls.load(tmp_path / "old")
    assert not keys.down(None)
    assert keys.down(key.ROPTION) == {"space"}
    keys.up(key.ROPTION)
    assert keys.down(key.user_key(25)) == {"space"}


def test_whatever_is_captured_can_be_saved_and_loaded(window, tmp_path):
    symbols = [it for name, it in vars(key).items() if name.isupper() and type(it) is int]
    events = [("on_key_press", it, 0) for it in (*symbols, key.user_key(186))]
    events += [("on_mouse_press", 1, 1, 1 << bit, 0) for bit in range(8)]
    events += [("on_mouse_scroll", 1, 1, 0, up) for up in (0.1, -1)]
    view = WorldView(World(), controls={str(it): [] for it in events})
    for event in events:
        view.controls.capture(str(event))
        window.dispatch_event(*event)
    captured = view.controls.bindings
    view.controls.save(tmp_path / "keys")
    view.controls.load(tmp_path / "keys")
    assert view.controls.bindings == captured
    assert [*captured.values()][-2:] == [("mouse wheel up",), ("mouse wheel down",)]
