from dataclasses import dataclass

import pytest

from mien import Machine, State, World
from mien.scene import Button, Input, Menu, Options, SaveSlots, pressed


@dataclass
class Bag:
    items: list[str]
    reads: int = 0

    @property
    def rows(self):
        self.reads += 1
        return [Button(it, it) for it in self.items]


def bag_of(*items):
    return World(resources=[Bag([*items]), Menu(buttons="rows", shows=Bag), Input()])


@pytest.mark.parametrize(
    "inner", [Menu(Button("Back", "back"), back="back"), Options(), SaveSlots()]
)
def test_focus_returns_to_the_button_that_led_away(player, tmp_path, inner):
    title = State("title", Menu(Button("Play", "play"), Button("More", "more")))
    more = State("more", inner)
    moves = [title.to(more).when(pressed("more")), more.to(title).when(pressed("back"))]
    world = World(resources=[Machine("screens", states=[title, more], transitions=moves), Input()])
    player.show(world, folder=tmp_path)
    player.tap("down enter escape")
    assert player.pane.row.label == "More"


def test_focus_follows_its_row_and_stays_near_when_that_goes(player):
    player.show(world := bag_of(*"abcde"))
    player.tap("down down")
    labels = []
    for gone in "aced":
        world.resource(Bag).items.remove(gone)
        labels.append(player.pane.row.label)
    assert labels == ["c", "d", "d", "b"]


def test_focus_stays_near_in_a_menu_that_the_game_rebuilds(player):
    def menu(items):
        return Menu(*(Button(it, it) for it in items))

    player.show(world := World(resources=[menu("abcd")]))
    player.tap("down down")
    world.add(world.resources, menu("abd"))
    assert player.pane.row.label == "d"
    world.add(world.resources, menu("xyz"))
    assert player.pane.row.label == "x"


def test_keys_that_are_bound_to_up_and_down_work_a_menu(player):
    player.show(world := bag_of(*"abc"), controls={"up": "w", "down": "s"})
    player.tap("s s w enter")
    assert world.resource(Input).pressed == {"b"}


def test_a_thousand_rows_are_seldom_read_but_a_press_shows_at_once(player):
    player.show(world := bag_of(*map(str, range(1000))))
    bag = world.resource(Bag)
    for _ in range(30):
        player.wait()
    assert bag.reads <= 4
    player.tap("up")
    bag.items.pop()
    player.tap("enter")
    assert player.pane.row.label == "998" and not world.resource(Input).pressed


def test_long_title_and_long_label_wrap(player):
    def height(title, label):
        player.show(World(resources=[Menu(Button(label, "go"), title=title)]))
        assert player.pane.box.width <= player.window.width
        return player.pane.box.height

    long = "All work and no play. " * 4
    assert height(long, "Go") > height("Hi", "Go") < height("Hi", long)


def test_pads_b_cancels_a_change_of_key_and_stays_in_the_options(player, tmp_path):
    world = World(resources=[Options(), Input()])
    view = player.show(world, folder=tmp_path, controls={"jump": "pad x"})
    player.tap("down down down")
    player.pad("a")
    assert view.controls.capturing == "jump"
    player.pad("b")
    assert (view.controls.capturing, view.controls.bindings) == (None, {"jump": ("pad x",)})
    assert not world.resource(Input).pressed
