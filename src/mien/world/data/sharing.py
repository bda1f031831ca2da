"""Reporting a parked component that shared something changeable with another component.

Parked data is a copy, so the two would go their own ways. A reference count can prove that nothing
else holds an object. Any other is a suspect, and one search of the world checks them all.
"""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from gc import get_referents
from random import Random
from sys import getrefcount
from types import SimpleNamespace
from typing import Any, NamedTuple

from mien.chart.graph import Slot
from mien.codec import SCALARS, Encoder, Refusal, find_layout, is_asset, reachable, referents
from mien.codec.libraries import is_array
from mien.errors import MienError
from mien.machines import MachineState

#: `(entity, component)` pairs.
Held = list[tuple[int, Any]]
_FLAT = SCALARS | {type}


class Place(NamedTuple):
    """Where components were parked together. They may share with each other."""

    entity: int
    #: One of its declarations, or one batch of one of its rooms.
    part: object
    is_room: bool = False


class Sharing:
    def __init__(self, random: Random) -> None:
        self._random = random
        #: The originals of what has been parked since the last check.
        self.suspects: dict[Place, Held] = {}

    def release(self, state: MachineState, slots: Sequence[Slot], originals: list[Any]) -> None:
        """Check the components that a transition has just parked, and empty `originals`.

        A reference count of 2 is the list's and getrefcount's, so nothing else holds the component.
        """
        while originals:
            slot = slots[len(originals) - 1]
            if getrefcount(originals[-1]) == 2 and state.has_flat(slot):  # the usual case
                originals.pop()
            else:
                self.note(Place(state.entity, slot), [(state.entity, originals.pop())])

    def note(self, place: Place, parked: Held) -> None:
        if getrefcount(parked[0][1]) > 2 or _held_elsewhere(parked):
            self.suspects.setdefault(place, []).extend(parked)

    def check(self, live: Callable[[], Held], states: Mapping[int, MachineState]) -> None:
        suspects, self.suspects = self.suspects, {}
        returned = {  # a component that has come back may be given what it held before
            (state.host(slot.child), slot.type)
            for entity, slot, _ in suspects
            if isinstance(slot, Slot) and (state := states.get(entity)) and state.is_live(slot)
        }

        def others() -> Held:
            return [(e, it) for e, it in live() if (e, type(it)) not in returned]

        refuse_shared(suspects, others, self._random)


def refuse_shared(parked: Mapping[Place, Held], live: Callable[[], Held], random: Random) -> None:
    """Raise if anything parked is also in a live component, or parked twice by one entity."""
    at_risk = {place: found for place in parked if (found := _held_elsewhere(parked[place]))}
    if not at_risk:
        return
    others = live()
    taken = reachable(component for _, component in others)
    taken[id(random)] = random
    earlier: dict[int, list[Place]] = {}
    for place, objects in at_risk.items():
        if place.is_room:  # a room gives the world's own back
            objects.pop(id(random), None)
        siblings = earlier.setdefault(place.entity, [])
        keys = objects.keys() & taken.keys()
        keys.update(*(objects.keys() & at_risk[it].keys() for it in siblings))
        shared = {key: objects[key] for key in keys}
        for entity, component in parked[place]:
            if shared and (stored := _first_stored(component, shared)):
                holders = others + [pair for it in siblings for pair in parked[it]]
                raise _explain(entity, component, *stored, holders, random)
        siblings.append(place)


def pairs_in(columns: Mapping[type, Mapping[int, Any]]) -> Held:
    return [pair for column in columns.values() for pair in column.items()]


def _is_flat(component: object) -> bool:
    inside = get_referents(component)
    return bool(inside) and _FLAT.issuperset(map(type, inside))


def _held_elsewhere(parked: Held) -> dict[int, Any]:
    """By id, the changeable objects in these components that something else can reach."""
    if len(parked) == 1 and getrefcount(parked[0][1]) == 2 and _is_flat(parked[0][1]):
        return {}
    objects = reachable(component for _, component in parked)
    own = Counter(map(id, referents(objects.values(), set(map(type, objects.values())))))
    own.update(id(component) for _, component in parked)
    # One more reference is the dict's, and one is getrefcount's.
    counts = zip(objects, map(getrefcount, objects.values()))
    if not (held := [key for key, count in counts if count - 2 > own[key]]):
        return {}
    return {key: it for key, it in reachable(map(objects.get, held)).items() if _can_change(it)}


def _can_change(value: object) -> bool:
    """A marker with no attributes cannot change, so any number of entities may share one."""
    layout = find_layout(type(value))
    if layout is None or not layout.can_change or is_asset(value):
        return False
    is_marker = layout.is_record and not isinstance(value, SimpleNamespace)
    return not is_marker or bool(layout.attributes(value))


def _explain(
    entity: int, component: object, value: object, path: str, others: Held, random: Random
) -> MienError:
    name = type(value).__name__
    remedy = f"Parked data is a copy. Hold the Entity that has the {name}, or a copy of it."
    if value is random:
        what, remedy = "world.random", "Parked data is a copy. Take the World as a parameter."
    else:
        other, holder = _holder(others, value)
        place = f"entity {other}'s {type(holder).__name__}"
        if holder is component:
            what = f"one object on entities {min(entity, other)} and {max(entity, other)}"
            remedy = "Parked data is a copy. Give each its own, or register it with mien.asset()."
        elif value is component:
            what = f"held by {place}"
        elif value is holder:
            what = f"a live {name} component"
        else:
            what = f"the same {name} as in {place}"
            remedy = (
                "Parked data is a copy. Give it a copy of its own, or read the other where it is "
                "needed. If it never changes, register it with mien.asset(name, value)."
            )
    return Refusal(what, remedy, path).explain("park", f" of entity {entity}")


def _holder(components: Held, value: object) -> tuple[int, Any]:
    return next(pair for pair in components if id(value) in reachable([pair[1]]))


def _first_stored(component: object, shared: dict[int, Any]) -> tuple[object, str] | None:
    """The first of these that parking stores, and its path. `__getstate__` may leave all out."""
    if id(component) in shared:
        return component, type(component).__name__
    met = []

    def stop_there(inner: Any) -> None:
        for value in (inner, inner.base) if is_array(inner) else (inner,):
            if id(value) in shared:
                met.append(value)
                raise Refusal("", "")

    try:
        Encoder(id, stop_there).value(component)
    except Refusal as stop:  # if it has changed since it was parked, the encoder may refuse it
        met += (value for key, value in reachable([component]).items() if key in shared)
        return (met[0], stop.path) if met else None
    return None
