import arcade
import pytest
from PIL import Image

from mien import MienError, World
from mien.arcade import WorldView
from mien.scene import Camera, Flash, Focus, Position, Sprite, Text

RED, FOG = (255, 0, 0), (9, 9, 9)
ART = {"heart": arcade.Texture(Image.new("RGBA", (20, 20), RED))}


class Foggy(WorldView):
    def draw_foreground(self):
        arcade.draw_lbwh_rectangle_filled(-9000, -9000, 18000, 18000, FOG)


def not_fog(view):
    """The box round all that shows, from the top left."""
    view.on_draw()
    return arcade.get_image().getchannel("R").point(lambda red: red != FOG[0]).getbbox()


def test_fog_hides_labels_but_not_a_sprite_in_the_window(window):
    world = World(resources=[Camera(200)])
    hero = world.spawn(Position(500, 500), Focus(), Sprite("heart"), Text("Hero"))
    heart = world.spawn(Sprite("heart", 2, offset=(-10, 0), window="top right"))
    view = Foggy(world, art=ART)
    assert not_fog(view) == (1280 - 16 - 50, 16, 1280 - 16 - 10, 16 + 40)
    world.despawn(hero)
    world.despawn(heart)
    assert not_fog(view) is None


def test_sprite_in_the_window_can_flash(window):
    world = World()
    world.spawn(Sprite("heart", window="center"), Flash())
    WorldView(world, art=ART).on_draw()
    assert arcade.get_pixel(640, 360)[1] > 200


def test_misspelt_place_is_refused():
    with pytest.raises(MienError, match="top left"):
        Sprite("heart", window="topleft")
