"""`add` and `remove`: checked when they are called, and again when they take effect."""

from typing import NamedTuple

from mien.chart.graph import Slot
from mien.codec import Refusal
from mien.errors import MienError
from mien.machines import MachineState
from mien.runtime.core import Core
from mien.store import Patch


class Replaced(NamedTuple):
    """The slot that was live when `add` was called, and the machine state at that time."""

    slot: Slot
    state: MachineState
    #: Whether the call came from an exit hook of the slot's machine, as that was being detached.
    is_detaching: bool


def check_add(core: Core, entity: int, cls: type) -> Replaced | None:
    """The state's component that one of this type would replace, if any."""
    found = core.states.declarer(entity, cls)
    if found is None:
        return None
    state, slots = found
    live = state.configuration.live.get(slots[0].key)
    if live is None and slots[0].covers_own:
        return None
    if live is None:
        raise MienError(
            f"Cannot add {cls.__name__} to entity {entity}: it belongs to {slots[0].nodes[0]}, and "
            "is parked. Enter that state first, or give it a starting value with using()."
        )
    is_detaching = all(core.queue.detaching == (state.entity, it.machine) for it in live.nodes)
    return Replaced(live, state, is_detaching)


def add(core: Core, entity: int, change: tuple[object, Replaced | None]) -> None:
    component, replaces = change
    if not core.alive(entity) or (replaces and not core.alive(replaces.state.entity)):
        return  # the second: it was for what a bound child had from an owner that has gone
    cls = type(component)
    found = core.states.declarer(entity, cls)
    if replaces and replaces.is_detaching and (not found or found[0] is not replaces.state):
        return  # it was not for the component that this covered, nor for the machine's next start
    if replaces and (not found or found[0].chart is not replaces.state.chart):
        slot = found[0].chart.counterpart(replaces.slot) if found else None
        replaces = replaces._replace(slot=slot) if slot else None
    if found and replaces and found[0].transitions != replaces.state.transitions:
        try:
            if not _catch_up(core, found[0], component, replaces):
                return
        except Refusal as refusal:
            raise refusal.explain("park", f" of entity {entity}") from refusal.__cause__
    check_add(core, entity, cls)
    core.store.change(entity, Patch((), (cls,)), (component,))
    if entity == core.resources:
        core.resource_types.add(cls)


def _catch_up(core: Core, state: MachineState, component: object, replaces: Replaced) -> bool:
    """An exit hook's `add` comes after the swap, which has stored the value from before it.

    This stores the new value in its place. Returns whether the slot is still live, in that visit.
    """
    slot, earlier, _ = replaces
    interrupted = state.interrupted_since(earlier, slot)
    for path in interrupted:
        state = state.with_interrupted(path, slot, slot.packer.pack(component))
    plan = core.queue.cause.plan if core.queue.cause else None
    restarted = (
        plan and slot in plan.restarted and all(n.path not in interrupted for n in plan.resumed)
    )
    is_wanted = slot.kept or slot in state.configuration.slots
    if is_wanted and not restarted and not state.is_live(slot):
        state = state.with_parked(slot, slot.packer.pack(component))
    is_live = not restarted and state.is_live(slot)
    if not is_live and state is not core.states[state.entity]:
        core.sharing.release(state.entity, [slot], [component])
    core.states.put(state)
    return is_live


def check_remove(core: Core, entity: int, cls: type) -> None:
    found = core.states.declarer(entity, cls)
    if found and (not found[1][0].covers_own or (None, cls) in found[0].configuration.live):
        raise MienError(
            f"Cannot remove {cls.__name__} from entity {entity}: it belongs to "
            f"{found[1][0].nodes[0]}. Change to a state that does not declare it."
        )


def remove(core: Core, entity: int, change: tuple[type, bool]) -> None:
    cls, had = change  # whether it was there at the call: two removals in a system are no mistake
    if not core.alive(entity):
        return
    check_remove(core, entity, cls)
    if cls in core.store.components(entity):
        core.store.change(entity, Patch((cls,), ()))
        if entity == core.resources:
            core.resource_types.add(cls)
    elif not had:
        raise MienError(f"Entity {entity} has no {cls.__name__} to remove. Check with world.has().")
