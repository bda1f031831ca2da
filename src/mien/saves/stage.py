"""A world in the making. Nothing reaches the real one until all of this is sound."""

import random
from collections.abc import Callable, Iterable
from typing import Any

from mien.chart.graph import Slot
from mien.codec import Decoder, Refusal
from mien.entity import Entity
from mien.errors import MienError
from mien.runtime.agent import Agent
from mien.saves.format import RANDOM, Save, Table
from mien.saves.renames import Renames, TooManyProblems


class Stage:
    def __init__(self, save: Save, names: Renames, own_random: random.Random) -> None:
        self.names, self.tick, self.next_entity = names, save.tick, save.next_entity
        self.alive = set(save.entities)
        self.columns: dict[type, dict[int, Any]] = {}
        self.agents: dict[int, Agent] = {}
        self.resources = save.resources.entity
        self.resource_types: set[type] = set()
        self.random = random.Random(0)
        self._decoder = Decoder(names, save.shared, {RANDOM: own_random})

    def new_entity(self) -> Entity:
        self.alive.add(self.next_entity)
        self.next_entity += 1
        return Entity(self.next_entity - 1)

    def decoded(self, table: Table, cls: type) -> dict[int, Any]:
        return self._decode(self._decoder.components, table, cls)

    def packed(self, table: Table, slot: Slot) -> Iterable[tuple[int, bytes]]:
        fields = self._decoder.columns(list(table.values()), slot.type)
        if fields and (flat := slot.packer.pack_columns(fields)):
            return zip(table, flat)
        packed = {}
        for entity, value in self._decode(self._decoder.copies, table, slot.type).items():
            if type(value) is not slot.type:
                self.names.mismatch(f"entity {entity}'s parked {slot} is of another type.")
                return ()
            try:
                packed[entity] = slot.packer.pack(value)
            except Refusal as refusal:
                self.names.mismatch(str(refusal.explain("park")))
                return ()
        return packed.items()

    def _decode(self, decode: Callable[..., list[Any]], table: Table, cls: type) -> dict[int, Any]:
        try:
            values = decode(list(table.values()), cls)
        except TooManyProblems:
            raise
        except Exception as error:
            cause = error if isinstance(error, MienError) else repr(error)
            self.names.mismatch(f"a saved {cls.__name__} cannot be rebuilt: {cause}")
            return {}
        if set(map(type, values)) - {cls}:
            for entity, value in zip(table, values):
                if not isinstance(value, cls):  # a subclass is esper's `type_alias`
                    self.names.mismatch(f"entity {entity}'s {cls.__name__} is of another type.")
                    return {}
        return dict(zip(table, values))
