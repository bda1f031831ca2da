"""The same charts and calls as the reference model takes, given to a real World."""

from typing import Annotated

import esper

from mien import (
    ANY,
    Entity,
    Machine,
    Owner,
    Query,
    State,
    Without,
    World,
    child,
    dumps,
    fresh,
    loads,
)
from model.charts import KINDS, A, B, C, Ping, Pong, Senses, Tag, Weather, declarations
from model.reference import Boom

RATE = 10
#: The systems' queries, each as its required, optional and excluded types.
SHAPES = [([A], [], []), ([B, Senses], [], []), ([Tag], [C], [A]), ([], [A, Tag], [])]


class Game:
    """`user(what, entity, event, weather)` is called by every hook, action and system."""

    def __init__(self, machines, user, world_wide):
        self.user, self.templates, self.states = user, {}, {}
        self.machines = {machine.name: self._machine(machine) for machine in machines}
        self.world_wide = world_wide and world_wide.name
        self.world = self._new_world()

    def _new_world(self):
        """The hooks that run as it is made are not told to `user`."""
        shared = [Senses(0), self.machines[self.world_wide]] if self.world_wide else []
        user, self.user = self.user, lambda *call: None
        world = World(
            machines=self.machines.values(),
            systems=[self._system("first system"), self._system("second system")],
            resources=[Weather, *shared],
            types=KINDS,
            rate=RATE,
        )
        self.user = user
        return world

    def _machine(self, machine):
        own = {declared.kind for declared in declarations(machine.tree()) if not declared.child}
        return Machine(
            machine.name,
            states=[self._state(node) for node in machine.children],
            initial=self.states.get(machine.initial),
            transitions=[self._transition(a, own) for node in machine.tree() for a in node.arrows],
        )

    def _state(self, node):
        parts = []
        for declared, is_fresh in node.declares.items():
            part = self.templates.setdefault(declared, declared.kind(declared.n))
            part = child(declared.child, part) if declared.child else part
            parts.append(fresh(part) if is_fresh else part)
        self.states[node] = State(
            node.name,
            *parts,
            children=[self._state(inner) for inner in node.children],
            parallel=node.parallel,
            initial=self.states.get(node.initial),
            on_enter=self._hook(f"enter {node}") if node.hooked else None,
            on_exit=self._hook(f"exit {node}") if node.hooked else None,
        )
        return self.states[node]

    def _transition(self, arrow, own):
        source = self.states.get(arrow.source, ANY)
        made = source.to(*map(self._target, arrow.aims)) if arrow.aims else source
        made = made.on(arrow.event) if arrow.event else made
        for kind, bit in arrow.conditions:
            made = made.when(_condition(kind, bit, optional=kind not in {*own, Senses, Weather}))
        if arrow.after is not None:
            seconds = arrow.after / RATE
            made = made.after(self._hook(f"ask {arrow.name}", seconds) if arrow.asks else seconds)
        made = made.held(arrow.held / RATE) if arrow.held else made
        made = made.every(arrow.every / RATE) if arrow.every else made
        made = made.do(self._hook(f"do {arrow.name}")) if arrow.acts else made
        return made.reenter() if arrow.reenter else made

    def _target(self, aim):
        state = self.states[aim.node]
        if aim.how in ("shallow", "deep"):
            return state.history(aim.how == "deep", aim.default and self._target(aim.default))
        return state.resume() if aim.how == "resume" else state

    def _hook(self, what, result=None):
        def hook(entity: Entity, event: Ping | Pong | None, weather: Weather | None):
            self.user(what, entity, event and type(event), weather and weather.n)
            return result

        return hook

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
        return {type(c): c.n for c in esper.components_for_entity(entity) if type(c) in KINDS}

    # The calls that user code makes.

    def __getattr__(self, name):
        return getattr(self.world, name)

    def spawn(self, plain, starts, owner=None):
        parts = [kind(n) for kind, n in plain.items()]
        for machine, (first, values, bound) in starts.items():
            own = [child(d.child, d.kind(n)) if d.child else d.kind(n) for d, n in values.items()]
            own += [child(name, entity) for name, entity in bound.items()]
            parts.append(self.machines[machine.name].using(*own, start=self.states.get(first)))
        self.world.spawn(*parts, *([self._owner(*owner)] if owner else []))

    def make_resources(self):
        assert self.world.resources

    def set_owner(self, entity, owner):
        if owner:
            self.world.add(entity, self._owner(*owner))
        else:
            self.world.remove(entity, Owner)

    def _owner(self, entity, state):
        return Owner(entity, self.states.get(state))

    def add(self, entity, kind, n):
        self.world.add(entity, kind(n))

    def send(self, entity, event):
        self.world.send(entity, event())

    def change_state(self, entity, state):
        self.world.change_state(entity, self.states[state])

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
            self.world = self._new_world()
        loads(self.world, data)
        assert dumps(self.world) == data


def _condition(kind, bit, optional):
    """Each bit's function takes another number of parameters."""
    wanted = kind | None if optional else kind

    def one(component: wanted):
        return component and component.n >> bit & 1

    def two(entity: Entity, component: wanted):
        return one(component)

    def three(senses: Senses, component: wanted, entity: Entity):
        return one(component)

    condition = [one, two, three][bit]
    condition.__name__ = f"{kind.__name__}_{bit}"
    return condition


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
