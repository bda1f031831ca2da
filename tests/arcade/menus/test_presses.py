"""When a press reaches its world, and when it must not."""

from dataclasses import dataclass, field

import pytest
from arcade import key

from links import Network
from mien import Machine, Pause, State, World
from mien.arcade import WorldView
from mien.net import Session
from mien.scene import Button, Camera, Input, Menu, Text, pressed


@dataclass
class Buy:
    item: str


@dataclass
class Shop:
    gold: int = 5
    bought: list[str] = field(default_factory=list)

    @property
    def can_pay(self):
        return self.gold >= 5


class Running:
    pass


def pay(buy: Buy, shop: Shop):
    shop.gold -= 5
    shop.bought.append(buy.item)


def pay_for_actions(keys: Input, shop: Shop):
    for item in "sword", "axe":
        if keys.take(item):
            pay(Buy(item), shop)


def shop(kind, *more, **options):
    rows = (Button(it, kind(it), enabled="can_pay") for it in ("sword", "axe"))
    trading = State("trading", Menu(*rows, shows=Shop, **options))
    machine = Machine("shop", states=[trading], transitions=[trading.on(Buy).do(pay)])
    return World(systems=[pay_for_actions], resources=[machine, Shop(), Input(), *more])


def pausing(*cover):
    playing, paused = State("playing", Running()), State("paused", *cover)
    moves = [a.to(b).when(pressed("pause")) for a, b in ((playing, paused), (paused, playing))]
    return Machine("pausing", states=[playing, paused], transitions=moves)


def screens_of(level, *cover):
    def play(running: Running):
        level.step()

    return World(systems=[play], resources=[pausing(*cover), Input()])


both_kinds = pytest.mark.parametrize("kind", [str, Buy])


@both_kinds
@pytest.mark.parametrize("controls", [None, {}])
def test_two_presses_in_one_frame_buy_only_what_can_be_paid_for(player, kind, controls):
    player.show(world := shop(kind), controls=controls)
    player.tap("enter down enter", frames=0)
    player.wait(3)
    assert world.resource(Shop) == Shop(0, ["sword"])


@both_kinds
def test_view_that_feeds_for_itself_gets_presses(player, kind):
    class Own(WorldView):
        def on_tick(self):
            self.controls.feed(self.world)
            self.world.step()

    player.view = Own(world := shop(kind))
    player.window.show_view(player.view)
    player.tap("enter")
    assert world.resource(Shop).bought == ["sword"]


@both_kinds
def test_press_while_the_screens_do_not_step_the_level_never_counts(player, kind):
    world = shop(kind)
    player.show(world, screens=screens_of(world, Text("Paused")), controls={"pause": "p"})
    player.tap("p enter p down enter")
    assert world.resource(Shop).bought == ["axe"]


@both_kinds
def test_press_while_the_inspector_has_paused_never_counts(player, kind):
    view = player.show(world := shop(kind))
    view.clock.paused = True
    player.tap("enter", frames=0)
    view.clock.paused = False
    player.tap("down enter")
    assert world.resource(Shop).bought == ["axe"]


@pytest.mark.parametrize("is_in_screens", [True, False])
def test_toolbar_and_free_camera_hear_nothing_under_a_pause_menu(player, is_in_screens):
    menu, camera = Menu(Button("Resume", "pause")), Camera(free=True)
    own = [] if is_in_screens else [pausing(Pause(), menu)]
    world = shop(Buy, camera, *own, toolbar="bottom")
    screens = screens_of(world, menu) if is_in_screens else None
    view = player.show(world, screens=screens, controls={"pause": "p"})
    sword = player.pane.boxes[0].center

    def meddle():
        before = view.camera.position, view.camera.zoom
        player.click(*sword)
        player.send("mouse_scroll", 5, 5, 0, 1)
        player.tap("d", frames=3)
        after = view.camera.position, view.camera.zoom
        return world.resource(Shop).bought, before[0] != after[0], before[1] != after[1]

    player.tap("p")
    player.wait()
    assert meddle() == ([], False, False)
    player.tap("enter")
    assert meddle() == (["sword"], True, True)


def test_column_in_the_screens_leaves_the_toolbar_of_a_level_that_runs(player):
    world = shop(Buy, toolbar="bottom")
    screens = screens_of(world)
    screens.spawn(Menu(Button("Pause", "pause"), window="top"))
    player.show(world, screens=screens)
    player.click(*player.panes[0].boxes[0].center)
    assert world.resource(Shop).bought == ["sword"]


def test_in_a_match_only_ones_own_menu_is_worked_and_the_screens_hear_it_too(player):
    heard = []

    def listen(keys: Input):
        heard.extend(keys.pressed)

    def build():
        world = World(systems=[count], resources=[Shop(), Input()])
        for number in 1, 2:
            world.spawn(Input(player=number), Menu(Button("Go", f"go{number}")))
        return world

    def count(shop: Shop, world: World):
        for _, keys in world.query(Input, without=[Shop]):
            shop.bought += [f"{keys.player} {it}" for it in keys.pressed]

    network, worlds = Network(delay=2), [build(), build()]
    own, other = (Session(it, network.link(n), n, 2) for n, it in enumerate(worlds, 1))
    player.show(worlds[0], session=own, screens=World(systems=[listen], resources=[Input()]))
    assert len(player.panes) == 2
    for tick in range(20):
        if tick == 5:  # once the match has begun
            player.send("key_press", key.ENTER, 0)
        network.tick()
        other.step([])
        player.view.on_tick()
    assert heard == ["go1"] and [it.resource(Shop).bought for it in worlds] == [["1 go1"]] * 2
