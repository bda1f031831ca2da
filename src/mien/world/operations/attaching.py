"""Giving a living entity a machine, and taking one away.

Either moves the entity to the chart of its new combination of machines. Entering or leaving the
machine's states is then a transition like any other.
"""

from mien.chart.chart import Chart
from mien.chart.machine import Start
from mien.codec import explaining
from mien.entity import Entity
from mien.machines import MachineState, Record, own_starts, renumber
from mien.store import Patch
from mien.world.data.commands import Cause
from mien.world.data.owners import Owner
from mien.world.data.sharing import Place
from mien.world.data.world_data import WorldData
from mien.world.operations.despawning import despawn
from mien.world.operations.spawning import check_bound, first_move, make_child
from mien.world.transitions.calls import call_on_exit
from mien.world.transitions.transition import perform


def attach(data: WorldData, entity: Entity, start: Start) -> None:
    name = start.machine.name
    data.queue.forget_attaching(entity, start.machine)
    detach(data, entity, name)
    if not data.alive(entity):
        return
    before = data.states.get(entity)
    names, attached = (
        (before.chart.names, before.chart.attached) if before else ((), frozenset[str]())
    )
    chart = data.charts.get((*names, name), attached | {name})
    if chart.children or data.states.is_child(entity):
        check_bound(data, chart, [start], entity)
    # The new machine comes last, so the old record's slot and timer numbers are still right.
    record = before.record() if before else Record()
    record.starts |= own_starts(chart, [start])
    handed = _hand_over(data, entity, chart, start, record) if start.given else []
    children, made = dict(record.children), []
    for child in chart.children:
        if child not in children and child in start.bound:
            children[child] = start.bound[child]
        elif child not in children:
            children[child] = make_child(data, entity)
            made.append(children[child])
    record.children = dict(sorted(children.items()))
    state = _switch_chart(data, entity, chart, record)
    root = chart.roots[-1]
    plan = chart.plan(state.configuration, (first_move(chart, root, start),))
    if data.queue.ticking:
        data.just_entered.setdefault(entity, set()).update(
            n.path for n in chart.nodes[root.index :]
        )
    if entity == data.resources:
        data.resource_types.update(cls for child, cls in chart.declared if not child)
    try:
        perform(data, entity, plan)
    except Exception:
        # Undo the above. `perform` raises before it writes, as when a component cannot be parked.
        data.states.delete(entity)
        if before:
            data.states.add(before)
        data.store.change(entity, Patch((), tuple(map(type, handed))), handed)
        for host in made:
            data.store.delete(host)
        raise
    for component in handed:
        data.sharing.note(Place(entity, type(component)), [(entity, component)])


def _hand_over(
    data: WorldData, entity: int, chart: Chart, start: Start, record: Record
) -> list[object]:
    """Move to the machine any of the entity's own components that were passed to `using`.

    Returns them. They leave the store, and become starting values in `record`.
    """
    held, state, handed = data.store.components(entity), data.states.get(entity), []
    for index, component in start.given.items():
        slot = chart.counterpart(start.machine.chart.slots[index])
        is_own = not (state and (None, type(component)) in state.configuration.live)
        if slot and is_own and held.get(type(component)) is component:
            with explaining("park", f" of entity {entity}"):  # it may have changed since the call
                record.starts[slot.index] = slot.packer.pack(component)
            handed.append(component)
    data.store.change(entity, Patch(tuple(map(type, handed)), ()))
    return handed


def detach(data: WorldData, entity: int, name: str, regardless: bool = False) -> None:
    """An error in an exit hook keeps the machine, unless it has to go `regardless`."""
    state = data.live_state(entity)
    if state is None or name not in state.chart.names:
        return
    old, queue = state.chart, data.queue
    plan = old.plan_detaching(state.configuration, name)
    cause = queue.cause
    for node in plan.exits:
        if node.on_exit:
            queue.cause = Cause(cause.length + 1 if cause else 1, plan, cause)
            try:
                call_on_exit(data, node.on_exit, entity, None, f"detaching {name} in {node}")
            except Exception as error:
                if not regardless:
                    raise
                queue.errors.append(error)
    queue.cause = cause
    if not data.alive(entity) or entity not in data.states:
        return
    perform(data, entity, plan)

    state = data.states[entity]
    chart = data.charts.get([n for n in old.names if n != name], old.attached - {name})
    if chart.names:
        _switch_chart(
            data, entity, chart, renumber(data.charts.mapping(old, chart), state.record())
        )
    else:
        data.states.delete(entity)
    if paths := [p for p in data.rooms.batches.get(entity, ()) if p not in chart.by_path]:
        data.rooms.end_rooms_of(entity, paths)
    # Despawn what the states owned at once: `attach` may be about to enter those states again.
    while queue.pending_despawns:
        despawn(data, queue.pending_despawns.popleft(), regardless=True)
    for child, host in state.children.items():
        owner = data.store.components(host).get(Owner)
        if child not in chart.children and owner == Owner(Entity(entity)):
            despawn(data, host, regardless=True)


def _switch_chart(data: WorldData, entity: int, chart: Chart, record: Record) -> MachineState:
    if entity in data.states:
        data.states.delete(entity)
    configuration = chart.configuration_of(tuple(record.since))
    state = MachineState.from_record(Entity(entity), chart, configuration, record)
    data.states.add(state)
    return state
