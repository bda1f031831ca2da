"""All the components of a world, packed for a snapshot.

They never leave the process, so a value that cannot change is kept as it is, and a list, set or
dict of such values needs only a shallow copy. The rest is encoded as for a save.
"""

from collections.abc import Mapping, Sequence
from collections.abc import Set as AbstractSet
from contextlib import suppress
from random import Random
from sys import getsizeof
from typing import Any, NamedTuple

from mien.codec.columns import FEW, columns_of, from_columns
from mien.codec.decoder import Decoder
from mien.codec.encoder import Encoder
from mien.codec.graph import SCALARS, cannot_change
from mien.codec.layout import layout_of
from mien.codec.packing import NUMBERS, parse, write
from mien.codec.refusal import OR_ELSE, Refusal
from mien.codec.sets import in_order, refill, reorder_sets

_CONTAINERS = (list, set, dict)


class PackedColumns:
    """Each type's components by entity. A field that holds `random` gets the reader's own."""

    def __init__(
        self, columns: Mapping[type, Mapping[int, Any]], random: Random, verb: str = "save"
    ) -> None:
        """`verb` is for the error, if a value is refused."""
        self._types, self._entities = list(columns), write(list(map(list, columns.values())))
        values = {cls: list(column.values()) for cls, column in columns.items()}
        flat = {cls: data for cls in columns if (data := _pack_fields(values[cls], cls))}
        # Frozen ones are kept as they are, which is quicker still.
        self._frozen = {cls: values[cls] for cls in flat if layout_of(cls).immutable}
        encoder, trees = _Keeper(random), {}
        # Flat ones hold no object, so by coming last they know whether any other holds them.
        for cls in sorted(columns, key=flat.__contains__):
            if cls in self._frozen:
                del flat[cls]
            elif cls not in flat or encoder.repeats(values[cls], cls):
                flat.pop(cls, None)
                trees[cls] = encoder.column(columns[cls], cls, verb)
        shared = encoder.share([trees])
        self._flat, self.kept = flat, encoder.kept
        #: The types whose components may have other objects inside them.
        self.nested = list(trees)
        self._trees = write([shared, *trees.values()])
        if encoder.needs_verifying:
            try:
                self._unpack_trees(random)
            except Exception as error:
                refusal = Refusal(f"it would not come back: {error!r}", f"Fix that. {OR_ELSE}")
                refusal.path = "a component"
                raise refusal.explain(verb) from error

    def unpack(self, random: Random) -> dict[type, dict[int, Any]]:
        values, entities = self._unpack_trees(random), dict(zip(self._types, parse(self._entities)))
        values |= self._frozen
        for cls, data in self._flat.items():
            values[cls] = from_columns(parse(data), cls, len(entities[cls]))
        columns = {cls: dict(zip(ids, values[cls])) for cls, ids in entities.items()}
        reorder_sets({cls: columns[cls] for cls in self.nested})
        return columns

    def size(self, beside: "PackedColumns") -> int:
        """Roughly the bytes that it takes, without the kept values that another has too."""
        mine, theirs = (
            [value.ordered if type(value) is _Members else value for value in each.kept.values()]
            for each in (self, beside)
        )
        shared = set(map(id, theirs)) if beside is not self else set()
        own = [value for value in mine if id(value) not in shared]
        packed = self._trees, self._entities, *self._flat.values(), *self._frozen.values()
        return sum(map(getsizeof, (*packed, *own)))

    def _unpack_trees(self, random: Random) -> dict[type, list[Any]]:
        shared, *trees = parse(self._trees)
        outside = {name: _shallow_copy(value) for name, value in self.kept.items()}
        decoder = Decoder(NUMBERS, shared, {**outside, "random": random})
        return {cls: decoder.components(nodes, cls) for cls, nodes in zip(self.nested, trees)}


def _pack_fields(values: list[Any], cls: type) -> bytes | None:
    """A field at a time, if all are scalars."""
    fields = columns_of(values, cls)
    if fields is not None and all(SCALARS.issuperset(map(type, f)) for f in fields.values()):
        with suppress(OverflowError, UnicodeError):  # a huge int or a lone surrogate
            return write(list(fields.values()))
    return None


class _Keeper(Encoder):
    """Leaves out of its trees what needs no encoding, and keeps that by name."""

    def __init__(self, random: Random) -> None:
        super().__init__(NUMBERS.number, outside={"random": random})
        self.kept: dict[str, Any] = {}

    def _is_outside(self, value: Any) -> bool:
        if id(value) in self._outside:
            return True
        if type(value) in _CONTAINERS:
            members = [*value, *value.values()] if type(value) is dict else value
            can_keep = len(value) > FEW and cannot_change(members)
        else:
            can_keep = cannot_change([value])
        if can_keep:
            name = self._outside[id(value)] = str(len(self.kept))
            self.kept[name] = (
                _Members(in_order(value)) if type(value) is set else _shallow_copy(value)
            )
            self._values.append(value)
        return can_keep

    def _ordered(self, members: AbstractSet[Any], listed: list[Any]) -> list[Any]:
        return listed  # nobody compares two snapshots


class _Members(NamedTuple):
    """Stands for a set. Snapshots share the list for as long as the set stays the same."""

    ordered: Sequence[Any]


def _shallow_copy(value: Any) -> Any:
    if type(value) is _Members:
        return refill(set(), value.ordered)
    return value.copy() if type(value) in _CONTAINERS else value
