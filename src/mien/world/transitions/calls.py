"""Calling conditions, hooks and actions, with parameters filled by annotation."""

from collections.abc import Iterable
from typing import Any

from mien.chart.events import Change
from mien.chart.graph import Edge
from mien.chart.signature import Parameter, Signature
from mien.chart.state import check_seconds, to_ticks
from mien.errors import MienError, add_note
from mien.world.data.world_data import PerWorld, WorldData
from mien.world.transitions.changes import change_from


class Absent(MienError):
    """A parameter's component is parked or its resource is absent. A condition is then false."""


def arguments(
    data: WorldData, signature: Signature, entity: int, event: object, occasion: object = None
) -> list[Any]:
    held = data.store.components(entity)
    values: list[Any] = []
    for parameter in signature.parameters:
        value: object = None
        if not parameter.types:
            value = entity
        elif event is not None and isinstance(event, parameter.types):
            value = event
        else:
            for cls in parameter.types:
                if (value := held.get(cls)) is not None:
                    break
            else:
                if Change in parameter.types:
                    value = _change(data, entity, event, occasion)
                else:
                    value = _from_world(data, signature, parameter, entity)
        values.append(value)
    return values


def _change(data: WorldData, entity: int, event: object, occasion: object) -> Change:
    if isinstance(occasion, Change):  # a despawn, which has no plan
        return occasion
    assert data.queue.cause
    return change_from(data.queue.cause.plan, data.tick, entity, event)


def _from_world(data: WorldData, signature: Signature, parameter: Parameter, entity: int) -> Any:
    """The value of a parameter that is neither the event nor one of the entity's components."""
    for cls in parameter.types:
        if (resource := data.resource(cls)) is not None:
            return resource
    world = data.world()
    if object not in parameter.types and isinstance(world, parameter.types):
        return world
    if issubclass(parameter.types[0], PerWorld):
        return parameter.types[0].of(world)
    if parameter.optional:
        return parameter.default
    name = " | ".join(cls.__name__ for cls in parameter.types)
    need = f"{signature.name} needs {name}"
    optional = f"annotate it `{parameter.name}: {name} | None`"
    if getattr(signature.function, "__module__", "").startswith("mien."):  # not theirs to edit
        optional = f"put the condition has({name}) before it"
    for cls in parameter.types:
        if data.states.declarer(entity, cls):
            raise Absent(
                f"{need}, which is parked on entity {entity}. Declare it here, or {optional}."
            )
        if cls in data.resource_types:
            raise Absent(f"{need}, a resource that is absent. Add it, or {optional}.")
    raise MienError(
        f"{need}, but entity {entity} has no {name}, and it is neither the event nor a resource. "
        f"Pass one to spawn(), list it in World(resources=...), or {optional}."
    )


def call(
    data: WorldData, signature: Signature, entity: int, event: object, occasion: object
) -> Any:
    data.version += 1
    try:
        return signature.call(*arguments(data, signature, entity, event, occasion))
    except BaseException as error:
        note(error, signature, entity, occasion)
        raise


def note(error: BaseException, signature: Signature, entity: int, occasion: object) -> None:
    if isinstance(occasion, Change):
        occasion = f"its despawn from {', '.join(occasion.left)}"
    add_note(error, f"In {signature.name}, for entity {entity} at {occasion}.")


def call_on_exit(
    data: WorldData, signature: Signature, entity: int, event: object, occasion: object
) -> None:
    data.queue.leaving = entity
    try:
        call(data, signature, entity, event, occasion)
    finally:
        data.queue.leaving = None


def holds(
    data: WorldData, edge: Edge, entity: int, event: object, only: Iterable[Signature] | None = None
) -> bool:
    """Whether all the edge's conditions are true, or `only` these."""
    for condition in edge.conditions if only is None else only:
        try:
            try:
                values = arguments(data, condition, entity, event)
            except Absent:
                return False
            if not condition.call(*values):
                return False
        except BaseException as error:
            note(error, condition, entity, edge)
            raise
    return True


def due(
    data: WorldData, entity: int, edge: Edge, event: object = None, entering: bool = False
) -> int:
    """The tick when the edge's delay is over. A function is asked once for each visit."""
    state = data.states[entity]
    tick = state.due(edge)
    if tick is None:
        assert isinstance(edge.delay, Signature)
        seconds = call(data, edge.delay, entity, event, edge)
        check_seconds(seconds, f"For entity {entity}, {edge}")
        since = state.since(edge.source)  # long ago, if the state is being resumed
        earliest = (data.tick if entering else since) + edge.is_timer
        tick = max(since + to_ticks(seconds, data.rate), earliest)
        data.states.put(state.with_due(edge, tick))
    return tick
