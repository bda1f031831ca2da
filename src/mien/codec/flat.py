"""Components of one class whose fields need no encoding, packed a field at a time."""

from array import array
from typing import Any

from mien.codec.columns import columns_of, from_columns
from mien.codec.graph import SCALARS, cannot_change
from mien.codec.packing import parse, write


class Flat:
    """Each field holds scalars, values that cannot change, or lists of those."""

    def __init__(self, cls: type, count: int) -> None:
        self._cls, self._count = cls, count
        #: For each field: bytes if all are scalars, or else the values, with tuples for lists.
        self.columns: list[Any] = []
        #: By field, where those tuples are.
        self._places: dict[int, array[int]] = {}
        #: The ids of the live lists. Copying is right only if nothing else holds one of them.
        self.lists: list[int] = []

    def add(self, column: list[Any]) -> bool:
        kinds, parts = set(map(type, column)), column
        if kinds <= SCALARS:
            try:
                self.columns.append(write(column))
            except (OverflowError, UnicodeError):  # a huge int or a lone surrogate
                return False
            return True
        places = []
        if list in kinds:
            places = [at for at, value in enumerate(column) if type(value) is list]
            for at in places:
                self.lists.append(id(column[at]))
                column[at] = tuple(column[at])  # which the garbage collector soon stops tracking
        if type in kinds:
            parts = [value for value in column if type(value) is not type]
        self.columns.append(column)
        self._places[len(self.columns) - 1] = array("L", places)
        return cannot_change(parts, may_have_sets=False)

    def unpack(self) -> list[Any]:
        columns = [parse(it) if type(it) is bytes else it.copy() for it in self.columns]
        for index, places in self._places.items():
            for at in places:
                columns[index][at] = list(columns[index][at])
        return from_columns(columns, self._cls, self._count)


def flatten(values: list[Any], cls: type) -> Flat | None:
    fields, flat = columns_of(values, cls), Flat(cls, len(values))
    return flat if fields is not None and all(map(flat.add, fields.values())) else None
