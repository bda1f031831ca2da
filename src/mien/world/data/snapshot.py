"""A whole world at one tick, in memory."""

from functools import cached_property
from random import Random
from sys import getsizeof

from mien.codec import TWISTER, Checksum, PackedColumns, Sets, no_collection, unrepeatable_sets
from mien.codec.packing import parse, write
from mien.errors import MienError
from mien.machines import Charts
from mien.world.data.comparison import first_change, rooms_checksum, state_checksum
from mien.world.data.contents import Contents


class Snapshot:
    """What `World.snapshot` returns. It never changes, and can be restored any number of times."""

    def __init__(
        self, contents: Contents, random: Random, rate: float, sets: Sets | None = None
    ) -> None:
        """It takes over the contents, and copies their components."""
        #: The world's `tick` and `steps` when the snapshot was taken.
        self.tick, self.steps = contents.tick, contents.tick + contents.paused_steps
        self._rate, sets = rate, sets or Sets()
        with no_collection():
            self._columns = PackedColumns(contents.columns, random, "save", sets)
        #: False if it is known that no live component holds a set.
        self.may_have_sets = sets.may_be_any
        # As objects, these two would take ten times the memory.
        version, words, spare = contents.random
        self._random = version, TWISTER.pack(*words), spare
        self._entities = write(sorted(contents.entities))
        # Machine states and rooms never change, so they are shared rather than copied.
        contents.columns, contents.random, contents.entities = {}, (), set()
        self._rest = contents

    def __repr__(self) -> str:
        return f"<Snapshot of tick {self.tick}>"

    @cached_property
    def checksum(self) -> int:
        """A number made from all that a save would hold. Equal worlds have the same, in any run."""
        rest, states = self._rest, self._rest.states
        time = self.tick, self.steps, float(self._rate)
        whole = *time, rest.next_id, rest.resources, self._random[1:]
        with no_collection():
            machines = sum(map(state_checksum, states.values())), rooms_checksum(rest.rooms)
            parts = whole, self._entities, [it % 2**64 for it in machines]
            return Checksum().of_plain((*parts, self._columns.checksum()))

    def contents(self, random: Random) -> Contents:
        """New components, for a world with this `world.random`."""
        rest, (version, words, spare) = self._rest, self._random
        return Contents(
            rest.tick,
            rest.next_id,
            (version, TWISTER.unpack(words), spare),
            set(parse(self._entities)),
            self._columns.unpack(random),
            dict(rest.states),
            rest.resources,
            set(rest.resource_types),
            rest.rooms.copy(random),
            rest.paused_steps,
        )

    def contents_for(self, charts: Charts, random: Random) -> Contents:
        """The same, migrated to these machines."""
        if charts.rate != self._rate:
            raise MienError(
                f"This snapshot has {self._rate:g} ticks a second, and this world {charts.rate:g}."
            )
        used = {name for chart in self._rest.charts() for name in chart.names}
        if unknown := used.difference(charts.machines):
            raise MienError(
                f"This snapshot has the machine {min(unknown)!r}, which this world was not given."
            )
        contents = self.contents(random)
        contents.follow(charts, random)
        return contents

    def count_objects(self) -> int:
        """How many objects it had to copy, which is a measure of the work."""
        return self._columns.count

    def size(self, beside: "Snapshot | None" = None) -> int:
        """Roughly the bytes that it takes, apart from what it shares with another."""
        rest, batches = self._rest, set(self._rest.rooms.all_batches())
        states = set(rest.states.values())
        if beside:
            batches.difference_update(beside._rest.rooms.all_batches())
            states.difference_update(beside._rest.states.values())
        return (
            sum(map(getsizeof, (rest.states, self._entities, *self._random)))
            + sum(state.size() for state in states)
            + sum(batch.size for batch in batches)
            + self._columns.size(beside._columns if beside else None)
        )


def difference(a: Snapshot, b: Snapshot) -> str | None:
    """A sentence that names the first entity and field in which two snapshots differ, or None."""
    for each in (a, b):
        if not isinstance(each, Snapshot):
            raise MienError(f"difference() takes what world.snapshot() returned, not {each!r:.60}.")
    found = _first_change(a, b)
    if not found and a.checksum != b.checksum:
        found = "the checksum", str(a.checksum), str(b.checksum)
    return found and "{} is {} in the first, and {} in the second.".format(*found)


def drift(actual: Snapshot, expected: Snapshot) -> str | None:
    """As `difference`, for a world that should have matched, with a likely cause if it sees one."""
    if not (found := _first_change(actual, expected)):
        return None
    text = "{} is {}, but should be {}.".format(*found)
    columns = actual.contents(Random()).columns
    if names := sorted(cls.__name__ for cls in columns if unrepeatable_sets(columns[cls].values())):
        text += (
            f" There is a set of text, enums or objects in {', '.join(names)}, and Python goes "
            "through such a set in another order in each run. Loop over sorted(...), or use a dict."
        )
    return text


def _first_change(a: Snapshot, b: Snapshot) -> tuple[str, str, str] | None:
    if a.checksum == b.checksum:
        return None
    if a._rate != b._rate:
        return "the rate", f"{a._rate:g}", f"{b._rate:g}"
    random = Random()
    return first_change(a.contents(random), b.contents(random), random)
