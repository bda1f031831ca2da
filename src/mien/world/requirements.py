"""Components that do nothing without a certain system, and say so."""

from collections.abc import Callable, Sequence
from typing import Any, TypeVar

from mien.errors import MienError
from mien.store import QuerySignature, Store

F = TypeVar("F", bound=Callable[..., Any])

#: By component type: its system, and what to call that in an error.
_REQUIRED: dict[type, tuple[object, str]] = {}


def required_by(*types: type, name: str | None = None) -> Callable[[F], F]:
    """Marks a system without which these components would do nothing.

    A world that has one of them, and lacks the system, refuses to step and says to add `name`.
    """
    if not types or not all(isinstance(kind, type) for kind in types):
        raise MienError("Write @required_by(SomeComponent) above the system that it needs.")

    def mark(system: F) -> F:
        _REQUIRED.update(dict.fromkeys(types, (system, name or system.__name__)))
        return system

    return mark


class Requirements:
    """Checks that for one world."""

    def __init__(self) -> None:
        self._count = 0
        self._unmet: list[tuple[type, Any]] = []

    def check(self, store: Store, systems: Sequence[Any]) -> None:
        if self._count != len(_REQUIRED):  # a package may be imported after the world is made
            self._count, present = len(_REQUIRED), [system.source for system in systems]
            unmet = (kind for kind, (system, _) in _REQUIRED.items() if system not in present)
            self._unmet = [(kind, store.table(QuerySignature.of([kind]))) for kind in unmet]
        for kind, table in self._unmet:
            # The table may not know yet of what was removed straight from esper.
            if any(table.row_lists) and (entity := min(store.column(kind), default=None)):
                raise MienError(
                    f"Entity {entity}'s {kind.__name__} would do nothing in this world. "
                    f"Add {_REQUIRED[kind][1]} to World(systems=...)."
                )
