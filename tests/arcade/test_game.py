"""`Game`: the screens round a level, and its profile."""

import runpy
from dataclasses import dataclass, field

import arcade
import msgspec
import pyglet
import pytest

import mien.arcade.screens
from mien import (
    Machine,
    MienError,
    Pause,
    Query,
    Recorder,
    Replay,
    Rewind,
    State,
    World,
    difference,
)
from mien.arcade import Game, WorldView
from mien.files import Reloader, load_machine
from mien.scene import (
    GameOver,
    Input,
    Lobby,
    Menu,
    Playing,
    Position,
    SaveSlots,
    Say,
    Sound,
    Text,
    choose,
)
from players import Player

THEME, DING = ":resources:music/funkyrobot.mp3", ":resources:sounds/hit3.wav"


def walk(rows: Query[Position, Input], world: World):
    for entity, at, keys in rows:
        at.x += "right" in keys.held
        if at.x == 20:
            world.add(entity, GameOver("You won!"))


def build(seed=0):
    world = World(systems=[walk], seed=seed)
    world.spawn(Position(0, world.random.random()), Input())
    return world


@pytest.fixture
def play(window, tmp_path):
    def show(build=build, **options):
        options = {"controls": {"right": "d"}, "folder": tmp_path} | options
        return Player(window, Game(build, "Walk", **options))

    return show


def place(player):
    return player.view.world.query(Position)[0][1].xy


def test_each_screen_has_its_buttons(play):
    player = play()
    assert player.sees() == ["Walk", "Play", "Load", "Options", "Quit"]
    player.tap("enter", "escape")
    assert player.sees() == ["Paused", "Resume", "Save", "Load", "Options", "Title"]
    player.tap("enter")
    player.hold("d", 30)
    assert player.sees() == ["You won!", "Play again", "Load", "Title"]
    assert play(players=2).sees() == ["Walk", "Play", "Load", "Online", "Options", "Quit"]


def test_level_moves_only_while_it_is_played(play):
    (player := play()).hold("d", 5)
    assert player.view.world.steps == 0
    player.tap("enter")
    player.hold("d", 5)
    player.tap("escape")
    player.hold("d", 5)
    assert place(player)[0] == 5
    player.tap("escape")
    player.hold("d", 50)
    assert place(player)[0] == 20


def test_start_pauses_and_resumes_with_no_binding(play):
    (player := play()).tap("enter")
    player.pad("start")
    assert player.sees()[0] == "Paused"
    player.pad("start")
    assert player.sees() == []


def test_escape_is_left_to_a_game_that_binds_it(play):
    (player := play(controls={"right": "escape"})).tap("enter", "escape")
    assert player.sees() == [] and place(player)[0] > 0


def test_each_new_game_has_a_new_seed(play):
    player, starts = play(), set()
    for _ in range(3):
        player.tap("enter")
        starts.add(place(player))
        player.hold("d", 30)
    assert len(starts) == 3 and {x for x, _ in starts} == {0}


def test_going_back_to_the_title_asks_first_only_if_play_would_be_lost(play):
    (player := play()).tap("enter", "escape")
    player.pick("Title")
    assert player.sees() == ["Leave, and lose this game?", "Stay", "Leave"]
    player.tap("enter")
    player.pick("Save")
    player.tap("enter", "escape")
    player.pick("Title")
    assert player.sees()[0] == "Walk"
    player.tap("enter", "escape")
    player.pick("Title"), player.pick("Leave")
    assert player.sees()[0] == "Walk"


def test_saved_game_is_loaded_from_the_title_of_another_run(play):
    (player := play(slots=SaveSlots(count=1, note="A walk"))).tap("enter")
    player.hold("d", 7)
    player.tap("escape")
    player.pick("Save")
    player.tap("enter")
    (other := play()).pick("Load")
    assert "A walk" in other.sees()[1]
    other.tap("enter")
    assert other.sees() == [] and place(other) == place(player)


def test_options_lead_back_to_the_screen_that_led_there(play):
    (player := play()).pick("Options")
    player.tap("escape")
    assert player.sees()[0] == "Walk"
    player.pick("Play")
    player.hold("d", 30)
    player.pick("Load")
    player.tap("escape")
    assert player.sees()[0] == "You won!"


