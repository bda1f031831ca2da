"""With arcade only for drawing. Each kind of thing is a pool of numpy columns, with no objects.

The columns go straight to the graphics card, and a damage number is a sprite of its digit.
"""

import math
from random import Random

import arcade
import numpy as np

from horde_game import level

#: Times are in ticks.
DT, HURT, NUMBER = 1 / 60, 9, 36
FRICTION, APART = math.exp(-10 * DT), 22.8
#: More than the cells in a row of the field.
STRIDE = 1024


class Pool:
    """A fixed number of sprites. One is in use while it has ticks `left`."""

    def __init__(self, texture, size, capacity):
        self.at, self.velocity = np.zeros((capacity, 2)), np.zeros((capacity, 2))
        self.left, self.color = np.zeros(capacity, int), np.full((capacity, 4), 255, "u1")
        self.size, self.places = np.array(size, "f4"), np.zeros((capacity, 4), "f4")
        self.sprites = arcade.SpriteList(capacity=capacity)
        self.sprites.extend([arcade.BasicSprite(texture) for _ in range(capacity)])
        self.sprites.write_sprite_buffers_to_gpu()

    def add(self, at, velocity, ticks):
        slots = np.flatnonzero(self.left <= 0)[: len(at)]
        self.at[slots], self.velocity[slots], self.left[slots] = at, velocity, ticks
        return slots

    def live(self):
        return np.flatnonzero(self.left > 0)

    def step(self):
        self.at += self.velocity * DT
        self.left -= 1

    def fade(self, ticks):
        self.color[:, 3] = np.maximum(self.left, 0) * 255 // ticks

    def draw(self):
        self.places[:, :2] = self.at
        sizes = (self.left > 0)[:, None] * self.size
        self.sprites.data.write_sprite_buffers_to_gpu(
            *(self.places, sizes, self.color, None, None),
            sprite_texture_changed=False,
            sprite_index_changed=False,
        )
        self.sprites.draw()


