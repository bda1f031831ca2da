from dataclasses import dataclass

import pytest
from arcade import key

from mien import Machine, State, World
from mien.scene import Button, Field, Input, Menu

CONTROLS = {"up": "w", "down": "s", "run": "lshift"}


@dataclass
class Named:
    name: str


@pytest.fixture
def form(player):
    """Shows a menu, and gives a list of the names and the actions that its world hears."""
    heard = []

    def note(event: Named):
        heard.append(event.name)

    def listen(keys: Input):
        heard.extend(keys.pressed | keys.held)

    def form(*rows, **options):
        asking = State("asking", Menu(*rows, **options))
        machine = Machine("form", states=[asking], transitions=[asking.on(Named).do(note)])
        player.show(World(systems=[listen], resources=[machine, Input()]), controls=CONTROLS)
        return heard

    return form


def test_what_is_typed_presses_no_action_and_leaves_the_focus(player, form):
    heard = form(Field("Name", Named), Button("Done", "done"))
    player.tap("s lshift a w", frames=30)
    player.tap("enter")
    assert heard == ["saw"]


def test_the_key_that_moves_the_focus_to_it_is_not_typed(player, form):
    heard = form(Button("Done", "done"), Field("Name", Named))
    player.tap("s", frames=40)
    player.tap("a enter")
    assert heard == ["a"]


def test_backspace_takes_a_letter_with_its_accent(player, form):
    heard = form(Field("Name", Named))
    player.send("text", "Zoe\N{COMBINING DIAERESIS}")
    player.send("text_motion", key.MOTION_BACKSPACE)
    player.pad("a")
    assert heard == ["Zo"]


@pytest.mark.parametrize("modifier", [key.MOD_CTRL, key.MOD_COMMAND])
def test_paste_is_one_line_and_is_cut_to_fit(player, form, monkeypatch, modifier):
    monkeypatch.setattr(player.window, "get_clipboard_text", lambda: "A\r\nb\x00{c}" + "d" * 9999)
    heard = form(Field("Name", Named, most=6))
    player.tap("v", modifiers=modifier)
    player.tap("enter")
    assert heard == ["Ab{c}d"]


def test_text_that_has_been_sent_is_replaced_by_the_next(player, form):
    heard = form(Field("Say", Named))
    player.tap("h i enter y o enter")
    assert heard == ["hi", "yo"]


def test_long_text_shows_its_end(player, form):
    def picture(text):
        form(Field("Name", Named, most=100))
        player.send("text", text)
        return player.picture().tobytes()

    middle = "m" * 90
    assert picture(f"a{middle}a") == picture(f"b{middle}a") != picture(f"a{middle}b")


def test_in_a_toolbar_it_has_the_keys_from_a_click_until_enter(player, form):
    heard = form(Field("Say", Named), toolbar="bottom")
    player.click(*player.pane.boxes[0].center)
    player.tap("w enter w")
    assert heard == ["w", "up"]
