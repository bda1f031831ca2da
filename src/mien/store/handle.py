"""Who owns which of esper's worlds, which otherwise live for ever in a module-level map."""

from itertools import count

import esper

from mien.errors import MienError

_serials = count(1)
_handles: dict[str, "WorldHandle"] = {}


class WorldHandle:
    def __init__(self, adopt: bool) -> None:
        current = esper.current_world
        previous = _handles.get(current)
        #: The world to make current if this one ends while it is.
        self.home: str = previous.home if previous else current
        #: A game's own world is left to the game; one that mien made is deleted.
        self.made: bool = not adopt or bool(previous and previous.made)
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
        esper.switch_world(self.name)

    def enter(self) -> None:
        if not self.name:
            raise MienError("This World was closed, or another adopted its entities.")
        if esper.current_world != self.name:
            esper.switch_world(self.name)

    def close(self) -> None:
        name, self.name = self.name, ""
        if _handles.pop(name, None) and self.made and name in esper.list_worlds():
            if esper.current_world == name:
                esper.switch_world(self.home if self.home in esper.list_worlds() else "default")
            esper.delete_world(name)


def _has_entities() -> bool:
    return any(map(esper.entity_exists, esper.get_entities()))
