"""A window, a character and the inspector. The arrow keys walk, and F1 shows why."""

import arcade

from mien import Machine, Query, State, World
from mien.arcade import WorldView
from mien.scene import Clip, Facing, Frames, Input, Position, Sprite

ROBOT = ":resources:images/animated_characters/robot/robot"
ART = {
    "robot": {
        "idle": Frames([f"{ROBOT}_idle.png"]),
        "walk": Frames([f"{ROBOT}_walk{n}.png" for n in range(8)]),
    }
}


class Walking:
    pass


def moves(keys: Input) -> bool:
    return keys.axis("left", "right") != 0


def rests(keys: Input) -> bool:
    return not moves(keys)


def steer(walkers: Query[Position, Facing, Walking], keys: Input, world: World) -> None:
    for _, position, facing, _ in walkers:
        facing.direction = round(keys.axis("left", "right")) or facing.direction
        position.x += facing.direction * 200 * world.dt


idle, walk = State("idle", Clip("idle")), State("walk", Clip("walk"), Walking())
robot = Machine(
    "robot", states=[idle, walk], transitions=[idle.to(walk).when(moves), walk.to(idle).when(rests)]
)
world = World(machines=[robot], systems=[steer], resources=[Input()])
world.spawn(Position(640, 360), Facing(), Sprite("robot"), robot)

if __name__ == "__main__":
    arcade.Window(1280, 720, "Robot")
    controls = {"left": "left", "right": "right"}
    arcade.run(WorldView(world, art=ART, controls=controls))
