"""How the level ends."""

from mien import Machine, State, World
from mien.scene import GameOver
from mien_demo.art import sound
from mien_demo.pickups import Gem
from mien_demo.player import Fallen, Purse


def has_gem(world: World) -> bool:
    return bool(world.query(Purse, Gem))


def has_fallen(world: World) -> bool:
    return bool(world.query(Fallen))


undecided = State("undecided")
won = State("won", GameOver("You won! The gem is yours."), sound("upgrade4"))
lost = State("lost", GameOver("You fell. Hold R to rewind."))
outcome = Machine(
    "outcome",
    states=[undecided, won, lost],
    transitions=[undecided.to(won).when(has_gem), undecided.to(lost).when(has_fallen).held(0.8)],
)