def test_quit_ends_the_run(play, monkeypatch):
    exits = []
    monkeypatch.setattr(arcade, "exit", lambda: exits.append(1))
    play().pick("Quit")
    assert exits == [1]


def test_level_is_neither_heard_nor_asked_at_the_title_and_then_starts_with_its_sound(
    play, monkeypatch
):
    def talking(seed):
        return World(resources=[Sound(DING), Pause(), Say("Hello")])

    started = []
    monkeypatch.setattr(pyglet.media.Player, "play", lambda it: started.append(it))
    player = play(talking)
    assert (len(started), len(player.view._panes.drawn)) == (0, 1)
    player.tap("enter")
    assert len(started) == 1 and player.view._panes.drawn[0].page.speech.words == "Hello"


def test_cover_lasts_through_the_titles_own_menus(play):
    player = play(cover=[Sound(THEME, loop=True, volume=0)])
    player.pick("Options")
    assert player.view.screens.query(Sound)
    player.tap("escape")
    player.pick("Play")
    assert not player.view.screens.query(Sound)


def test_ending_is_live_only_at_the_end(play):
    (player := play(ending=[Sound(DING)])).tap("enter", "escape")
    assert not player.view.screens.query(Sound)
    player.tap("escape")
    player.hold("d", 30)
    assert player.view.screens.query(Sound)


def test_rewind_is_made_for_the_level(play):
    (player := play(rewind=Rewind)).tap("enter")
    player.hold("d", 15)
    assert player.view.rewind.back(2) and place(player)[0] < 15


def test_title_shows_a_fresh_level_after_a_game(play):
    (player := play()).tap("enter")
    player.hold("d", 10)
    player.view.screens.change_state(player.view.screens.resources, "title")
    assert player.view.world.steps == 0 and not player.view.playthrough.is_under_way


def test_rewind_stops_at_the_start_of_this_game(play):
    (player := play(rewind=Rewind)).tap("enter")
    player.hold("d", 30)
    player.view.playthrough.play_again()
    start = player.view.world.snapshot().checksum
    player.hold("d", 15)
    assert player.view.rewind.back(99) and player.view.world.snapshot().checksum == start


def test_new_game_has_the_machine_that_was_reloaded(play, tmp_path):
    (path := tmp_path / "lamp.toml").write_text('name = "lamp"\n[states.off]\n')
    lamp = load_machine(path, [])
    player = play(
        lambda seed: World(resources=[lamp]), reloaders=[lambda level: Reloader(level, path, [])]
    )
    path.write_text('name = "lamp"\n[states.on]\n')
    player.wait(20)
    player.tap("enter")
    level = player.view.world
    assert level.states(level.resources) == ["on"] and level.steps > 0


def test_recording_goes_on_through_new_games(play, tmp_path):
    player = play()
    with Recorder(player.view.world, tmp_path / "r"):
        for _ in range(2):
            player.tap("enter")
            player.hold("d", 30)
    Replay(watcher := build(), tmp_path / "r").play()
    assert difference(watcher.snapshot(), player.view.world.snapshot()) is None


def test_copy_of_the_screens_file_can_be_changed(play, tmp_path):
    with open(mien.arcade.screens.__file__) as file:
        (copy := tmp_path / "my_screens.py").write_text(file.read().replace('"Play"', '"Begin"'))
    player = play(screens=runpy.run_path(str(copy))["make_screens"])
    choose(player.view.screens, "Begin")
    player.wait(5)
    assert player.view.world.steps > 0


def test_playing_steps_the_level_of_any_view(window):
    level, screens = World(), World(resources=[Playing()])
    player = Player(window, WorldView(level, screens=screens))
    screens.remove(screens.resources, Playing)
    steps = level.steps
    player.wait(5)
    assert level.steps == steps > 0
    with pytest.raises(MienError, match="Playing goes in the view's screens"):
        WorldView(World(resources=[Playing()]))


