"""Nothing that mien writes into a world depends on the C library, or on the Python."""

import ast
import math
import os
import random
import subprocess
import sys
from pathlib import Path

import pytest
import pytweening

import every_part
import mien
from machine_needs import unavailable
from mien import World, maths, scene
from mien.scene import Position, Tween

PROGRAM = every_part.__file__
ANOTHER_COMPUTER = f"""
import builtins, cmath, math, runpy, sys
import numpy, tcod.path

def nudged(function):
    def other(*arguments):
        result = function(*arguments)
        return math.nextafter(result, 9) if type(result) is float else result
    return other

for name in "sin cos tan asin acos atan atan2 exp log log2 log10 pow hypot dist cbrt".split():
    setattr(math, name, nudged(getattr(math, name)))
builtins.sum, builtins.pow = nudged(sum), nudged(pow)
builtins.hash = lambda value, real=hash: real(value) ^ (type(value) is tuple)
sys.path.insert(0, {str(Path(PROGRAM).parent)!r})
runpy.run_path({PROGRAM!r}, run_name="__main__")
"""


@pytest.fixture(scope="module")
def here():
    checksums = list(every_part.checksums())
    assert len(set(checksums)) == 6
    return checksums


def printed(*command):
    done = subprocess.run(command, capture_output=True, text=True, cwd=Path(PROGRAM).parents[1])
    assert done.returncode == 0, done.stderr
    return list(map(int, done.stdout.split()))


def test_world_is_the_same_when_math_and_sum_round_differently(here):
    assert printed(sys.executable, "-c", ANOTHER_COMPUTER) == here


@pytest.mark.parametrize("version", ["3.11", "3.12", "3.13"])
def test_world_is_the_same_in_each_python_that_is_installed(here, version, monkeypatch):
    for folder in Path.home().glob(".pyenv/versions/*/bin"):  # its shims hide all but one
        monkeypatch.setenv("PATH", str(folder), prepend=os.pathsep)
    uv = os.getenv("UV") or unavailable("needs to be run by uv")
    if subprocess.run([uv, "python", "find", version], capture_output=True).returncode:
        pytest.skip(f"needs Python {version}")
    command = uv, "run", "--isolated", "--frozen", "--no-dev", "--python", version, PROGRAM
    assert printed(*command) == here


@pytest.mark.parametrize("package", ["behaviours", "physics", "scene", "terrain"])
def test_no_power_or_complex_number_is_used_since_no_test_can_make_those_differ(package):
    for path in (Path(mien.__file__).parent / package).rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_text("utf-8"))):
            if isinstance(node, ast.BinOp) and isinstance(node.op, ast.Pow):
                assert ast.unparse(node.left) in ("2", "10"), f"{path}:{node.lineno}"
            word = getattr(node, "id", None) or type(getattr(node, "value", None)).__name__
            assert word != "complex", f"{path}:{node.lineno}"


@pytest.mark.parametrize("folder", ["demo", "src/mien/starter"])
def test_games_take_from_math_only_what_is_exact(folder):
    exact = {"ceil", "copysign", "floor", "fsum", "inf", "isfinite", "pi", "sqrt", "tau"}
    paths = list((Path(__file__).parents[1] / folder).rglob("*.py"))
    assert paths
    for path in paths:
        for node in ast.walk(ast.parse(path.read_text("utf-8"))):
            match node:
                case ast.Attribute(value=ast.Name(id="math"), attr=name):
                    assert name in exact, f"{path}:{node.lineno}"
                case ast.ImportFrom(module="math", names=names):
                    assert {it.name for it in names} <= exact, f"{path}:{node.lineno}"
                case ast.BinOp(op=ast.Pow(), left=base):
                    assert ast.unparse(base) in ("2", "10"), f"{path}:{node.lineno}"


def test_maths_agrees_with_math_and_is_exact_at_round_angles():
    chance = random.Random(1)
    for _ in range(1000):
        x, y, degrees = (chance.uniform(-size, size) for size in (20, 20, 1000))
        radians = math.radians(degrees)
        assert math.dist(maths.direction(degrees), (math.cos(radians), math.sin(radians))) < 1e-14
        assert abs(maths.angle(x, y) - math.degrees(math.atan2(y, x))) < 1e-13
        pairs = [
            (maths.exp(x), math.exp(x)),
            (maths.power(abs(x), y), abs(x) ** y),
            (maths.length(x, y), math.hypot(x, y)),
            (maths.distance((x, 1), (2, y)), math.dist((x, 1), (2, y))),
        ]
        assert all(math.isclose(*pair, rel_tol=1e-15) for pair in pairs)
    steps = [(1, 0), (0, 1), (-1, 0), (0, -1)]
    assert [maths.direction(each) for each in (0, 90, 180, -90)] == steps
    assert [maths.angle(*step) for step in [*steps, (2, 2), (0, 0)]] == [0, 90, 180, -90, 45, 0]
    assert [maths.power(*pair) for pair in [(0, 0), (0, 2), (2, 10)]] == [1, 0, 1024]
    with pytest.raises(ValueError, match="base of 0 or more"):
        maths.power(-1, 0.5)


@pytest.mark.parametrize("way", ["in", "out", "in_out"])
@pytest.mark.parametrize(
    "shape",
    ["sine", "quad", "cubic", "quart", "quint", "expo", "circ", "back", "elastic", "bounce"],
)
def test_easing_is_penners(way, shape):
    world = World(systems=scene.systems)
    world.spawn(at := Position(), Tween(Position, "x", 1, 1, f"{way}_{shape}"))
    known = getattr(pytweening, f"ease{way.title().replace('_', '')}{shape.title()}")
    for tick in range(1, 60):
        world.step()
        assert at.x == pytest.approx(known(tick / 60), abs=1e-12)
