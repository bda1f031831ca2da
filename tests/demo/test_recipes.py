"""The manual's game of turns, in the view that a reader would show it in."""

import re
import runpy
from pathlib import Path
from types import SimpleNamespace

from machine_needs import import_arcade
from mien import World
from mien.scene import Position

arcade = import_arcade()
PAGE = Path(__file__).parents[2] / "docs" / "recipes.md"


def test_in_a_view_a_turn_goes_by_for_each_choice_and_never_by_itself(window, tmp_path):
    from mien.arcade import WorldView

    blocks = re.findall(r"^```python\n(.*?)^```$", PAGE.read_text("utf-8"), re.S | re.M)
    (tmp_path / "recipes.py").write_text("\n".join(blocks), "utf-8")
    game = SimpleNamespace(**runpy.run_path(str(tmp_path / "recipes.py")))
    world = World(machines=[game.player, game.troll])
    hero, troll = world.spawn(Position(0, 0), game.player), world.spawn(game.troll)
    view = WorldView(world)
    window.show_view(view)

    def troll_after(*keys):
        for key in keys:
            for event in "on_key_press", "on_key_release":
                window.dispatch_event(event, key, 0)
                window.dispatch_events()
        for _ in range(120):
            view.clock.step()
        return world.states(troll)[0]

    assert troll_after() == "asleep" and world.tick == 0
    assert [troll_after(arcade.key.ENTER) for _ in range(3)] == ["asleep", "asleep", "awake"]
    assert world.get(hero, Position).x == -96
