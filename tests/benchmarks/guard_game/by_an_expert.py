"""With arcade only for drawing, and the rest written for this level's grid.

Bodies and rays are tested against cells, guards with the same goal cell share one search, and a
sprite is touched only when it changes. Every guard still looks, moves and collides at every frame.
"""

from collections import deque
from functools import lru_cache
from itertools import product
from math import copysign, dist, hypot, inf

import arcade

from guard_game import level
from guard_game.level import CELL, COLUMNS, ROWS

#: Speed, reach of sight, and pictures a second.
STATES = {"patrol": (70, 260, 10), "chase": (150, 400, 24), "search": (100, 300, 10)}
HALF, TINY = 12, 1e-6
#: A cell is a number: row * COLUMNS + column.
WALLS = [level.is_wall(column, row) for row in range(ROWS) for column in range(COLUMNS)]
SIDES = 1, -1, COLUMNS, -COLUMNS
AROUND = [across + up for across in (-1, 0, 1) for up in (-COLUMNS, 0, COLUMNS)]
NEAR_WALLS = {cell + step for cell, is_wall in enumerate(WALLS) if is_wall for step in AROUND}


def cell_at(x, y):
    return int(y / CELL) * COLUMNS + int(x / CELL)


def is_line_clear(x, y, dx, dy):
    """Goes from cell to cell. `next_x` and `next_y` say when it meets a grid line."""
    cell, across, up = cell_at(x, y), 1 if dx > 0 else -1, COLUMNS if dy > 0 else -COLUMNS
    next_x, each_x = (((dx > 0) * CELL - x % CELL) / dx, CELL / abs(dx)) if dx else (inf, 0)
    next_y, each_y = (((dy > 0) * CELL - y % CELL) / dy, CELL / abs(dy)) if dy else (inf, 0)
    while not WALLS[cell]:
        if next_x < next_y:
            if next_x >= 1:
                return True
            cell, next_x = cell + across, next_x + each_x
        elif next_y >= 1:
            return True
        else:
            cell, next_y = cell + up, next_y + each_y
    return False


def is_way_clear(start, end):
    """A body is smaller than a cell, so no wall fits between the tracks of its outer corners."""
    (x, y), dx, dy = start, end[0] - start[0], end[1] - start[1]
    up = -HALF if dx * dy > 0 else HALF
    return is_line_clear(x + HALF, y + up, dx, dy) and is_line_clear(x - HALF, y - up, dx, dy)


def slide(x, y, dx, dy):
    """Where a body gets to, one axis at a time. A step is much shorter than a cell."""
    edge = x + dx + copysign(HALF, dx)
    if WALLS[cell_at(edge, y - HALF)] or WALLS[cell_at(edge, y + HALF)]:
        dx = round(edge / CELL) * CELL - copysign(HALF + TINY, dx) - x
    x, edge = x + dx, y + dy + copysign(HALF, dy)
    if WALLS[cell_at(x - HALF, edge)] or WALLS[cell_at(x + HALF, edge)]:
        dy = round(edge / CELL) * CELL - copysign(HALF + TINY, dy) - y
    return x, y + dy


@lru_cache(maxsize=512)
def search_from(goal):
    """A breadth-first search, to be taken as far as is needed: each cell's next, and the edge."""
    return {goal: goal}, deque([goal])


