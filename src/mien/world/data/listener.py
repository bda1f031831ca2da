"""The calls that a world makes to whatever follows it from outside."""

from mien.world.data.commands import Command
from mien.world.data.player_input import PlayerInput
from mien.world.data.snapshot import Snapshot


class Listener:
    """Follows a world from outside, as rewind, the recorder and the inspector do."""

    #: If not, then during a netplay match it is told only of the true ticks.
    sees_guesses = True

    def before_tick(self) -> None:
        pass

    def after_tick(self) -> None:
        """The tick is over, and its `World.after_tick` functions have yet to run."""

    def at_rest(self) -> None:
        """The tick is over, and its `World.after_tick` functions have run."""

    def before_command(self, command: Command) -> None:
        """The game has made a call between ticks, such as `send` or `spawn`."""

    def after_command(self) -> None:
        """That call has been carried out."""

    def after_outside_write(self) -> None:
        """The world may have changed with no command, as by an `after_tick` function."""

    def after_ignored(self, entity: int, event: object) -> None:
        """No transition has taken an event."""

    def after_load(self) -> None:
        """A save has been loaded, or a snapshot restored."""

    def after_reorder(self) -> None:
        """A save or a snapshot has put the world's sets in order."""

    def before_match(self) -> None:
        """A session is about to take the world over."""

    def after_match(self) -> None:
        pass

    def before_rollback(self, steps: int) -> None:
        """A session is about to go back to this `world.steps`. That is no load."""

    def after_true_ticks(
        self, inputs: list[list[PlayerInput]], after: Snapshot | None, was_edited: bool
    ) -> None:
        """The true ticks up to a snapshot, or with None, up to the end of the match.

        `was_edited` is whether an `after_tick` function changed the world in the last of them.
        """

    def before_reload(self) -> None:
        """A machine is about to be replaced by a new version."""

    def after_reload(self) -> None:
        pass
