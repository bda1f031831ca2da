import arcade
import numpy as np
from PIL import Image

from mien import World
from mien.arcade import WorldView
from mien.scene import Position, Sprite

ART = {"red": arcade.Texture(Image.new("RGBA", (16, 16), "red"))}


def test_many_layers_take_one_draw_call_with_no_geometry_shader(window, monkeypatch):
    world, calls = World(), []
    for layer in range(600):
        world.spawn(Position(), Sprite("red", layer=layer))
    window.show_view(view := WorldView(world, art=ART))
    view.on_draw()

    def count(geometry, program, **options):
        calls.append((options["instances"], program.geometry_vertices))

    monkeypatch.setattr(arcade.gl.Geometry, "render", count)
    view.on_draw()
    assert calls == [(600, 0)]


def test_pixel_art_moves_by_real_pixels_on_a_high_density_screen(window, monkeypatch):
    world, edges = World(), []
    world.spawn(Position(160, 120), Sprite("red"))
    with monkeypatch.context() as screen:
        screen.setattr(window, "get_pixel_ratio", lambda: 2.0)
        screen.setattr(window, "get_size", lambda: (320, 240))
        window.show_view(view := WorldView(world, art=ART, pixelated=True))
        screen.setattr(window, "viewport", (0, 0, 320, 240))
        for real_pixels in range(4):
            view.camera.position = 160 + real_pixels / 2, 120
            view.on_draw()
            row = window.ctx.screen.read(viewport=(0, 240, 640, 1), components=4)
            edges.append(np.argmax(np.frombuffer(row, "u1")[::4] > 128))
    window.viewport = 0, 0, *window.size
    assert edges == [304, 303, 302, 301]
