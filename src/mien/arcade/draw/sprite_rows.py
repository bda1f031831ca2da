"""What is drawn, as columns with a row for each entity."""

from collections.abc import Callable
from gc import get_referents
from typing import Any

import numpy as np

from mien.arcade.draw.quads import grown
from mien.checks import VALUE_ERRORS
from mien.errors import MienError
from mien.scene import Angle, Facing, Heading, Position
from mien.scene.checks import check_numbers
from mien.terrain.arrays import packed
from mien.terrain.cells import Array

_COLUMNS: list[tuple[Any, ...]] = [
    ("entity", "i8"),
    ("layer", "f8"),
    ("is_sorted", "?"),
    ("scale", "f4", 2),
    ("offset_x", "f8"),
    ("offset_y", "f8"),
    #: Whether its offset turns with its heading, as a child's does.
    ("orbits", "?"),
    ("color", "u1", 4),
    #: For a sprite that is fixed in the window, how far across and up it is. NaN for any other.
    ("anchor", "f4", 2),
    #: One for each of the four directions.
    ("animations", "i8", 4),
    ("start", "i8"),
    #: 1, or 0 while it holds its frame.
    ("pace", "i8"),
    #: Where it was before the last tick.
    ("last_x", "f8"),
    ("last_y", "f8"),
]


#: A comprehension reads a field several times as fast as `attrgetter` does.
_READERS: dict[str, Callable[[list[Any]], list[Any]]] = {
    "x": lambda components: [it.x for it in components],
    "y": lambda components: [it.y for it in components],
    "degrees": lambda components: [it.degrees for it in components],
    "direction": lambda components: [it.direction for it in components],
}


class Fields:
    """The numbers of a mutable component, such as Position's x and y, as one array each."""

    def __init__(self, default: object, *names: str) -> None:
        self._default, self._names = default, names
        self.components: list[Any] = []
        #: How many rows have a component of their own.
        self.used = 0
        #: The values of all their fields, if the last `read` found no change.
        self._at_rest: list[Any] | None = None
        self._packed: list[bytes] = []
        self.arrays: list[Array] = [np.zeros(0) for _ in names]

    def put(self, row: int, component: object) -> None:
        if row == len(self.components):
            self.components.append(self._default)
        self.used += (component is not None) - (self.components[row] is not self._default)
        self.components[row] = self._default if component is None else component

    def move_last_to(self, row: int) -> None:
        self.used -= self.components[row] is not self._default
        self.components[row] = self.components[-1]
        self.components.pop()

    def read(self) -> bool:
        """Bring `arrays` up to date. Returns whether any number had changed."""
        if not self.used:
            return False
        try:
            # One C call lists every field's value, so sprites at rest cost almost nothing.
            if self._at_rest and self._at_rest == get_referents(*self.components):
                return False
            columns = [packed(_READERS[name](self.components)) for name in self._names]
        except VALUE_ERRORS:
            raise self._fault() from None
        if columns == self._packed:
            self._at_rest = get_referents(*self.components)
            return False
        self._packed, self._at_rest = columns, None
        self.arrays = [np.frombuffer(each) for each in columns]
        return True

    def _fault(self) -> MienError:
        kind = type(self._default).__name__
        message = f"Cannot draw: a {kind} holds something that is no number."
        try:
            for component in self.components:
                check_numbers(component, *self._names)
        except MienError as error:
            message += f" {error}"
        return MienError(message)


class Rows:
    def __init__(self) -> None:
        self.positions, self.angles = Fields(Position(), "x", "y"), Fields(Angle(), "degrees")
        self.facings, self.headings = Fields(Facing(), "direction"), Fields(Heading(), "degrees")
        self._fields = self.positions, self.angles, self.facings, self.headings
        self._arrays = {name: np.zeros((0, *shape), kind) for name, kind, *shape in _COLUMNS}
        self.by_entity: dict[int, int] = {}

    def __len__(self) -> int:
        return len(self.by_entity)

    def __getitem__(self, name: str) -> Array:
        return self._arrays[name][: len(self.by_entity)]

    def last_place(self, row: int) -> tuple[float, float]:
        return self._arrays["last_x"].item(row), self._arrays["last_y"].item(row)

    def put(self, entity: int, components: list[object], **values: Any) -> None:
        """`components` are its Position, Angle, Facing and Heading, or None for one it lacks."""
        row = self.by_entity.setdefault(entity, len(self.by_entity))
        if row == len(self._arrays["entity"]):
            self._arrays = {name: grown(array, row + 1) for name, array in self._arrays.items()}
        arrays = self._arrays
        arrays["entity"][row] = entity
        for name, value in values.items():
            arrays[name][row] = value
        for fields, component in zip(self._fields, components):
            fields.put(row, component)

    def remove(self, entity: int) -> None:
        row, last = self.by_entity[entity], len(self.by_entity) - 1
        self.by_entity[int(self._arrays["entity"][last])] = row
        del self.by_entity[entity]
        for array in self._arrays.values():
            array[row] = array[last]
        for fields in self._fields:
            fields.move_last_to(row)
