import sys
import unicodedata
from dataclasses import dataclass, field
from enum import Enum, auto
from subprocess import Popen  # noqa: F401 (a file must not be able to name it)
from typing import NamedTuple

import pytest

import parts
from mien import ANY, Machine, MienError, State, World, child, fresh
from mien.files import load_machine
from mien.inspect import diagram
from parts import Back, Cone, Go, Hit, Route, Senses, Swing, Walk, far, near

GUARD = """
name = "guard"
initial = "patrol"

[shared.pace]
components.Walk = { speed = 60 }

[states.awake.states.chase]
shared = ["pace"]
fresh.Swing = {}

[states.awake.states.patrol]
shared = ["pace"]
components.Route = { stops = [0, 400] }
child.eyes.components.Cone = { reach = 260.0 }

[states."étourdi"]

[[transitions]]
from = "patrol"
to = "chase"
when = "near"

[[transitions]]
from = "chase"
to = "patrol"
when = ["far"]
held = 1

[[transitions]]
from = "ANY"
to = "étourdi"
on = ["Hit", "Go"]

[[transitions]]
from = "étourdi"
to = { resume = "awake" }
after = 0.5

[[transitions]]
from = "étourdi"
to = { history = "awake", deep = true, default = "chase" }
on = "Back"
"""


class Mood(Enum):
    CALM = auto()


class Point(NamedTuple):
    x: float
    y: float


@dataclass
class Rich:
    mood: Mood | None = None
    path: list[Point] = field(default_factory=list)
    inner: Swing | None = None
    tags: frozenset[str] = frozenset()
    pair: tuple[int, float] = (0, 0.0)
    by_id: dict[int, float] = field(default_factory=dict)


def load(tmp_path, text):
    path = tmp_path / "guard.toml"
    path.write_bytes(text if isinstance(text, bytes) else text.encode())
    return load_machine(path, [parts, sys.modules[__name__]])


def in_python():
    walk = Walk(60.0)
    chase = State("chase", fresh(Swing()), walk)
    patrol = State("patrol", Route([0, 400]), child("eyes", Cone(260)), walk)
    awake, dazed = State("awake", children=[chase, patrol]), State("étourdi")
    transitions = [
        patrol.to(chase).when(near),
        chase.to(patrol).when(far).held(1),
        ANY.to(dazed).on(Hit | Go),
        dazed.to(awake.resume()).after(0.5),
        dazed.to(awake.history(deep=True, default=chase)).on(Back),
    ]
    return Machine("guard", states=[awake, dazed], transitions=transitions, initial=patrol)


@pytest.mark.parametrize(
    "text",
    [
        GUARD,
        b"\xef\xbb\xbf" + GUARD.replace("\n", "\r\n").encode(),
        GUARD.replace('to = "étourdi"', unicodedata.normalize("NFD", 'to = "étourdi"')),
    ],
    ids=["plain", "BOM and CRLF", "mixed accents"],
)
def test_file_builds_the_same_machine_as_python(tmp_path, text):
    machine = load(tmp_path, text)
    assert diagram(machine) == diagram(in_python())
    world = World(machines=[machine])
    e = world.spawn(machine, Senses(True))
    walk = world.get(e, Walk)
    assert repr((walk, world.get(world.child(e, "eyes"), Cone))) == repr((Walk(60.0), Cone(260)))
    world.step()
    assert world.states(e) == ["chase"] and world.get(e, Walk) is walk


def test_values_take_the_types_of_their_fields(tmp_path):
    text = """
        [states.a.components.Rich]
        mood = "CALM"
        path = [[1, 2], { x = 3, y = 4 }]
        inner = { frames = 2 }
        tags = ["x"]
        pair = [1, 2]
        by_id = { 7 = 1 }
    """
    (declaration,) = load(tmp_path, text).states[0].declarations
    path = [Point(1.0, 2.0), Point(3.0, 4.0)]
    expected = Rich(Mood.CALM, path, Swing(2), frozenset("x"), (1, 2.0), {7: 1.0})
    assert repr(declaration.component) == repr(expected)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (
            "speed = 60",
            'speed = "60"',
            r"shared.pace.components.Walk.speed: expected a number, not '60'",
        ),
        ("speed = 60", "sped = 60", r"Walk.sped: unknown key. Did you mean 'speed'"),
        ("260.0", "2.5", r"eyes.components.Cone.reach: expected a whole number"),
        (
            "fresh.Swing",
            "fresh.Swign",
            r"chase.fresh.Swign: .* no component 'Swign'. Did you mean 'Swing'",
        ),
        ("fresh.Swing", "fresh.Popen", "no component 'Popen'"),
        ("fresh.Swing", "fresh.Clip", "Clip needs a value for name"),
        ("fresh.Swing = {}", "fresh.Rich.inner.frame = 1", r"Rich.inner.frame: unknown key"),
        (
            "fresh.Swing = {}",
            'fresh.Rich.mood = "clam"',
            r"Mood has no member 'clam'. Did you mean 'CALM'",
        ),
        ("fresh.Swing", "frsh.Swing", r"chase.frsh: unknown key. Did you mean 'fresh'"),
        ('to = "chase"', 'to = "chace"', r"transitions\[0\].to: .*Did you mean 'chase'"),
        ('"near"', "\"__import__('os')\"", r"transitions\[0\].when: the modules have no function"),
        ("held = 1", "held = -1", r"transitions\[1\].*negative"),
        ("after = 0.5", 'after = "0.5"', r"transitions\[3\].after: expected a number"),
        ('when = ["far"]', "", r"held\(\) goes with"),
        ('["pace"]\nfresh', '["pase"]\nfresh', "Did you mean 'pace'"),
        ('name = "guard"', "nme = 1", "nme: unknown key"),
        ("[shared.pace]", "[shared.pace", "not valid TOML.*line 5"),
    ],
)
def test_error_gives_the_file_the_key_and_the_remedy(tmp_path, old, new, message):
    with pytest.raises(MienError, match=rf"guard\.toml.*{message}"):
        load(tmp_path, GUARD.replace(old, new))


def test_all_problems_are_listed_at_once(tmp_path):
    with pytest.raises(MienError, match="for 3 reasons"):
        load(tmp_path, GUARD.replace("speed", "sped").replace("near", "nea").replace("Back", "B"))


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (GUARD.encode("utf-16"), "not UTF-8"),
        (b"", "no states"),
        (b"#" * 5_000_000, "limit"),
        (b"a = " + b"[" * 100_000, "not valid TOML"),
        (b"[" + b"states.a." * 200 + b"states.a]", "deep"),
    ],
    ids=["UTF-16", "empty", "huge", "deep value", "deep states"],
)
def test_file_that_is_no_machine_is_refused(tmp_path, data, message):
    with pytest.raises(MienError, match=message):
        load(tmp_path, data)
