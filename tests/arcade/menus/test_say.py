from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import pytest
from arcade import key

from links import Network
from mien import Machine, Pause, State, World, sequence, step
from mien.arcade import Theme
from mien.net import Session
from mien.scene import Button, Input, Next, Say, pressed

SPEECH = " ".join(f"word{n}" for n in range(70))
FACE = ":resources:images/items/gemRed.png"


@dataclass
class Purse:
    gold: int = 9


def talk(*says, more=()):
    states = [State(f"line{n}", Pause(), say) for n, say in enumerate(says)] + [State("over")]
    moves = [a.to(b).on(Next) for a, b in pairwise(states)]
    machine = Machine("talk", states=states, transitions=moves)
    return World(resources=[machine, Purse(), Input(), *more])


def line(world):
    return world.states(world.resources)[0]


def shown(player):
    reading = player.pane._reading
    return player.pane.page.speech.words[reading.start : reading.shown_to]


@pytest.mark.parametrize(
    "press",
    [
        lambda it: it.tap("enter"),
        lambda it: it.tap("space"),
        lambda it: it.pad("a"),
        lambda it: it.click(300, 300),
    ],
)
def test_first_press_shows_every_letter_and_the_second_goes_on(player, press):
    player.show(world := talk(Say("Halt! Who goes there?")))
    press(player)
    assert (shown(player), line(world)) == ("Halt! Who goes there?", "line0")
    press(player)
    assert line(world) == "over"


def test_letters_appear_in_their_final_places_while_the_world_is_paused(player):
    def ink():
        return (np.asarray(player.picture())[..., :3] == (0, 255, 0)).all(axis=2)

    player.show(talk(Say(SPEECH, speaker="Mara", portrait=FACE)), theme=Theme(text=(0, 255, 0)))
    player.wait(30)
    some = ink()
    player.tap("enter")
    assert 0 < some.sum() < ink().sum() and ink()[some].all()


@pytest.mark.parametrize("size", [(640, 360), (200, 150)])
def test_pages_have_the_whole_speech_and_the_answers_come_last(player, resize, size):
    resize(*size)
    player.show(world := talk(Say(SPEECH[:260], Button("Yes", Next()), speaker="Mara")))
    pages = []
    while not player.pane.boxes:
        player.tap("enter enter" if pages else "enter")
        pages.append(shown(player))
    assert len(pages) > 1 and "".join(pages) == SPEECH[:260]
    player.click(*player.pane.boxes[0].center)
    assert line(world) == "over"


def test_next_line_starts_afresh_though_its_words_are_the_same(player):
    echo = sequence("echo", *[step(Pause(), Say("Hello there"), until=Next)] * 2)
    player.show(World(resources=[echo]))
    player.tap("enter enter")
    assert shown(player) == ""


def test_line_starts_afresh_when_its_state_is_entered_again(player):
    again = State("again", Pause(), Say("Hello there"))
    machine = Machine("echo", states=[again], transitions=[again.to(again).on(Next)])
    player.show(World(resources=[machine]))
    player.tap("enter enter")
    assert shown(player) == ""


def test_lines_can_come_from_the_component_that_it_shows(player):
    def count(purse: Purse):
        purse.gold += 1

    counting = State("counting", Pause(), Say("{gold} sheep", shows=Purse))
    machine = Machine("count", states=[counting], transitions=[counting.on(Next).do(count)])
    player.show(World(resources=[machine, Purse()]))
    player.tap("enter enter")
    assert shown(player) == ""
    player.tap("enter")
    assert shown(player) == "10 sheep"


def test_the_place_outlasts_a_value_a_restore_a_resize_and_a_language(player, resize, tmp_path):
    text = "{gold} " + SPEECH
    (tmp_path / "de.po").write_text(f'msgid "{text}"\nmsgstr "{text.replace("word", "Wort")}"\n')
    view = player.show(world := talk(Say(text, shows=Purse)), languages=tmp_path)
    view.language = "en"
    player.tap("enter enter enter")
    page = shown(player)
    first = page.split()[0]
    world.resource(Purse).gold = 10
    assert shown(player) == page and first != "9"
    world.restore(world.snapshot())
    assert shown(player) == page
    view.language = "de"
    assert first.replace("word", "Wort") in shown(player)
    view.language, world.resource(Purse).gold = "en", 9
    resize(400, 360)
    assert first in shown(player)


def test_the_key_that_opens_it_does_not_skip_it_however_long_it_is_held(player):
    idle, talking = State("idle"), State("talking", Pause(), Say(SPEECH))
    moves = [idle.to(talking).when(pressed("talk"))]
    machine = Machine("talk", states=[idle, talking], transitions=moves)
    player.show(World(resources=[machine, Input()]), controls={"talk": "space"})
    player.send("key_press", key.SPACE, 0)
    player.wait(60)
    assert 0 < len(shown(player)) < 50


def test_right_to_left_speech_has_its_answers_on_the_left(player):
    player.show(talk(*(Say(it, Button("1", Next())) for it in ("Hello", "שלום"))))
    player.tap("enter")
    usual = player.pane.box.x
    player.tap("enter enter")
    assert player.pane.box.x < player.window.width / 2 < usual


def test_in_a_match_either_player_goes_on_and_rollbacks_restart_nothing(player):
    network = Network(delay=4)
    worlds = [talk(Say(SPEECH[:100]), Say("Bye")) for _ in range(2)]
    own, other = (Session(it, network.link(n), n, 2) for n, it in zip((2, 1), worlds))
    player.show(worlds[0], session=own)

    def play(frames):
        for frame in range(frames):
            network.tick()
            other.step(["jump"] * (frame % 2))
            player.wait()
            yield shown(player)

    counts = [*map(len, play(30))]
    assert counts == sorted(counts) and counts[-1] > 20
    player.tap("enter enter enter")
    assert [*play(25)][-1] == "Bye" and [*map(line, worlds)] == ["line1"] * 2


def test_at_one_keyboard_the_other_player_walks_on_while_one_answers(player):
    world = World(resources=[Input()])
    first, second = (world.spawn(Input(player=number)) for number in (1, 2))
    world.add(first, Say("Well?", Button("Yes", "yes"), Button("No", "no")))
    player.show(world, controls=[{"down": "s"}, {"down": "down"}])
    player.wait(60)
    player.send("key_press", key.DOWN, 0)
    assert player.pane.focus == 0 and "down" in world.get(second, Input).held
    player.send("key_release", key.DOWN, 0)
    player.tap("s")
    assert player.pane.focus == 1
