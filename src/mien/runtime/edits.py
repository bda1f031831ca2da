"""`add` and `remove`: checked when they are called, and again when they take effect."""

from collections.abc import Mapping
from typing import NamedTuple

from mien.chart.graph import Node, Slot
from mien.codec import Refusal
from mien.errors import MienError
from mien.runtime.agent import Agent, Visit
from mien.runtime.core import Core
from mien.runtime.owner import Owner
from mien.runtime.ownership import index_owner, unindex_owner
from mien.store import fetch


class Replaced(NamedTuple):
    """The slot that was live when `add` was called, and the visits that had ended by then."""

    slot: Slot
    left: Mapping[Node, Visit]
    #: Each swap makes a new list, so this tells whether one has happened since.
    parked: list[bytes | None]


def check_add(core: Core, entity: int, cls: type) -> Replaced | None:
    """The state's component that one of this type would replace, if any."""
    found = core.declarer(entity, cls)
    if found is None:
        return None
    agent, slots = found
    live = agent.now.live.get((slots[0].child, cls))
    if live is None:
        raise MienError(
            f"Cannot add {cls.__name__} to entity {entity}: it belongs to {slots[0].nodes[0]}, and "
            "is parked. Enter that state first, or give it a starting value with using()."
        )
    return Replaced(live, agent.left, agent.parked)


def add(core: Core, entity: int, change: tuple[object, Replaced | None]) -> None:
    component, replaces = change
    if not core.alive(entity):
        return
    cls = type(component)
    found = core.declarer(entity, cls)
    if found and replaces and found[0].parked is not replaces.parked:
        try:
            if not _catch_up(core, found[0], component, replaces):
                return
        except Refusal as refusal:
            raise refusal.explain("park", f" of entity {entity}") from refusal.__cause__
    check_add(core, entity, cls)
    _write(core, entity, cls, (component,))


def _catch_up(core: Core, agent: Agent, component: object, replaces: Replaced) -> bool:
    """An exit hook's `add` comes after the swap, which has stored the value from before it.

    Returns whether the component that it was meant to replace is still live.
    """
    slot, left, _ = replaces
    ended = [n for n, v in agent.left.items() if slot in v.fresh and v is not left.get(n)]
    for node in ended:
        fresh = {**agent.left[node].fresh, slot: slot.packer.pack(component, core.check_nested)}
        agent.left = {**agent.left, node: agent.left[node]._replace(fresh=fresh)}
    cause = core.agenda.cause
    if cause and slot in cause.plan.restarted and set(ended).isdisjoint(cause.plan.resumed):
        return False  # another visit has begun
    if not agent.is_live(slot) and (slot.kept or slot in agent.now.slots):
        agent.parked[slot.index] = slot.packer.pack(component, core.check_nested)
    return agent.is_live(slot)


def check_remove(core: Core, entity: int, cls: type) -> None:
    if found := core.declarer(entity, cls):
        raise MienError(
            f"Cannot remove {cls.__name__} from entity {entity}: it belongs to "
            f"{found[1][0].nodes[0]}. Change to a state that does not declare it."
        )


def remove(core: Core, entity: int, change: tuple[type, bool]) -> None:
    cls, had = change  # whether it was there at the call: two removals in a system are no mistake
    if not core.alive(entity):
        return
    check_remove(core, entity, cls)
    if fetch(entity, cls) is not None:
        _write(core, entity, cls, ())
    elif not had:
        raise MienError(f"Entity {entity} has no {cls.__name__} to remove. Check with world.has().")


def _write(core: Core, entity: int, cls: type, components: tuple[object, ...]) -> None:
    if cls is Owner:
        unindex_owner(core, entity)
    core.store.change(entity, core.store.patch((cls,), tuple(map(type, components))), components)
    if cls is Owner:
        index_owner(core, entity)
    if entity in core.agents:
        core.dirty.add(entity)
    if entity == core.resources:
        core.resource_types.add(cls)
