import arcade
import pytest

from mien import Machine, Pause, State, World
from mien.arcade import Sounds, WorldView
from mien.scene import Input, Playing, Sound

ENGINE = Sound(":resources:sounds/coin1.wav", 0.8, loop=True, fade=0, music=False)
THEME = Sound(":resources:sounds/coin2.wav", 0.6, loop=True, fade=0)


def heard(players):
    return [round(player.volume, 2) if player.playing else 0 for player in players]


def level():
    world = World(resources=[THEME])
    world.spawn(ENGINE)
    return world


@pytest.fixture
def show(window):
    views = []

    def show(**options):
        views.append(WorldView(level(), **options))
        window.show_view(views[-1])
        return views[-1]

    yield show
    views[0].sounds.stop()


def frame(view, count=1):
    for _ in range(count):
        view.on_update(1 / 60)


def test_it_follows_the_volume_of_effects_even_if_music_has_the_same_file(players):
    world = World(resources=[Sound(ENGINE.file, 0.5, loop=True, fade=0)])
    world.spawn(ENGINE)
    sounds = Sounds(world)
    sounds.music_volume, sounds.effects_volume = 0.2, 0.5
    sounds.play()
    assert heard(players) == [0.1, 0.4]


def test_a_pause_silences_it_but_not_the_music_and_it_goes_on_afterwards(players):
    sounds, seen = Sounds(world := level()), []
    for act in world.step, lambda: world.add(world.resources, Pause()), world.step:
        act()
        sounds.play()
        seen.append(heard(players))
    world.remove(world.resources, Pause)
    sounds.play()
    assert [*seen, heard(players)] == [[0.6, 0.8], [0.6, 0], [0.6, 0], [0.6, 0.8]]


def test_a_pause_screen_silences_the_levels_but_not_its_own(show, players):
    hum = Sound(":resources:sounds/coin3.wav", 0.9, loop=True, fade=0, music=False)
    machine = Machine("screens", states=[State("playing", Playing()), State("paused", hum)])
    screens = World(resources=[machine, Input()])
    view = show(screens=screens)
    frame(view)
    assert heard(players) == [0.6, 0.8]
    screens.change_state(screens.resources, "paused")
    frame(view)
    assert heard(players) == [0.6, 0, 0.9]


def test_it_is_unbroken_in_slow_motion_and_silent_when_the_clock_stops(show, players):
    view = show()
    frame(view)
    view.clock.speed = 0.02
    for _ in range(60):
        frame(view)
        assert heard(players) == [0.6, 0.8]
    view.clock.paused = True
    frame(view)
    assert heard(players) == [0.6, 0]


@pytest.mark.parametrize("in_a_tick", [False, True])
def test_it_stops_when_another_view_is_shown_and_music_goes_on(window, show, players, in_a_tick):
    view = show()
    frame(view)
    if in_a_tick:
        view.on_tick = lambda: (view.world.step(), window.show_view(arcade.View()))
        frame(view)
    else:
        window.show_view(arcade.View())
    assert heard(players)[0] == 0.6 and not any(heard(players)[1:])
