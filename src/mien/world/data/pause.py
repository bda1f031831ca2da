"""Stopping a world's time."""

from dataclasses import dataclass

from mien.errors import MienError, brief


@dataclass(frozen=True, slots=True)
class Pause:
    """While any entity has one, the world's time stands still.

    Two things still run: the machine whose state holds the `Pause`, and any system that has a
    `Pause` parameter.

    >>> world = World()
    >>> pause = world.spawn(Pause())
    >>> world.step(10)
    >>> world.tick
    0
    >>> world.despawn(pause)
    >>> world.step(10)
    >>> world.tick
    10
    """


@dataclass(frozen=True, slots=True)
class GameOver:
    """The level is won or lost. Its time stands still, and a `Game` shows the text.

    >>> world = World()
    >>> world.step(10)
    >>> world.add(world.resources, GameOver("Caught!"))
    >>> world.step(10)
    >>> world.tick
    10
    """

    text: str

    def __post_init__(self) -> None:
        if not isinstance(self.text, str):
            raise MienError(f'GameOver takes a text, such as "You won!", not {brief(self.text)}.')
