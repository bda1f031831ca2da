"""The names of entities' states, over their heads."""

from collections.abc import Iterator
from typing import Any

import arcade
from pyglet.graphics import Batch

from mien.arcade.sprites import Sprites
from mien.entity import Entity
from mien.scene import Position
from mien.world import World, core_of

MOST_LABELS = 60


class StateLabels:
    """Draws the active states over each entity that is in the window, in window coordinates.

    An entity is placed by its `Position`, or else by any component with an `x` and a `y`.
    Given `sprites`, a label clears the top of the entity's own. `only` is a component that the
    entity must have.
    """

    def __init__(
        self,
        world: World,
        camera: arcade.Camera2D | None = None,
        sprites: Sprites | None = None,
        only: type | None = None,
    ) -> None:
        self._world, self._camera, self._sprites = world, camera, sprites
        self._only = only
        self._batch = Batch()
        #: By text. Moving a label is cheap, and changing its text is not.
        self._pool: dict[str, list[arcade.Text]] = {}

    def on_screen(self) -> Iterator[tuple[Entity, float, float]]:
        """Each entity with a machine that is in the window, and where."""
        core, (width, height) = core_of(self._world), arcade.get_window().size
        for state in core.states.values():
            if self._only and self._only not in core.store.components(state.entity):
                continue
            if (
                (point := self.locate(state.entity))
                and 0 <= point[0] <= width
                and 0 <= point[1] <= height
            ):
                yield state.entity, *point

    def locate(self, entity: Entity) -> tuple[float, float] | None:
        if not core_of(self._world).alive(entity):
            return None
        held = core_of(self._world).store.components(entity)
        place: Any = held.get(Position) or next(
            (c for c in held.values() if hasattr(c, "x") and hasattr(c, "y")), None
        )
        if place is None:
            return None
        if self._camera is None:
            return place.x, place.y
        if self._camera.angle:
            return self._camera.project((place.x, place.y))
        # The same without a turn, and many times quicker for a swarm.
        (x, y), zoom, view = self._camera.position, self._camera.zoom, self._camera.viewport
        return view.x + (place.x - x) * zoom, view.y + (place.y - y) * zoom

    def draw(self) -> None:
        unused = {text: list(labels) for text, labels in self._pool.items()}
        boxes: list[arcade.Rect] = []
        for _, (entity, x, y) in zip(range(MOST_LABELS), self.on_screen()):
            text = " + ".join(self._world.states(entity))
            label = unused[text].pop() if unused.get(text) else self._new_label(text)
            box = arcade.XYWH(round(x), round(y + self._lift(entity)), label.content_width + 8, 17)
            for _ in range(3):  # step up, out of the way of a neighbour's
                if any(box.overlaps(other) for other in boxes):
                    box = box.move(dy=18)
            boxes.append(box)
            label.position, label.visible = (box.x, box.y - 4), True
        for label in (label for labels in unused.values() for label in labels if label.visible):
            label.visible = False
        if boxes:
            ends = [point for box in boxes for point in ((box.left, box.y), (box.right, box.y))]
            arcade.draw_lines(ends, (14, 17, 26, 190), line_width=17)
        self._batch.draw()

    def _lift(self, entity: Entity) -> float:
        sprite = self._sprites.sprite(entity) if self._sprites else None
        if sprite is None or not self._world.has(entity, Position):
            return 40
        above = sprite.center_y + sprite.height / 2 - self._world.get(entity, Position).y
        return above * (self._camera.zoom if self._camera else 1) + 4

    def _new_label(self, text: str) -> arcade.Text:
        if len(self._pool) > 500:  # regions can combine without end
            for label in self._pool.pop(next(iter(self._pool))):
                label.label.delete()
        label = arcade.Text(text, 0, 0, font_size=10, anchor_x="center", batch=self._batch)
        self._pool.setdefault(text, []).append(label)
        return label