def test_machines_that_depend_on_the_seed_are_refused(play):
    def varied(seed):
        return World(resources=[Machine("m", states=[State("a", Menu(title=str(seed)))])])

    with pytest.raises(MienError, match=r"varied has made other machines.*using"):
        play(varied).tap("enter")


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ({"build": lambda: World()}, r"def build\(seed=0\)"),
        ({"build": World()}, "a function that builds"),
        ({"build": lambda seed: None}, "must return a new World"),
        ({"players": 5}, "from 1 to 4 players"),
        ({"cover": Text("Hi")}, "a list of components"),
        ({"ending": Text("Hi")}, "ending= takes a list"),
        ({"rewind": Rewind(World())}, r"rewind= takes `lambda level: Rewind\(level"),
        ({"screens": World()}, "a function that makes"),
        ({"profile": {"best": 0}}, "an object of the game's own"),
        ({"reloaders": lambda level: None}, "reloaders= takes a list of functions"),
        ({"ending": [Text("A"), Text("B")]}, r'ending= has Text twice.*child\("second", Text'),
        ({"slots": 5}, r"slots= takes a SaveSlots\(...\), not 5"),
        ({"lobby": True, "players": 2}, "lobby= takes a Lobby"),
        ({"lobby": Lobby()}, r"Write Game\(..., players=2\)"),
        ({"lobby": Lobby(players=4), "players": 2}, r"Write Game\(..., players=4\)"),
        ({"profile": msgspec.defstruct("Best", [], frozen=True)()}, "that can change"),
        ({"profile": Text}, "an object of the game's own"),
    ],
)
def test_mistake_is_named(play, arguments, words):
    with pytest.raises(MienError, match=words):
        play(**arguments)


@dataclass
class Scores:
    best: int = 0
    unlocked: list = field(default_factory=list)


def test_profile_is_written_as_soon_as_an_after_tick_function_has_changed_it(play, tmp_path):
    scores = Scores()

    def score(world: World):
        if world.tick == 9:
            world.after_tick(lambda: scores.unlocked.append("hat"))

    player = play(lambda seed: World(systems=[score]), profile=scores)
    player.tap("enter")
    assert not (tmp_path / "profile.json").exists()
    player.wait(10 - player.view.world.tick)
    play(profile=(again := Scores()), cover=[Text("{best}", shows=Scores)])
    assert again == Scores(0, ["hat"])


def test_profile_opens_after_its_class_gains_a_field_and_keeps_one_that_it_lacks(play):
    @dataclass
    class Newer:
        best: int
        name: str

    player = play(profile=(scores := Scores()))
    scores.best, scores.unlocked = 7, ["hat"]
    player.wait(20)
    player = play(profile=(newer := Newer(0, "Ann")))
    assert newer == Newer(7, "Ann")
    newer.best = 9
    player.wait(20)
    play(profile=(scores := Scores()))
    assert scores == Scores(9, ["hat"])


def test_two_copies_of_a_game_keep_each_others_fields(play):
    ones, others = Scores(), Scores()
    one, other = play(profile=ones), play(profile=others)
    ones.best, others.unlocked = 7, ["hat"]
    one.wait(20), other.wait(20)
    play(profile=(both := Scores()))
    assert both == Scores(7, ["hat"])


@pytest.mark.parametrize("damage", [b"", b"{", b"[1]", b"\xff" * 50])
def test_damaged_profile_is_kept(play, tmp_path, caplog, damage):
    (tmp_path / "profile.json").write_bytes(damage)
    player = play(profile=(scores := Scores()))
    assert "cannot be read" in player.view.playthrough.warning and "cannot be read" in caplog.text
    scores.best = 3
    player.wait(20)
    assert (tmp_path / "profile.damaged1.json").read_bytes() == damage
    play(profile=(again := Scores()))
    assert again.best == 3


def test_profile_that_cannot_be_written_is_tried_again_at_the_end(play, tmp_path, monkeypatch):
    (blocker := tmp_path / "folder").touch()
    player = play(profile=(scores := Scores()), folder=blocker)
    scores.best = 3
    player.wait(20)
    blocker.unlink()
    monkeypatch.setattr(arcade, "run", lambda view: None)
    player.view.run()
    play(profile=(again := Scores()), folder=blocker)
    assert again.best == 3
