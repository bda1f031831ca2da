"""What to do about a touch, for `.do(...)`."""

from collections.abc import Callable

from mien import World
from mien.physics.components import Entered, Exited


def send_to_other(event: object) -> Callable[..., None]:
    """An action that sends an event to the body that has `Entered` or `Exited` an Area."""

    def action(touch: Entered | Exited, world: World) -> None:
        world.send(touch.other, event)

    action.__name__ = f"send_to_other({type(event).__name__})"
    return action
