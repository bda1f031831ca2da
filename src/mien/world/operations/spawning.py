"""Spawning: checked when it is called, carried out when nothing else is running."""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import repeat
from types import NoneType

from msgspec.structs import astuple

from mien.chart.chart import Chart
from mien.chart.declaration import Declaration, check_component
from mien.chart.graph import Node
from mien.chart.machine import Machine, Start
from mien.chart.plan import Move
from mien.chart.state import State
from mien.codec.layout import shared_defaults
from mien.entity import Entity
from mien.errors import MienError
from mien.machines import MachineState, own_starts
from mien.world.data.commands import Spawn
from mien.world.data.effects import Effect, begun
from mien.world.data.owners import Owner
from mien.world.data.world_data import WorldData
from mien.world.transitions.transition import perform

_NO_COMPONENTS = State, Declaration, Machine, Start


def prepare(data: WorldData, parts: Sequence[object]) -> Spawn:
    """Check the parts, and then reserve an id for them."""
    components: dict[type, object] = {}
    starts: list[Start] = []
    for part in parts:
        cls: type = type(part)
        if _is_ordinary(cls) and cls not in components:
            components[cls] = part.begun(data.tick) if isinstance(part, Effect) else part
        elif isinstance(part, Start):
            starts.append(part)
        elif isinstance(part, Machine):
            starts.append(Start(part, {}, {}, None))
        else:
            check_plain(part, "spawn()")
            if cls in components:
                raise MienError(f"spawn() was given {cls.__name__} twice. An entity holds one.")
            components[cls] = (
                check_owner(data, part) if type(part) is Owner else begun(part, data.tick)
            )
    chart = _checked_chart(data, starts, components) if starts else None
    entity = data.store.create()
    data.reserved[entity] = chart
    return Spawn(entity, components, starts, chart)


@lru_cache(4096)
def _is_ordinary(cls: type) -> bool:
    """Whether any instance would pass `check_plain`, and is no Owner."""
    is_special = issubclass(cls, (*_NO_COMPONENTS, Owner, type, list, tuple, NoneType))
    return not is_special and not shared_defaults(cls)


def _checked_chart(data: WorldData, starts: list[Start], components: Iterable[type]) -> Chart:
    names = []
    for start in starts:
        check_known(data, start.machine)
        names.append(start.machine.name)
    if len(names) > 1 and len(set(names)) < len(names):
        raise MienError(f"spawn() was given the same machine twice: {', '.join(names)}.")
    chart = data.charts.get(names)
    for cls in components:
        if slots := chart.declared.get((None, cls)):
            machine = slots[0].nodes[0].machine
            raise MienError(
                f"spawn() was given a {cls.__name__}, which {slots[0].nodes[0]} declares. "
                f"For this entity's own starting value, pass {machine}.using({cls.__name__}(...)). "
                "For the state to cover the entity's own, attach the machine after the spawn."
            )
    if chart.children:
        check_bound(data, chart, starts)
    return chart


def check_plain(part: object, place: str) -> None:
    if isinstance(part, _NO_COMPONENTS):
        raise MienError(
            f"{place} was given {type(part).__name__}, which is not a component. A State goes in "
            "a Machine, fresh() and child() go in a State, and a Machine goes to spawn() or "
            "attach()."
        )
    check_component(part, place)


def check_owner(data: WorldData, owner: Owner) -> Owner:
    """The same owner, with its state as a path that a save can hold."""
    entity = data.resolve(owner.entity, create=True)
    data.require(entity, waiting_ok=True)
    if owner.state is None:
        if owner.keep:
            raise MienError("keep=True needs a state: Owner(e, state, keep=True).")
        return owner if entity == owner.entity else Owner(entity)
    node, state = data.find_state(entity, owner.state), data.states.get(entity)
    is_waiting = state is None or state.chart.by_path.get(node.path) is not node
    if state and not (owner.keep or is_waiting or node in state.configuration.members):
        raise MienError(
            f"Entity {entity} is not in {node}, so nothing can last until it leaves. "
            "Spawn from that state's enter hook, or from a system that asks for its components. "
            "To have it wait for that state, pass keep=True."
        )
    return Owner(entity, node.path, bool(owner.keep))


def check_known(data: WorldData, machine: Machine) -> None:
    if not data.charts.knows(machine):
        raise MienError(
            f"This world was not given the machine {machine.name!r}"
            f"{', but another of that name' if machine.name in data.charts.machines else ''}. "
            "List it in World(machines=[...])."
        )


def check_bound(
    data: WorldData, chart: Chart, starts: list[Start], living: int | None = None
) -> None:
    """Refuse to let two machines, or a machine and the game, put one type on a bound child.

    For `attach`, `living` is the entity that is getting the machine, and is checked too.
    """
    state = data.states.get(living or 0)
    hosts: dict[str | None, int] = dict(state.children.items()) if state else {}
    if living:
        hosts[None] = living
    for name, host in (pair for start in starts for pair in start.bound.items()):
        data.require(host, waiting_ok=True)
        if hosts.setdefault(name, host) != host:
            raise MienError(f"The child {name!r} is bound to entities {hosts[name]} and {host}.")
    if not hosts:
        return
    taken = set()
    for child, cls in chart.declared:
        if child in hosts and not (state and (child, cls) in state.chart.declared):
            host = hosts[child]
            if not data.store.exists(host):  # it was deleted straight from esper
                continue
            has_one = child and cls in data.store.components(host)
            if has_one or data.states.declarer(host, cls) or (host, cls) in taken:
                doing = f"bind the child {child!r} to" if child else "attach that machine to"
                raise MienError(
                    f"Cannot {doing} entity {host}, which already has or is "
                    f"given a {cls.__name__}. Remove that, or bind another entity."
                )
            taken.add((host, cls))


def spawn(data: WorldData, command: Spawn) -> None:
    """Fill in an entity whose id was reserved."""
    entity, components, starts, chart = astuple(command)
    del data.reserved[entity]
    if not data.alive(entity):
        return
    try:
        if chart and chart.children:
            check_bound(data, chart, starts)  # earlier calls may have changed the answer
        if chart and data.queue.cause:
            data.queue.check_chain(entity, data.queue.cause, spawning=True)
    except MienError:
        data.store.delete(entity)
        raise
    data.store.fill(entity, components)
    if chart:
        _start(data, entity, chart, starts)


def _start(data: WorldData, entity: Entity, chart: Chart, starts: list[Start]) -> None:
    children = {}
    if chart.children:
        bound = {name: host for start in starts for name, host in start.bound.items()}
        children = {n: bound.get(n) or make_child(data, entity) for n in chart.children}
    data.states.add(MachineState.before_start(entity, chart, own_starts(chart, starts), children))
    moves = tuple(map(first_move, repeat(chart), chart.roots, starts))
    if data.queue.ticking:
        data.just_entered[entity] = set(chart.by_path)
    perform(data, entity, chart.plan(chart.empty, moves))


def first_move(chart: Chart, root: Node, start: Start) -> Move:
    """Into a machine's initial state, or the one that `using(start=...)` named."""
    first = chart.by_path.get(start.first or "")
    return Move(None, root, (first,) if first else ())


def make_child(data: WorldData, owner: Entity) -> Entity:
    entity = data.store.create()
    data.store.fill(entity, {Owner: Owner(owner)})
    return entity
