"""Refusing to park what a live component still holds, since the parked copy would part from it.

Looking through the whole world is slow, so reference counts come first: an object that nothing
else refers to cannot be shared.
"""

from collections import Counter
from collections.abc import Collection, Mapping
from itertools import compress, repeat
from operator import is_, is_not
from random import Random
from sys import getrefcount
from typing import Any

from mien.codec import Encoder, Refusal, find_layout, held_by, is_asset, reachable, referents
from mien.codec.libraries import is_array
from mien.store import Store

#: Looks are counted in components, and each has an overhead. This much work takes a few ms.
BUDGET, OVERHEAD = 30_000, 200
#: A component's type, its entity's number of conditions, and its reference count. mien's own rows
#: refer to a component too, and the first two decide how many do.
Usage = tuple[type, int, int]
Live = list[tuple[int, Any]]


class Sharing:
    def __init__(self, store: Store, random: Random) -> None:
        self._store, self._random = store, random
        #: Those that have often proved to mean that no other component holds it.
        self.usual: set[Usage] = set()
        self._proofs: Counter[Usage] = Counter()
        #: The work done in this tick, and the components that were parked unchecked after that.
        self._work = 0
        self._unchecked: list[object] = []

    def check(self, component: object, dropped: Collection[object] = ()) -> None:
        """Refuse a component that has a shared object inside it.

        Sharing with those that the same transition has `dropped` is harmless.
        """
        if not _is_at_risk([component], dropped):
            return
        if self._work > BUDGET and id(self._random) not in reachable([component]):
            self._unchecked.append(component)
        else:
            self._refuse_inside(component, self._look(without=[component, *dropped]))

    def check_whole(
        self, suspects: list[tuple[object, Usage]], dropped: Collection[object]
    ) -> None:
        """Refuse a component that is itself inside another, or on two entities."""
        inside = None
        for component, usage in suspects:
            if _is_marker(component) or not _can_change(component):
                self.usual.add(usage)
                continue
            if inside is None:  # one look serves all that a transition parks
                live = self._store.all_components()
                inside = held_by(live)
            name, others = type(component).__name__, [component, *dropped]
            if sum(map(is_, live, repeat(component))) > 1:
                both = " and ".join([str(e) for e, held in self._live() if held is component][:2])
                remedy = (
                    "Parked data is a copy. Give each its own, or register it with mien.asset()."
                )
                raise Refusal(f"one object on entities {both}", remedy, name)
            if id(component) in inside and id(component) in self._look(without=others):
                holder = _holder(self._live(without=others), component)
                raise Refusal(f"held by {holder}", _hold_entity(name), name)
            self._note_proof([usage], len(live))

    def check_group(self, columns: Mapping[type, Mapping[int, Any]], unusual: set[Usage]) -> None:
        """As both checks, for entities that are parked together, and so may share among them."""
        components = [component for column in columns.values() for component in column.values()]
        if not unusual and not _is_at_risk(components, ()):
            return
        if not unusual and self._work > BUDGET:
            self._unchecked += components
            return
        members = {entity for column in columns.values() for entity in column}
        others = [pair for pair in self._live() if pair[0] not in members]
        held, inside = reachable(other for _, other in others), reachable(components)
        for key in held.keys() & inside.keys() - {id(self._random)}:
            if _can_change(value := inside[key]) and not _is_marker(value):
                own = [pair for column in columns.values() for pair in column.items()]
                refusal = _refusal(others, value)
                refusal.path = _holder(own, value)
                raise refusal.explain("park")
        self._work += len(others) + OVERHEAD
        self._note_proof(unusual, len(others))

    def end_tick(self) -> None:
        """A look for each of many transitions would take too long, so the rest share this one."""
        unchecked, self._unchecked = self._unchecked, []
        held = self._look(without=()) if unchecked else {}
        self._work = 0
        for component in unchecked:
            try:
                self._refuse_inside(component, held, may_hold_random=True)
            except Refusal as refusal:
                raise refusal.explain("park", ", which has been parked all the same") from None

    def _look(self, without: Collection[object]) -> dict[int, Any]:
        """By id, the live components and all that is inside them."""
        live = self._store.all_components()
        self._work += len(live) + OVERHEAD
        for component in without:
            live = list(compress(live, map(is_not, live, repeat(component))))
        return reachable(live)

    def _refuse_inside(
        self, component: object, held: Mapping[int, Any], may_hold_random: bool = False
    ) -> None:
        def refuse(value: Any) -> None:
            if value is self._random and not may_hold_random:
                remedy = "Parked data is a copy. Take the World as a parameter."
                raise Refusal("world.random", remedy)
            for part in (value, value.base if is_array(value) else None):  # a view shares its base
                if id(part) in held and _can_change(part) and part is not self._random:
                    raise _refusal(self._live(without=[component]), part)

        Encoder(id, refuse).value(component)

    def _note_proof(self, usages: Collection[Usage], size: int) -> None:
        """Once is not enough: a variable of the game's may have raised the count by chance."""
        for usage in usages:
            self._proofs[usage] += min(size + OVERHEAD, BUDGET // 3)
            if self._proofs[usage] >= BUDGET:
                self.usual.add(usage)

    def _live(self, without: Collection[object] = ()) -> Live:
        skipped = set(map(id, without))
        columns = self._store.columns()[1].values()
        return [pair for column in columns for pair in column.items() if id(pair[1]) not in skipped]


def _is_at_risk(components: list[Any], dropped: Collection[object]) -> bool:
    """Whether anything else refers to a changeable object inside these, or to what holds one."""
    objects = reachable([*components, *dropped])
    inner = Counter(map(id, referents(objects.values(), set(map(type, objects.values())))))
    for component in (*components, *dropped):
        objects.pop(id(component), None)
    # One reference is the dict's, and one is getrefcount's own.
    counts = zip(objects, map(getrefcount, objects.values()))
    extra = [key for key, count in counts if count - 2 > inner[key]]
    return bool(extra) and any(map(_can_change, reachable(map(objects.get, extra)).values()))


def _can_change(value: object) -> bool:
    layout = find_layout(type(value))
    return layout is not None and layout.can_change and not is_asset(value)


def _is_marker(value: object) -> bool:
    """An object with no attributes, which any number of entities can have."""
    layout = find_layout(type(value))
    return layout is not None and layout.is_record and not layout.attributes(value)


def _hold_entity(name: str) -> str:
    return f"Parked data is a copy. Hold the Entity that has the {name}, or a copy of it."


def _refusal(components: Live, value: object) -> Refusal:
    name = type(value).__name__
    if any(held is value for _, held in components):
        return Refusal(f"a live {name} component", _hold_entity(name))
    return Refusal(
        f"the same {name} as in {_holder(components, value)}",
        "Parked data is a copy, so the two would part. Give it a copy of its own, or read the "
        "other where it is needed. If it never changes, register it with mien.asset(name, value).",
    )


def _holder(components: Live, value: object) -> str:
    entity, holder = next(pair for pair in components if id(value) in reachable([pair[1]]))
    return f"entity {entity}'s {type(holder).__name__}"
