"""Players who have different games are told what differs."""

import shutil
import subprocess
import sys
from dataclasses import dataclass, field

import pytest

from links import Network
from mien import Machine, MienError, Owner, State, World
from mien.net import Session


@dataclass
class Pawn:
    x: float = 0
    secret: str = "the butler did it"
    tags: list = field(default_factory=list)


@dataclass
class Walk:
    speed: float


class Crown: ...


def idle(): ...


def build(seconds=1, speed=5, name="match", systems=(), count=300, change=None, **options):
    on, over = State("on"), State("over", Walk(speed))
    match = Machine(name, states=[on, over], transitions=[on.to(over).after(seconds)])
    world = World(systems=systems, resources=[match], **options)
    for _ in range(count):
        world.spawn(Pawn())
    if change:
        change(world)
    return world


def refusals(one, other, network, **options):
    sessions = [
        Session(one, network.link(1), 1, 2),
        Session(other, network.link(2), 2, 2, **options),
    ]
    found, sent = {}, b""
    for _ in range(200):
        network.tick()
        for session in sessions:
            try:
                session.step()
            except MienError as error:
                found[session.player] = str(error)
            sent += b"".join(it[-1] for it in network.flying)
    assert one.steps == other.steps == 0
    assert b"butler" not in sent and b"Pawn" not in sent
    return [found[player] for player in (1, 2)]


def parked(x):
    return lambda world: world.spawn(Pawn(x), Owner(world.resources, "over", keep=True))


@pytest.mark.parametrize(
    ("options", "what"),
    [
        ({"seconds": 2}, "the machine 'match', in its transitions"),
        ({"speed": 6}, "the starting value of match.over.Walk.speed"),
        ({"name": "bout"}, "the list of machines"),
        ({"systems": [idle]}, "the list of systems"),
        ({"rate": 30}, "the number of ticks a second"),
        ({"seed": 1}, "world.random"),
        ({"change": lambda it: it.add(250, Pawn(1))}, "entity 250's Pawn.x"),
        ({"change": lambda it: it.add(7, Pawn(tags=[1]))}, "entity 7's Pawn.tags"),
        ({"change": lambda it: it.add(7, Crown())}, "entity 7, in what it has"),
        ({"change": lambda it: it.change_state(1, "over")}, "entity 1, in what it has"),
    ],
)
def test_both_are_told_what_differs(options, what):
    found = refusals(build(), build(**options), Network(delay=3, jitter=3, loss=0.2))
    assert found == [f"Player {n} has a different game. What differs is {what}." for n in (2, 1)]


def test_parked_entity_is_named_too():
    found = refusals(build(change=parked(1)), build(change=parked(2)), Network())
    assert all("entity 302's Pawn.x" in it for it in found)


def test_player_with_an_entity_more_is_told_of_it():
    fewer, more = refusals(build(), build(count=301), Network())
    assert "the number of entities" in fewer and "entity 302, in what it has" in more


def test_another_delay_is_named():
    assert all("the setting delay=" in it for it in refusals(build(), build(), Network(), delay=3))


def test_subclass_of_set_that_holds_text_is_refused():
    class Tags(set): ...

    world = build(change=lambda it: it.add(2, Pawn(tags=Tags("abc"))))
    with pytest.raises(MienError, match="set of text"):
        Session(world, Network().link(1), 1, 2)


PLAYER = """
import sys, time, level
from mien import MienError
from mien.net import host, join

world = level.build()
session = join(world, *sys.argv[1:]) if sys.argv[1:] else host(world, port=0, bind="127.0.0.1")
print(f"127.0.0.1:{session.port}", session.code, flush=True)
with session:
    try:
        while world.tick < 20 and not session.ended:
            session.step(["right"])
            time.sleep(0.002)
        print("played" * (world.tick > 10))
    except MienError as error:
        print(error)
"""


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("\n", "\r\n", "played"),
        ("2,2,2,2,0,0,2,2,0", "2,2,2,2,2,2,2,2,0", "level.tmx, in its layer 'Walls'"),
        ('type="Hero"', 'type="Hero" name="Ann"', "level.tmx, in its layer"),
    ],
    ids=["saved on Windows", "a wall", "an object"],
)
def test_maps_in_two_folders_are_compared_by_what_is_in_them(tmp_path, old, new, expected):
    one, other = tmp_path / "here" / "game", tmp_path / "there" / "copy"
    subprocess.run([sys.executable, "-m", "mien", "new", one], check=True, capture_output=True)
    text = (tmx := shutil.copytree(one, other) / "assets" / "level.tmx").read_text()
    assert old in text
    tmx.write_bytes(text.replace(old, new).encode())
    command, options = [sys.executable, "-c", PLAYER], {"stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, cwd=one, **options) as first:
        try:
            where = first.stdout.readline().split()
            second = subprocess.run([*command, *where], cwd=other, timeout=60, **options)
            assert expected in second.stdout and expected in first.communicate(timeout=60)[0]
        finally:
            first.kill()
