"""Giving a living entity a machine, and taking one away.

Either moves the entity to the chart of its new combination of machines. Entering or leaving the
machine's states is then a transition like any other.
"""

from mien.chart.chart import Chart
from mien.chart.machine import Start
from mien.chart.plan import Move
from mien.codec import Refusal
from mien.entity import Entity
from mien.machines import MachineState, Record, own_starts, renumber
from mien.runtime.calls import call_on_exit
from mien.runtime.commands import Cause
from mien.runtime.core import Core
from mien.runtime.owners import Owner
from mien.runtime.transition import perform
from mien.store import Patch
from mien.world.despawning import despawn
from mien.world.spawning import check_bound, make_child


def attach(core: Core, entity: Entity, start: Start) -> None:
    name = start.machine.name
    core.queue.forget_attaching(entity, start.machine)
    detach(core, entity, name)
    if not core.alive(entity):
        return
    before = core.states.get(entity)
    names, attached = (
        (before.chart.names, before.chart.attached) if before else ((), frozenset[str]())
    )
    chart = core.charts.get((*names, name), attached | {name})
    if chart.children or core.states.is_child(entity):
        check_bound(core, chart, [start], entity)
    # The new machine comes last, so the numbers in the record stand for what they did.
    record = before.record() if before else Record()
    record.starts |= own_starts(chart, [start])
    handed = _hand_over(core, entity, chart, start, record) if start.given else []
    made = []
    for child in chart.children:
        if child not in record.children:
            made += [] if child in start.bound else [make_child(core, entity)]
            record.children = {**record.children, child: start.bound.get(child) or made[-1]}
    record.children = dict(sorted(record.children.items()))
    state = _move(core, entity, chart, record)
    root = chart.roots[-1]
    first = chart.by_path.get(start.first or "")
    plan = chart.plan(state.configuration, (Move(None, root, (first,) if first else ()),))
    if core.queue.ticking:
        core.just_entered.setdefault(entity, set()).update(
            n.path for n in chart.nodes[root.index :]
        )
    if entity == core.resources:
        core.resource_types.update(cls for child, cls in chart.declared if not child)
    try:
        perform(core, entity, plan)
    except Exception:  # before any write, such as when its own component cannot be parked
        core.states.delete(entity)
        if before:
            core.states.add(before)
        core.store.change(entity, Patch((), tuple(map(type, handed))), handed)
        for host in made:
            core.store.delete(host)
        raise
    core.sharing.release(entity, list(map(type, handed)), handed)


def _hand_over(core: Core, entity: int, chart: Chart, start: Start, record: Record) -> list[object]:
    """Take away the entity's own components that `using` was given, which are the machine's now."""
    held, state, handed = core.store.components(entity), core.states.get(entity), []
    for index, component in start.given.items():
        slot = chart.counterpart(start.machine.chart.slots[index])
        is_own = not (state and (None, type(component)) in state.configuration.live)
        if slot and is_own and held.get(type(component)) is component:
            try:  # it may have changed since the call
                record.starts[slot.index] = slot.packer.pack(component)
            except Refusal as refusal:
                raise refusal.explain("park", f" of entity {entity}") from refusal.__cause__
            handed.append(component)
    core.store.change(entity, Patch(tuple(map(type, handed)), ()))
    return handed


def detach(core: Core, entity: int, name: str, regardless: bool = False) -> None:
    """An error in an exit hook keeps the machine, unless it has to go `regardless`."""
    state = core.states.get(entity) if core.alive(entity) else None
    if state is None or name not in state.chart.names:
        return
    old, queue = state.chart, core.queue
    plan = old.plan_detaching(state.configuration, name)
    cause = queue.cause
    for node in plan.exits:
        if node.on_exit:
            queue.cause = Cause(cause.length + 1 if cause else 1, plan, cause)
            try:
                call_on_exit(core, node.on_exit, entity, None, f"detaching {name} in {node}")
            except Exception as error:
                if not regardless:
                    raise
                queue.errors.append(error)
    queue.cause = cause
    if not core.alive(entity) or entity not in core.states:
        return
    perform(core, entity, plan)

    state = core.states[entity]
    chart = core.charts.get([n for n in old.names if n != name], old.attached - {name})
    if chart.names:
        _move(core, entity, chart, renumber(core.charts.mapping(old, chart), state.record()))
    else:
        core.states.delete(entity)
    if paths := [p for p in core.rooms.batches.get(entity, ()) if p not in chart.by_path]:
        core.rooms.end_rooms_of(entity, paths)
    # Now rather than when this is done, so that starting the machine again keeps none of them.
    while queue.pending_despawns:
        despawn(core, queue.pending_despawns.popleft(), regardless=True)
    for child, host in state.children.items():
        if child not in chart.children and core.store.components(host).get(Owner) == Owner(entity):
            despawn(core, host, regardless=True)


def _move(core: Core, entity: int, chart: Chart, record: Record) -> MachineState:
    if entity in core.states:
        core.states.delete(entity)
    configuration = chart.configuration_of(tuple(record.since))
    state = MachineState.from_record(Entity(entity), chart, configuration, record)
    core.states.add(state)
    return state
