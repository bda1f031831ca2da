import json
import shutil
from dataclasses import dataclass
from pathlib import Path

import arcade
import pyglet
import pytest
from arcade import key

from mien import Machine, MienError, Recorder, Replay, State, World, dumps, loads, read_note, save
from mien.arcade import Theme, WorldView
from mien.scene import Bar, Button, Input, Menu, Options, SaveSlots, Text, pressed

LEFT, RIGHT = arcade.MOUSE_BUTTON_LEFT, arcade.MOUSE_BUTTON_RIGHT
CONTROLS = {"jump": ["enter", "pad a"], "duck": "down", "fire": ["mouse left", "mouse right"]}


@dataclass
class Purse:
    gold: int = 7
    is_rich: bool = False


class Pad(pyglet.event.EventDispatcher):
    name, event_types = "simulated", ("on_button_press", "on_button_release", "on_dpad_motion")

    def open(self):
        pass


class Game:
    """A view of a world that has these resources, and a player to work it."""

    def __init__(self, window, *resources, controls=CONTROLS, **options):
        self.window, self.heard = window, []

        def listen(keys: Input):
            self.heard += sorted(keys.pressed)

        self.world = World(systems=[listen], resources=[*resources, Purse(), Input()])
        self.view = WorldView(self.world, controls=controls, **options)
        window.show_view(self.view)
        self.view.on_draw()

    @property
    def pane(self):
        return self.view._menus._refresh()[-1]

    def send(self, event, *details):
        self.window.dispatch_event(f"on_{event}", *details)
        self.window.dispatch_events()
        self.view.on_update(1 / 60)

    def type(self, *symbols):
        for symbol in symbols:
            self.send("key_press", symbol, 0)
            self.send("key_release", symbol, 0)

    def place(self, label):
        pane = self.pane
        return next(box.center for n, box in pane.boxes.items() if label in pane.page.rows[n].label)

    def click(self, label, button=LEFT):
        place = self.place(label)
        self.send("mouse_press", *place, button, 0)
        self.send("mouse_release", *place, button, 0)

    def color(self, label, inset=8):
        self.view.on_draw()
        return arcade.get_pixel(self.pane.boxes[0].left + inset, self.place(label).y)[:3]


def menu(*names, **options):
    return Menu(*(Button(it, it, enabled=it != "off") for it in names), **options)


def test_keys_skip_a_disabled_button_and_wrap_and_the_game_gets_none(window):
    game = Game(window, menu("off", "a", "off", "b", back="close"))
    game.type(key.ENTER, key.DOWN, key.ENTER, key.DOWN, key.ENTER, key.ESCAPE)
    game.click("off")
    assert game.heard == ["a", "b", "a", "close"]


def test_focus_hover_and_press_each_show_in_the_themes_colours(window):
    theme = Theme(button=(1, 2, 3), hover=(0, 90, 0), accent=(200, 0, 0))
    game = Game(window, menu("a", "b"), theme=theme)
    assert (game.color("a", inset=0), game.color("b", inset=0)) == (theme.accent, theme.button)
    game.send("mouse_motion", *game.place("b"), 0, 0)
    assert game.color("b") == theme.hover
    game.send("mouse_press", *game.place("b"), LEFT, 0)
    assert game.color("b") == theme.accent
    game.send("mouse_release", *game.place("a"), LEFT, 0)
    assert game.color("b") == theme.button and game.heard == []


def test_game_gets_only_the_clicks_that_miss_the_menu(window):
    game = Game(window, menu("a"))
    game.click("a", RIGHT)
    game.click("a")
    game.send("mouse_press", 5, 5, RIGHT, 0)
    game.send("mouse_release", *game.place("a"), RIGHT, 0)
    assert game.heard == ["a", "fire"] and not game.world.resource(Input).held


def test_release_that_went_to_another_view_leaves_no_button_stuck(window):
    game = Game(window, menu("a"))
    game.send("mouse_press", *game.place("a"), LEFT, 0)
    window.show_view(arcade.View())
    game.send("mouse_release", 5, 5, LEFT, 0)
    window.show_view(game.view)
    game.send("mouse_press", 5, 5, LEFT, 0)
    game.send("mouse_release", 5, 5, LEFT, 0)
    assert game.heard == ["fire"] and not game.world.resource(Input).held


