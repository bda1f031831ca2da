from mypy import api

PROGRAM = """
from typing import Annotated, assert_type
import esper
from mien import Entity, Query, Without, World

class A: ...
class B: ...

def system(
    many: Query[A, B, A, B, A, B, A], some: Annotated[Query[A, B | None], Without(B)], world: World
) -> None:
    for row in many:
        assert_type(row, tuple[Entity, A, B, A, B, A, B, A])
    for entity, a, b in some:
        assert_type(b, B | None)
        assert_type(world.get(entity, A), A)
    assert_type(world.query(A, B), list[tuple[Entity, A, B]])
    world.get(esper.create_entity(A()), A)
    world.despawn("3")

class Move(esper.Processor):
    def process(self, dt: float) -> None: ...

def other(world: World) -> None: ...

systems = [system, other, Move(), esper.process]
World(systems=systems)
"""


def test_rows_are_typed_and_espers_ids_and_mixed_systems_are_accepted(tmp_path):
    (tmp_path / "game.py").write_text(PROGRAM)
    (tmp_path / "mypy.ini").write_text("[mypy]\nstrict = True")
    options = [f"--config-file={tmp_path / 'mypy.ini'}", f"--cache-dir={tmp_path}"]
    report = api.run([*options, str(tmp_path / "game.py")])[0]
    (error,) = [line for line in report.splitlines() if ": error: " in line]
    assert '"despawn" of "World" has incompatible type "str"' in error
