"""All the data of one world. The other modules here are what is done to it."""

import random
from collections.abc import Callable, Sequence
from typing import Any
from weakref import WeakKeyDictionary, WeakSet

from mien.chart.chart import Chart
from mien.chart.graph import Node, Slot
from mien.chart.machine import Machine
from mien.chart.state import State
from mien.codec import Refusal
from mien.entity import Entity
from mien.errors import MienError, add_note
from mien.runtime.agenda import Agenda
from mien.runtime.agent import Agent
from mien.runtime.calendar import Calendar
from mien.runtime.changes import Change, Tap, log
from mien.store import Pages, Store, fetch


def check_entity(entity: object) -> None:
    if type(entity) is not int:
        raise MienError(f"Expected an Entity, as spawn() returns, not {entity!r:.80}.")


class Core:
    def __init__(self, world: Callable[[], Any], store: Store, rate: float, seed: Any) -> None:
        #: A weak reference, so that a discarded World is freed at once.
        self.world = world
        self.store, self.rate = store, rate
        self.random = random.Random(seed)
        self.tick = 0
        self.machines: dict[str, Machine] = {}
        #: Earlier versions of reloaded machines, which the game's code may still spawn.
        self.superseded: WeakSet[Machine] = WeakSet()
        #: Their states, which it may still name, as paths.
        self.former: WeakKeyDictionary[State, set[str]] = WeakKeyDictionary()
        self.charts: dict[tuple[str, ...], Chart] = {}
        self.agents: dict[int, Agent] = {}
        self.agenda = Agenda()
        self.calendar = Calendar()
        #: Whether calls must wait, and whether a tick is under way.
        self.busy = self.ticking = False
        #: Entities whose spawn is waiting, with their charts.
        self.unborn: dict[int, Chart | None] = {}
        #: Conditions ready to call, and the entities whose rows there are out of date.
        self.watched = Pages()
        self.dirty: set[int] = set()
        #: States that began after this tick's systems did, where the clock does not show it.
        self.newcomers: dict[int, set[Node]] = {}
        #: By owner: each owned entity, and the path of the state that it lasts for.
        self.owned: dict[int, dict[int, str | None]] = {}
        #: By child entity: whose child it is, and under which name.
        self.guests: dict[int, list[tuple[Agent, str]]] = {}
        self.resources: Entity | None = None
        self.resource_types: set[type] = set()
        self.observers: list[Callable[[Change], object]] = []
        self.logging = False
        self.taps: list[Tap] = []
        self.check_nested = self._refuse_live

    def knows(self, machine: Machine) -> bool:
        return self.machines.get(machine.name) is machine or machine in self.superseded

    def chart(self, names: Sequence[str]) -> Chart:
        key = tuple(names)
        if key not in self.charts:
            definitions = [self.machines[name].definition for name in key]
            self.charts[key] = Chart(definitions, self.rate, self.former)
        return self.charts[key]

    def alive(self, entity: int) -> bool:
        return self.store.exists(entity) and entity not in self.unborn

    def require(self, entity: Any, waiting_ok: bool = False) -> None:
        check_entity(entity)
        if self.alive(entity) or (waiting_ok and entity in self.unborn):
            return
        if entity in self.unborn:
            raise MienError(
                f"Entity {entity} is not there yet: a spawn takes effect when the running "
                "system or transition ends."
            )
        raise MienError(f"Entity {entity} does not exist. Check with world.exists() first.")

    def agent(self, entity: int) -> Agent:
        self.require(entity)
        if entity not in self.agents:
            raise MienError(f"Entity {entity} has no machine. Pass one to spawn().")
        return self.agents[entity]

    def declarer(self, entity: int, cls: type) -> tuple[Agent, list[Slot]] | None:
        """The agent whose states put this type on the entity, which may be its child."""
        own = [(self.agents[entity], None)] if entity in self.agents else []
        for agent, child in (*own, *self.guests.get(entity, ())):
            if slots := agent.chart.declared.get((child, cls)):
                return agent, slots
        return None

    def resource(self, cls: type) -> Any:
        return None if self.resources is None else fetch(self.resources, cls)

    def tell(self, change: Change) -> None:
        log.debug("%s", change)
        for observer in tuple(self.observers):
            try:
                observer(change)
            except Exception as error:
                add_note(error, f"In an observer, at {change}.")
                self.agenda.fail(error)

    def _refuse_live(self, value: object) -> None:
        if value is self.random:
            raise Refusal("world.random", "Parked data is a copy. Take the World as a parameter.")
        if self.store.is_live(value):
            name = type(value).__name__
            raise Refusal(
                f"a live {name} component",
                f"Parked data is a copy. Hold the Entity that has the {name}, or a copy of it.",
            )