def test_gamepad_works_it_and_a_held_direction_repeats(window):
    game, pad = Game(window, menu(*"abc", back="close")), Pad()
    game.view.controls.gamepads.on_connect(pad)
    pad.dispatch_event("on_dpad_motion", pad, (0, -1))
    for _ in range(26):
        game.view.on_update(1 / 60)
    pad.dispatch_event("on_dpad_motion", pad, (0, 0))
    for button in "ab":
        for event in "on_button_press", "on_button_release":
            pad.dispatch_event(event, pad, button)
            game.view.on_update(1 / 60)
    game.view.controls.gamepads.on_disconnect(pad)
    assert game.heard == ["c", "close"]


def test_long_list_scrolls_and_never_presses_what_is_out_of_sight(window, resize):
    game = Game(window, menu(*map(str, range(50)), title="Levels"))
    game.type(*[key.DOWN] * 9)
    resize(320, 240)
    assert 9 in game.pane.boxes and game.pane.box.top <= 240
    for _ in range(60):
        game.send("mouse_scroll", 160, 120, 0, -1)
    assert 49 in game.pane.boxes
    game.type(key.ENTER)
    assert game.heard == [] and 9 in game.pane.boxes
    game.click("9")
    assert game.heard == ["9"]


@pytest.mark.parametrize("toolbar", [None, "top"])
def test_empty_menu_leaves_the_keys_until_it_has_a_button(window, toolbar):
    game = Game(window, Menu(toolbar=toolbar))
    game.type(key.ENTER, key.DOWN)
    game.world.resource(Menu).buttons.append(Button("a", "a"))
    game.click("a")
    assert game.heard == ["jump", "duck", "a"]


def test_toolbar_leaves_the_arrows_and_takes_enter_only_after_tab(window):
    game = Game(window, menu("a", "b", toolbar="bottom"))
    game.type(key.DOWN, key.ENTER, key.TAB, key.TAB, key.ENTER, key.ENTER)
    assert game.heard == ["duck", "jump", "b", "jump"]


def test_label_and_enabled_follow_a_component_also_after_a_load(window):
    game = Game(window, Menu(Button("Spend {gold}", "buy", enabled="is_rich"), shows=Purse))
    poor = dumps(game.world)
    game.world.add(game.world.resources, Purse(99, True))
    game.click("Spend 99")
    loads(game.world, poor)
    game.click("Spend 7")
    assert game.heard == ["buy"]


@pytest.mark.parametrize("controls", [CONTROLS, None])
def test_button_is_pressed_for_one_tick_and_is_in_a_replay(window, tmp_path, controls):
    game = Game(window, menu("a", "b"), controls=controls)
    with Recorder(game.world, tmp_path / "replay"):
        game.click("b")
        game.type(key.UP, key.ENTER)
    assert not game.world.resource(Input).held
    Replay(game.world, tmp_path / "replay").play()
    assert game.heard == ["b", "a", "b", "a"]


@pytest.mark.parametrize(
    ("make", "words"),
    [
        (lambda: Button("a", print), "name of an action, or an event"),
        (lambda: Button("a", "a", enabled=lambda: False), "Button.enabled"),
        (lambda: Button("a", "a", icon=3), "Button.icon"),
        (lambda: Menu([Button("a", "a")]), "one by one"),
        (lambda: Menu(toolbar="botom"), "bottom"),
        (lambda: Menu(back=True), "Menu.back"),
        (lambda: Menu(shows=Purse()), "Menu.shows"),
        (lambda: Menu(Button("{silver}", "a"), shows=Purse), "silver"),
        (lambda: Options(None), "Options.title"),
        (lambda: SaveSlots("Day 1"), "SaveSlots.saving"),
        (lambda: SaveSlots(count=0), "SaveSlots.count"),
        (lambda: Theme(accent="red"), "Theme.accent"),
        (lambda: WorldView(World(), theme={}), "Theme"),
        (lambda: WorldView(World(resources=[Options()])).on_draw(), "folder="),
    ],
)
def test_mistake_is_named(window, make, words):
    with pytest.raises(MienError, match=words):
        make()


