"""What to do about a touch, for `.do(...)`."""

from collections.abc import Callable

from mien import World
from mien.physics.areas import hearer_of
from mien.physics.components import Entered, Exited


def send_to_other(event: object) -> Callable[..., None]:
    """Makes a `do` function that sends an event to what has `Entered` or `Exited` an Area.

    If that is a child entity with no machine, its owner gets the event.
    """

    def action(touch: Entered | Exited, world: World) -> None:
        world.send(hearer_of(world, touch.other), event)

    action.__name__ = f"send_to_other({type(event).__name__})"
    return action
