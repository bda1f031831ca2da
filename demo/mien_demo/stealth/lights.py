"""The night, and what shines in it. States declare it all, so an older save is lit too."""

from collections.abc import Iterator

from mien import child
from mien.scene import Darkness, Light, Position, TiledMap, Tween

DARKNESS = {
    "garden": Darkness((6, 10, 48), 165),
    "hall": Darkness((18, 6, 34), 180),
    "vault": Darkness((4, 8, 30), 175),
}

NIGHT_EYES = Light(68, (130, 145, 175))
LANTERN, RED_LANTERN = Light(84, (215, 185, 120)), Light(104, (255, 130, 100))
EMBER = Light(40, (190, 150, 100))
GLINT = Light(15, (200, 185, 140), shadows=False)
FLAME = Light(18, (255, 215, 150), shadows=False)
SPORES = Light(26, (140, 105, 190))

#: By the class of a tile: its light, and where that is from the tile's middle. Those on a wall
#: are below the middle, so that they shine from the face that the player sees.
LAMPS = {
    "torch": (Light(104, (255, 160, 60)), 0, -2),
    "window": (Light(64, (240, 185, 80)), 0, -2),
    "fountain": (Light(84, (60, 170, 255), shadows=False), 8, -8),
    "pedestal": (Light(128, (40, 220, 255)), 0, 0),
    "grate": (Light(44, (110, 200, 220)), 0, 0),
}


def lamps(tiles: TiledMap) -> Iterator[object]:
    """A child of the room for each tile that shines."""
    for at in (*tiles.cells("Walls"), *tiles.cells("Decor")):
        if at.type in LAMPS:
            light, right, up = LAMPS[at.type]
            name = f"{at.type} at {at.x:.0f} {at.y:.0f}"
            yield from (child(name, Position(at.x + right, at.y + up)), child(name, light))
            if at.type in ("torch", "window"):
                flame = f"flame of the {name}"
                yield from (child(flame, Position(at.x, at.y + 2)), child(flame, FLAME))
            if at.type == "torch":
                seconds = 0.16 + (at.x + 3 * at.y) % 7 / 40  # so that they do not keep time
                flicker = Tween(Light, "radius", by=-8, seconds=seconds, loop=True)
                yield child(name, flicker)