def cells_of(points):
    cells = (points // APART).astype(int)
    return cells[:, 1] * STRIDE + cells[:, 0]


def near_pairs(points, others):
    """The indexes of each point and each of the others that is in the nine cells round it."""
    cells = cells_of(others)
    order = cells.argsort()
    cells, middles = cells[order], (cells_of(points)[:, None] + (-STRIDE, 0, STRIDE)).ravel()
    starts = cells.searchsorted(middles - 1)
    counts = cells.searchsorted(middles + 2) - starts
    runs = np.repeat(np.arange(len(middles)), counts)
    return runs // 3, order[np.arange(len(runs)) + (starts + counts - counts.cumsum())[runs]]


def lengths(vectors):
    return np.sqrt(vectors[..., 0] ** 2 + vectors[..., 1] ** 2)


class Game(arcade.View):
    def __init__(self, size):
        super().__init__()
        self.horde, self.score, self.tick = size, level.Score(), 0
        self.random, self.sparks = Random(0), np.random.default_rng(0)
        zoom = self.height / level.SHOWN
        self.camera = arcade.Camera2D(position=(level.MIDDLE, level.MIDDLE), zoom=zoom)
        art = {name: arcade.load_texture(file) for name, file in level.ART.items()}
        spark = arcade.make_soft_square_texture(8, arcade.color.WHITE, 255, 255)
        digit = arcade.create_text_sprite("1", font_size=14 / zoom).texture
        self.heroes = Pool(art["hero"], (48, 48), 2)
        self.enemies = Pool(art["enemy"], (22, 22), size)
        self.bullets = Pool(art["bullet"], (8, 8), size // 2)
        self.gems = Pool(art["gem"], (32, 32), size // 2)
        self.particles = Pool(spark, (5, 5), size * 2)
        self.numbers = Pool(digit, digit.size, size)
        self.health, self.hurt = np.zeros(size, int), np.zeros(size, int)
        self.is_pulled = np.zeros(size // 2, bool)
        self.heroes.add(level.STARTS, 0, 1)

    def towards_hero(self, points):
        """For each, the way to the nearest one, and how far that is."""
        ways = self.heroes.at[:, None] - points
        fars = lengths(ways)
        nearest = fars.argmin(axis=0), np.arange(len(points))
        return ways[nearest] / np.maximum(fars[nearest], 1e-9)[:, None], fars[nearest]

    def on_update(self, delta_time):
        if missing := self.horde - len(self.enemies.live()):
            places = [level.spawn_point(self.random) for _ in range(missing)]
            self.health[self.enemies.add(places, 0, 1)] = 6
        self.fight()
        self.move_enemies()
        self.strike()
        self.recover()
        self.pull_gems()
        for pool in self.bullets, self.gems, self.particles, self.numbers:
            pool.step()
        self.tick += 1

    def fight(self):
        flying = len(self.bullets.live())
        for n, at in enumerate(self.heroes.at):
            if volley := level.volley(self.random, n, self.horde, flying):
                self.bullets.add([at] * len(volley), volley, 90)
            at += level.stride(self.tick, n)

    def move_enemies(self):
        at, knock, hunts = self.enemies.at, self.enemies.velocity, self.hurt == 0
        one, other = near_pairs(at, at)
        away = at.take(one, axis=0) - at.take(other, axis=0)
        gap = np.maximum(lengths(away), 1e-9)
        part = 0.2 * np.maximum(APART - gap, 0) / gap
        push = np.column_stack([np.bincount(one, axis * part, len(at)) for axis in away.T])
        most = np.where(hunts, 35, 100) * DT
        push *= (most / np.maximum(lengths(push), most))[:, None]
        knock *= FRICTION
        at += push + (self.towards_hero(at)[0] * 70 * hunts[:, None] + knock) * DT

    def strike(self):
        bullets, enemies, live = self.bullets, self.enemies, self.bullets.live()
        shot, struck = near_pairs(at := bullets.at[live], enemies.at)
        gaps = abs(at.take(shot, axis=0) - enemies.at.take(struck, axis=0))
        touches = (gaps[:, 0] < 15) & (gaps[:, 1] < 15)
        shot, first = np.unique(shot[touches], return_index=True)
        shot, struck = live[shot], struck[touches][first]
        np.subtract.at(self.health, struck, 1)
        self.hurt[struck[self.hurt[struck] == 0]] = HURT + 1
        enemies.velocity[struck], bullets.left[shot] = bullets.velocity[shot] * 0.6, 0
        self.numbers.add(enemies.at[struck], (0, 40 / 0.6), NUMBER)
        self.score.hits += len(struck)

    def recover(self):
        dead = np.flatnonzero((self.hurt == 1) & (self.health <= 0))
        self.hurt -= self.hurt > 0
        self.enemies.left[dead] = 0
        self.score.kills += len(dead)
        self.is_pulled[self.gems.add(self.enemies.at[dead], 0, 120)] = False
        at = self.enemies.at[dead].repeat(12, axis=0)
        way, speed = self.sparks.uniform((0, 75), (math.tau, 150), (len(at), 2)).T
        velocity = np.column_stack([np.cos(way) * speed, np.sin(way) * speed])
        self.particles.add(at, velocity, self.sparks.integers(15, 31, len(at)))

    def pull_gems(self):
        live = self.gems.live()
        way, far = self.towards_hero(self.gems.at[live])
        self.is_pulled[live] |= far <= 300
        self.gems.velocity[live] = way * 420 * self.is_pulled[live, None]
        self.gems.left[taken := live[far < 24]] = 0
        self.score.gems += len(taken)

    def on_draw(self):
        self.clear()
        self.enemies.color[:, 1:3] = (255 - 255 * self.hurt // HURT)[:, None]
        self.particles.fade(30)
        self.numbers.fade(NUMBER)
        with self.camera.activate():
            for pool in self.gems, self.enemies, self.heroes, self.bullets:
                pool.draw()
            self.particles.draw()
            self.numbers.draw()
