"""Refusing to park what a live component still holds, since the parked copy would part from it.

Looking through the whole world is slow, so reference counts come first: an object that nothing
else refers to cannot be shared.
"""

from collections import Counter
from collections.abc import Collection, Mapping
from itertools import repeat
from operator import is_
from random import Random
from sys import getrefcount
from typing import Any

from mien.codec import Encoder, Refusal, find_layout, is_asset, parts_of, reachable, referents
from mien.codec.libraries import is_array
from mien.store import Store


class Shared(Refusal):
    pass


class Sharing:
    def __init__(self, store: Store, random: Random) -> None:
        self._store, self._random = store, random
        #: The kinds of component, with reference counts, that proved to be held by no other.
        self.usual: set[tuple[type, int, int]] = set()
        #: By id, how many references to an object come from outside the world, such as a global.
        self._outside: dict[int, int] | None = None

    def forget(self) -> None:
        """Systems are about to run, and may move any reference."""
        self._outside = None

    def check_whole(self, component: object, going: Collection[object] = ()) -> None:
        """Refuse a component that is itself inside another, or on two entities."""
        is_marker = parts_of(component) == {}
        if is_marker or not _can_change(component):
            return
        live = self._store.all_components()
        inside = reachable(referents(live, filter(find_layout, set(map(type, live)))))
        if id(component) not in inside and sum(map(is_, live, repeat(component))) == 1:
            return
        holders = self._live(without=going)
        name = type(component).__name__
        others = [pair for pair in holders if pair[1] is not component]
        remedy = f"Parked data is a copy. Hold the Entity that has the {name}, or a copy of it."
        if len(holders) - len(others) > 1:
            entities = " and ".join([str(e) for e, held in holders if held is component][:2])
            remedy = "Parked data is a copy. Give each its own, or register it with mien.asset()."
            raise Shared(f"one object on entities {entities}", remedy, name)
        if id(component) in reachable(held for _, held in others):
            raise Shared(f"held by {_holder(others, component)}", remedy, name)

    def check(self, component: object, going: Collection[object] = ()) -> None:
        """Refuse a component that has a shared object inside it. `going` are being dropped."""
        extra = _extra_references([component])
        if not extra:
            return
        inside = reachable([component])
        at_risk = reachable(inside[key] for key in extra)
        if not any(map(_can_change, at_risk.values())):
            return
        has_random = id(self._random) in at_risk
        del inside, at_risk  # they would count as references
        if not has_random and self._are_outside(extra):
            return
        others = self._live(without=[component, *going])
        held = reachable(other for _, other in others)

        def refuse(value: Any) -> None:
            if value is self._random:
                raise Refusal(
                    "world.random", "Parked data is a copy. Take the World as a parameter."
                )
            for part in (value, value.base if is_array(value) else None):  # a view shares its base
                if id(part) in held and _can_change(part):
                    raise _refusal(others, part)

        Encoder(id, refuse).value(component)

    def check_group(self, columns: Mapping[type, Mapping[int, Any]], unusual: set[Any]) -> None:
        """As both checks, for entities that are parked together, and so may share among them.

        `unusual` are those of their components' reference counts that are not `usual`.
        """
        components = [component for column in columns.values() for component in column.values()]
        extra = _extra_references(components)
        if extra:
            inside = reachable(components)
            is_at_risk = any(map(_can_change, reachable(inside[key] for key in extra).values()))
            del inside  # it would count as references
            extra = extra if is_at_risk else {}
        if not unusual and (not extra or self._are_outside(extra)):
            return
        members = {entity for column in columns.values() for entity in column}
        others = [pair for pair in self._live() if pair[0] not in members]
        held, inside = reachable(other for _, other in others), reachable(components)
        for key in held.keys() & inside.keys() - {id(self._random)}:
            if _can_change(value := inside[key]) and (key in extra or parts_of(value) != {}):
                own = [pair for column in columns.values() for pair in column.items()]
                refusal = _refusal(others, value)
                refusal.path = _holder(own, value)
                raise refusal.explain("park")
        self.usual |= unusual

    def _are_outside(self, extra: dict[int, int]) -> bool:
        """Whether no component accounts for these references. One look serves a whole tick."""
        for is_afresh in (self._outside is None, True):
            if is_afresh:
                self._outside = _extra_references(self._store.all_components())
            if self._outside and all(self._outside.get(k) == n for k, n in extra.items()):
                return True
            if is_afresh:
                break
        return False

    def _live(self, without: Collection[object] = ()) -> list[tuple[int, Any]]:
        skipped = set(map(id, without))
        columns = self._store.columns()[1].values()
        return [pair for column in columns for pair in column.items() if id(pair[1]) not in skipped]


def _extra_references(components: list[Any]) -> dict[int, int]:
    """By id, how many references to each object inside these come from somewhere else."""
    objects = reachable(components)
    inner = Counter(map(id, referents(objects.values(), set(map(type, objects.values())))))
    for component in components:
        objects.pop(id(component), None)
    # One reference is the dict's, and one is getrefcount's own.
    counts = zip(objects, map(getrefcount, objects.values()))
    return {key: count - 2 - inner[key] for key, count in counts if count - 2 > inner[key]}


def _can_change(value: object) -> bool:
    layout = find_layout(type(value))
    return layout is not None and layout.can_change and not is_asset(value)


def _refusal(components: list[tuple[int, Any]], value: object) -> Shared:
    name = type(value).__name__
    if any(held is value for _, held in components):
        return Shared(
            f"a live {name} component",
            f"Parked data is a copy. Hold the Entity that has the {name}, or a copy of it.",
        )
    return Shared(
        f"the same {name} as in {_holder(components, value)}",
        "Parked data is a copy, so the two would part. Give it a copy of its own, or read the "
        "other where it is needed. If it never changes, register it with mien.asset(name, value).",
    )


def _holder(components: list[tuple[int, Any]], value: object) -> str:
    entity, holder = next(pair for pair in components if id(value) in reachable([pair[1]]))
    return f"entity {entity}'s {type(holder).__name__}"
