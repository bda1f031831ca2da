"""With the parts that arcade's tutorial and examples use.

It is thriftier than those in two ways: a guard looks only when the thief is in reach, and asks for
a path twice a second rather than at every frame.
"""

import math

import arcade

from guard_game import level

SPEEDS = {"patrol": 70, "chase": 150, "search": 100}
REACHES = {"patrol": 260, "chase": 400, "search": 300}


class Guard(arcade.Sprite):
    def __init__(self, route, game):
        super().__init__(game.steps[0][0], 0.3, *route[0])
        corners = (-40, -40), (40, -40), (40, 40), (-40, 40)
        self.hit_box = arcade.hitbox.HitBox(corners, self.position, self.scale)
        self.game, self.route, self.next, self.state = game, route, 0, "patrol"
        self.engine = arcade.PhysicsEngineSimple(self, game.walls)
        self.last_seen, self.path, self.goal = None, [], None
        self.waited = self.path_age = self.stride = self.side = 0

    def update(self, delta_time):
        if self.sees_thief():
            self.state, self.last_seen, self.waited = "chase", self.game.thief.position, 0
        elif self.state == "chase":
            self.waited += delta_time
            if self.waited >= 1:
                self.state, self.waited = "search", 0
        elif self.state == "search" and not self.path:
            self.waited += delta_time
            if self.waited >= 2:
                self.state = "patrol"
        if self.state == "patrol" and math.dist(self.position, self.route[self.next]) < 2:
            self.next = (self.next + 1) % len(self.route)
        self.find_path(self.route[self.next] if self.state == "patrol" else self.last_seen)
        self.walk(SPEEDS[self.state] * delta_time)
        self.path_age += delta_time
        self.engine.update()

    def sees_thief(self):
        here, there = self.position, self.game.thief.position
        is_near = math.dist(here, there) <= REACHES[self.state]
        return is_near and arcade.has_line_of_sight(here, there, self.game.walls)

    def find_path(self, goal):
        if goal == self.goal or (self.state != "patrol" and self.path_age < 0.5):
            return
        self.goal, self.path_age, self.path = goal, 0, [goal]
        if self.state != "patrol" or math.dist(self.position, goal) > 6 * level.CELL:
            found = arcade.astar_calculate_path(self.position, goal, self.game.barriers, False)
            self.path = [*(found or ())[1:-1], goal]

    def walk(self, step):
        self.change_x = self.change_y = 0
        if self.path:
            dx, dy = self.path[0][0] - self.center_x, self.path[0][1] - self.center_y
            if (distance := math.hypot(dx, dy)) <= step:
                self.path.pop(0)
            part = min(step / (distance or 1), 1)
            self.change_x, self.change_y = dx * part, dy * part

    def update_animation(self, delta_time):
        if self.change_x:
            self.side = int(self.change_x < 0)
        self.stride += delta_time * (24 if self.state == "chase" else 10)
        self.texture = self.game.steps[int(self.stride) % 8][self.side]


class Game(arcade.View):
    def __init__(self):
        super().__init__()
        self.steps = [(t, t.flip_left_right()) for t in map(arcade.load_texture, level.STEPS)]
        self.walls, brick = (
            arcade.SpriteList(use_spatial_hash=True),
            arcade.load_texture(level.WALL),
        )
        for column in range(level.COLUMNS):
            for row in range(level.ROWS):
                if level.is_wall(column, row):
                    self.walls.append(arcade.Sprite(brick, 0.25, *level.centre(column, row)))
        self.thief = arcade.Sprite(level.THIEF, 0.3, *level.thief_at(0))
        self.guards, self.thieves = arcade.SpriteList(), arcade.SpriteList()
        self.thieves.append(self.thief)
        self.guards.extend(Guard(route, self) for route in level.routes())
        bounds = 0, level.COLUMNS * level.CELL, 0, level.ROWS * level.CELL
        self.barriers = arcade.AStarBarrierList(self.guards[0], self.walls, level.CELL, *bounds)
        self.camera, self.tick = arcade.Camera2D(), 0

    def on_update(self, delta_time):
        self.thief.position = self.camera.position = level.thief_at(self.tick)
        self.guards.update(delta_time)
        self.guards.update_animation(delta_time)
        self.tick += 1

    def on_draw(self):
        self.clear()
        with self.camera.activate():
            for sprites in (self.walls, self.thieves, self.guards):
                sprites.draw()
