from guard_game import level
from mien import Machine, Query, Rewind, State, World
from mien.arcade import WorldView
from mien.behaviours import Chase, Patrol, Sight, Target, arrived, lost_target, sees_target
from mien.physics import Body, Grid
from mien.scene import Clip, Facing, Focus, Frames, Position, Sprite

patrol = State("patrol", Patrol(70), Sight(260, Focus), Clip("walk"))
chase = State("chase", Chase(150), Sight(400, Focus), Clip("run"))
search = State("search", Chase(100), Sight(300, Focus), Clip("walk"))
moves = [
    patrol.to(chase).when(sees_target),
    chase.to(search).when(lost_target).held(1),
    search.to(chase).when(sees_target),
    search.to(patrol).when(arrived).held(2),
    search.to(patrol).after(8),
]
guard = Machine("guard", states=[patrol, chase, search], transitions=moves)


def run_away(thieves: Query[Position, Focus], world: World):
    for _, at, _ in thieves:
        at.x, at.y = level.thief_at(world.tick)


def make_view():
    rows = [
        "".join(".#"[level.is_wall(c, r)] for c in range(level.COLUMNS)) for r in range(level.ROWS)
    ]
    world = World(machines=[guard], systems=[run_away], resources=[Grid(rows[::-1], level.CELL)])
    world.spawn(Position(*level.thief_at(0)), Sprite(level.THIEF, 0.3), Focus())
    for route in level.routes():
        parts = Body(24, 24), Target(), Sprite("guard", 0.3), Facing()
        world.spawn(Position(*route[0]), *parts, guard.using(Patrol(70, route)))
    clips = {"walk": Frames(level.STEPS, fps=10), "run": Frames(level.STEPS, fps=24)}
    return WorldView(world, art={"guard": clips, "#": level.WALL}, rewind=Rewind(world))
