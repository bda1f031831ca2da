"""Following a world from outside, as rewind and the recorder do."""

from collections.abc import Collection, Sequence

from mien.chart.graph import Goal
from mien.chart.machine import Start
from mien.entity import Entity


class Listener:
    def before_tick(self) -> None:
        pass

    def after_tick(self) -> None:
        """The tick is over, and its `World.after_tick` functions have yet to run."""

    def at_rest(self) -> None:
        """Those have run too."""

    def before_send(self, entity: Entity, event: object) -> None:
        """An event is being sent between ticks."""

    def before_change_state(self, entity: Entity, goal: Goal) -> None:
        """A state is being forced between ticks."""

    def before_spawn(self, components: Collection[object], starts: Sequence[Start]) -> None:
        """This and the next three are likewise only for calls between ticks."""

    def before_despawn(self, entity: Entity) -> None:
        pass

    def before_add(self, entity: Entity, component: object) -> None:
        pass

    def before_remove(self, entity: Entity, kind: type) -> None:
        pass

    def after_load(self) -> None:
        """A save has been loaded, or a snapshot restored."""

    def after_reorder(self) -> None:
        """A save or a snapshot has put the world's sets in order."""

    def before_reload(self) -> None:
        """A machine is about to be replaced by a new version."""

    def after_reload(self) -> None:
        pass

    def after_outside_write(self) -> None:
        """An `after_tick` function has run, or something that no recording lists has been done."""