def find_path(start, end):
    """The points to go through, last first. Every open cell of the level can be reached."""
    if is_way_clear(start, end):
        return [end]
    cell, goal = cell_at(*start), cell_at(*end)
    onward, edge = search_from(goal)
    while cell not in onward:
        reached = edge.popleft()
        for side in SIDES:
            if (other := reached + side) not in onward and not WALLS[other]:
                onward[other] = reached
                edge.append(other)
    turns, heading = [], None
    while (step := onward[cell] - cell) or heading:
        if step != heading or cell + step in NEAR_WALLS:
            turns.append(level.centre(cell % COLUMNS, cell // COLUMNS))
        cell, heading = cell + step, step
    path = [start]
    for point, following in zip(turns, [*turns[1:], end]):
        if not is_way_clear(path[-1], following):
            path.append(point)
    return [end, *path[:0:-1]]


class Guard:
    def __init__(self, route, steps):
        self.route, self.steps, self.at, self.next = route, steps, route[0], 0
        self.texture, self.side, self.last_seen = steps[0][0], 0, None
        self.sprite = arcade.BasicSprite(self.texture, 0.3, *self.at)
        self.enter("patrol")

    def enter(self, state):
        self.state, (self.speed, self.reach, self.fps) = state, STATES[state]
        self.age = self.waited = self.spare = 0
        self.goal, self.path = None, []

    def update(self, thief, delta_time):
        at, state = self.at, self.state
        self.age += delta_time
        if dist(at, thief) <= self.reach and is_line_clear(*at, thief[0] - at[0], thief[1] - at[1]):
            self.last_seen, self.waited = thief, 0
            if state != "chase":
                self.enter("chase")
        elif state == "chase":
            self.waited += delta_time
            if self.waited >= 1 - TINY:
                self.enter("search")
        elif state == "search":
            self.waited = self.waited + delta_time if at == self.last_seen else 0
            if self.waited >= 2 - TINY or self.age >= 8 - TINY:
                self.enter("patrol")
        goal = self.route[self.next] if self.state == "patrol" else self.last_seen
        if goal != self.goal:
            self.head_for(goal)
        if self.path:
            self.walk(self.speed * delta_time + self.spare)
        texture = self.steps[int(self.age * self.fps) % 8][self.side]
        if texture is not self.texture:
            self.sprite.texture = self.texture = texture

    def head_for(self, goal):
        """On its last stretch it follows a goal that moves. Before that, a small move can wait."""
        shift = dist(goal, self.goal) if self.goal else inf
        if len(self.path) <= 1 and shift <= 2 * HALF:
            self.goal, self.path = goal, [goal]
        elif shift > max(2 * HALF, dist(self.at, goal) / 4):
            self.goal, self.path = goal, find_path(self.at, goal)

    def walk(self, step):
        (x, y), end, self.spare = self.at, self.path[-1], 0
        dx, dy = end[0] - x, end[1] - y
        if (far := hypot(dx, dy)) > step:
            dx, dy = dx * step / far, dy * step / far
            end = x + dx, y + dy
        if cell_at(x, y) in NEAR_WALLS and dist(stop := slide(x, y, dx, dy), end) > TINY:
            end, self.goal = stop, None  # it has met a wall, and needs a new path
        elif far <= step:
            self.path.pop()
            self.spare = min(step - far, HALF / 2) if self.path or self.state == "patrol" else 0
            if not self.path and self.state == "patrol":
                self.next = (self.next + 1) % len(self.route)
        if abs(dx) > TINY:
            self.side = dx < 0
        self.sprite.position = self.at = end


class Game(arcade.View):
    def __init__(self):
        super().__init__()
        steps = [(t, t.flip_left_right()) for t in map(arcade.load_texture, level.STEPS)]
        self.walls, brick = arcade.SpriteList(), arcade.load_texture(level.WALL)
        for cell in product(range(COLUMNS), range(ROWS)):
            if level.is_wall(*cell):
                self.walls.append(arcade.BasicSprite(brick, 0.25, *level.centre(*cell)))
        self.thief = arcade.Sprite(level.THIEF, 0.3, *level.thief_at(0))
        self.guards = [Guard(route, steps) for route in level.routes()]
        self.people = arcade.SpriteList()
        self.people.extend([self.thief, *(guard.sprite for guard in self.guards)])
        self.camera, self.tick = arcade.Camera2D(), 0

    def on_update(self, delta_time):
        x, y = thief = self.thief.position = level.thief_at(self.tick)
        across, up = self.width / 2, self.height / 2
        self.camera.position = (
            min(max(x, across), COLUMNS * CELL - across),
            min(max(y, up), ROWS * CELL - up),
        )
        for guard in self.guards:
            guard.update(thief, delta_time)
        self.tick += 1

    def on_draw(self):
        self.clear()
        with self.camera.activate():
            self.walls.draw()
            self.people.draw()
