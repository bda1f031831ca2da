"""Carrying out a plan: the only code that moves an entity from one state to another."""

from __future__ import annotations

from collections.abc import Mapping
from logging import DEBUG
from typing import TYPE_CHECKING

from mien.chart.plan import Plan, leaf_paths
from mien.codec import Refusal
from mien.errors import MienError, add_note, log
from mien.machines import MachineState
from mien.store import Patch, Store
from mien.world import keeping
from mien.world.calls import call, call_on_exit, due
from mien.world.changes import change_from, resumed_in, tell
from mien.world.commands import Cause, Finish, PassThrough

if TYPE_CHECKING:
    from mien.world.engine import Engine


def perform(engine: Engine, entity: int, plan: Plan, event: object = None) -> None:
    """Exit hooks, the swap, actions, enter hooks. An error before the swap changes nothing."""
    queue, store = engine.queue, engine.store
    cause = queue.cause
    if cause is not None:
        queue.check_chain(entity, cause)
    if plan.calls_before:
        queue.cause = Cause(cause.length + 1 if cause else 1, plan, cause)
        for hook in plan.calls_before:
            call_on_exit(engine, hook, entity, event, plan)
        if not engine.alive(entity) or entity not in engine.states:
            return

    # First all that can fail: packing what leaves, and unpacking what arrives.
    state = engine.states[entity]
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
        state, arriving = state.after(plan, engine.tick, live)
        owns = entity in engine.owners.by_state or entity in engine.rooms.batches
        handover = keeping.prepare(engine, state, plan) if owns else None
    except Refusal as refusal:
        occasion = f" as entity {entity} leaves {leaf_paths(plan.exits or plan.before.leaves)}"
        raise refusal.explain("park", occasion) from refusal.__cause__
    except Exception as error:
        add_note(error, f"For entity {entity} at {plan}.")
        raise

    engine.states.put(state)
    if len(plan.patches) == 1:  # the usual case: no child is involved
        store.change(entity, plan.patches[None], arriving)
    else:
        _change_each(store, state, plan, arriving)
    if originals:
        engine.sharing.release(state, plan.storing, originals)
    if plan.resumed:
        _note_resumed(engine, entity, plan, arriving)
    if handover:
        keeping.carry_out(engine, handover)
    if plan.follows_up or engine.observers or queue.notifications or log.isEnabledFor(DEBUG):
        _follow_up(engine, entity, plan, event, cause)


def _note_resumed(engine: Engine, entity: int, plan: Plan, arriving: list[object]) -> None:
    queue, nodes = engine.queue, resumed_in(plan)
    if queue.ticking:
        engine.just_entered.setdefault(entity, set()).update(node.path for node in nodes)
    if queue.notifications:
        slots = {slot for node in nodes for slot in node.slots}
        queue.resumed.update(id(it) for slot, it in zip(plan.arriving, arriving) if slot in slots)
        queue.notifications.append(queue.resumed.clear)


def _patches(plan: Plan, uncovered: tuple[type, ...]) -> dict[str | None, Patch]:
    """By child. The entity gets a patch even if it is empty, so that its condition rows update."""
    children = {slot.child for slot in (*plan.leaving, *plan.arriving) if slot.child}
    patches = {}
    for child in (None, *sorted(children)):
        added = tuple(slot.type for slot in plan.arriving if slot.child == child)
        added += () if child else uncovered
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


def _follow_up(engine: Engine, entity: int, plan: Plan, event: object, cause: Cause | None) -> None:
    """The transition stands by now, so an error stops only the function that raised it."""
    queue = engine.queue
    length = cause.length + 1 if cause else int(bool(plan.before.active))  # a spawn has length 0
    queue.cause = Cause(length, plan, cause)
    if plan.passing:
        queue.follow_ups.append((PassThrough(entity, plan.passing), queue.cause))
    for path in plan.finished:
        queue.follow_ups.append((Finish(entity, path), queue.cause))
    if queue.notifications:
        queue.notify()
    if engine.observers or log.isEnabledFor(DEBUG):
        tell(engine, change_from(plan, engine.tick, entity, event))
    for function in plan.calls_after:
        try:
            call(engine, function, entity, event, plan if plan.enters else plan.edges[0])
        except (Exception, SystemExit) as error:  # so that a game can save on its way out
            queue.errors.append(error)
    for edge in plan.asked:
        try:
            due(engine, entity, edge, event, entering=True)
        except Exception as error:
            queue.errors.append(error)
