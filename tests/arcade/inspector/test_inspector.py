import gc
import sys
import threading
import weakref
from dataclasses import dataclass
from itertools import combinations, product

import arcade
import pytest
from arcade import key

from mien import (
    Machine,
    Owner,
    Recorder,
    Replay,
    Rewind,
    State,
    World,
    behaviours,
    dumps,
    physics,
    scene,
)
from mien.arcade import Inspector, WorldView
from mien.arcade.inspector import outlines
from mien.arcade.inspector.panel import CHARACTER, LINE, MARGIN
from mien.behaviours import MoveTo, Sight, Target
from mien.files import Reloader, load_machine
from mien.physics import Area, Body, Grid
from mien.scene import Tint
from mien_demo.art import ART
from parts import Health, Position, Route, Senses, near, start


class Driver:
    """Uses the inspector through the window's events, and reads its panels."""

    def __init__(self, window, view):
        self.window, self.view = window, view
        window.show_view(view)

    def send(self, event, *arguments):
        self.window.dispatch_event(event, *arguments)
        self.window.dispatch_events()
        self.window.dispatch_event("on_draw")
        self.window.dispatch_events()

    def press(self, symbol):
        self.send("on_key_press", symbol, 0)
        self.send("on_key_release", symbol, 0)

    def click(self, x, y):
        for event in ("on_mouse_press", "on_mouse_release"):
            self.send(event, int(x), int(y), arcade.MOUSE_BUTTON_LEFT, 0)

    def click_text(self, text):
        for panel in self.view.inspector._panels:
            for row, line in enumerate(panel.lines):
                if text in line.text:
                    x = panel.rect.left + MARGIN + (line.text.index(text) + 1) * CHARACTER
                    return self.click(x, panel.rect.top - MARGIN - (row + 0.5) * LINE)
        raise AssertionError(f"{text!r} is not in {self.text}")

    def click_button(self, name):
        self.click(*self.view.inspector._toolbar.buttons[name].center)

    def type(self, text):
        self.send("on_text", text)
        self.press(key.ENTER)

    @property
    def text(self):
        return "\n".join(line.text for panel in self.view.inspector._panels for line in panel.lines)


def guard():
    patrol, chase = State("patrol", Route([1])), State("chase", Tint(9, 9, 9))
    ways = [patrol.to(chase).when(near), chase.to(patrol).after(2)]
    return start([patrol, chase], ways, Position(640, 300), Senses(), Health(3))


@pytest.fixture
def opened(window):
    world, e = guard()
    ui = Driver(window, WorldView(world))
    ui.press(key.F1)
    ui.click(650, 310)
    return ui, world, e


def test_clicked_entity_shows_its_chart_data_and_why_not(opened):
    ui, world, _ = opened
    before = dumps(world)
    for text in (
        "● patrol",
        "○ chase",
        "Route stops=[1] index=0",
        "patrol -> chase: near is false",
    ):
        assert text in ui.text
    ui.click(650, 310)
    assert dumps(world) == before


def test_state_can_be_forced_and_the_transition_is_listed(opened):
    ui, world, e = opened
    ui.click_text("○ chase")
    assert world.states(e) == ["chase"]
    for text in ("0 patrol -> chase (change_state)", "Route (in patrol)", "2.00s left"):
        assert text in ui.text


def test_number_can_be_edited_even_in_a_frozen_component(opened):
    ui, world, e = opened
    ui.click_text("points=3")
    ui.type("7")
    ui.click_text("○ chase")
    ui.click_text("green=9")
    ui.type("200")
    assert repr((world.get(e, Health), world.get(e, Tint))) == repr((Health(7), Tint(9, 200, 9)))
    ui.click_text("points=7")
    ui.type("many")
    assert "'many' is not a whole number" in ui.text and world.get(e, Health) == Health(7)


