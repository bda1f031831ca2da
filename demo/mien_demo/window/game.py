"""The level, the guards' cones, the HUD and the screens' banners."""

import arcade
from arcade import key

from mien import Owner
from mien.arcade import StateLabels
from mien.scene import Facing, Position
from mien_demo.art import ASSETS
from mien_demo.boss import Menace
from mien_demo.combat import Health
from mien_demo.player import Purse
from mien_demo.screens import Banner, Notice, Rewinding
from mien_demo.senses import Cone
from mien_demo.session import Session
from mien_demo.terrain import MAP, clear_distance
from mien_demo.window.base import INK, SessionView

KEYS = {
    "left": [key.LEFT, key.A],
    "right": [key.RIGHT, key.D],
    "jump": [key.SPACE, key.UP, key.W],
    "attack": [key.J, key.X, "mouse left"],
    "dash": [key.K, key.LSHIFT, "mouse right"],
    "start": [key.ENTER, key.NUM_ENTER],
    "pause": [key.P, key.ESCAPE],
    "rewind": [key.R],
    "save": [key.F5],
    "load": [key.F9],
}
HELP = (
    "A D  move     Space  jump     J  attack     K  dash     P  pause     hold R  rewind     "
    "F5  save     F9  load     F1  inspect"
)


class GameView(SessionView):
    def __init__(self, session: Session) -> None:
        assert session.game
        super().__init__(
            session,
            screens=session.outer,
            controls=KEYS,
            tiles=MAP,
            reloaders=[session.game.frogs],
            rewind=session.game.rewind,
        )
        self.background_color = (142, 196, 232)
        self._labels = StateLabels(self.world, self.camera, self.sprites, only=Health)
        self._heart = arcade.load_texture(ASSETS / "heart.png")
        self._coin = arcade.load_texture(":resources:images/items/gold_1.png")

    def inspect(self) -> None:
        """Open on the first guard, who is in sight of the start."""
        (_, eyes, _), *_ = self.world.query(Owner, Cone)
        self.inspector.open(eyes.entity)

    def draw_background(self) -> None:
        left = self.camera.bottom_left.x
        for depth, colour, size in ((0.8, (160, 208, 226), 620), (0.55, (150, 204, 190), 430)):
            first = int(left * (1 - depth) // size) - 1
            for n in range(first, first + int(self.camera.width // size) + 4):
                tall = size * (0.95 + n * 7 % 5 / 9)
                arcade.draw_ellipse_filled(
                    n * size + left * depth, 130, size * 1.5, tall, colour, num_segments=48
                )

    def draw_foreground(self) -> None:
        for _, owner, cone in self.world.query(Owner, Cone):
            self._draw_cone(
                self.world.get(owner.entity, Position), self.world.get(owner.entity, Facing), cone
            )

    def _draw_cone(self, at: Position, facing: Facing, cone: Cone) -> None:
        if abs(at.x - self.camera.position.x) > self.camera.width / 2 + cone.reach:
            return
        rim = []
        for ray in range(-8, 9):
            dx, dy = facing.direction * cone.reach, cone.reach * cone.spread * ray / 8
            part = min(clear_distance(at.x, at.y, dx, dy), cone.reach) / (dx * dx + dy * dy) ** 0.5
            rim += [(at.x, at.y), (at.x + dx * part, at.y + dy * part)]
        colour = (255, 240, 120, 90) if cone.reach < 300 else (255, 90, 70, 80)
        fan = arcade.shape_list.create_triangles_strip_filled_with_colors(rim, [colour] * len(rim))
        with self.window.ctx.enabled(self.window.ctx.BLEND):
            fan.draw()

    def draw_hud(self) -> None:
        screens, middle, top = self.session.outer, self.width / 2, self.height
        banner = next((banner for _, banner in screens.query(Banner)), None)
        if not banner and not self.inspector.is_open:
            self._labels.draw()
        self._draw_status()
        if banner:
            arcade.draw_lbwh_rectangle_filled(0, top * 0.55, self.width, 170, (*INK, 215))
        title, hint = (banner.title, banner.hint) if banner else ("", "")
        self.write("title", title, middle, top * 0.55 + 85, 48, anchor_x="center", bold=True)
        self.write("hint", hint, middle, top * 0.55 + 36, 17, anchor_x="center")
        notice = screens.resource(Notice)
        text = (
            "Rewinding" if screens.query(Rewinding) else notice.text * (screens.tick < notice.until)
        )
        if text:
            arcade.draw_rect_filled(
                arcade.XYWH(middle, 62, len(text[:110]) * 9 + 40, 34), (*INK, 215)
            )
        self.write("notice", text[:110], middle, 56, 14, anchor_x="center")
        self.write_controls("Playing by itself     F1  inspect" if self.session.autopilot else HELP)
        self.draw_texts()

    def _draw_status(self) -> None:
        top = self.height - (75 if self.inspector.is_open else 30)
        left = self.width / 2 - 130 if self.inspector.is_open else 30
        for _, health, purse in self.world.query(Health, Purse):
            arcade.draw_lbwh_rectangle_filled(
                left - 20, top - 20, health.most * 32 + 100, 40, (*INK, 170)
            )
            for n in range(health.most):
                place = arcade.XYWH(left + n * 32, top, 27, 25)
                arcade.draw_texture_rect(self._heart, place, alpha=255 if n < health.points else 55)
            after = left + health.most * 32 + 8
            arcade.draw_texture_rect(self._coin, arcade.XYWH(after, top, 30, 30))
            self.write("coins", str(purse.coins), after + 22, top - 8, 17, bold=True)
        for _, health, _ in self.world.query(Health, Menace):
            bar = arcade.XYWH(self.width / 2, top - 45, 400, 14)
            arcade.draw_rect_filled(bar.resize(406, 20), INK)
            full = bar.width * health.points / health.most
            arcade.draw_lbwh_rectangle_filled(bar.left, bar.bottom, full, bar.height, (235, 70, 85))
