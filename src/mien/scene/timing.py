"""When a component began to be live."""

from typing import Any

from mien.entity import Entity
from mien.errors import MienError
from mien.world import Timed, World, internals


def entered_at(world: World, entity: Entity, kind: type) -> tuple[int, Entity] | None:
    """If a state has put it there: the tick of that state's entry, and whose state it is."""
    if found := internals(world).states.declarer(entity, kind):
        state, slots = found
        if len(slots) == 1 and len(slots[0].nodes) == 1:  # the usual case
            (node,) = slots[0].nodes
            return (state.since(node), state.entity) if state.is_live(slots[0]) else None
        nodes = {node for slot in slots if state.is_live(slot) for node in slot.nodes}
        if active := nodes & state.configuration.members:
            return min(map(state.since, active)), state.entity
    return None


def interrupted(world: World, entity: Entity, kind: type) -> tuple[Any, int] | None:
    """A parked component that an active state can `resume()`, and the ticks that it had run."""
    if not (found := internals(world).states.declarer(entity, kind)):
        return None
    state, slots = found
    targets = (it for edge in state.configuration.edges for it in edge.targets if it.resumes)
    for target in targets:
        past = state.record().history.get(target.node.path)
        for path, ticks in reversed(past.elapsed.items()) if past else ():
            for slot in (it for it in slots if state.chart.by_path[path] in it.nodes):
                return slot.packer.unpack(state.stored(slot)), ticks
    return None


def start_of(world: World, entity: Entity, effect: Timed) -> int:
    """The tick when an effect was added or its state was entered, whichever is later."""
    entered = entered_at(world, entity, type(effect))
    if entered is None and effect.since is None:
        raise MienError(
            f"Entity {entity}'s {type(effect).__name__} cannot tell when it began. "
            "Give it with world.add or world.spawn, rather than straight to esper."
        )
    return max(entered[0] if entered else 0, effect.since or 0)
