import threading

import arcade
import pytest
from arcade import key

from mien import Recorder, Replay, Rewind, State, World, dumps, scene
from mien.arcade import Inspector, WorldView
from mien.arcade.panel import CHARACTER, LINE, MARGIN
from mien.files import Reloader, load_machine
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
        self.view.on_draw()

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


def test_closed_inspector_does_no_work(opened):
    ui, world, _ = opened
    ui.press(key.F1)
    core = world._core
    assert (core.observers, world._engine.costs) == ([], None)
    assert not any(isinstance(each, Rewind) for each in world._engine.listeners)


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
        reds.append(arcade.get_pixel(1240, 600)[0] > 100)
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
