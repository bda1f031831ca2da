"""A large crowd leaves out those with no neighbour, and must go just as if it did not."""

import math
from random import Random

import pytest

from levels import box, level
from mien.behaviours import KeepApart, MoveTo, Patrol, Wander, huddles, neighbours
from mien.behaviours.path_lengths import PathLengths
from mien.physics import Gravity
from mien.scene import Position

ROOM = ["#" * 16, *["#" + "." * 14 + "#", "#....#....#....#"] * 4, "#" * 16]


def checksums(seed):
    random, world = Random(seed), level(ROOM, seed=seed)
    goals = [(240, 150), (80, 48), (400, 250)]
    for _ in range(45):
        walks = [MoveTo(random.choice(goals), 150)] * 4 + [Patrol(90, goals), Wander(60, 80), None]
        parts = random.choice(walks), random.choice([None] * 5 + [Gravity()])
        apart = KeepApart(random.choice([0, 6, 14, 14, 30]), random.choice([20, 100]))
        at = random.uniform(40, 470), random.uniform(40, 280)
        box(world, *at, apart, *filter(None, parts), size=(8, 8))
    return [(world.step(20), world.snapshot().checksum)[1] for _ in range(8)]


@pytest.mark.parametrize("seed", range(4))
def test_crowd_goes_the_same_way_with_its_loners_left_out(monkeypatch, seed):
    monkeypatch.setattr(huddles, "FEW", math.inf)
    expected = checksums(seed)
    monkeypatch.setattr(huddles, "FEW", 0)
    assert checksums(seed) == expected


def places_of_a_thin_crowd(seed):
    """They start on a lattice, so that many have neighbours who are equally near."""
    random, world = Random(seed), level()
    far, distances = [0, -1e7][seed % 2], [[24], [17, 24, 31], [32]][seed % 3]
    for cell in random.sample(range(400), 120):
        parts = KeepApart(random.choice(distances)), MoveTo((far + 900, 0), 60)
        box(world, far + cell % 20 * 16, cell // 20 * 16 - 160, *parts, size=(8, 8))
    world.step(15)
    return [at.xy for _, at in world.query(Position)]


@pytest.mark.parametrize("seed", range(6))
def test_thin_crowd_goes_the_same_way_however_its_neighbours_are_found(monkeypatch, seed):
    expected = places_of_a_thin_crowd(seed)
    monkeypatch.setattr(neighbours, "FEW", math.inf)
    assert places_of_a_thin_crowd(seed) == expected


def test_length_of_a_path_follows_each_new_path():
    paths, path = PathLengths.of(level()), ((0, 0), (3, 4), (3, 10))
    assert [paths.length(1, each) for each in (path, path, path[1:], path)] == [11, 11, 6, 11]
