"""Who owns which of esper's worlds, and which of them is current.

esper has one current world, in globals, and keeps the others for ever in a module-level map.
"""

from collections.abc import Callable
from itertools import count
from typing import Any, TypeVar

import esper

from mien.codec import no_collection
from mien.errors import MienError

T = TypeVar("T")

_serials = count(1)
_handles: dict[str, "WorldHandle"] = {}


class WorldHandle:
    def __init__(self, adopt: bool) -> None:
        current = esper.current_world
        previous = _handles.get(current)
        #: The world to switch to if this one is closed while it is current.
        self.home: str = previous.home if previous else current
        #: A game's own world is left to the game; one that mien made is deleted.
        self.made: bool = not adopt or bool(previous and previous.made)
        self.adopted = adopt
        #: Whether one of this world's systems or hooks is running.
        self.is_busy: Callable[[], bool] = lambda: False
        #: The esper world that a system has switched to.
        self.switched_to: str | None = None
        if adopt and previous:
            previous.name = ""
        elif not previous and not adopt and current == "default" and _has_entities():
            raise MienError(
                "esper's default world already holds entities, and a new World would hide them. "
                "Pass adopt=True to take them over, or call esper.clear_database() first."
            )
        #: Empty once it is closed.
        self.name: str = current if adopt else f"mien-{next(_serials)}"
        _handles[self.name] = self

    def is_current(self) -> bool:
        return esper.current_world == self.name

    def visit(self, work: Callable[..., T], *arguments: Any) -> T:
        """Do some work with this world current.

        It then stays current, so that the game's own esper calls see it. But the world that was
        current comes back if the game chose it, or if one of its systems is running.
        """
        if not self.name:
            raise MienError("This World was closed, or another adopted its entities.")
        name = esper.current_world
        if name == self.name:
            return work(*arguments)
        decider = _handles.get(name, self)  # an esper world that no World owns has no handle
        goes_back = decider.adopted or decider.is_busy()
        _switch(self.name)
        try:
            return work(*arguments)
        finally:
            is_handled = esper.current_world in _handles  # or else the game has just switched
            if goes_back and is_handled and name in esper.list_worlds():
                _switch(name)

    def reclaim(self) -> None:
        """Make this world current again, after a system has switched to another."""
        if self.name and esper.current_world != self.name:
            self.switched_to = esper.current_world
            _switch(self.name)

    def close(self) -> None:
        name, self.name = self.name, ""
        if _handles.pop(name, None) and self.made and name in esper.list_worlds():
            if esper.current_world == name:
                _switch(self.home if self.home in esper.list_worlds() else "default")
            esper.delete_world(name)


def switch_to(name: str) -> None:
    if name in esper.list_worlds():
        _switch(name)


def _switch(name: str) -> None:
    """Collecting a World may switch worlds too, so the collector must not run during a switch."""
    with no_collection():
        esper.switch_world(name)


def _has_entities() -> bool:
    return any(map(esper.entity_exists, esper.get_entities()))
