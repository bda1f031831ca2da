"""One system, and filling in its parameters."""

from collections.abc import Callable, Mapping
from operator import call
from typing import Any

from mien.chart.signature import Parameter, Signature
from mien.errors import MienError, add_note, log, name_of
from mien.store import Query, QuerySignature, as_processor, process_method
from mien.world.data.pause import Pause
from mien.world.data.world_data import PerWorld, WorldData


class System:
    def __init__(self, system: Any, known: Mapping[str, type], data: WorldData) -> None:
        self.source, self.name = system, name_of(system)
        #: Its name for the inspector, which no other system of the world has.
        self.label = self.name
        #: The `Schedule` sets these. One of mien's own runs only while there is one of `kinds`.
        self.is_listed, self.kinds = True, frozenset[type]()
        self.place: tuple[int, ...] = ()
        self.parameters: tuple[Parameter, ...] = ()
        #: By parameter name.
        self.queries: dict[str, QuerySignature] = {}
        self.resources: list[Parameter] = []
        #: For each parameter, a function that gives its value.
        self._suppliers: list[Callable[[], object]] = []
        #: A `Pause` parameter makes it run in pauses, and unless that is optional, only then.
        self.runs_in_ticks, self.runs_in_pauses = True, False
        self._warned = False
        self._call: Callable[..., object]
        if run := as_processor(system, 1 / data.rate):
            self._call = run
            return
        try:
            if isinstance(system, type):
                raise MienError(f"it is a class. Pass an instance: {self.name}().")
            signature = Signature(process_method(system), known)
            self._call, self.parameters = signature.call, signature.parameters
            self._suppliers = [self._supplier(parameter, data) for parameter in self.parameters]
        except MienError as error:
            raise MienError(f"Cannot use the system {self.name}: {error}") from None

    def _supplier(self, parameter: Parameter, data: WorldData) -> Callable[[], object]:
        """Also notes the parameter in `queries` or `resources`."""
        if parameter.types == (Query,):
            query = QuerySignature.from_annotation(parameter.annotation)
            self.queries[parameter.name] = query
            return lambda: Query(data.store.table(query).row_lists)
        if len(parameter.types) != 1 or parameter.types[0] in (float, int, object):
            raise MienError(
                f"parameter {parameter.name!r} must be a Query[...], the World or a resource. "
                "A query's rows have the entities, and world.dt has the time step."
            )
        (cls,) = parameter.types
        if cls is Pause:
            self.runs_in_ticks, self.runs_in_pauses = parameter.optional, True
            return lambda: Pause() if data.is_paused else None
        if issubclass(cls, PerWorld):
            derived = cls.of(data.world())
            return lambda: derived
        if isinstance(data.world(), cls):
            return data.world
        machines = data.charts.machines.values()
        if cls not in data.resource_types and any(
            (None, cls) in m.chart.declared for m in machines
        ):
            raise MienError(
                f"it asks for {cls.__name__}, which is a state's component and no resource. "
                f"Write {parameter.name}: Query[{cls.__name__}]."
            )
        self.resources.append(parameter)
        return lambda: data.components(data.resources or 0).get(cls, parameter.default)

    def missing(self, resources: Mapping[type, Any]) -> list[Parameter]:
        """The absent resources that keep it from running."""
        return [p for p in self.resources if not p.optional and p.types[0] not in resources]

    def run(self, data: WorldData) -> None:
        if self.resources and (missing := self.missing(data.components(data.resources or 0))):
            if not self._warned and (cls := missing[0].types[0]) not in data.resource_types:
                self._warned = True
                log.warning(
                    f"The system {self.name} does not run: there is no {cls.__name__} resource. "
                    f"List it in World(resources=...), or ask for Query[{cls.__name__}]."
                )
            return
        try:
            self._call(*map(call, self._suppliers))
        except BaseException as error:
            add_note(error, f"In the system {self.name}, at tick {data.tick}.")
            raise
