"""Carrying out a plan: the only code that moves an entity from one state to another."""

from collections.abc import Mapping
from logging import DEBUG

from mien.chart.plan import Plan, leaf_paths
from mien.codec import Refusal
from mien.errors import MienError, add_note, log
from mien.machines import MachineState
from mien.store import Patch, Store
from mien.world.data.commands import Cause, Finish, PassThrough
from mien.world.data.world_data import WorldData
from mien.world.transitions import keeping
from mien.world.transitions.calls import call, call_on_exit, due
from mien.world.transitions.changes import change_from, resumed_in, tell


def perform(data: WorldData, entity: int, plan: Plan, event: object = None) -> None:
    """Exit hooks, the swap, `do` functions, enter hooks. An error before the swap does nothing."""
    queue, store = data.queue, data.store
    cause = queue.cause
    if cause is not None:
        queue.check_chain(entity, cause)
    if plan.calls_before:
        queue.cause = Cause(cause.length + 1 if cause else 1, plan, cause)
        for hook in plan.calls_before:
            call_on_exit(data, hook, entity, event, plan)
        if not data.alive(entity) or entity not in data.states:
            return

    # First all that can fail: packing what leaves, and unpacking what arrives.
    state = data.states[entity]
    live: dict[str | None, Mapping[type, object]] = {None: store.by_entity[entity]}
    if state.children:
        for name, host in state.children.items():
            live[name] = store.components(host) if store.exists(host) else {}
    try:
        for child, cls in plan.vacant:
            if cls in live[child]:
                raise MienError(
                    f"Entity {state.host(child)} has a {cls.__name__} that was added straight to "
                    "esper, and a state's own would overwrite it. Remove it, or change the "
                    "state's instead."
                )
        originals = []
        for slot in plan.storing:
            originals.append(live[slot.child].get(slot.type))
        state, arriving = state.after(plan, data.tick, live)
        owns = entity in data.owners.by_state or entity in data.rooms.batches
        handover = keeping.prepare(data, state, plan) if owns else None
    except Refusal as refusal:
        occasion = f" as entity {entity} leaves {leaf_paths(plan.exits or plan.before.leaves)}"
        raise refusal.explain("park", occasion) from refusal.__cause__
    except Exception as error:
        add_note(error, f"For entity {entity} at {plan}.")
        raise

    data.states.put(state)
    if len(plan.patches) == 1:  # the usual case: no child is involved
        store.change(entity, plan.patches[None], arriving)
    else:
        _change_each(store, state, plan, arriving)
    if originals:
        data.sharing.release(state, plan.storing, originals)
    if data.is_paused:  # with the tick standing still, only this tells a new state from an old
        data.just_entered.setdefault(entity, set()).update(node.path for node in plan.enters)
    if plan.resumed:
        _note_resumed(data, entity, plan, arriving)
    if handover:
        keeping.carry_out(data, handover)
    if plan.follows_up or data.observers or queue.notifications or log.isEnabledFor(DEBUG):
        _follow_up(data, entity, plan, event, cause)


def _note_resumed(data: WorldData, entity: int, plan: Plan, arriving: list[object]) -> None:
    queue, nodes = data.queue, resumed_in(plan)
    if queue.ticking:
        data.just_entered.setdefault(entity, set()).update(node.path for node in nodes)
    if queue.notifications:
        slots = {slot for node in nodes for slot in node.slots}
        queue.resumed_ids.update(
            id(it) for slot, it in zip(plan.arriving, arriving) if slot in slots
        )
        queue.notifications.append(queue.resumed_ids.clear)


def _patches(plan: Plan, uncovered: tuple[type, ...]) -> dict[str | None, Patch]:
    """By child. The entity gets a patch even if it is empty, so that its condition rows update."""
    children = {slot.child for slot in (*plan.leaving, *plan.arriving) if slot.child}
    patches = {}
    for child in (None, *sorted(children)):
        added = tuple(slot.type for slot in plan.arriving if slot.child == child)
        if child is None:
            added += uncovered
        removed = (s.type for s in plan.leaving if s.child == child and s.type not in added)
        patches[child] = Patch(tuple(removed), added)
    return patches


def _change_each(store: Store, state: MachineState, plan: Plan, arriving: list[object]) -> None:
    uncovered = arriving[len(plan.arriving) :]
    patches = plan.patches or _patches(plan, tuple(map(type, uncovered)))
    if not plan.uncovering:  # or else they differ from one entity to the next
        plan.patches = patches
    for child, patch in patches.items():
        if store.exists(state.host(child)):
            own = [new for slot, new in zip(plan.arriving, arriving) if slot.child == child]
            store.change(state.host(child), patch, own if child else own + uncovered)


def _follow_up(
    data: WorldData, entity: int, plan: Plan, event: object, cause: Cause | None
) -> None:
    """The transition stands by now, so an error stops only the function that raised it."""
    queue = data.queue
    first_length = 1 if plan.before.active else 0  # a spawn does not count as a link
    queue.cause = Cause(cause.length + 1 if cause else first_length, plan, cause)
    if plan.passing:
        queue.follow_ups.append((PassThrough(entity, plan.passing), queue.cause))
    for path in plan.finished:
        queue.follow_ups.append((Finish(entity, path), queue.cause))
    if queue.notifications:
        queue.notify()
    if data.observers or log.isEnabledFor(DEBUG):
        tell(data, change_from(plan, data.tick, entity, event))
    for function in plan.calls_after:
        try:
            call(data, function, entity, event, plan if plan.enters else plan.edges[0])
        except (Exception, SystemExit) as error:  # so that a game can save on its way out
            queue.errors.append(error)
    for edge in plan.asked:
        try:
            due(data, entity, edge, event, entering=True)
        except Exception as error:
            queue.errors.append(error)
