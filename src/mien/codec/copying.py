"""All the components of a world, packed for a snapshot.

They never leave the process, so a value that cannot change is kept as it is, and a list, set or
dict of such values needs only a shallow copy. The rest is encoded as for a save.
"""

from collections import Counter
from collections.abc import Mapping, Sequence
from collections.abc import Set as AbstractSet
from functools import cached_property
from itertools import chain
from random import Random
from sys import getsizeof
from typing import Any, NamedTuple

from mien.codec.assets import ASSET_NAMES
from mien.codec.columns import FEW
from mien.codec.decoder import Decoder
from mien.codec.encoder import Encoder
from mien.codec.flat import flatten
from mien.codec.graph import cannot_change
from mien.codec.layout import layout_of
from mien.codec.packing import NUMBERS, parse, write
from mien.codec.refusal import OR_ELSE, Refusal
from mien.codec.sets import in_order, refill, reorder_sets

_CONTAINERS = (list, set, dict)
#: A guess at the bytes of a small value that is kept as it is, which snapshots often share.
SMALL = 24


class PackedColumns:
    """Each type's components by entity. A field that holds `random` gets the reader's own."""

    def __init__(
        self, columns: Mapping[type, Mapping[int, Any]], random: Random, verb: str = "save"
    ) -> None:
        """`verb` is for the error, if a value is refused."""
        self._types, self._entities = list(columns), write(list(map(list, columns.values())))
        values = {cls: list(column.values()) for cls, column in columns.items()}
        flat = {cls: each for cls in columns if (each := flatten(values[cls], cls))}
        holders = Counter(chain.from_iterable(each.lists for each in flat.values()))
        twice = {key for key, count in holders.items() if count > 1 or key in ASSET_NAMES}
        flat = {cls: each for cls, each in flat.items() if twice.isdisjoint(each.lists)}
        # Frozen ones are kept as they are, which is quicker still.
        self._frozen = {
            cls: values[cls]
            for cls, it in flat.items()
            if layout_of(cls).immutable and not it.lists
        }
        encoder, trees = _Keeper(random), {}
        # Flat ones come last, by when it is known whether any other holds them or their lists.
        for cls in sorted(columns, key=flat.__contains__):
            if cls in self._frozen:
                del flat[cls]
            elif cls in flat and not (
                encoder.repeats(values[cls], cls) or encoder.met(flat[cls].lists)
            ):
                flat[cls].lists = []
            else:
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
        values |= {cls: each.unpack() for cls, each in self._flat.items()}
        columns = {cls: dict(zip(ids, values[cls])) for cls, ids in entities.items()}
        reorder_sets({cls: columns[cls] for cls in self.nested})
        return columns

    def size(self, beside: "PackedColumns") -> int:
        """Roughly the bytes that it takes, without the kept values that another has too."""
        columns = (column for each in self._flat.values() for column in each.columns)
        packed = self._trees, self._entities, *columns, *self._frozen.values()
        shared = beside.sizes.keys() if beside is not self else ()
        own = map(self.sizes.__getitem__, self.sizes.keys() - shared)
        small = sum(len(it) for it in packed if type(it) is list) * SMALL
        return sum(map(getsizeof, packed)) + sum(own) + small

    @cached_property
    def sizes(self) -> dict[int, int]:
        """By id, of the values that are kept as they are."""
        kept = [value.ordered if type(value) is _Members else value for value in self.kept.values()]
        for each in self._flat.values():  # the small ones are not worth telling apart
            columns = chain(*(column for column in each.columns if type(column) is list))
            kept += [value for value in columns if type(value) is tuple and len(value) > FEW]
        distinct = dict(zip(map(id, kept), kept))
        return dict(zip(distinct, map(getsizeof, distinct.values())))

    def _unpack_trees(self, random: Random) -> dict[type, list[Any]]:
        shared, *trees = parse(self._trees)
        outside = {name: _shallow_copy(value) for name, value in self.kept.items()}
        decoder = Decoder(NUMBERS, shared, {**outside, "random": random})
        return {cls: decoder.components(nodes, cls) for cls, nodes in zip(self.nested, trees)}


class _Keeper(Encoder):
    """Leaves out of its trees what needs no encoding, and keeps that by name."""

    def __init__(self, random: Random) -> None:
        super().__init__(NUMBERS.number, outside={"random": random})
        self.kept: dict[str, Any] = {}

    def met(self, ids: list[int]) -> bool:
        return not (self._nodes.keys().isdisjoint(ids) and self._outside.keys().isdisjoint(ids))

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
