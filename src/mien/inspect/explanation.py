"""All there is to know about one entity, as data and as text."""

from dataclasses import dataclass
from typing import NamedTuple

from mien.entity import Entity
from mien.inspect.reasons import Reason, reasons
from mien.inspect.values import show
from mien.runtime.agent import Agent
from mien.runtime.core import Core
from mien.runtime.systems import System
from mien.runtime.world import World
from mien.store import components_of, fetch


class StateLine(NamedTuple):
    #: "machine.state", as `change_state` takes it. A machine itself has depth 0.
    path: str
    name: str
    depth: int
    #: Time in the state; None if it is not active.
    seconds: float | None
    parallel: bool


class Held(NamedTuple):
    """A component, and where it is: a child's name, or the states that it is parked for."""

    component: object
    place: str
    entity: Entity


@dataclass(frozen=True)
class Explanation:
    """What `explain` returns. `str()` gives it as text."""

    entity: Entity
    tick: int
    states: list[StateLine]
    live: list[Held]
    #: Copies of stored data, starting with what differs from its template.
    parked: list[Held]
    #: For each transition out of the active states, highest priority first: why not?
    reasons: list[Reason]
    #: The names of the systems that have the entity in a query, and would run.
    systems: list[str]

    def __str__(self) -> str:
        active = [
            f"{s.name} ({s.seconds:.2f}s)" for s in self.states if s.depth and s.seconds is not None
        ]
        sections = {
            "live": [f"{show(held.component)} {held.place}".strip() for held in self.live],
            "parked": [f"{show(held.component)} {held.place}" for held in self.parked],
            "why not": list(map(str, self.reasons)),
            "systems": [", ".join(self.systems)] if self.systems else [],
        }
        lines = [
            f"entity {self.entity} at tick {self.tick} is in {', '.join(active) or 'no state'}"
        ]
        for title, items in sections.items():
            lines += [f"{title}:", *(f"  {item}" for item in items)] if items else []
        return "\n".join(lines)


def explain(world: World, entity: Entity) -> Explanation:
    """Say what state an entity is in, and why it is not leaving it. Changes nothing."""
    core = world._core
    core.require(entity)
    agent = core.agents.get(entity)
    hosts = {"": entity, **{f"on {n}": e for n, e in (agent.children if agent else {}).items()}}
    live = [
        Held(component, place, host)
        for place, host in hosts.items()
        if core.alive(host)
        for component in sorted(components_of(host), key=lambda c: type(c).__name__)
    ]
    systems = [system.name for system in world._engine.systems if _processes(core, system, entity)]
    if agent is None:
        return Explanation(entity, core.tick, [], live, [], [], systems)
    states, parked = _states(core, agent), _parked(agent)
    return Explanation(entity, core.tick, states, live, parked, reasons(core, agent), systems)


def _states(core: Core, agent: Agent) -> list[StateLine]:
    return [
        StateLine(
            node.path,
            node.name,
            len(list(node.lineage())) - 1,
            (core.tick - agent.clock[node.index]) / core.rate
            if node in agent.now.members
            else None,
            node.parallel,
        )
        for node in agent.chart.nodes
    ]


def _parked(agent: Agent) -> list[Held]:
    parked = []
    templates = agent.chart.templates
    for slot in sorted(agent.chart.slots, key=lambda s: agent.stored(s) == templates[s.index]):
        data = agent.stored(slot)
        if not agent.is_live(slot) and (
            agent.parked[slot.index] or data != agent.starts[slot.index]
        ):
            place = "in " + ", ".join(node.name for node in slot.nodes)
            parked.append(Held(slot.packer.unpack(data), place, agent.host(slot)))
    return parked


def _processes(core: Core, system: System, entity: int) -> bool:
    return not system.missing(core) and any(
        all(fetch(entity, cls) is not None for cls in shape.required)
        and all(fetch(entity, cls) is None for cls in shape.excluded)
        for shape in system.shapes.values()
    )
