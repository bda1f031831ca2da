import gc

import arcade
import pytest

from mien import Machine, MienError, State, World, asset, dumps, loads
from mien.arcade import Sounds, WorldView
from mien.scene import Sound
from parts import Back, Go, start

CALM = Sound(":resources:sounds/coin1.wav", 0.8, loop=True, fade=1)
TENSE = Sound(":resources:sounds/coin2.wav", loop=True, fade=1)


def heard(players):
    return [round(player.volume, 2) if player.playing else None for player in players]


def test_music_fades_goes_on_through_states_that_share_it_and_follows_a_load(players):
    a, b, c = State("a", CALM), State("b", Sound(CALM.file, 0.8, True, 1)), State("c", TENSE)
    world, e = start([a, b, c], [a.to(b).on(Go), b.to(c).on(Go), c.to(a).on(Back)])
    sounds, saved, seen = Sounds(world), dumps(world), []
    for act in (None, None, Go, Go, None, "load", None):
        if act:
            loads(world, saved) if act == "load" else world.send(e, act())
        sounds.play(0.5)
        seen.append(heard(players))
    assert seen == [
        *([0.4], [0.8], [0.8]),
        *([0.4, 0.5], [None, 1]),
        *([None, 0.5, 0.4], [None, None, 0.8]),
    ]
    players[-1].pause()
    assert players[-1].source.get_audio_data(2**22).length == 2**22  # far more than the file has


def test_volumes_for_music_and_effects(players):
    world = World(resources=[CALM])
    sounds = Sounds(world)
    sounds.music_volume, sounds.effects_volume = 0.5, 0.1
    world.spawn(Sound(TENSE.file))
    sounds.play(1)
    assert heard(players) == [0.1, 0.4]
    sounds.music_volume = 0
    sounds.play(0)
    assert heard(players) == [0.1, 0]
    sounds.stop()
    assert heard(players) == [0.1, None]


def test_next_view_takes_over_the_same_music_and_fades_out_any_other(window, players):
    views = [WorldView(World(resources=[music])) for music in (CALM, CALM, TENSE)]
    seen = []
    for view in views:
        window.show_view(view)
        view.on_update(1)
        seen.append(heard(players))
    assert seen == [[0.8], [0.8], [None, 1]]
    view.sounds.stop()


def test_music_outlasts_a_discarded_game_until_another_plays(players):
    Sounds(World(resources=[CALM])).play(1)
    gc.collect()
    assert heard(players) == [0.8]
    Sounds(World()).play(1)
    assert heard(players) == [None]


def test_sound_that_one_view_has_played_is_not_played_by_another(players):
    world = World()
    shown, hidden = Sounds(world), Sounds(world)
    world.spawn(Sound(CALM.file))
    shown.play()
    hidden.play()
    assert len(players) == 1


@pytest.mark.parametrize("loop", [False, True])
def test_missing_sound_is_named(loop):
    with pytest.raises(MienError, match=r"Cannot load the sound 'theme\.wav'"):
        Sounds(World(resources=[Sound("theme.wav", loop=loop)])).play()


@pytest.mark.parametrize("declared", [False, True])
def test_sound_that_plays_once_does_not_cut_off_the_music_that_it_covers(players, declared):
    room = Machine("room", states=[State("hall", CALM)])
    speech = Machine("speech", states=[State("line", Sound(TENSE.file))])
    world = World(machines=[speech], resources=[room if declared else CALM])
    sounds = Sounds(world)
    sounds.play(1)
    world.attach(world.resources, speech)
    sounds.play(1)
    assert heard(players) == [0.8, 1]


def test_file_that_is_an_asset_is_saved_by_name(players):
    path = asset("a tune", arcade.resources.resolve(CALM.file))
    world = World(resources=[Sound(path, loop=True)])
    loads(world, saved := dumps(world))
    Sounds(world).play(1)
    assert heard(players) == [1] and b"coin1" not in saved


def test_resumed_state_does_not_sound_again(players):
    swing, frozen = State("swing", Sound(CALM.file)), State("frozen")
    world, e = start([frozen, swing], [frozen.to(swing.resume()).on(Back)])
    sounds, counts = Sounds(world), []
    for state in swing.resume(), frozen, swing.resume(), frozen, swing:
        world.change_state(e, state)
        sounds.play()
        counts.append(len(players))
    assert counts == [1, 1, 1, 1, 2]
