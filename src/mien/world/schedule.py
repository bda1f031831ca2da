"""The systems of one world, in order: the game's, and mien's own as components need them."""

from bisect import insort
from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from functools import partial
from itertools import combinations

from mien.errors import MienError
from mien.requirements import REQUIREMENTS, STAGES, Requirement
from mien.store import Patch
from mien.world.data.world_data import WorldData
from mien.world.systems import System

_SCENE = STAGES.index("scene")


class Schedule:
    """An index of the store, which hears of each class of component when the first one comes."""

    required = frozenset[type]()

    def __init__(self, data: WorldData) -> None:
        self._data = data
        #: By their `place`. One of mien's may be put in while a tick is going through them.
        self.systems: list[System] = []
        #: The place in the game's list, and the rank, of each of mien's systems that it has.
        self._listed_ranks: list[tuple[int, tuple[int, int]]] = []
        self._listed_count = 0
        #: The classes that have been seen to, and how many requirements there were by then.
        self._seen: set[type] = set()
        self._requirement_count = len(REQUIREMENTS)
        #: The classes whose system the game has to list, and has not.
        self._unmet: dict[type, Requirement] = {}

    def start(self, listed: Iterable[object], known: Mapping[str, type]) -> None:
        """`known` has classes by name, for postponed annotations."""
        first_listed: dict[int, Requirement] = {}
        for place, source in enumerate(listed):
            self.systems.append(system := System(source, known, self._data))
            system.place = place, len(STAGES)
            if (own := REQUIREMENTS.get(id(source))) and own.rank:
                system.kinds = own.kinds
                self._listed_ranks.append((place, own.rank))
                first_listed.setdefault(id(source), own)
        self._listed_count = len(self.systems)
        self._tell_apart()
        _check_order(first_listed.values())
        self._data.store.subscribe(self)

    def check(self) -> None:
        """Refuse to step a world that has a component without its `required_by` system."""
        if self._requirement_count != len(REQUIREMENTS):  # one has been marked since
            self._requirement_count, self._seen = len(REQUIREMENTS), set()
            self._data.store.unsubscribe(self)  # so that it forgets what `update_for` has said
            self._data.store.subscribe(self)
            self._see_to_new_kinds()
        for kind, requirement in self._unmet.items():
            if entity := min(self._data.store.column(kind), default=None):
                raise MienError(
                    f"Entity {entity}'s {kind.__name__} would do nothing in this world. "
                    f"Add {requirement.name} to World(systems=...)."
                )

    def update_for(self, patch: Patch) -> Callable[[int], None] | None:
        new = frozenset(patch.added) - self._seen
        if all(new.isdisjoint(each.kinds) for each in REQUIREMENTS.values()):
            return None
        return partial(self._note, new)

    def drop(self, entity: int) -> None:
        pass

    def rebuild(self) -> None:
        self._note(self._data.store.kinds())

    def _tell_apart(self) -> None:
        """Give each system a label of its own. The game's first of a name keeps that name."""
        count = Counter[str]()
        for system in sorted(self.systems, key=lambda each: bool(each.kinds)):
            count[system.name] += 1
            if count[system.name] > 1:
                number = count[system.name]
                system.label = (
                    f"mien's {system.name}" if system.kinds else f"{system.name} {number}"
                )

    def _note(self, kinds: Iterable[type], entity: int = 0) -> None:
        """Not later than this write, since a system's `Derived` may have to watch the next."""
        if not self._seen.issuperset(kinds):
            self._data.queue.notifications.append(self._see_to_new_kinds)

    def _see_to_new_kinds(self) -> None:
        new = set(self._data.store.kinds()) - self._seen
        self._seen |= new
        for requirement in [each for each in REQUIREMENTS.values() if each.kinds & new]:
            if any(system.source is requirement.system for system in self.systems):
                continue
            if requirement.rank:
                self._add(requirement, requirement.rank)
            else:
                self._unmet |= dict.fromkeys(requirement.kinds & new, requirement)

    def _add(self, requirement: Requirement, rank: tuple[int, int]) -> None:
        """It goes before the first listed one that comes after it, or else after them all."""
        followers = (place for place, other in self._listed_ranks if other > rank)
        system = System(requirement.system, {}, self._data)
        system.is_listed, system.kinds = False, requirement.kinds
        system.place = next(followers, self._listed_count), *rank
        insort(self.systems, system, key=lambda each: each.place)
        self._tell_apart()


def _check_order(listed: Iterable[Requirement]) -> None:
    """Tweens and lifetimes work from any place. But behaviours make the moves that physics does."""
    ranked = [(it.rank, it.system.__name__) for it in listed if it.rank and it.rank[0] != _SCENE]
    for (first, name), (second, other_name) in combinations(ranked, 2):
        if first > second:
            if first[0] != second[0]:
                name, other_name = (f"{STAGES[it[0]]}.systems" for it in (first, second))
            raise MienError(
                f"World(systems=...) has {name} before {other_name}, which must come first. "
                "Swap them, or leave them out: mien's systems run by themselves."
            )