@pytest.fixture
def screen(window, monkeypatch):
    """The window seems to have a screen to fill."""
    monkeypatch.setattr(window, "headless", False)
    monkeypatch.setattr(window, "_fullscreen", False)
    monkeypatch.setattr(window, "set_fullscreen", lambda it: setattr(window, "_fullscreen", it))


def test_settings_of_an_earlier_release_open(window, screen, tmp_path, caplog):
    """Its Options menu wrote these files. Add to them, and never change one."""
    folder = shutil.copytree(Path(__file__).with_name("fixtures"), tmp_path / "game")
    game = Game(window, Options(), folder=folder)
    sounds, keys = game.view.sounds, game.view.controls.bindings
    assert (sounds.music_volume, sounds.effects_volume, window.fullscreen) == (0.8, 0.3, True)
    assert keys == {"jump": ("pad a", "space"), "duck": ("lshift",), "fire": ("x",)}
    assert game.pane.page.notice == "" and str(folder) not in caplog.text


def test_options_are_kept_for_the_next_run(window, screen, tmp_path):
    game = Game(window, Options(), folder=tmp_path)
    game.type(key.LEFT, key.LEFT)
    game.click("Full screen")
    game.click("Jump")
    game.type(key.DOWN)
    assert game.heard == [] and game.pane.page.notice == "Down is also for Duck."
    window.set_fullscreen(False)
    game = Game(window, Options(), folder=tmp_path)
    assert (game.view.sounds.music_volume, window.fullscreen) == (0.8, True)
    assert game.view.controls.bindings["jump"] == ("pad a", "down")
    game.click("Reset")
    assert Game(window, folder=tmp_path).view.controls.bindings["jump"] == ("enter", "pad a")


def test_slider_follows_a_drag_out_of_the_menu_and_its_words_do_nothing(window, tmp_path):
    game = Game(window, Options(), folder=tmp_path)
    bar, sounds = game.pane.slider_of(0), game.view.sounds
    game.send("mouse_press", *bar.center, LEFT, 0)
    assert sounds.music_volume == 0.5
    game.send("mouse_drag", 0, 0, -9, -9, LEFT, 0)
    game.send("mouse_release", 0, 0, LEFT, 0)
    game.send("mouse_press", bar.right + 40, bar.y, LEFT, 0)
    assert json.loads((tmp_path / "settings.json").read_text()) == {"music": 0}


@pytest.mark.parametrize("name", ["settings", "keys1"])
@pytest.mark.parametrize("data", [b"", b'{"music": 0.', b"\xff\x00\x01", b"[]", b'{"music": 7.5}'])
def test_damaged_settings_are_reported_and_set_aside(window, tmp_path, name, data):
    (tmp_path / f"{name}.json").write_bytes(data)
    game = Game(window, Options(), folder=tmp_path)
    assert f"{name}.json cannot be read" in game.pane.page.notice
    game.type(key.LEFT, key.LEFT)
    game.click("Reset")
    assert [it.read_bytes() for it in tmp_path.glob("*damaged*")] == [data]
    assert Game(window, Options(), folder=tmp_path).pane.page.notice == ""


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_read_only_settings_from_notepad_are_used_and_left_alone(window, tmp_path, encoding):
    (path := tmp_path / "settings.json").write_text('{"music": 0.5}\n', encoding)
    path.chmod(0o444)
    game = Game(window, Options(), folder=tmp_path)
    game.type(key.LEFT)
    assert game.view.sounds.music_volume == 0.4 and "read-only" in game.pane.page.notice
    assert path.read_text(encoding) == '{"music": 0.5}\n'


def use(game):
    game.window.show_view(game.view)
    return game


def test_two_copies_keep_each_others_settings(window, tmp_path):
    first, second = (Game(window, Options(), folder=tmp_path) for _ in range(2))
    use(first).type(key.LEFT)
    use(second).type(key.DOWN, key.LEFT, key.UP, key.LEFT, key.LEFT)
    use(first).type(key.DOWN, key.LEFT, key.LEFT, key.LEFT)
    assert json.loads((tmp_path / "settings.json").read_text()) == {"music": 0.8, "effects": 0.7}


