from __future__ import annotations

import subprocess
import sys
from dataclasses import dataclass
from functools import partial
from typing import Optional

from mien import Entity, Query, State, World
from parts import Go, Health, Hit, Position, start


def test_postponed_annotations_work_even_for_local_classes():
    @dataclass
    class Fuel:
        left: int = 2

    def burn(tanks: Query[Fuel]) -> Unknown:  # noqa: F821
        for _, fuel in tanks:
            fuel.left -= 1

    def is_empty(fuel: Fuel) -> bool:
        return fuel.left == 0

    a, b = State("a", Fuel()), State("b")
    world, e = start([a, b], [a.to(b).when(is_empty)], systems=[burn])
    world.step(2)
    assert world.states(e) == ["b"]


def test_any_kind_of_callable_gets_its_parameters():
    seen = []

    def with_settings(health: Health, limit: float = 5, *, entity: Entity, label="x"):
        seen.append((health, limit, entity, label))

    class Callable:
        def __call__(self, world: World, event: Go | Hit):
            seen.append((world.tick, event))

        def method(self, position: Optional[Position]):  # noqa: UP045
            seen.append(position)

    a = State("a")
    reaction = a.on(Go | Hit)
    for action in (with_settings, partial(with_settings, limit=9), Callable(), Callable().method):
        reaction = reaction.do(action)
    world, e = start([a], [reaction], Health())
    world.send(e, Hit())
    assert seen == [(Health(), 5, e, "x"), (Health(), 9, e, "x"), (0, Hit()), None]


def test_importing_mien_does_not_import_arcade():
    code = (
        "import sys, mien, mien.scene; sys.exit('arcade' in sys.modules or 'pyglet' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def test_local_class_that_no_state_declares_is_found_too():
    @dataclass
    class Position:  # not the module's
        far: bool = True

    def is_far(at: Position) -> bool:
        return at.far

    a, b = State("a"), State("b")
    world, e = start([a, b], [a.to(b).when(is_far)], Position())
    world.step()
    assert world.states(e) == ["b"]
