"""The names of entities' states, over their heads."""

from itertools import islice

import arcade

from mien.arcade.inspector.picking import AnySprites, Locator
from mien.arcade.text.batch import TextBatch
from mien.arcade.text.fonts import DEFAULT_FONT
from mien.arcade.text.measuring import measured, style_of
from mien.entity import Entity
from mien.world import World, internals

MAX_LABELS = 60


class StateLabels:
    """Draws the active states over each entity that is in the window, in window coordinates.

    An entity is placed as the inspector places it.
    Given `sprites`, a label clears the top of the entity's own. `only` is a component that the
    entity must have.
    """

    def __init__(
        self,
        world: World,
        camera: arcade.Camera2D | None = None,
        sprites: AnySprites | None = None,
        only: type | None = None,
    ) -> None:
        self._world, self._camera, self._sprites = world, camera, sprites
        self._only = only
        self._batch = TextBatch()

    def draw(self) -> None:
        """Call with the window's own camera in use."""
        self._batch.clear()
        style = style_of(DEFAULT_FONT, 10)
        boxes: list[arcade.Rect] = []
        inner, locator = internals(self._world), Locator(self._world, self._camera, self._sprites)
        entities = [state.entity for state in inner.states.values()]
        if self._only:
            entities = [entity for entity in entities if self._only in inner.components(entity)]
        for entity, point in islice(locator.on_screen(entities), MAX_LABELS):
            layout = measured(" + ".join(self._world.states(entity)), style)
            x, y = point.real, point.imag + _height_above(locator, entity)
            box = arcade.XYWH(round(x), round(y), layout.width + 8, 17)
            for _ in range(3):  # step up, out of the way of a neighbour's
                if any(box.overlaps(other) for other in boxes):
                    box = box.move(dy=18)
            boxes.append(box)
            self._batch.add(layout, box.x, box.y, anchor=(0.5, 0.5))
        if boxes:
            ends = [point for box in boxes for point in ((box.left, box.y), (box.right, box.y))]
            arcade.draw_lines(ends, (14, 17, 26, 190), line_width=17)
        self._batch.draw()


def _height_above(locator: Locator, entity: Entity) -> float:
    sprite, place = locator.sprite(entity), locator.place(entity)
    if sprite is None or place is None:
        return 40
    return (sprite.center_y + sprite.height / 2 - place[1]) * locator.project.zoom + 4