def test_two_copies_keep_each_others_keys(window, tmp_path):
    first, second = (Game(window, Options(), folder=tmp_path) for _ in range(2))
    for game, label, symbol in (first, "Duck", key.S), (second, "Fire", key.X):
        use(game).click(label)
        game.type(symbol)
    keys = Game(window, folder=tmp_path).view.controls.bindings
    assert keys == {"jump": ("enter", "pad a"), "duck": ("s",), "fire": ("x",)}


@pytest.mark.parametrize(
    ("name", "wrong", "value", "right"),
    [
        ("settings.json", "Music", 0.2, "music"),
        ("settings.json", "fullscreen", True, "full_screen"),
        ("keys1.json", "jmup", ["x"], "jump"),
    ],
)
def test_a_misspelt_setting_is_reported_and_kept(
    window, tmp_path, caplog, name, wrong, value, right
):
    (tmp_path / name).write_text(json.dumps({wrong: value}))
    game = Game(window, Options(), folder=tmp_path)
    words = f"{name} has {wrong!r}, which the game does not have. Did you mean {right!r}?"
    assert game.pane.page.notice == words and words in caplog.text
    game.type(key.LEFT)
    game.click("Reset")
    found = json.loads((tmp_path / name).read_text())
    assert found.pop(wrong) == value and found


def test_settings_that_are_damaged_while_the_game_runs_are_set_aside(window, tmp_path):
    game = Game(window, Options(), folder=tmp_path)
    (tmp_path / "settings.json").write_text('{"effects": 0.5,}')
    game.type(key.LEFT)
    assert (tmp_path / "settings.damaged1.json").read_text() == '{"effects": 0.5,}'


def test_settings_that_are_mended_while_the_game_runs_are_kept(window, tmp_path):
    (path := tmp_path / "settings.json").write_text('{"effects": 0.5,}')
    game = Game(window, Options(), folder=tmp_path)
    path.write_text('{"effects": 0.5}')
    game.type(key.LEFT)
    assert json.loads(path.read_text()) == {"effects": 0.5, "music": 0.9}


def test_change_that_could_not_be_written_goes_with_the_next(window, tmp_path):
    (path := tmp_path / "settings.json").write_text("{}")
    path.chmod(0o444)
    game = Game(window, Options(), folder=tmp_path)
    game.type(key.LEFT)
    path.chmod(0o644)
    game.type(key.DOWN, key.LEFT)
    assert json.loads(path.read_text()) == {"music": 0.9, "effects": 0.9}


def slots(window, folder, is_saving):
    saving = State("saving", SaveSlots(True, "{gold} gold", Purse))
    loading = State("loading", SaveSlots())
    states = [saving, loading] if is_saving else [loading, saving]
    flips = [a.to(b).when(pressed("back")) for a, b in (states, states[::-1])]
    screens = World(resources=[Machine("slots", states=states, transitions=flips), Input()])
    return Game(window, screens=screens, folder=folder)


def test_slot_is_saved_overwritten_only_if_agreed_and_loaded(window, tmp_path):
    game = slots(window, tmp_path, is_saving=False)
    assert [row.label for row in game.pane.page.rows if row.press] == ["Back"]
    game.type(key.ESCAPE, key.DOWN, key.ENTER)
    game.world.resource(Purse).gold = 8
    game.type(key.ENTER, key.ENTER)
    assert read_note(tmp_path / "slot2.json") == "7 gold"
    game.type(key.ENTER, key.DOWN, key.ENTER, key.ESCAPE)
    game.world.resource(Purse).gold = 9
    game.click("2.  8 gold")
    assert game.world.resource(Purse).gold == 8
    assert game.view.screens.resource(Input).pressed == {"loaded"}


def test_a_slot_that_another_copy_has_just_filled_is_not_overwritten_unasked(window, tmp_path):
    game = slots(window, tmp_path, is_saving=True)
    save(World(), tmp_path / "slot1.json", "ten hours")
    game.type(key.ENTER)
    assert read_note(tmp_path / "slot1.json") == "ten hours"
    assert game.pane.page.title == "Overwrite this save?" and "ten hours" in game.pane.page.notice


