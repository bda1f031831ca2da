"""What the other packages of mien may use of a World, beyond its public methods.

The Engine is what `internals` returns, and mypy keeps callers to the members that are named here.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any, Protocol, TypeVar

from mien.chart.signature import Signature
from mien.codec import Sets
from mien.entity import Entity
from mien.machines import Charts, MachineState, StateTable
from mien.world.data.choices import Choice
from mien.world.data.commands import Command
from mien.world.data.contents import Contents
from mien.world.data.listener import Listener
from mien.world.data.match import Match
from mien.world.data.options import SaveSchema
from mien.world.data.rooms import Rooms
from mien.world.systems import System
from mien.world.world import World

T = TypeVar("T")


class Internals(Protocol):
    # To read what is on an entity, as drawing and the inspector do.

    states: StateTable
    rooms: Rooms
    resources: Entity | None
    resource_types: set[type]

    def sync(self) -> None:
        """Catch up with whatever was written straight to esper."""

    def resolve(self, entity: Entity) -> Entity:
        """The real id for a `World.resources` that was read before there were any resources."""

    def entities(self) -> set[int]: ...

    def owned_by(self, entity: int) -> Iterable[int]: ...

    def alive(self, entity: int) -> bool:
        """Unlike `World.exists`, it is true until a despawn has been carried out."""

    def components(self, entity: int) -> Mapping[type, Any]: ...

    def with_owners(self, entity: Entity) -> Iterator[Entity]:
        """An entity, its owner, that one's owner, and so on."""

    def resource(self, cls: type[T]) -> T | None:
        """As `World.try_get` on the resources, without its checks."""

    def has_any(self, *kinds: type) -> bool:
        """False if no entity has one of these. It is quicker than a query."""

    def has_both(self, one: type, other: type) -> bool:
        """False if no entity has both."""

    def column(self, cls: type) -> Mapping[int, Any]:
        """By entity, the live components of one type."""

    def pauses(self) -> list[tuple[Entity, str | None]]:
        """For each live `Pause`, the entity and the machine whose state holds it, if any does."""

    def own_player(self, entity: Entity) -> int | None:
        """The player whose menu this entity's would be. None if it would hear them all."""

    def judge(self, choice: Choice) -> object:
        """The event or the action's name that a choice would give now, or None."""

    def state_of(self, entity: int) -> MachineState:
        """Or an error that says why it has none."""

    def dry_run(self, work: Callable[[], T]) -> T:
        """Call it, and then take back whatever it did to the world."""

    def arguments(self, function: Signature, entity: int) -> list[Any]:
        """What a condition would be called with."""

    # To take or replace all that a world holds, as saves and hot reload do.

    charts: Charts
    schema: SaveSchema

    @property
    def systems(self) -> list[System]:
        """The game's, and those of mien's that a component has needed so far."""

    def processors(self) -> list[Any]:
        """Those that were given straight to esper."""

    def require_idle(self, doing: str) -> None: ...

    def prepare_to_read(self, doing: str) -> None:
        """Raise unless the world is at rest and whole. Call it before `contents`."""

    def contents(self) -> Contents:
        """It has the world's own component objects, and not copies."""

    def reorder_sets(self, sets: Sets | None = None, as_recorded: bool = False) -> None:
        """Give the world's sets the order that a load would. Pass `sets` if they are known."""

    def load(self, contents: Contents) -> None: ...

    def reload(self, charts: Charts, contents: Contents, restoring: bool = False) -> None:
        """Take on new versions of machines, and contents that have been migrated to them."""

    # To follow a world as it runs, as history and the inspector do.

    listeners: list[Listener]
    #: Whether something like Ctrl-C has cut a tick short.
    interrupted: bool
    #: While true, `after_tick` functions are dropped, and sets are reordered only `as_recorded`.
    replaying: bool
    match: Match | None
    ignores_steps: bool
    undo_guesses: Callable[[], bool] | None
    #: Set it to a dict, and that gets the seconds that each system last took.
    costs: dict[str, float] | None

    @property
    def busy(self) -> bool:
        """Whether a system or a transition is running."""

    @property
    def is_in_systems(self) -> bool:
        """Whether a tick is under way, and its clock has yet to advance."""

    def require_free(self, doing: str) -> None:
        """Raise if a netplay session has the world."""

    def submit(self, command: Command) -> None: ...

    def note_outside_write(self) -> None: ...


def internals(world: World) -> Internals:
    return world._engine  # noqa: SLF001
