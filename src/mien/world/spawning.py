"""Spawning: checked when it is called, carried out when nothing else is running."""

from collections.abc import Sequence
from typing import NamedTuple

from mien.chart.chart import Chart
from mien.chart.declaration import Declaration, check_component
from mien.chart.machine import Machine, Start
from mien.chart.plan import Move
from mien.chart.state import State
from mien.entity import Entity
from mien.errors import MienError
from mien.machines import MachineState, Record, own_starts
from mien.runtime.commands import nothing
from mien.runtime.core import Core
from mien.runtime.effects import begun
from mien.runtime.owners import Owner
from mien.runtime.transition import perform
from mien.store import Patch

#: What `World.resources` gives while there is no such entity, so that reading it spawns nothing.
#: It is past any real id, and stands for the real entity once there is one.
RESOURCES = Entity(2**53 + 1)


class Spawn(NamedTuple):
    components: dict[type, object]
    chart: Chart | None
    starts: list[Start]


def resolve(core: Core, entity: Entity, create: bool = False) -> Entity:
    """The entity that an id stands for. `create` makes the resources' entity, if that is it."""
    if entity != RESOURCES:
        return entity
    if core.resources and not core.store.exists(core.resources):  # deleted straight from esper
        core.resources = None
    if core.resources is None and create and not core.queue.is_dry_run:
        core.resources = core.store.create()
    return core.resources or RESOURCES


def prepare(core: Core, parts: Sequence[object]) -> Spawn:
    components: dict[type, object] = {}
    starts: list[Start] = []
    for part in parts:
        if isinstance(part, Machine | Start):
            starts.append(part if isinstance(part, Start) else Start(part, {}, {}, None))
            continue
        check_plain(part, "spawn()")
        if type(part) in components:
            raise MienError(f"spawn() was given {type(part).__name__} twice. An entity holds one.")
        components[type(part)] = (
            check_owner(core, part) if type(part) is Owner else begun(part, core.tick)
        )
    if not starts:
        return Spawn(components, None, starts)
    chart = _chart(core, [start.machine for start in starts])
    for cls in components:
        if slots := chart.declared.get((None, cls)):
            machine = slots[0].nodes[0].machine
            raise MienError(
                f"spawn() was given a {cls.__name__}, which {slots[0].nodes[0]} declares. "
                f"For this entity's own starting value, pass {machine}.using({cls.__name__}(...))."
            )
    check_bound(core, chart, starts)
    return Spawn(components, chart, starts)


def check_plain(part: object, place: str) -> None:
    if isinstance(part, State | Declaration | Machine | Start):
        raise MienError(
            f"{place} was given {type(part).__name__}, which is not a component. A State goes in "
            "a Machine, fresh() and child() go in a State, and a Machine goes to spawn() or "
            "attach()."
        )
    check_component(part, place)


def check_owner(core: Core, owner: Owner) -> Owner:
    """The same owner, with its state as a path that a save can hold."""
    entity = resolve(core, owner.entity, create=True)
    core.require(entity, waiting_ok=True)
    if core.queue.busy:  # a room's entity that has a write waiting is not parked until after it
        core.queue.writes.append((nothing, entity, None, core.queue.cause))
    if owner.state is None:
        if owner.keep:
            raise MienError("keep=True needs a state: Owner(e, state, keep=True).")
        return owner if entity == owner.entity else Owner(entity)
    node, state = core.find_state(entity, owner.state), core.states.get(entity)
    is_waiting = state is None or state.chart.by_path.get(node.path) is not node
    if state and not (owner.keep or is_waiting or node in state.configuration.members):
        raise MienError(
            f"Entity {entity} is not in {node}, so nothing can last until it leaves. "
            "Spawn from that state's enter hook, or from a system that asks for its components. "
            "To have it wait for that state, pass keep=True."
        )
    return Owner(entity, node.path, bool(owner.keep))


def check_known(core: Core, machine: Machine) -> None:
    if not core.charts.knows(machine):
        raise MienError(
            f"This world was not given the machine {machine.name!r}"
            f"{', but another of that name' if machine.name in core.charts.machines else ''}. "
            "List it in World(machines=[...])."
        )


def _chart(core: Core, machines: list[Machine]) -> Chart:
    for machine in machines:
        check_known(core, machine)
    names = [machine.name for machine in machines]
    if len(set(names)) < len(names):
        raise MienError(f"spawn() was given the same machine twice: {', '.join(names)}.")
    return core.charts.get(names)


def check_bound(core: Core, chart: Chart, starts: list[Start], living: int | None = None) -> None:
    """Only one machine may put a type on an entity. `living` is having these machines attached."""
    state = core.states.get(living or 0)
    hosts: dict[str | None, int] = dict(state.children.items()) if state else {}
    hosts.update({None: living} if living else {})
    for name, host in (pair for start in starts for pair in start.bound.items()):
        core.require(host, waiting_ok=True)
        if hosts.setdefault(name, host) != host:
            raise MienError(f"The child {name!r} is bound to entities {hosts[name]} and {host}.")
    taken = set()
    for child, cls in chart.declared if hosts else ():
        if child in hosts and not (state and (child, cls) in state.chart.declared):
            host = hosts[child]
            has_one = child and cls in core.store.components(host)
            if has_one or core.states.declarer(host, cls) or (host, cls) in taken:
                doing = f"bind the child {child!r} to" if child else "attach that machine to"
                raise MienError(
                    f"Cannot {doing} entity {host}, which already has or is "
                    f"given a {cls.__name__}. Remove that, or bind another entity."
                )
            taken.add((host, cls))


def spawn(core: Core, entity: Entity, prepared: Spawn) -> None:
    """Fill in an entity whose id was reserved."""
    components, chart, starts = prepared
    del core.reserved[entity]
    if not core.alive(entity):
        return
    try:
        if chart:
            check_bound(core, chart, starts)  # earlier calls may have changed the answer
            if core.queue.cause:
                core.queue.check_chain(entity, core.queue.cause, spawning=True)
    except MienError:
        core.store.delete(entity)
        raise
    core.store.change(entity, Patch((), tuple(components)), components.values())
    if chart:
        _start(core, entity, chart, starts)


def _start(core: Core, entity: Entity, chart: Chart, starts: list[Start]) -> None:
    record = Record(starts=own_starts(chart, starts))
    if chart.children:
        bound = {name: host for start in starts for name, host in start.bound.items()}
        record.children = {n: bound.get(n) or make_child(core, entity) for n in chart.children}
    core.states.add(MachineState.from_record(entity, chart, chart.empty, record))
    moves = []
    for root, start in zip(chart.roots, starts):
        first = chart.by_path.get(start.first or "")
        moves.append(Move(None, root, (first,) if first else ()))
    if core.queue.ticking:
        core.just_entered[entity] = set(chart.by_path)
    perform(core, entity, chart.plan(chart.empty, tuple(moves)))


def make_child(core: Core, owner: Entity) -> Entity:
    entity = core.store.create()
    core.store.change(entity, Patch((), (Owner,)), [Owner(owner)])
    return entity