def test_slot_that_changes_during_the_question_is_asked_about_again(window, tmp_path):
    save(World(), path := tmp_path / "slot1.json", "one hour")
    game = slots(window, tmp_path, is_saving=True)
    game.type(key.ENTER)
    save(World(), path, "ten hour")
    game.type(key.DOWN, key.ENTER)
    assert read_note(path) == "ten hour" and "ten hour" in game.pane.page.notice
    assert game.pane.page.rows[game.pane.focus].label == "Keep it"
    game.type(key.DOWN, key.ENTER)
    assert read_note(path) == "7 gold"


def test_slot_that_is_damaged_or_another_games_says_why(window, tmp_path):
    @dataclass
    class Spaceship:
        fuel: int = 1

    (tmp_path / "slot1.json").write_text('{"mien"')
    save(World(resources=[Spaceship()]), tmp_path / "slot2.json")
    game = slots(window, tmp_path, is_saving=False)
    game.click("1.  Cannot be read")
    assert game.pane.page.notice.startswith("slot1.json")
    game.click("2.")
    assert "Spaceship" in game.pane.page.notice and game.world.resource(Purse).gold == 7
    assert not game.view.screens.resource(Input).pressed


def test_slot_that_cannot_be_written_says_why(window, tmp_path):
    (tmp_path / "file").touch()
    game = slots(window, tmp_path / "file" / "saves", is_saving=True)
    game.click("1.  Empty")
    assert "Cannot save" in game.pane.page.notice
    assert not game.view.screens.resource(Input).pressed


def test_double_click_on_a_slot_does_not_overwrite_it(window, tmp_path):
    for number in 1, 2, 3:
        save(World(), tmp_path / f"slot{number}.json", "old")
    for number in 1, 2, 3:
        game = slots(window, tmp_path, is_saving=True)
        place = game.place(f"{number}.")
        for event in ("mouse_press", "mouse_release") * 2:
            game.send(event, *place, LEFT, 0)
        assert game.pane.page.title == "Overwrite this save?"
    game.click("Overwrite it")
    assert [read_note(tmp_path / f"slot{n}.json") for n in (1, 2, 3)] == ["old", "old", "7 gold"]


def test_menu_in_screens_shows_the_levels_resources(window):
    shop = Menu(Button("Buy", "buy", enabled="is_rich"), title="{gold} gold", shows=Purse)
    game = Game(window, screens=World(resources=[shop, Input()]))
    assert (game.pane.page.title, game.pane.page.rows[0].press) == ("7 gold", None)
    game.world.add(game.world.resources, Purse(90, is_rich=True))
    assert game.pane.page.title == "90 gold" and game.pane.page.rows[0].press


def test_screens_own_resource_comes_before_the_levels(window):
    screens = World(resources=[Menu(title="{gold} gold", shows=Purse), Purse(1), Input()])
    assert Game(window, screens=screens).pane.page.title == "1 gold"


def test_text_and_bar_in_screens_show_the_levels_resources(window):
    def picture(*labels):
        Game(window, screens=World(resources=[*labels, Input()]))
        return arcade.get_image().tobytes()

    shown = picture(Text("{gold}", shows=Purse), Bar("gold", 10, shows=Purse, window="top"))
    assert shown == picture(Text("7"), Bar(7, 10, window="top")) != picture()


def test_menu_that_shows_what_neither_world_has_says_so(window):
    with pytest.raises(MienError, match="Menu needs a component, Pad"):
        Game(window, screens=World(resources=[Menu(title="Hi", shows=Pad), Input()]))


@pytest.mark.parametrize("controls", [None, CONTROLS])
def test_players_who_have_no_keys_take_turns_with_one_toolbar(window, controls):
    mine, theirs = State("mine", menu("move", toolbar="bottom")), State("theirs")
    turns = Machine("turns", states=[mine, theirs])
    world, heard = World(machines=[turns]), []
    players = [world.spawn(Input(player=n), turns.using(start=theirs)) for n in (1, 2)]
    game = Game(window)
    window.show_view(view := WorldView(world, controls=controls))
    game.view = view
    for entity in players * 2:
        world.change_state(entity, mine)
        game.click("move")
        heard += [keys.player for e, keys in world.query(Input) if e in players and keys.pressed]
        world.change_state(entity, theirs)
    assert heard == [1, 2, 1, 2]
