"""A machine, and one entity's way of starting it."""

from collections.abc import Iterable, Mapping
from types import MappingProxyType
from typing import NamedTuple

from mien.chart.chart import Chart
from mien.chart.declaration import declare
from mien.chart.definition import Definition
from mien.chart.state import Immutable, State, Transition, states_in
from mien.chart.validation import define, warn_if_stuck
from mien.codec import explaining
from mien.entity import Entity
from mien.errors import MienError, suggest


class Machine(Immutable):
    """States and the transitions between them, checked when built and shared by its entities.

    It starts in `initial`, which may be nested, or else in the first of `states`.

    >>> red, green = State("red"), State("green")
    >>> changes = [red.to(green).after(2), green.to(red).after(3)]
    >>> lights = Machine("lights", states=[red, green], transitions=changes)
    >>> world = World(machines=[lights])
    >>> crossing = world.spawn(lights)
    >>> world.step(120)
    >>> world.states(crossing)
    ['green']
    """

    name: str
    states: tuple[State, ...]
    transitions: tuple[Transition, ...]
    initial: State | None
    definition: Definition
    #: Its states linked up, for looking at. Each world has its own to run.
    chart: Chart

    def __init__(
        self,
        name: str,
        *,
        states: Iterable[State],
        transitions: Iterable[Transition] = (),
        initial: State | None = None,
    ) -> None:
        if not isinstance(name, str) or not name:
            raise MienError(
                f'A Machine needs a name first, as in Machine("guard", ...), not {name!r}.'
            )
        if not isinstance(transitions, Iterable):
            raise MienError(f"The transitions of {name!r} must be a list, not {transitions!r}.")
        top = states_in(states, f"The states of {name!r}")
        definition = define(State(name, children=top, initial=initial), tuple(transitions))
        self._set(
            name=name,
            states=top,
            transitions=definition.transitions,
            initial=initial,
            definition=definition,
            chart=Chart([definition], rate=60),
        )
        warn_if_stuck(self.chart)

    def __repr__(self) -> str:
        return f"Machine({self.name!r})"

    def using(self, *components: object, start: State | str | None = None) -> "Start":
        """This machine with one entity's own starting values and first state.

        Each component takes the place of the one of its class that the states declare. If several
        child entities have that class, say which with `child(name, component)`. `child(name,
        entity)` makes an existing entity that child.

        >>> guard = Machine("guard", states=[State("patrol", Patrol(speed=60))])
        >>> world = World(machines=[guard])
        >>> runner = world.spawn(Position(), Body(16, 16), guard.using(Patrol(speed=200)))
        >>> world.get(runner, Patrol).speed
        200
        """
        values: dict[int, bytes] = {}
        own: dict[int, object] = {}
        bound: dict[str, Entity] = {}
        place = f"{self.name}.using()"
        for part in components:
            given = declare(part, place)
            if given.fresh:
                raise MienError(f"{place} takes plain values. Only a State can say fresh().")
            if given.child and given.child not in self.chart.children:
                hint = suggest(given.child, self.chart.children)
                raise MienError(f"{self.name} has no child {given.child!r}.{hint}")
            if given.child and type(given.component) is int:
                bound[given.child] = Entity(given.component)
                continue
            index = self._slot_for(type(given.component), given.child)
            if index in values:
                raise MienError(f"{place} was given {type(given.component).__name__} twice.")
            with explaining("park", f" given to {place}"):
                values[index] = self.chart.slots[index].packer.pack(given.component, deep=True)
            if not self.chart.slots[index].child:
                own[index] = given.component
        first = None if start is None else self.chart.find(start).path
        return Start(self, values, bound, first, own)

    def _slot_for(self, cls: type, child: str | None) -> int:
        slots = [s for s in self.chart.slots if s.type is cls and child in (None, s.child)]
        if len(slots) > 1:
            raise MienError(
                f"{self.name}.using({cls.__name__}(...)) is ambiguous: it could mean "
                f"{' or '.join(map(str, slots))}. List one object in those states, give them "
                "different types, or build the machine in a function that takes the values."
            )
        if not slots:
            raise MienError(
                f"No state of {self.name} declares {cls.__name__}. "
                "Pass it to spawn() itself, rather than to using()."
            )
        return slots[0].index


class Start(NamedTuple):
    """What `Machine.using` returns, to pass to `World.spawn` or `World.attach`."""

    machine: Machine
    #: By the index of the slot in the machine's own chart.
    values: dict[int, bytes]
    bound: dict[str, Entity]
    first: str | None
    #: The objects that `values` were packed from. `attach` checks if any is the entity's own.
    given: Mapping[int, object] = MappingProxyType({})
