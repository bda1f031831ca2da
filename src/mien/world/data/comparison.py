"""Telling whether two worlds are equal, and where they are not."""

from collections.abc import Iterator
from functools import partial
from random import Random
from typing import Any
from weakref import WeakKeyDictionary

from mien.codec import ABSENT, ANY_PACKER, Checksum, first_difference, parts_of
from mien.errors import brief
from mien.machines import MachineState
from mien.world.data.contents import Contents
from mien.world.data.rooms import Batch, Rooms

#: States and batches never change, and most are in many snapshots, so each is summed only once.
_STATE_SUMS = WeakKeyDictionary[MachineState, int]()
_BATCH_SUMS = WeakKeyDictionary[Batch, tuple[int, dict[int, int]]]()


def first_change(one: Contents, other: Contents, random: Random) -> tuple[str, str, str] | None:
    """What differs first, and its value in each. Entities come before the world's own numbers."""
    for contents in (one, other):
        contents.unpark(random)
    checksum = Checksum(random)
    for entity in sorted(one.entities | other.entities):
        facts = dict(_entity_facts(one, entity)), dict(_entity_facts(other, entity))
        if found := _first_of(*facts, checksum):
            return f"entity {entity}: {found[0]}", *found[1:]
    return _first_of(_world_facts(one), _world_facts(other), checksum)


def facts_of(contents: Contents) -> Iterator[tuple[str, Any]]:
    """All that a world holds, part by part, each under the name that a user is shown."""
    for entity in sorted(contents.entities):
        facts = {label.partition("\0")[0]: it for label, it in _entity_facts(contents, entity)}
        del facts["it"]
        yield f"entity {entity}, in what it has", list(facts)
        for label, value in facts.items():
            is_component = label.isidentifier()
            yield (
                (f"entity {entity}'s {label}" if is_component else f"entity {entity}, in {label}"),
                value,
            )
    yield "the number of entities", len(contents.entities)
    yield from _world_facts(contents).items()


def _first_of(
    ones: dict[str, Any], others: dict[str, Any], checksum: Checksum
) -> tuple[str, str, str] | None:
    split = partial(parts_of, as_saved=True, checksum=checksum)
    for label in ones | others:
        pair = ones.get(label, ABSENT), others.get(label, ABSENT)
        if found := first_difference(*pair, split):
            return label.partition("\0")[0] + found.path, _show(found.one), _show(found.other)
        first, second = map(checksum.of, pair)
        if first != second:
            return label.partition("\0")[0] + "'s checksum", str(first), str(second)
    return None


def _show(value: object) -> str:
    return "absent" if value is ABSENT else "present" if value is ... else brief(value, 60)


def _world_facts(contents: Contents) -> dict[str, Any]:
    return {
        "the tick": contents.tick,
        "world.steps": contents.tick + contents.paused_steps,
        "the next entity id": contents.next_id,
        "the resources' entity": contents.resources,
        "world.random": contents.random,
    }


def _entity_facts(contents: Contents, entity: int) -> Iterator[tuple[str, Any]]:
    if entity in contents.entities:
        yield "it", ...
    held = ((cls, column[entity]) for cls, column in contents.columns.items() if entity in column)
    # Two classes may have one name. What follows the \0 is not shown.
    yield from sorted({f"{cls.__name__}\0{cls.__module__}": it for cls, it in held}.items())
    if state := contents.states.get(entity):
        yield from _state_facts(state).items()


def _state_facts(state: MachineState) -> dict[str, Any]:
    """All that a save holds of a machine state, each part under the label that a user is shown."""
    chart, record = state.chart, state.record()
    facts: dict[str, Any] = {
        "its machines": " + ".join(chart.names),
        "its state": ", ".join([node.path for node in state.configuration.leaves]),
        "its attached machines": ", ".join(sorted(chart.attached)),
    }
    ticks = [("the timer of", record.due), ("the start of", record.held)]
    data = [("parked", record.parked), ("starting", record.starts)]
    for path, tick in record.since.items():
        facts[f"the tick of entering {path}"] = tick
    for path, past in record.history.items():
        facts[f"the history of {path}"] = ", ".join(past.leaves)
        for inner, elapsed in past.elapsed.items():
            facts[f"the time in {inner} as {path} was left"] = elapsed
        ticks.append((f"as {path} was left, the timer of", past.remaining))
        data.append((f"{path}'s interrupted", past.fresh))
    for words, timers in ticks:
        for index, tick in timers.items():
            facts[f"{words} {chart.timed[index].label}\0{index}"] = tick
    for words, slots in data:
        for index, packed in slots.items():
            facts[f"{words} {chart.slots[index].label}"] = chart.slots[index].packer.unpack(packed)
    for edge, event in state.buffered().items():
        facts[f"the event that waits for {edge.label}\0{edge.index}"] = ANY_PACKER.unpack(event)
    for cls, packed in record.covered.items():
        facts[f"its covered {cls.__name__}"] = chart.declared[None, cls][0].packer.unpack(packed)
    for name, host in record.children.items():
        facts[f"the child {name!r}"] = host
    return facts


def state_checksum(state: MachineState) -> int:
    if (found := _STATE_SUMS.get(state)) is None:
        checksum, facts = Checksum(), _state_facts(state)
        labels = sorted(facts)
        values = checksum.each([facts[label] for label in labels])
        found = _STATE_SUMS[state] = checksum.of_plain((state.entity, labels, values))
    return found


def rooms_checksum(rooms: Rooms) -> int:
    """A sum over the parked entities, so it is the same however they are split into batches."""
    total = 0
    for batch in rooms.all_batches():
        if batch not in _BATCH_SUMS:
            by_entity = _entity_checksums(batch)
            _BATCH_SUMS[batch] = sum(by_entity.values()), by_entity
        whole, by_entity = _BATCH_SUMS[batch]
        total += whole
        if rooms.gone and not rooms.gone.isdisjoint(by_entity):
            total += sum(_entity_checksums(batch, rooms.gone).values()) - whole
    return total


def _entity_checksums(batch: Batch, gone: set[int] | None = None) -> dict[int, int]:
    """Unpacked at tick 0, so that a checksum does not depend on when the batch was parked."""
    group = batch.unpack(0, random := Random())
    group.discard(gone or ())
    checksum = Checksum(random)
    sums = {
        entity: state_checksum(group.states[entity]) if entity in group.states else 0
        for entity in group.entities
    }
    for cls, column in group.columns.items():
        for entity, value in zip(column, checksum.each(list(column.values()))):
            sums[entity] += checksum.of_plain((entity, cls.__name__, value))
    return sums
