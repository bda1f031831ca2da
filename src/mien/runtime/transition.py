"""Carrying out a plan: the only code that moves an entity from one state to another."""

from logging import DEBUG

from mien.chart.plan import Plan, leaf_paths
from mien.codec import Refusal
from mien.errors import MienError, add_note
from mien.runtime.calls import call, due
from mien.runtime.changes import change_from, log
from mien.runtime.commands import Cause
from mien.runtime.core import Core
from mien.store import Patch


class Diff:
    """What a plan does to the components of one entity: the machine's own, or a child."""

    __slots__ = ("arriving", "child", "packing", "patch", "vacant")

    def __init__(self, plan: Plan, child: str | None) -> None:
        self.child = child
        interrupted = {slot for slots in plan.interrupted.values() for slot in slots}
        self.packing = tuple(
            (slot.index, slot.type, slot.packer.pack)
            for slot in plan.before.live.values()
            if slot.child == child and (slot in plan.parking or slot in interrupted)
        )
        places = [at for at, slot in enumerate(plan.arriving) if slot.child == child]
        #: Its part of `plan.arriving`.
        self.arriving = slice(places[0], places[-1] + 1) if places else slice(0)
        added = tuple(slot.type for slot in plan.arriving[self.arriving])
        leaving = [slot.type for slot in plan.leaving if slot.child == child]
        #: The types that it must not have yet.
        self.vacant = tuple(cls for cls in added if cls not in leaving)
        self.patch = Patch(tuple(cls for cls in leaving if cls not in added), added)


def _diffs(plan: Plan) -> list[Diff]:
    """The entity's own is there even if it is empty: that write is how its conditions hear."""
    interrupted = (slot for slots in plan.interrupted.values() for slot in slots)
    children = {slot.child for slot in (*plan.leaving, *plan.arriving, *interrupted) if slot.child}
    return [Diff(plan, child) for child in (None, *sorted(children))]


def perform(core: Core, entity: int, plan: Plan, event: object = None) -> None:
    """Exit hooks, the swap, actions, enter hooks. An error before the swap changes nothing."""
    queue, store = core.queue, core.store
    cause = queue.cause
    if cause is not None:
        queue.check_chain(entity, cause)
    if plan.calls_before:
        queue.cause = Cause(cause.length + 1 if cause else 1, plan, cause)
        for hook in plan.calls_before:
            call(core, hook, entity, event, plan)
        if not core.alive(entity):
            return
    if plan.diffs is None:
        plan.diffs = _diffs(plan)

    # First all that can fail: packing what leaves, and unpacking what arrives.
    state = core.states[entity]
    packed, writes = {}, []
    try:
        for diff in plan.diffs:
            host = state.children[diff.child] if diff.child else entity
            if diff.child and not store.exists(host):
                continue
            held = store.components(host)
            for index, cls, pack in diff.packing:
                if cls in held:  # unless it was removed straight from esper
                    packed[index] = pack(held[cls], core.check_nested)
            for cls in diff.vacant:
                if cls in held:
                    raise MienError(
                        f"Entity {host} has a {cls.__name__} that was added straight to esper, "
                        "and a state's own would overwrite it. Remove it, or change the state's "
                        "instead."
                    )
            writes.append((host, diff))
        state, arriving = state.after(plan, core.tick, packed)
    except Refusal as refusal:
        occasion = f" as entity {entity} leaves {leaf_paths(plan.exits or plan.before.leaves)}"
        raise refusal.explain("park", occasion) from refusal.__cause__
    except Exception as error:
        add_note(error, f"For entity {entity} at {plan}.")
        raise

    core.states.put(state)
    for host, diff in writes:
        store.change(host, diff.patch, arriving[diff.arriving])
    if plan.resumed and queue.ticking:
        resumed = (inner for node in plan.resumed for inner in plan.after.within(node))
        core.just_entered.setdefault(entity, set()).update(resumed)
    if entity in core.owners.owned:
        owned, lookup = core.owners.owned[entity], state.chart.lookup
        ended = (
            e for e, owner in owned.items() if owner.state and lookup(owner.state) in plan.exits
        )
        queue.pending_despawns.extend(sorted(ended))
    if plan.follows_up or core.observers or queue.notifications or log.isEnabledFor(DEBUG):
        _follow_up(core, entity, plan, event, cause)


def _follow_up(core: Core, entity: int, plan: Plan, event: object, cause: Cause | None) -> None:
    """The transition stands by now, so an error stops only the function that raised it."""
    queue = core.queue
    length = cause.length + 1 if cause else int(bool(plan.before.active))  # a spawn is not a link
    queue.cause = Cause(length, plan, cause)
    if plan.passing:
        queue.passing.append((entity, plan.passing, queue.cause))
    if queue.notifications:
        queue.notify()
    if core.observers or log.isEnabledFor(DEBUG):
        core.tell(change_from(plan, core.tick, entity, event))
    for function in plan.calls_after:
        try:
            call(core, function, entity, event, plan if plan.enters else plan.edges[0])
        except (Exception, SystemExit) as error:  # so that a game can save on its way out
            queue.errors.append(error)
    for edge in plan.asked:
        try:
            due(core, entity, edge, event)
        except Exception as error:
            queue.errors.append(error)