def test_buttons_pause_step_and_scrub(opened):
    ui, world, _ = opened
    ticks = []
    for name in ("Slow", "Slow", "Pause", "Step", "Back", "Back", "Forward", "Pause"):
        ui.click_button(name)
        ui.view.on_update(4 / 60)
        ticks.append(world.tick)
    assert ticks == [1, 5, 5, 6, 0, 0, 6, 10]


def test_closed_inspector_neither_observes_nor_times(opened):
    ui, world, _ = opened
    ui.press(key.F1)
    assert (world._engine.observers, world._engine.costs) == ([], None)


def test_world_that_cannot_be_saved_can_still_be_inspected(opened):
    ui, world, e = opened
    world.get(e, Route).stops.append(threading.Lock())
    ui.view.on_update(0.1)
    ui.click_button("Back")
    assert "Cannot save Route" in ui.text and world.tick == 6


def test_one_line_adds_it_to_an_existing_view(window):
    class Own(arcade.View):
        def __init__(self):
            super().__init__()
            self.world, _ = guard()
            self.keys = []
            self.inspector = Inspector(self, self.world)

        def on_update(self, delta_time):
            self.world.step()

        def on_key_press(self, symbol, modifiers):
            self.keys.append(symbol)

    ui = Driver(window, Own())
    ui.press(key.F1)
    ui.press(key.A)
    ui.click(640, 300)
    ui.click_button("Step")
    ui.send("on_update", 1 / 60)
    assert "● patrol" in ui.text and (ui.view.keys, ui.view.world.tick) == ([key.A], 1)


def test_broken_machine_file_shows_on_screen(window, tmp_path):
    path = tmp_path / "m.toml"
    path.write_text("[states.a]")
    world = World(machines=[load_machine(path, [])])
    view = WorldView(world, reloaders=[Reloader(world, path, [])])
    reds = []
    for text in ("[states.a", "[states.b]"):
        path.write_text(text)
        view.on_update(0.3)
        view.on_draw()
        reds.append(arcade.get_pixel(1240, 660)[0] > 100)
    assert reds == [True, False]


def test_edit_that_fails_only_in_play_is_taken_back(window, tmp_path):
    path = tmp_path / "m.toml"
    path.write_text('states.a.components.Clip.name = "sit"')
    machine = load_machine(path, [scene])
    world = World(machines=[machine])
    e = world.spawn(machine, scene.Position(), scene.Sprite("frog"))
    reloader = Reloader(world, path, [scene])
    view = WorldView(world, art=ART, reloaders=[reloader])
    path.write_text('states.a.components.Clip.name = "sitt"')
    for _ in range(2):
        view.on_update(0.3)
        view.on_draw()
    assert world.get(e, scene.Clip).name == "sit" and "no clip 'sitt'" in reloader.error
    assert view.sprites.sprite(e).visible


def test_edit_is_part_of_a_recording(opened, tmp_path):
    ui, world, e = opened
    with Recorder(world, tmp_path / "replay"):
        ui.click_text("points=3")
        ui.type("7")
        world.step(70)
    Replay(world, tmp_path / "replay").play()
    assert world.get(e, Health) == Health(7)


def test_event_that_nothing_took_is_listed(window):
    world, e = guard()
    driver = Driver(window, WorldView(world))
    driver.view.inspector.open(e)
    world.step(3)
    world.send(e, Health())
    driver.view.on_draw()
    assert "EVENTS THAT NOTHING TOOK\n3 Health" in driver.text


def play(ui, ticks):
    for _ in range(ticks):
        ui.view.on_update(1 / 60)


def test_last_ten_seconds_are_there_before_it_is_opened(window):
    world, _ = guard()
    ui = Driver(window, WorldView(world))
    play(ui, 900)
    ui.press(key.F1)
    for _ in range(20):
        ui.click_button("Back")
    assert world.tick == 780
    for _ in range(90):
        ui.view.inspector._scrub(-1)
    assert world.tick == 300


@dataclass
class Pool:
    numbers: set[int]
    clutter: list[list[int]]
    taken: tuple[int, ...] = ()


def churn(pool: Pool, world: World):
    pool.numbers |= {world.random.randrange(0, 4000, 8) for _ in range(3)}
    pool.taken += (pool.numbers.pop(),)


