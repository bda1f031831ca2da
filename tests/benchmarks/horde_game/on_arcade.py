"""As a competent user would write it on esper, with SpriteLists, a spatial hash and a text batch.

It is thrifty where that is easy. Hit boxes are plain boxes, the hash's cells suit the enemies, and
a sprite is moved only once in a frame, since each move puts it in the hash again.
"""

import math
from dataclasses import dataclass
from random import Random

import arcade
import esper
from pyglet.graphics import Batch

from horde_game import level
from horde_game.level import PIXELS

#: Times are in ticks.
DT, HURT, NUMBER = 1 / 60, 9, 36
FRICTION, APART = math.exp(-10 * DT), 22.8


@dataclass(slots=True)
class Velocity:
    x: float = 0
    y: float = 0


@dataclass(slots=True)
class Enemy:
    health: int = 6
    hurt: int = 0


@dataclass(slots=True)
class Gem:
    is_pulled: bool = False


@dataclass(slots=True)
class Lifetime:
    left: int


class Sprite(arcade.BasicSprite):
    __slots__ = ("entity",)


class Bullet: ...


class Particle: ...


class Game(arcade.View):
    def __init__(self, size):
        super().__init__()
        self.horde, self.score, self.tick = size, level.Score(), 0
        self.random, self.sparks = Random(0), Random(1)
        box = arcade.hitbox.algo_bounding_box
        self.art = {n: arcade.load_texture(f, hit_box_algorithm=box) for n, f in level.ART.items()}
        self.art["spark"] = arcade.make_soft_square_texture(PIXELS, arcade.color.WHITE, 255, 255)
        self.enemies = arcade.SpriteList(use_spatial_hash=True, spatial_hash_cell_size=32)
        self.heroes, self.gems, self.bullets, self.particles = (
            arcade.SpriteList() for _ in range(4)
        )
        self.numbers = Batch()
        zoom = self.height / level.SHOWN
        self.camera = arcade.Camera2D(position=(level.MIDDLE, level.MIDDLE), zoom=zoom)
        esper.switch_world("horde")
        esper.clear_database()
        for at in level.STARTS:
            self.spawn(self.heroes, "hero", 48, at)

    def spawn(self, sprites, image, size, at, *components):
        sprite = Sprite(self.art[image], size / PIXELS, *at)
        sprite.entity = esper.create_entity(sprite, *components)
        sprites.append(sprite)

    def despawn(self, sprite):
        sprite.remove_from_sprite_lists()
        esper.delete_entity(sprite.entity, immediate=True)

    def towards_hero(self, x, y):
        """The way to the nearest one, and how far that is."""
        there = min(self.targets, key=lambda at: math.dist(at, (x, y)))
        dx, dy = there[0] - x, there[1] - y
        far = math.hypot(dx, dy) or 1
        return dx / far, dy / far, far

    def on_update(self, delta_time):
        esper.switch_world("horde")
        for _ in range(self.horde - len(self.enemies)):
            at = level.spawn_point(self.random)
            self.spawn(self.enemies, "enemy", 22, at, Enemy(), Velocity())
        self.fight()
        self.move_enemies()
        self.move_bullets()
        self.recover()
        self.pull_gems()
        self.play_effects()
        self.expire()
        self.tick += 1

    def fight(self):
        flying = len(self.bullets)
        for n, hero in enumerate(self.heroes):
            for velocity in level.volley(self.random, n, self.horde, flying):
                parts = Bullet(), Velocity(*velocity), Lifetime(90)
                self.spawn(self.bullets, "bullet", 8, hero.position, *parts)
            dx, dy = level.stride(self.tick, n)
            hero.position = hero.center_x + dx, hero.center_y + dy
        self.targets = [hero.position for hero in self.heroes]

    def move_enemies(self):
        for _, (sprite, enemy, knock) in esper.get_components(Sprite, Enemy, Velocity):
            x, y = sprite.position
            dx, dy = self.push(sprite, most=(100 if enemy.hurt else 35) * DT)
            if not enemy.hurt:
                across, up, _ = self.towards_hero(x, y)
                dx, dy = dx + across * 70 * DT, dy + up * 70 * DT
            knock.x, knock.y = knock.x * FRICTION, knock.y * FRICTION
            sprite.position = x + dx + knock.x * DT, y + dy + knock.y * DT

    def push(self, sprite, most):
        """How far its neighbours push it."""
        (x, y), push_x, push_y = sprite.position, 0, 0
        for other in self.enemies.spatial_hash.get_sprites_near_sprite(sprite):
            other_x, other_y = other.position
            dx, dy = x - other_x, y - other_y
            if 0 < (gap := math.hypot(dx, dy)) < APART:
                part = 0.2 * (APART - gap) / gap
                push_x, push_y = push_x + dx * part, push_y + dy * part
        part = most / max(math.hypot(push_x, push_y), most)
        return push_x * part, push_y * part

    def move_bullets(self):
        for _, (sprite, velocity, _) in esper.get_components(Sprite, Velocity, Bullet):
            sprite.position = sprite.center_x + velocity.x * DT, sprite.center_y + velocity.y * DT
            if struck := arcade.check_for_collision_with_list(sprite, self.enemies):
                self.wound(min(struck, key=lambda it: it.entity), velocity)
                self.despawn(sprite)

    def wound(self, sprite, velocity):
        enemy, knock = esper.try_components(sprite.entity, Enemy, Velocity)
        enemy.health -= 1
        enemy.hurt = enemy.hurt or HURT + 1
        knock.x, knock.y = velocity.x * 0.6, velocity.y * 0.6
        self.score.hits += 1
        size = 14 / self.camera.zoom
        text = arcade.Text("1", *sprite.position, font_size=size, batch=self.numbers)
        esper.create_entity(text, Lifetime(NUMBER))

    def recover(self):
        for _, (sprite, enemy) in esper.get_components(Sprite, Enemy):
            if enemy.hurt:
                enemy.hurt -= 1
                pale = 255 - 255 * enemy.hurt // HURT
                sprite.color = 255, pale, pale
                if not enemy.hurt and enemy.health <= 0:
                    self.kill(sprite)

    def kill(self, sprite):
        self.score.kills += 1
        self.spawn(self.gems, "gem", 32, sprite.position, Gem(), Lifetime(120))
        for _ in range(12):
            way, speed = self.sparks.uniform(0, math.tau), self.sparks.uniform(75, 150)
            velocity = Velocity(math.cos(way) * speed, math.sin(way) * speed)
            parts = Particle(), velocity, Lifetime(self.sparks.randint(15, 30))
            self.spawn(self.particles, "spark", 5, sprite.position, *parts)
        self.despawn(sprite)

    def pull_gems(self):
        for _, (sprite, gem) in esper.get_components(Sprite, Gem):
            x, y = sprite.position
            across, up, far = self.towards_hero(x, y)
            gem.is_pulled = gem.is_pulled or far <= 300
            if far < 24:
                self.score.gems += 1
                self.despawn(sprite)
            elif gem.is_pulled:
                sprite.position = x + across * 420 * DT, y + up * 420 * DT

    def play_effects(self):
        for _, (text, life) in esper.get_components(arcade.Text, Lifetime):
            text.y += 40 / NUMBER
            text.color = 255, 255, 255, 255 * life.left // NUMBER
        particles = esper.get_components(Sprite, Velocity, Lifetime, Particle)
        for _, (sprite, velocity, life, _) in particles:
            sprite.position = sprite.center_x + velocity.x * DT, sprite.center_y + velocity.y * DT
            sprite.alpha = 255 * life.left // 30

    def expire(self):
        for entity, life in esper.get_component(Lifetime):
            life.left -= 1
            if life.left > 0:
                continue
            if text := esper.try_component(entity, arcade.Text):
                text.label.delete()
                esper.delete_entity(entity, immediate=True)
            else:
                self.despawn(esper.component_for_entity(entity, Sprite))

    def on_draw(self):
        self.clear()
        with self.camera.activate():
            for sprites in self.gems, self.enemies, self.heroes, self.bullets, self.particles:
                sprites.draw()
            self.numbers.draw()
