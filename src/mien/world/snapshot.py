"""A whole world at one tick, in memory."""

from array import array
from dataclasses import replace
from random import Random
from sys import getsizeof

from mien.codec import PackedColumns, no_collection
from mien.errors import MienError
from mien.machines import Charts
from mien.world.contents import Contents
from mien.world.engine import Engine


class Snapshot:
    """What `World.snapshot` returns. It never changes, and can be restored any number of times."""

    def __init__(self, engine: Engine) -> None:
        core = engine.core
        with no_collection():
            contents = Contents.of(core)
            self._columns = PackedColumns(contents.columns, core.random)
            engine.reorder_sets(self._columns.nested)
        #: The world's tick when it was taken.
        self.tick = core.tick
        self._rate = core.rate
        # As objects, these two would take ten times the memory.
        version, words, spare = contents.random
        self._random = version, array("I", words), spare
        self._entities = array("q", contents.entities)
        # Machine states never change, so they are shared rather than copied.
        self._rest = replace(contents, columns={}, random=(), entities=set())

    def __repr__(self) -> str:
        return f"<Snapshot of tick {self.tick}>"

    def contents(self, charts: Charts, random: Random) -> Contents:
        """New components, for a world with these machines and this `world.random`."""
        rest, (version, words, spare) = self._rest, self._random
        if charts.rate != self._rate:
            raise MienError(
                f"This snapshot has {self._rate:g} ticks a second, and this world {charts.rate:g}."
            )
        used = {name for chart in rest.charts() for name in chart.names}
        if unknown := used.difference(charts.machines):
            raise MienError(
                f"This snapshot has the machine {min(unknown)!r}, which this world was not given."
            )
        contents = Contents(
            rest.tick,
            rest.next_id,
            (version, tuple(words), spare),
            set(self._entities),
            self._columns.unpack(random),
            dict(rest.states),
            rest.resources,
            set(rest.resource_types),
            rest.rooms.copy(random),
        )
        contents.follow(charts, random)
        return contents

    def packed(self) -> tuple[Contents, PackedColumns]:
        return self._rest, self._columns

    def size(self, beside: "Snapshot") -> int:
        """Roughly the bytes that it takes, on top of what it shares with another."""
        other, columns = beside.packed()
        shared = other.states
        parked = set(self._rest.rooms.all_batches()).difference(other.rooms.all_batches())
        states = self._rest.states
        own = sum(
            state.size() for entity, state in states.items() if shared.get(entity) is not state
        )
        fixed = sum(map(getsizeof, (states, self._entities, *self._random)))
        return own + fixed + sum(batch.size for batch in parked) + self._columns.size(columns)
