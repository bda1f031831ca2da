"""Systems: filling their parameters, and noticing a component that lacks its system."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, TypeVar

from mien.chart.signature import Parameter, Signature
from mien.errors import MienError, add_note, log, name_of
from mien.store import Query, QuerySignature, Store, as_processor, process_method
from mien.world.derived import Derived

if TYPE_CHECKING:
    from mien.world.engine import Engine

F = TypeVar("F", bound=Callable[..., Any])

#: By component type: its system, and what to call that in an error.
_REQUIRED: dict[type, tuple[object, str]] = {}


class System:
    def __init__(self, system: Any, known: Mapping[str, type], engine: Engine) -> None:
        self.source, self.name = system, name_of(system)
        self.parameters: tuple[Parameter, ...] = ()
        #: By parameter name.
        self.queries: dict[str, QuerySignature] = {}
        self.resources: list[Parameter] = []
        self._derived: dict[str, Any] = {}
        self._warned = False
        self._call: Callable[..., object]
        if run := as_processor(system, 1 / engine.rate):
            self._call = run
            return
        try:
            if isinstance(system, type):
                raise MienError(f"it is a class. Pass an instance: {self.name}().")
            signature = Signature(process_method(system), known)
            self._call, self.parameters = signature.call, signature.parameters
            for parameter in self.parameters:
                self._classify(parameter, engine)
        except MienError as error:
            raise MienError(f"Cannot use the system {self.name}: {error}") from None

    def _classify(self, parameter: Parameter, engine: Engine) -> None:
        if parameter.types == (Query,):
            self.queries[parameter.name] = QuerySignature.from_annotation(parameter.annotation)
        elif len(parameter.types) != 1 or parameter.types[0] in (float, int, object):
            raise MienError(
                f"parameter {parameter.name!r} must be a Query[...], the World or a resource. "
                "A query's rows have the entities, and world.dt has the time step."
            )
        elif issubclass(parameter.types[0], Derived):
            self._derived[parameter.name] = parameter.types[0].of(engine.world())
        elif not isinstance(engine.world(), parameter.types):
            (cls,) = parameter.types
            machines = engine.charts.machines.values()
            if cls not in engine.resource_types and any(
                (None, cls) in m.chart.declared for m in machines
            ):
                raise MienError(
                    f"it asks for {cls.__name__}, which is a state's component and no resource. "
                    f"Write {parameter.name}: Query[{cls.__name__}]."
                )
            self.resources.append(parameter)

    def missing(self, resources: Mapping[type, Any]) -> list[Parameter]:
        """The absent resources that keep it from running."""
        return [p for p in self.resources if not p.optional and p.types[0] not in resources]

    def run(self, engine: Engine) -> None:
        if self.resources and (missing := self.missing(engine.components(engine.resources or 0))):
            if not self._warned and (cls := missing[0].types[0]) not in engine.resource_types:
                self._warned = True
                log.warning(
                    f"The system {self.name} does not run: there is no {cls.__name__} resource. "
                    f"List it in World(resources=...), or ask for Query[{cls.__name__}]."
                )
            return
        try:
            self._call(*[self._argument(parameter, engine) for parameter in self.parameters])
        except BaseException as error:
            add_note(error, f"In the system {self.name}, at tick {engine.tick}.")
            raise

    def _argument(self, parameter: Parameter, engine: Engine) -> object:
        if query := self.queries.get(parameter.name):
            return Query(engine.store.table(query).row_lists)
        if parameter not in self.resources:
            return self._derived.get(parameter.name, engine.world())
        resource = engine.resource(parameter.types[0])
        return parameter.default if resource is None else resource


def required_by(*types: type, name: str | None = None) -> Callable[[F], F]:
    """Marks a system without which these components would do nothing.

    A world that has one of them, and lacks the system, refuses to step and says to add `name`.
    """
    if not types or not all(isinstance(kind, type) for kind in types):
        raise MienError("Write @required_by(SomeComponent) above the system that it needs.")

    def mark(system: F) -> F:
        _REQUIRED.update(dict.fromkeys(types, (system, name or system.__name__)))
        return system

    return mark


class Requirements:
    """Checks one world for components whose `required_by` system it lacks."""

    def __init__(self) -> None:
        self._count = 0
        self._unmet: list[tuple[type, Any]] = []

    def check(self, store: Store, systems: Sequence[System]) -> None:
        if self._count != len(_REQUIRED):  # a package may be imported after the world is made
            self._count, present = len(_REQUIRED), [system.source for system in systems]
            unmet = (kind for kind, (system, _) in _REQUIRED.items() if system not in present)
            self._unmet = [(kind, store.table(QuerySignature.of([kind]))) for kind in unmet]
        for kind, table in self._unmet:
            # The table may not know yet of what was removed straight from esper.
            if any(table.row_lists) and (entity := min(store.column(kind), default=None)):
                raise MienError(
                    f"Entity {entity}'s {kind.__name__} would do nothing in this world. "
                    f"Add {_REQUIRED[kind][1]} to World(systems=...)."
                )
