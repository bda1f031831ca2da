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
from mien.runtime.agent import Agent
from mien.runtime.core import Core
from mien.runtime.owner import Owner
from mien.runtime.ownership import check_owner, index_children, index_owner
from mien.runtime.swap import perform
from mien.store import fetch


class Birth(NamedTuple):
    components: dict[type, object]
    chart: Chart | None
    starts: list[Start]


def prepare(core: Core, parts: Sequence[object]) -> Birth:
    components: dict[type, object] = {}
    starts: list[Start] = []
    for part in parts:
        if isinstance(part, Machine | Start):
            starts.append(part if isinstance(part, Start) else Start(part, {}, {}, None))
            continue
        check_plain(part, "spawn()")
        if type(part) in components:
            raise MienError(f"spawn() was given {type(part).__name__} twice. An entity holds one.")
        components[type(part)] = check_owner(core, part) if type(part) is Owner else part
    if not starts:
        return Birth(components, None, starts)
    chart = _chart(core, [start.machine for start in starts])
    for cls in components:
        if slots := chart.declared.get((None, cls)):
            machine = slots[0].nodes[0].machine
            raise MienError(
                f"spawn() was given a {cls.__name__}, which {slots[0].nodes[0]} declares. "
                f"For this entity's own starting value, pass {machine}.using({cls.__name__}(...))."
            )
    _check_bound(core, chart, starts)
    return Birth(components, chart, starts)


def check_plain(part: object, place: str) -> None:
    if isinstance(part, State | Declaration | Machine | Start):
        raise MienError(
            f"{place} was given {type(part).__name__}, which is not a component. A State goes in "
            "a Machine, fresh() and child() go in a State, and a Machine goes to spawn()."
        )
    check_component(part, place)


def _chart(core: Core, machines: list[Machine]) -> Chart:
    for machine in machines:
        if not core.knows(machine):
            raise MienError(
                f"This world was not given the machine {machine.name!r}"
                f"{', but another of that name' if machine.name in core.machines else ''}. "
                "List it in World(machines=[...])."
            )
    names = [machine.name for machine in machines]
    if len(set(names)) < len(names):
        raise MienError(f"spawn() was given the same machine twice: {', '.join(names)}.")
    return core.chart(names)


def _check_bound(core: Core, chart: Chart, starts: list[Start]) -> None:
    hosts: dict[str, Entity] = {}
    for name, host in (pair for start in starts for pair in start.bound.items()):
        core.require(host, waiting_ok=True)
        if hosts.setdefault(name, host) != host:
            raise MienError(f"The child {name!r} is bound to entities {hosts[name]} and {host}.")
    taken = set()
    for child, cls in chart.declared if hosts else ():
        if child in hosts:
            host = hosts[child]
            if fetch(host, cls) is not None or core.declarer(host, cls) or (host, cls) in taken:
                raise MienError(
                    f"Cannot bind the child {child!r} to entity {host}, which already has or is "
                    f"given a {cls.__name__}. Remove that, or bind another entity."
                )
            taken.add((host, cls))


def give_birth(core: Core, entity: Entity, birth: Birth) -> None:
    components, chart, starts = birth
    del core.unborn[entity]
    if not core.alive(entity):
        return
    try:
        if chart:
            _check_bound(core, chart, starts)  # earlier calls may have changed the answer
            if core.agenda.cause:
                core.agenda.check_chain(entity, core.agenda.cause, spawning=True)
    except MienError:
        core.store.delete(entity)
        raise
    _attach(core, entity, components)
    if chart:
        _start(core, entity, chart, starts)


def _attach(core: Core, entity: Entity, components: dict[type, object]) -> None:
    core.store.change(entity, core.store.patch((), tuple(components)), components.values())
    if Owner in components:
        index_owner(core, entity)


def _start(core: Core, entity: Entity, chart: Chart, starts: list[Start]) -> None:
    agent = core.agents[entity] = Agent(entity, chart)
    moves = []
    for root, start in zip(chart.roots, starts):
        agent.start_with(start)
        first = chart.by_path.get(start.first or "")
        moves.append(Move(None, root, (first,) if first else ()))
    if chart.children:
        bound = {name: host for start in starts for name, host in start.bound.items()}
        agent.children = {n: bound.get(n) or make_child(core, agent) for n in chart.children}
        index_children(core, agent)
    if core.ticking:
        core.newcomers[entity] = set(chart.nodes)
    perform(core, agent, chart.plan(chart.empty, tuple(moves)))


def make_child(core: Core, agent: Agent) -> Entity:
    entity = core.store.create()
    _attach(core, entity, {Owner: Owner(agent.entity)})
    return entity
