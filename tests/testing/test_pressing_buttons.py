from dataclasses import dataclass

import pytest

from mien import Machine, State, World
from mien.scene import Button, Input, Menu, Options, SaveSlots, pressed
from mien.testing import assert_survives_play


@dataclass
class Shop:
    is_open: bool = False


def test_it_finds_its_way_into_and_out_of_every_menu():
    title = State("title", Menu(*(Button(it, it) for it in ("options", "load", "about"))))
    others = [State("options", Options()), State("load", SaveSlots())]
    others.append(State("about", Menu(title="About", back="back")))
    ways = [title.to(it).when(pressed(it.name)) for it in others]
    ways += [it.to(title).when(pressed("back")) for it in others]
    machine = Machine("screens", states=[title, *others], transitions=ways)
    assert assert_survives_play(lambda: World(resources=[machine, Input()]), [], games=1) == []


def test_shrunk_input_presses_no_disabled_button(tmp_path):
    def trade(keys: Input, shop: Shop):
        assert "buy" not in keys.pressed
        shop.is_open |= "open" in keys.pressed

    def build():
        menu = Menu(Button("Open", "open"), Button("Buy", "buy", enabled="is_open"), shows=Shop)
        return World(systems=[trade], resources=[menu, Shop(), Input()])

    with pytest.raises(AssertionError, match="1 tick: choose 'Open'\n  1 tick: choose 'Buy'"):
        assert_survives_play(build, [], replay=tmp_path / "replay")


def test_it_presses_for_the_menus_player_and_leaves_a_bot_its_turn():
    heard = set()

    def build():
        world = World(resources=[Input(), Menu(Button("Quit", "quit"))])
        world.spawn(Input(player=2), Menu(Button("Ready", "ready")))
        return world

    def listen(world):
        inputs = [keys for _, keys in world.query(Input)]
        heard.update(frozenset((keys.player, it) for it in keys.held) for keys in inputs)

    assert_survives_play(build, [], games=1, invariant=listen, bot=lambda world: ["walk"])
    assert {(2, "ready")} in heard
    assert {(1, "walk"), (1, "quit")} not in heard
