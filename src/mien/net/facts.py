"""Whether two players have the same game, and if not, the first thing that differs.

Each lists the same facts in the same order. Only checksums of the list's beginnings are sent, and
the two narrow down where those first differ. Each then names that fact from its own list.
"""

from collections.abc import Iterator
from functools import cached_property
from itertools import accumulate
from random import Random
from typing import Any

from mien.codec import Checksum, is_asset, layout_of, reachable, referents
from mien.net.packets import MARKS, MOST_FACTS, Digests
from mien.net.rollback import CHECKSUM_EVERY, SNAPSHOT_EVERY
from mien.world import Snapshot, World, facts_of, internals

#: What it is called, and its value.
Fact = tuple[str, Any]


class Facts:
    """Of a world as it is now, and of the `settings` that a link leaves to each player."""

    def __init__(self, world: World, start: Snapshot, **settings: int) -> None:
        self._start = start
        rules = list(machine_facts(world))
        columns = _unparked(start).columns.values()
        held = [it for _, it in rules] + [it for column in columns for it in column.values()]
        systems = [system.name for system in internals(world).systems if system.is_listed]
        self._rules = [
            ("the release of mien", (SNAPSHOT_EVERY, CHECKSUM_EVERY)),
            *((f"the setting {name}=", it) for name, it in settings.items()),
            ("the number of ticks a second", world.dt),
            *_map_facts(held),
            *rules,
            ("the list of systems", systems),
        ]
        self.checksum = Checksum().of([self._rules, start.checksum]) % 2**32

    def first_digests(self) -> Digests:
        return self._digests(0, MOST_FACTS)

    def narrowed(self, theirs: Digests) -> Digests:
        """This side's digests of the first part of their range that differs."""
        if theirs.size == 1:
            return theirs
        ours, step = self._digests(theirs.first, theirs.size), theirs.size // MARKS
        differing = (n for n, (a, b) in enumerate(zip(ours.marks, theirs.marks)) if a != b)
        return self._digests(theirs.first + step * next(differing, MARKS - 1), step)

    def name(self, digests: Digests) -> str:
        """The first fact in their range."""
        names, _ = self._listed
        return names[min(digests.first, len(names) - 1)]

    def _digests(self, first: int, size: int) -> Digests:
        _, sums = self._listed
        ends = range(first + size // MARKS, first + size + 1, size // MARKS) if size > 1 else ()
        return Digests(first, size, [sums[min(end, len(sums)) - 1] for end in ends])

    @cached_property
    def _listed(self) -> tuple[list[str], list[int]]:
        """Each fact's name, and the checksum of all up to it. It is made only for a refusal."""
        checksum = Checksum(random := Random())
        whole = [*self._rules, *facts_of(_unparked(self._start, random))]
        facts = [part for name, value in whole for part in _by_field(name, value)]
        facts.append(("something in the world", self.checksum))
        sums = accumulate(checksum.of(fact) for fact in facts)
        return [name for name, _ in facts], [each % 2**32 for each in sums]


def machine_facts(world: World) -> Iterator[Fact]:
    """It has the machines' starting values and times, which the world may not hold yet."""
    charts = internals(world).charts
    yield "the list of machines", sorted(charts.machines)
    for name in sorted(charts.machines):
        chart = charts.get([name])
        parts = [node.path for node in chart.nodes], [slot.label for slot in chart.slots]
        yield f"the machine {name!r}, in its states or their components", parts
        yield f"the machine {name!r}, in its transitions", [str(edge) for edge in chart.edges]
        for slot, template in zip(chart.slots, chart.templates):
            yield f"the starting value of {slot.label}", slot.packer.unpack(template)


def _unparked(snapshot: Snapshot, random: Random | None = None) -> Any:
    contents = snapshot.contents(random := random or Random())
    contents.unpark(random)
    return contents


def _by_field(name: str, value: Any) -> Iterator[Fact]:
    if type(value).__module__ != "builtins" and not is_asset(value):
        for field, part in sorted(layout_of(type(value)).attributes(value).items()):
            yield f"{name}.{field}", part
    yield name, value


def _map_facts(values: list[Any]) -> Iterator[Fact]:
    """A save has only a map's name, but two maps of one name may differ."""
    inside = reachable(values).values()
    everything = values + referents(inside, set(map(type, inside)))
    maps = {it.name: it for it in everything if hasattr(type(it), "__facts__")}
    yield f"the list of maps, which here is {', '.join(sorted(maps)) or 'empty'}", sorted(maps)
    for name, tiles in sorted(maps.items()):
        yield from ((f"the map {name}, in {part}", it) for part, it in tiles.__facts__())
