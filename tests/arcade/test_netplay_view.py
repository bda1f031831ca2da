"""A view in a match. A rollback is neither heard nor seen, beyond the correction itself."""

import pyglet
import pytest
from arcade import key

from links import Network
from mien import Machine, Query, State, World
from mien.arcade import WorldView
from mien.net import Left, Session
from mien.scene import Camera, Emitter, Focus, Input, Position, Sound, Sprite, pressed

STAR = ":resources:images/items/star.png"
quiet = State("quiet")
loud = State("loud", Sound(":resources:sounds/hit3.wav"), Emitter(5, seconds=9))
bell = Machine(
    "bell",
    states=[quiet, loud],
    transitions=[quiet.to(loud).when(pressed("ring")), loud.to(quiet).after(0.05)],
)


def drift(rows: Query[Position]):
    for _, at in rows:
        at.x += 10


def build():
    world = World(machines=[bell], systems=[drift], resources=[Camera(ease=1)])
    for player in 1, 2:
        world.spawn(Position(), Sprite(STAR), Focus(), Input(player=player), bell)
    return world


class Match:
    def __init__(self, window, screens=None, **controls):
        self.network, world = Network(delay=6), build()
        self.own, self.other = (
            Session(it, self.network.link(n), n, 2) for n, it in enumerate([world, build()], 1)
        )
        options = {"screens": screens and screens(world), "controls": controls, "session": self.own}
        window.show_view(view := WorldView(world, **options))
        self.view = view

    def play(self, frames, *others):
        """The other player wiggles a stick, so that every frame has a rollback."""
        for _ in range(frames):
            self.network.tick()
            self.other.step({"tilt": self.network.now % 9 / 20} | dict.fromkeys(others, 1))
            self.view.on_update(1 / 60)
            self.view.on_draw()


@pytest.mark.parametrize("who", ["own", "other"])
def test_sound_and_burst_come_once(window, monkeypatch, who):
    played = []
    monkeypatch.setattr(pyglet.media.Player, "play", lambda player: played.append(player))
    (match := Match(window, ring="space")).play(20)
    if who == "own":
        window.dispatch_event("on_key_press", key.SPACE, 0)
        window.dispatch_events()
    match.play(30, *["ring"] * (who == "other"))
    assert match.own.rollbacks > 20
    assert (len(played), len(match.view.sprites._particles)) == (1, 5)


def test_sprites_glide_and_the_camera_eases_through_rollbacks(window):
    (match := Match(window)).play(30)
    view, rollbacks = match.view, match.own.rollbacks
    match.network.tick()
    view.on_update(1.5 / 60)
    view.on_draw()
    x = view.world.get(2, Position).x
    assert match.own.rollbacks > rollbacks
    assert (
        view.sprites.sprite(2).center_x == pytest.approx(x - 5) and view.camera.position.x < x - 50
    )


def test_pause_does_not_stop_the_match_and_the_screens_are_told_who_left(window):
    def screens(level):
        def play(world: World):
            if world.is_in(world.resources, "playing"):
                level.step()

        playing, paused, over = State("playing"), State("paused"), State("over")
        moves = [playing.to(paused).after(0.3), paused.to(over).on(Left)]
        return World(
            systems=[play],
            resources=[Machine("screens", states=[playing, paused, over], transitions=moves)],
        )

    (match := Match(window, screens)).play(60)
    assert 50 <= match.view.world.tick <= 54
    match.other.close()
    match.play(8)
    assert match.view.screens.states(match.view.screens.resources) == ["over"]
    assert match.view._notice.text == "The match is over. Player 2 has left."


@pytest.mark.parametrize(("control", "is_sent"), [("space", False), ("mouse left", True)])
def test_pointer_is_sent_only_if_the_mouse_is_bound(window, control, is_sent):
    match = Match(window, ring=control)
    window.dispatch_event("on_mouse_motion", 99, 99, 0, 0)
    window.dispatch_events()
    match.play(30)
    assert (match.other.world.get(2, Input).pointer != (0, 0)) == is_sent
