"""Annotations that cannot all be resolved, and the ways that newer Pythons write them."""

import subprocess
import sys

import pytest

START = """
import enum, pathlib, sys, typing
from dataclasses import dataclass
import mien, mien.files
from mien import Machine, Query, State, World
if typing.TYPE_CHECKING:
    from decimal import Decimal

class Mood(enum.Enum):
    CALM = 1
    ANGRY = 2
"""
FINISH = """
pathlib.Path("m.toml").write_text('[states.a]\\ncomponents.Guard = {moods = ["ANGRY"]}')
machine = mien.files.load_machine("m.toml", [sys.modules[__name__]])
world = World(machines=[machine], systems=[system])
world.spawn(machine)
mien.loads(world, data := mien.dumps(world))
world.step()
try:
    mien.loads(world, data.replace(b'"hp": 1', b'"hp": "1"'))
except mien.MienError as error:
    print(str(error).split(",")[0])
"""
UNRESOLVED = """
@dataclass
class Guard:
    moods: list[Mood]
    hp: int = 1
    bounty: Decimal | None = None

class Purse:
    def __init__(self, gold: Decimal | None = None):
        self.gold = gold

Machine("other", states=[State("a", Purse())])

def system(rows: Query[Guard]) -> Decimal:
    print([guard.moods for _, guard in rows])
"""
ALIASES = """
type Many[T] = list[T]
type Points = int
type Tree = list[Tree] | int
type Maybe = Mood | None
type Rows[*Ts] = Query[*Ts]
type Guards = Rows[Guard, Maybe]
type Level = World

@dataclass
class Guard:
    moods: Many[Mood]
    hp: Points = 1
    tree: Tree = 0

def system(rows: Guards, world: Level):
    print([guard.moods for _, guard, _ in rows])
"""
PROGRAMS = {
    "postponed": ((3, 11), "from __future__ import annotations" + START + UNRESOLVED),
    "aliases": ((3, 12), START + ALIASES),
    "lazy": ((3, 14), START + UNRESOLVED),
}


@pytest.mark.parametrize("name", PROGRAMS)
def test_fields_are_converted_and_checked_and_systems_run(name, tmp_path):
    version, code = PROGRAMS[name]
    if sys.version_info < version:
        pytest.skip(f"needs Python {version}")
    (tmp_path / "game.py").write_text(code + FINISH)
    done = subprocess.run([sys.executable, "game.py"], cwd=tmp_path, capture_output=True, text=True)
    expected = "[[<Mood.ANGRY: 2>]]\nCannot load this save: Guard.hp holds text\n"
    assert (done.stdout, done.stderr) == (expected, "")
