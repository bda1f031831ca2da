"""Dropping a system's `change_state` if an event has changed that region since the system looked.

A guard whose attack ends in the tick that kills it must stay dead.
"""

from collections.abc import Iterable

from mien.chart.graph import Goal
from mien.runtime.changes import log
from mien.runtime.core import Core


class Overtaken:
    def __init__(self, core: Core, entities: Iterable[int]) -> None:
        """`entities` are those with a `change_state` waiting. No event has been delivered yet."""
        self._core = core
        self._before = {entity: core.states.get(entity) for entity in entities}
        #: The paths of the states that events have entered.
        self._entered: dict[int, set[str]] = {}

    def would_undo_event(self, entity: int, goal: Goal) -> bool:
        before, now = self._before[entity], self._core.states.get(entity)
        if before is None or now is None:
            return False
        entered, active = self._entered.setdefault(entity, set()), now.configuration.active
        if now is not before:
            was = before.record().since
            entered.update(node.path for node in active if was.get(node.path) != now.since(node))
        target = now.chart.by_path.get(goal[0][0])
        if target is None or target in active:
            return False
        left = filter(now.configuration.anchor(target).contains, active)
        if entered.isdisjoint(node.path for node in left):
            return False
        log.debug(
            f"tick {self._core.tick}: entity {entity} does not change to {target}: "
            "an event has changed its state since the system asked"
        )
        return True

    def look_again(self, entity: int) -> None:
        """What a `change_state` has just done stops no later one."""
        self._before[entity] = self._core.states.get(entity)
