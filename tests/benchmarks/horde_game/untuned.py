"""Another horde, as a check that mien is not quick only at the first. Never tune mien to this one.

Six players stand further apart. Enemies of three sizes wander until one is in their cone of sight.
"""

from horde_game import level
from horde_game.level import MIDDLE, PIXELS, Score
from horde_game.on_mien import (
    Bullet,
    Enemy,
    Health,
    Hit,
    Horde,
    Player,
    bullet,
    drop_gem,
    gem,
    is_beaten,
    wound,
)
from mien import Machine, Query, State, World, behaviours, despawn, physics, scene
from mien.arcade import WorldView
from mien.behaviours import Chase, KeepApart, Sight, Target, Wander, lost_target, sees_target
from mien.maths import direction
from mien.physics import Body, Friction
from mien.scene import Emitter, Flash, Focus, Heading, Lifetime, Position, Sprite

PLAYERS = 6
#: Size and health.
KINDS = (14, 2), (19, 3), (31, 9)

roam = State("roam", Sight(520, Player, angle=100), Wander(45, radius=180))
hunt = State("hunt", Sight(760, Player, angle=220), Chase(105))
hurt = State("hurt", Flash((255, 80, 80), seconds=0.25))
alive = State("alive", Enemy(), children=[roam, hunt, hurt])
dead = State("dead", Emitter(20), on_enter=despawn)
enemy = Machine(
    "enemy",
    states=[alive, dead],
    transitions=[
        roam.to(hunt).when(sees_target),
        hunt.to(roam).when(lost_target).held(0.5),
        roam.to(hurt).on(Hit).do(wound),
        hunt.to(hurt).on(Hit).do(wound),
        hurt.on(Hit).do(wound),
        hurt.to(dead).after(0.25).when(is_beaten).do(drop_gem),
        hurt.to(hunt).after(0.25),
    ],
)


def top_up(horde: Horde, enemies: Query[Enemy], world: World):
    for _ in range(horde.size - len(enemies)):
        size, health = world.random.choice(KINDS)
        place = Position(*level.spawn_point(world.random)), Heading(world.random.uniform(0, 360))
        body = Body(size, size), Friction(6), KeepApart(size + 5)
        world.spawn(*place, *body, Target(), Health(health), Sprite("enemy", size / PIXELS), enemy)


def fight(heroes: Query[Position, Body, Player], world: World):
    """They take turns to fire a fan."""
    for n, (_, at, body, _) in enumerate(heroes):
        dx, dy = direction(world.tick * 1.3 + 60 * n)
        body.move(dx * 3.5, dy * 3.5)
        if world.tick % PLAYERS == n:
            aim = world.random.uniform(0, 360)
            for shot in range(9):
                dx, dy = direction(aim + shot * 7)
                parts = Body(8, 8, dx * 620, dy * 620), Sprite("bullet", 8 / PIXELS), Lifetime(0.9)
                world.spawn(Position(at.x, at.y), Bullet(), *parts, bullet)


def make_view(size):
    world = World(
        machines=[enemy, gem, bullet],
        systems=[top_up, fight, *behaviours.systems, *physics.systems, *scene.systems],
        resources=[Horde(size, has_walls=False), Score()],
        seed=7,
    )
    for n in range(PLAYERS):
        dx, dy = direction(60 * n)
        at = Position(MIDDLE + dx * 380, MIDDLE + dy * 380)
        world.spawn(at, Body(28, 36), Player(), Sprite("hero", 48 / PIXELS))
    world.spawn(Position(MIDDLE, MIDDLE), Focus())
    return WorldView(world, art=level.ART, height=level.SHOWN)