@pytest.mark.parametrize(("clutter", "goes_back_to"), [(0, 96), (9000, 90)])
def test_back_has_the_same_future_and_a_large_world_has_fewer_snapshots(
    window, clutter, goes_back_to
):
    world = World(systems=[churn], resources=[Pool(set(), [[] for _ in range(clutter)])])
    ui = Driver(window, WorldView(world))
    play(ui, 100)
    first = world.resource(Pool).taken
    ui.view.inspector._scrub(-1)
    assert world.tick == goes_back_to
    ui.view.inspector._scrub(-2)
    play(ui, 100 - world.tick)
    assert world.resource(Pool).taken == first


def test_it_can_be_made_as_the_view_is_shown_and_leaves_the_view_alone(window):
    class Own(arcade.View):
        def on_show_view(self):
            self.world, before = guard()[0], {*vars(self), "world"}
            made.append(weakref.ref(Inspector(self, self.world)))
            assert set(vars(self)) == before

    made = []
    ui = Driver(window, Own())
    gc.collect()
    ui.press(key.F1)
    ui.send("on_draw")
    assert made[0]().is_open and arcade.get_pixel(1275, 715)[:3] != (0, 0, 0)
    window.show_view(arcade.View())
    ui.send("on_update", 0.1)
    assert not made[0]().is_open


def test_view_that_is_dropped_stops_taking_snapshots(window):
    world, _ = guard()
    view = weakref.ref(Driver(window, WorldView(world)).view)
    window.dispatch_event("on_update", 0.1)
    window.dispatch_events()
    window.hide_view()
    gc.collect()
    assert view() is None and not any(isinstance(it, Rewind) for it in world._engine.listeners)


@pytest.mark.parametrize(
    ("frozen", "given", "opens"), [(False, False, False), (True, None, False), (True, True, True)]
)
def test_shipped_game_has_it_off(window, monkeypatch, frozen, given, opens):
    monkeypatch.setattr(sys, "frozen", frozen, raising=False)
    world, _ = guard()
    ui = Driver(window, WorldView(world, inspector=given))
    ui.press(key.F1)
    assert ui.view.inspector.is_open == opens
    assert any(isinstance(each, Rewind) for each in world._engine.listeners) == opens


def test_what_cannot_be_clicked_is_listed(window):
    rooms = Machine("rooms", states=[State("hall"), State("cellar")])
    world = World(resources=[rooms, Senses()])
    world.spawn(Health(4))
    world.spawn(Position(1, 2), Health(8), Owner(world.resources, "cellar", keep=True))
    screens = World(resources=[Machine("screens", states=[State("title"), State("playing")])])
    ui = Driver(window, WorldView(world, screens=screens))
    ui.press(key.F1)
    for clicks, expected in [
        (["hall: Senses"], "○ cellar"),
        (["2 Health"], "Health points=4"),
        (["rooms.cellar of 1: 1", "3 Health, Position"], "Health points=8"),
        (["title:", "○ playing"], "● playing"),
    ]:
        for text in clicks:
            ui.click_text(text)
        assert expected in ui.text
        ui.click_text("< all")
    assert screens.states(screens.resources) == ["playing"]


@pytest.mark.parametrize("kept", ["as a component", "in a component", "in a dict"])
def test_games_own_sprite_can_be_picked(window, kept):
    @dataclass
    class Look:
        sprite: arcade.Sprite

    sprite, world = arcade.SpriteSolidColor(300, 40, 640, 300), World()
    part = {"as a component": sprite, "in a component": Look(sprite), "in a dict": Health()}[kept]
    e, view = world.spawn(part), arcade.View()
    view.inspector = Inspector(view, world, sprites={e: sprite} if kept == "in a dict" else None)
    ui = Driver(window, view)
    ui.press(key.F1)
    ui.click(780, 300)
    assert view.inspector.selected == e


