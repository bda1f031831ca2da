"""Noticing two conditions that bounce an entity back and forth, tick after tick."""

from mien.chart.graph import Edge
from mien.chart.state import Transition
from mien.runtime.changes import log

BOUNCES = 6


class Flicker:
    def __init__(self) -> None:
        #: By entity, for last tick and this: the last two conditions to fire, and how many did.
        self._before: dict[int, tuple[Edge, Edge | None, int]] = {}
        self._now: dict[int, tuple[Edge, Edge | None, int]] = {}
        self._warned: set[frozenset[Transition]] = set()

    def next_tick(self) -> None:
        self._before, self._now = self._now, {}

    def count(self, entity: int, edge: Edge) -> None:
        """A condition has ended a state that lasted one tick."""
        last, earlier, bounces = self._before.get(entity, (None, None, 0))
        bounces = bounces + 1 if edge is earlier else 2 if last else 1
        self._now[entity] = edge, last, bounces
        pair = frozenset((edge.transition, (last or edge).transition))
        if bounces >= BOUNCES and len(pair) == 2 and pair not in self._warned:
            self._warned.add(pair)
            log.warning(
                f"Entity {entity} flickers every tick between `{last}` and `{edge}`. "
                "Leave a gap between their thresholds, or add .held()."
            )
