"""The same charts and calls as the reference model takes, given to a real World."""

from typing import Annotated

import esper

from mien import (
    Migration,
    Owner,
    Pause,
    Query,
    Without,
    World,
    child,
    dumps,
    loads,
)
from mien.files import replace_machine
from model.builder import RATE, Builder
from model.charts import EVENTS, KINDS, A, B, C, Senses, Tag, Weather, make, number_of
from model.mirror import Mirror
from model.reference import Boom

#: The systems' queries, each as its required, optional and excluded types.
SHAPES = [([A], [], []), ([B, Senses], [], []), ([Tag], [C], [A]), ([], [A, Tag], [])]


class Game:
    """`user(what, entity, event, weather)` is called by every hook, action and system."""

    def __init__(self, machines, user, world_wide, watched):
        self.user, self.builder = user, Builder(lambda *call: self.user(*call))
        self.charts = {chart.name: chart for chart in machines}
        self.machines = {chart.name: self.builder.machine(chart) for chart in machines}
        self.world_wide, self.watched = world_wide and world_wide.name, watched
        self.migration, self.was_reloaded = Migration(), False
        self._new_world()

    def _new_world(self):
        """The hooks that run as it is made are not told to `user`."""
        shared = [Senses(0), self.machines[self.world_wide]] if self.world_wide else []
        user, self.user = self.user, lambda *call: None
        self.world = World(
            machines=self.machines.values(),
            systems=self._systems(),
            resources=[Weather, *shared],
            types=[*KINDS, *EVENTS],
            rate=RATE,
            migration=self.migration,
        )
        self.user = user
        #: By path, the State that calls are given. After a reload, it is still the old one.
        self.states = {}
        self._learn_states()
        self.mirrors = [Mirror(self.world, kind) for kind in self.watched]

    def _learn_states(self):
        for chart in self.charts.values():
            for node in chart.descendants():
                self.states.setdefault(node.path, self.builder.states[node])

    def _systems(self):
        def always(pause: Pause | None):
            if pause:
                self.user("system for all times")

        def in_pauses(pause: Pause):
            self.user("system for pauses")

        return [always, self._system("first system"), self._system("second system"), in_pauses]

    def _system(self, what):
        def system(
            one: Query[A],
            two: Query[B, Senses],
            without: Annotated[Query[Tag, C | None], Without(A)],
            optional: Query[A | None, Tag | None],
        ):
            queries, expected = (one, two, without, optional), [scan(*shape) for shape in SHAPES]
            assert list(map(identities, queries)) == expected
            self.user(what)
            assert list(map(identities, queries)) == expected

        return system

    def components(self, entity):
        held = esper.components_for_entity(entity)
        return {type(c): number_of(c) for c in held if type(c) in (*KINDS, Pause)}

    # The calls that user code makes.

    def __getattr__(self, name):
        return getattr(self.world, name)

    def spawn(self, plain, starts, owner=None):
        parts = [make(kind, n) for kind, n in plain.items()]
        for machine, start in starts.items():
            parts.append(self._using(machine, *start))
        self.world.spawn(*parts, *([self._owner(*owner)] if owner else []))

    def _using(self, machine, first, values, bound):
        own = [child(d.child, d.kind(n)) if d.child else d.kind(n) for d, n in values.items()]
        own += [child(name, entity) for name, entity in bound.items()]
        return self.machines[machine.name].using(*own, start=first and first.name)

    def attach(self, entity, machine, start):
        self.world.attach(entity, self._using(machine, *start))

    def detach(self, entity, machine):
        self.world.detach(entity, self.machines[machine.name])

    def make_resources(self, n):
        self.world.add(self.world.resources, Weather(n))

    def set_owner(self, entity, owner):
        if owner:
            self.world.add(entity, self._owner(*owner))
        else:
            self.world.remove(entity, Owner)

    def _owner(self, entity, state, keep):
        return Owner(entity, state and self.states[state.path], keep)

    def add(self, entity, kind, n):
        self.world.add(entity, make(kind, n))

    def send(self, entity, event):
        self.world.send(entity, event())

    def change_state(self, entity, state):
        self.world.change_state(entity, self.states[state.path])

    def mutate(self, entity, kind, n):
        self.world.get(entity, kind).n = n

    def esper_create(self, components):
        esper.create_entity(*(kind(n) for kind, n in components.items()))

    def esper_add(self, entity, kind, n):
        esper.add_component(entity, kind(n))

    def esper_remove(self, entity, kind):
        esper.remove_component(entity, kind)

    def esper_delete(self, entity, immediate):
        esper.delete_entity(entity, immediate)

    def esper_delete_and_query(self, entity):
        esper.delete_entity(entity, immediate=True)
        self.world.query(Tag)

    def fail(self):
        raise Boom

    def save_and_load(self, elsewhere):
        data = dumps(self.world)
        if elsewhere:
            self.world.close()
            self._new_world()
        loads(self.world, data)
        # A new world may know of more types of resource than one that was reloaded.
        assert dumps(self.world) == data or (elsewhere and self.was_reloaded)

    def reload(self, chart, machine):
        replace_machine(self.world, machine)
        self.was_reloaded = True
        self.charts[chart.name], self.machines[chart.name] = chart, machine
        self._learn_states()

    def load_into(self, data, chart, machine, migration):
        """Starts a later release of the game, and loads a save."""
        self.charts[chart.name], self.machines[chart.name] = chart, machine
        self.migration = migration
        self.world.close()
        self._new_world()
        loads(self.world, data)


def identities(rows):
    return [(entity, *map(id, components)) for entity, *components in rows]


def scan(required, optional, excluded):
    """A query's rows, by looking at every entity in esper."""
    rows = []
    for entity in sorted(filter(esper.entity_exists, esper.get_entities())):
        held = {type(component): component for component in esper.components_for_entity(entity)}
        if held.keys() >= set(required) and held.keys().isdisjoint(excluded):
            rows.append((entity, *map(held.get, required + optional)))
    return identities(rows)