@pytest.mark.parametrize("size", [(640, 480), (768, 480), (800, 600), (1024, 576), (1280, 720)])
def test_panels_cover_neither_the_selection_nor_each_other(window, monkeypatch, size):
    monkeypatch.setattr(type(window), "get_size", lambda _: size)
    monkeypatch.setattr(type(window), "width", size[0])
    monkeypatch.setattr(type(window), "height", size[1])
    world, e = guard()
    inspector = Inspector(arcade.View(), world)
    inspector.open(e)
    for across, up in product([0.02, 0.3, 0.5, 0.7, 0.98], [0.02, 0.3, 0.5, 0.8, 0.98]):
        world.add(e, at := Position(across * size[0], up * size[1]))
        inspector.draw()
        panels = [panel.rect for panel in inspector._panels]
        rects = [*panels, *inspector._toolbar.buttons.values(), arcade.XYWH(at.x, at.y, 70, 70)]
        assert not any(a.overlaps(b) for a, b in combinations(rects, 2))
        assert all(it.height > 80 and it.bottom >= 0 and it.right <= size[0] for it in panels)


def test_bodies_areas_cones_and_paths_are_drawn(window):
    world = World(
        systems=[*behaviours.systems, *physics.systems], resources=[Grid(["." * 40] * 20)]
    )
    parts = Body(40, 40), Area(20, 20, offset=(0, -60)), Sight(90, Health, 60), Target()
    world.spawn(scene.Position(500, 200), *parts, scene.Heading(), MoveTo((500, 500), 0.001))
    world.step()
    ui = Driver(window, WorldView(world))
    points = (480, 200), (560, 210), (500, 400), (515, 270)
    ui.view.on_draw()
    assert {arcade.get_pixel(*point) for point in points} == {(0, 0, 0)}
    ui.press(key.F1)
    body, area, path, cone = (arcade.get_pixel(*point) for point in points)
    assert (body, area, path) == (outlines.BODY, outlines.AREA, outlines.PATH) and cone[0] > 30


def test_replay_is_watched_to_its_error_and_again_after_going_back(window, tmp_path, monkeypatch):
    def count(keys: scene.Input, health: Health):
        health.points += "up" in keys.held
        assert health.points < 20, "too healthy"

    def build():
        return World(systems=[count], resources=[scene.Input(), Health(0)])

    with Recorder(world := build(), tmp_path / "run"), pytest.raises(AssertionError):
        for tick in range(99):
            scene.feed(["up"] * (tick % 2), world)
            world.step()
    ui = Driver(window, WorldView(build(), replay=tmp_path / "run"))
    for _ in range(2):
        play(ui, 50)
        ui.send("on_draw")
        assert ui.view.world.tick == 39 and "AssertionError: too healthy" in ui.text
        for name in ("Back", "Back", "Pause"):
            ui.click_button(name)
        assert ui.view.world.tick == 30


def test_number_that_the_game_cannot_use_does_not_end_it(window):
    world = World(systems=physics.systems)
    e = world.spawn(scene.Position(640, 300), Body(9, 9), Tint())
    ui = Driver(window, WorldView(world))
    ui.view.inspector.open(e)
    ui.send("on_draw")
    for field, number, said in [
        ("alpha=255", "300", "0 to 255"),
        ("width=9", "0", "Body.width is 0"),
    ]:
        ui.click_text(field)
        ui.type(number)
        ui.send("on_update", 0.1)
        assert said in " ".join(ui.text.split())
    assert ui.view.clock.paused and world.get(e, Tint) == Tint()


def test_click_on_a_childs_sprite_picks_its_owner(window):
    class Odd:
        def __getattr__(self, name):
            raise AttributeError(name) if name.startswith("_") else KeyError(name)

    world = World()
    e = world.spawn(scene.Position(500, 200))
    world.spawn(Owner(e), scene.Sprite("gem", offset=(200, 0)))
    world.spawn(Odd())
    ui = Driver(window, WorldView(world, art=ART))
    ui.press(key.F1)
    ui.click(700, 200)
    assert ui.view.inspector.selected == e
