"""A stored copy of many entities' components, for a snapshot or a parked room."""

from collections.abc import Mapping
from functools import cached_property
from operator import is_, ne
from random import Random
from sys import getsizeof
from typing import Any

from msgspec import Raw

from mien.codec.checksum import Checksum
from mien.codec.columns import FEW, columns_of, columns_with_names, from_columns
from mien.codec.copying import Copier
from mien.codec.encoder import Encoder
from mien.codec.layout import layout_of
from mien.codec.natives import SCALARS
from mien.codec.packing import parse, write
from mien.codec.refusal import OR_ELSE, Refusal
from mien.codec.sets import Sets, reorder_sets

#: A guess at the bytes of a small object.
SMALL = 64


class PackedColumns:
    """Each type's components by entity. A field that holds `random` gets the reader's own.

    Many components of one class are kept a field at a time, with numbers and text as bytes. That
    takes a fifth of the memory, and gives the garbage collector nothing to look at.
    """

    def __init__(
        self,
        columns: Mapping[type, Mapping[int, Any]],
        random: Random,
        verb: str,
        sets: Sets | None = None,
    ) -> None:
        """`verb` is for the error, if a value is refused. `sets` is given the originals' sets."""
        self._random = random
        self._entities = {cls: write(list(column)) for cls, column in columns.items()}
        #: By type, either the components or each of their fields.
        self._objects: dict[type, list[Any]] = {}
        self._fields: dict[type, list[Any]] = {}
        copier = Copier({id(random): random}, sets)
        try:
            self._copy(columns, copier)
            if copier.hashing.needs_verifying:
                self._unpack(Copier({id(random): random}))  # fail while the originals exist
        except Exception as error:
            raise _explain(error, columns, random, verb) from error
        self._copies = list(copier.memo.values())
        #: How many objects had to be copied, which is a measure of the work.
        self.count = sum(map(ne, copier.memo, map(id, self._copies)))
        self.count += sum(len(columns[cls]) for cls in self._fields)

    def _copy(self, columns: Mapping[type, Mapping[int, Any]], copier: Copier) -> None:
        by_field = {}
        for cls, column in columns.items():
            values = list(column.values())
            if len(values) <= FEW or (fields := columns_of(values, cls)) is None:
                self._objects[cls] = copier.each(values)
            elif layout_of(cls).is_constant:
                is_same = (all(map(is_, it, copier.each(it, 1))) for it in fields.values())
                self._objects[cls] = values if all(is_same) else copier.each(values)
            else:
                by_field[cls] = values
                self._fields[cls] = [_pack(field, copier) for field in fields.values()]
        for cls, values in by_field.items():  # a component that is shared has to be one object
            ids = set(map(id, values))
            if len(ids) < len(values) or not copier.memo.keys().isdisjoint(ids):
                del self._fields[cls]
                self._objects[cls] = copier.each(values)
        copier.finish()

    def unpack(self, random: Random) -> dict[type, dict[int, Any]]:
        copier = Copier({id(self._random): random})
        columns = self._unpack(copier)
        if copier.new_sets.needs_search:
            reorder_sets(columns)
        else:
            copier.new_sets.reorder()
        return columns

    def _unpack(self, copier: Copier) -> dict[type, dict[int, Any]]:
        columns = {}
        for cls, ids in self._entities.items():
            entities = parse(ids)
            if cls in self._objects:
                values = copier.each(self._objects[cls])
            else:
                packed = self._fields[cls]
                fields = [parse(it) if type(it) is bytes else copier.each(it, 1) for it in packed]
                values = from_columns(fields, cls, len(entities))
            columns[cls] = dict(zip(entities, values))
        copier.finish()
        return columns

    def checksum(self) -> list[bytes]:
        """One for each type. It is the same whether the type is kept as objects or as fields."""
        checksum, sums = Checksum(self._random), []
        for cls in sorted(self._entities, key=lambda cls: cls.__name__):
            fields, values = self._fields.get(cls), self._objects.get(cls, [])
            if len(values) > FEW and (found := columns_of(values, cls)) is not None:
                fields = list(found.values())
            if fields and layout_of(cls).files:
                fields = columns_with_names(cls, [_unpacked(it) for it in fields])
            parts = [values] if fields is None else fields
            plain = [Raw(it) if type(it) is bytes else checksum.each(it) for it in parts]
            sums.append(checksum.encode((cls.__name__, Raw(self._entities[cls]), plain)))
        return sorted(sums)

    def size(self, beside: "PackedColumns | None" = None) -> int:
        """Roughly its bytes. A large constant that `beside` also holds is left out."""
        small, large = self.sizes
        shared = beside.sizes[1].items() if beside else ()
        return small + sum(size for _, size in large.items() - shared)

    @cached_property
    def sizes(self) -> tuple[int, dict[int, int]]:
        """The bytes of its small parts, and by id, those of each large one."""
        fields = [field for each in self._fields.values() for field in each]
        lists = [*self._entities.values(), *self._objects.values(), *fields]
        unpacked = [field for field in fields if type(field) is list]
        tuples = [cell for field in unpacked for cell in field if type(cell) is tuple]
        count = len(self._copies) + len(tuples)
        parts, self._copies = self._copies + [it for it in tuples if len(it) > FEW], []
        large = {id(it): size for it in parts if (size := getsizeof(it)) > 4 * SMALL}
        return sum(map(getsizeof, lists)) + SMALL * count, large


def _pack(field: list[Any], copier: Copier) -> Any:
    if SCALARS.issuperset(map(type, field)):
        try:
            return write(field)
        except (OverflowError, UnicodeError):  # a huge int, or a lone surrogate
            return field
    kinds = set(map(type, field))
    if kinds - SCALARS == {type}:
        return field
    return copier.lists(field) if kinds == {list} else copier.each(field, 1)


def _unpacked(field: Any) -> Any:
    return parse(field) if type(field) is bytes else field


def _explain(
    error: Exception, columns: Mapping[type, Mapping[int, Any]], random: Random, verb: str
) -> Exception:
    """An error that names the entity and field. The copier keeps no path, so ask the encoder."""
    encoder = Encoder(id, outside={"random": random})
    for cls, column in columns.items():
        encoder.column(column, cls, verb)
    if not isinstance(error, Refusal):
        error = Refusal(f"it would not come back: {error!r}", f"Fix that. {OR_ELSE}")
    error.path = "a component"
    return error.explain(verb)
