"""Small maps for tests. Tiles are 16 pixels: 1 is red, 2 green, 3 blue with a white top left."""

from PIL import Image

from mien.scene import TiledMap

RED, GREEN, BLUE, WHITE, BLACK = (255, 0, 0), (0, 255, 0), (0, 0, 255), (255,) * 3, (0, 0, 0)
FLIP_X, FLIP_Y, DIAGONAL = 2**31, 2**30, 2**29


def draw_sheet(path):
    sheet = Image.new("RGB", (48, 16), RED)
    sheet.paste(GREEN, (16, 0, 32, 16))
    sheet.paste(BLUE, (32, 0, 48, 16))
    sheet.paste(WHITE, (32, 0, 40, 4))
    sheet.save(path)
    return str(path)


def tileset(inside="", attributes='firstgid="1" name="t"', image=""):
    size = 'tilewidth="16" tileheight="16"'
    return f'<tileset {attributes} {size}><image source="t.png" {image}/>{inside}</tileset>'


def layer(name, cells, attributes=""):
    rows = cells.split("/")
    size = f'width="{rows[0].count(",") + 1}" height="{len(rows)}"'
    data = f'<data encoding="csv">{",".join(rows)}</data>'
    return f'<layer name="{name}" {size} {attributes}>{data}</layer>'


def objects(*inside, attributes='name="things"'):
    return f"<objectgroup {attributes}>{''.join(inside)}</objectgroup>"


def tmx(body, tilesets=None, size=(2, 1), attributes=""):
    head = f'orientation="orthogonal" width="{size[0]}" height="{size[1]}" {attributes}'
    sets = tileset() if tilesets is None else tilesets
    return f'<map {head} tilewidth="16" tileheight="16">{sets}{body}</map>'


def read(folder, text, name="m.tmx", **options):
    draw_sheet(folder / "t.png")
    (folder / name).write_bytes(text.encode() if isinstance(text, str) else text)
    return TiledMap(folder / name, **options)
