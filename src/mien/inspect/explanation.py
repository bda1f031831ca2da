"""All there is to know about one entity, as data and as text."""

from dataclasses import dataclass, field
from typing import NamedTuple

from mien.entity import Entity
from mien.inspect.reasons import Reason, reasons
from mien.inspect.values import show
from mien.machines import MachineState
from mien.world import Internals, System, World, internals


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
    #: Each state's `path`, `name`, `depth` and `parallel`, and the `seconds` spent in it, which is
    #: None if it is not active.
    states: list[StateLine]
    #: Each live `component`, with the `entity` that has it, and in `place`, which child that is.
    live: list[Held]
    #: A copy of each parked `component`, with the states that it is parked for as its `place`.
    #: Those that differ from their starting values come first.
    parked: list[Held]
    #: For each transition out of the active states, highest priority first: why not?
    reasons: list[Reason]
    #: The names of the systems that have the entity in a query, and would run.
    systems: list[str]
    #: How many entities are parked for each of its states.
    kept: dict[str, int] = field(default_factory=dict)
    #: What holds each live `Pause`.
    paused_by: list[str] = field(default_factory=list)

    def __str__(self) -> str:
        active = [
            f"{s.name} ({s.seconds:.2f}s)" for s in self.states if s.depth and s.seconds is not None
        ]
        sections = {
            "the world is paused by": self.paused_by,
            "live": [f"{show(held.component)} {held.place}".strip() for held in self.live],
            "parked": [f"{show(held.component)} {held.place}" for held in self.parked],
            "kept": [f"{count} parked for {path}" for path, count in self.kept.items()],
            "why not": list(map(str, self.reasons)),
            "systems": [", ".join(self.systems)] if self.systems else [],
        }
        lines = [
            f"entity {self.entity} at tick {self.tick} is in {', '.join(active) or 'no state'}"
        ]
        for title, items in sections.items():
            if items:
                lines.append(f"{title}:")
                lines += [f"  {item}" for item in items]
        return "\n".join(lines)


def explain(world: World, entity: Entity) -> Explanation:
    """Say what state an entity is in, and why it is not leaving it. Changes nothing."""
    inner = internals(world)
    inner.sync()
    entity = inner.resolve(entity)
    world.machines(entity)  # which raises if there is no such entity
    state = inner.states.get(entity)
    hosts = {"": entity}
    if state:
        hosts |= {f"on {name}": child for name, child in state.children.items()}
    live = [
        Held(component, place, host)
        for place, host in hosts.items()
        if inner.alive(host)
        for component in sorted(inner.components(host).values(), key=lambda c: type(c).__name__)
    ]
    systems = [each.label for each in inner.systems if _processes(inner, each, entity)]
    paused_by = pausers(world)
    if state is None:
        return Explanation(entity, world.tick, [], live, [], [], systems, {}, paused_by)
    states, parked = _states(world, state), _parked(state)
    why_not = reasons(world, state)
    rooms = sorted(inner.rooms.batches.get(entity, ()))
    kept = {path: inner.rooms.count((entity, path)) for path in rooms}
    return Explanation(entity, world.tick, states, live, parked, why_not, systems, kept, paused_by)


def pausers(world: World) -> list[str]:
    """What holds each live `Pause`, such as "entity 3, in trader.greet"."""
    inner, found = internals(world), []
    for entity, machine in inner.pauses():
        where = ""
        if machine:
            leaves = inner.states[entity].configuration.leaves
            where = ", in " + " and ".join(it.path for it in leaves if it.machine == machine)
        found.append(("the resources" if entity == inner.resources else f"entity {entity}") + where)
    return found


def _states(world: World, state: MachineState) -> list[StateLine]:
    lines, rate = [], internals(world).charts.rate
    for node in state.chart.nodes:
        is_active = node in state.configuration.members
        seconds = (world.tick - state.since(node)) / rate if is_active else None
        depth = len(list(node.lineage())) - 1
        lines.append(StateLine(node.path, node.name, depth, seconds, node.parallel))
    return lines


def _parked(state: MachineState) -> list[Held]:
    parked, record, templates = [], state.record(), state.chart.templates
    changed_first = sorted(state.chart.slots, key=lambda s: state.stored(s) == templates[s.index])
    for slot in changed_first:
        data, start = state.stored(slot), record.starts.get(slot.index, templates[slot.index])
        if not state.is_live(slot) and (slot.index in record.parked or data != start):
            place = "in " + ", ".join(node.name for node in slot.nodes)
            parked.append(Held(slot.packer.unpack(data), place, state.host(slot.child)))
    for cls, data in record.covered.items():
        own = state.chart.declared[None, cls][0].packer.unpack(data)
        parked.append(Held(own, "its own, covered", state.entity))
    return parked


def _processes(inner: Internals, system: System, entity: int) -> bool:
    held = inner.components(entity).keys()
    if not (system.runs_in_pauses if inner.pauses() else system.runs_in_ticks):
        return False
    return not system.missing(inner.components(inner.resources or 0)) and any(
        held >= query.required and held.isdisjoint(query.excluded)
        for query in system.queries.values()
    )
