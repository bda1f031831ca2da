"""Following a world from outside, as rewind, the recorder and the inspector do."""

from mien.world.commands import Command


class Listener:
    def before_tick(self) -> None:
        pass

    def after_tick(self) -> None:
        """The tick is over, and its `World.after_tick` functions have yet to run."""

    def at_rest(self) -> None:
        """Those have run too."""

    def before_command(self, command: Command) -> None:
        """The game has made a call between ticks, such as `send` or `spawn`."""

    def after_outside_write(self) -> None:
        """The world may have changed with no command, as by an `after_tick` function."""

    def after_ignored(self, entity: int, event: object) -> None:
        """No transition has taken an event."""

    def after_load(self) -> None:
        """A save has been loaded, or a snapshot restored."""

    def after_reorder(self) -> None:
        """A save or a snapshot has put the world's sets in order."""

    def before_reload(self) -> None:
        """A machine is about to be replaced by a new version."""

    def after_reload(self) -> None:
        pass
