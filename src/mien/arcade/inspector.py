"""The live inspector: what an entity's machines are doing, and why."""

import math
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cached_property, partial
from time import perf_counter
from types import MethodType
from typing import Any

import arcade
from arcade import key

from mien.arcade import report, toolbar
from mien.arcade.clock import Clock
from mien.arcade.labels import StateLabels
from mien.arcade.panel import WIDTH, Line, Panel
from mien.arcade.sprites import Sprites
from mien.chart.events import Change
from mien.entity import Entity
from mien.errors import MienError
from mien.history import Rewind
from mien.inspect import explain
from mien.inspect.editing import set_number
from mien.world import World, core_of, engine_of

REFRESH_SECONDS, REACH = 0.1, 60


class Inspector:
    """Adds the inspector to a view, on F1: `Inspector(self, world)` in its `__init__`.

    Give it whichever of `camera`, `sprites` and `clock` the view has. Without the game's own
    `rewind`, it keeps one while it is open. Closed, it does nothing at all.
    """

    def __init__(
        self,
        view: arcade.View,
        world: World,
        *,
        camera: arcade.Camera2D | None = None,
        sprites: Sprites | None = None,
        clock: Clock | None = None,
        rewind: Rewind | None = None,
    ) -> None:
        self._view, self._world = view, world
        self._games_rewind, self._rewind = rewind, rewind
        self._labels = StateLabels(world, camera, sprites)
        self._changes: dict[int, deque[Change]] = {}
        #: By entity: the last events that no transition took, with their ticks.
        self._ignored: dict[int, deque[tuple[int, str]]] = {}
        self._undo: list[Callable[[], object]] = []
        self._typing: tuple[report.Field, str] | None = None
        self._notice = ""
        self._refreshed, self._interval = 0.0, REFRESH_SECONDS
        #: The entity that the panels describe.
        self.selected: Entity | None = None
        with _handlers_renewed(view):
            self._clock = clock or _clock_for(view, world)
            for event in ("on_key_press", "on_text", "on_mouse_press", "on_mouse_scroll"):
                _wrap(view, event, partial(_first_that_handles, getattr(self, f"_{event}")))
            _wrap(view, "on_draw", self._draw_after)
            _wrap(view, "on_hide_view", self._close_before)

    @property
    def is_open(self) -> bool:
        return bool(self._undo)

    def open(self, entity: Entity | None = None) -> None:
        """Open it, on an entity if one is given."""
        self.selected, self._refreshed = entity or self.selected, 0.0
        if self.is_open:
            return
        engine = engine_of(self._world)
        engine.costs = {}
        self._undo = [self._world.observe(self._record), lambda: setattr(engine, "costs", None)]
        engine.core.on_ignored.append(self._record_ignored)
        self._undo.append(partial(engine.core.on_ignored.remove, self._record_ignored))
        clock = self._clock
        self._undo.append(partial(vars(clock).update, paused=clock.paused, speed=clock.speed))
        if self._games_rewind is None:
            self._try(self._start_rewind)

    def close(self) -> None:
        """Close it, and put the clock back as it was."""
        while self._undo:
            self._undo.pop()()
        self._changes.clear()
        self._ignored.clear()
        self._rewind, self._typing, self._notice = self._games_rewind, None, ""

    def _close_before(self, hide: Callable[[], object]) -> None:
        if self.is_open:
            self.close()
        hide()

    def _start_rewind(self) -> None:
        # A snapshot of a large world takes long, so take them further apart.
        interval = max(0.1, len(core_of(self._world).states) / 1000)
        self._rewind = _QuietRewind(self._world, seconds=max(10, 5 * interval), interval=interval)
        self._undo.append(self._rewind.close)

    def _record(self, change: Change) -> None:
        if change.cause == "despawn":
            self._changes.pop(change.entity, None)
            self._ignored.pop(change.entity, None)
        else:
            self._changes.setdefault(change.entity, deque(maxlen=5)).append(change)

    def _record_ignored(self, entity: int, event: object) -> None:
        if self._world.exists(entity):
            recent = self._ignored.setdefault(entity, deque(maxlen=3))
            recent.append((self._world.tick, type(event).__name__))

    def _try(self, action: Callable[[], object]) -> None:
        self._notice, self._refreshed = "", 0.0
        try:
            action()
        except MienError as error:
            self._notice = str(error)

    @cached_property
    def _panels(self) -> tuple[Panel, Panel]:
        arcade.resources.load_liberation_fonts()
        return Panel(), Panel()

    @cached_property
    def _toolbar(self) -> toolbar.Toolbar:
        return toolbar.Toolbar(self._clock, self._scrub)

    def _scrub(self, snapshots: int) -> None:
        if self._rewind:
            self._try(self._rewind.back if snapshots < 0 else self._rewind.forward)

    def _draw_after(self, draw: Callable[[], object]) -> None:
        draw()
        if not self.is_open:
            return
        if (started := perf_counter()) - self._refreshed >= self._interval:
            self._refresh()
            self._refreshed = perf_counter()
            # `explain` looks over the whole world, so a large one gets fewer refreshes.
            self._interval = min(max(REFRESH_SECONDS, 10 * (self._refreshed - started)), 2)
        with self._view.window.default_camera.activate():
            self._labels.draw()
            if self.selected and (point := self._labels.locate(self.selected)):
                arcade.draw_circle_outline(*point, 36, report.TITLE, 2)
            for panel in self._panels:
                panel.draw()
            self._toolbar.draw()

    def _refresh(self) -> None:
        world, entity = self._world, self.selected
        left = report.wrapped(self._notice, report.BAD)
        right: list[Line] = []
        processing: list[str] = []
        parked: list[Line] = []
        if entity and world.exists(entity):
            about = explain(world, entity)
            changes = [c for c in self._changes.get(entity, ()) if c.tick <= world.tick]
            left += report.behaviour(about, changes, partial(self._force, entity))
            left += report.ignored([e for e in self._ignored.get(entity, ()) if e[0] <= world.tick])
            right += report.live(about, self._begin_typing, self._typing)
            processing, parked = about.systems, list(report.parked(about))
        else:
            left.append(Line("Click an entity to inspect it.", report.TEXT))
        costs = {system.name: cost for system, cost in (engine_of(world).costs or {}).items()}
        right += report.systems(costs, processing)
        right += [Line(f"tick {world.tick}", report.DIM), *parked]
        width, height = self._view.window.size
        top = height - (toolbar.HEIGHT if width < 2 * WIDTH + toolbar.WIDTH else 0)
        self._panels[0].show(left, 0, top)
        self._panels[1].show(right, width - WIDTH, top)
        self._toolbar.refresh(width, height)

    def _force(self, entity: Entity, path: str) -> None:
        self._try(partial(self._world.change_state, entity, path))

    def _begin_typing(self, field: report.Field) -> None:
        self._typing, self._refreshed = (field, ""), 0.0

    def _on_key_press(self, symbol: int, modifiers: int) -> bool:
        if symbol == key.F1:
            self.close() if self.is_open else self.open()
            return True
        if self._typing is None:
            return False
        field, text = self._typing
        if symbol in (key.ENTER, key.NUM_ENTER):
            self._try(partial(set_number, self._world, *field, text))
        if symbol in (key.ENTER, key.NUM_ENTER, key.ESCAPE):
            self._typing = None
        elif symbol == key.BACKSPACE:
            self._typing = field, text[:-1]
        self._refreshed = 0.0
        return True

    def _on_text(self, text: str) -> bool:
        if self._typing and text.isprintable():
            self._typing, self._refreshed = (self._typing[0], (self._typing[1] + text)[:20]), 0.0
        return self._typing is not None

    def _on_mouse_press(self, x: int, y: int, button: int, modifiers: int) -> bool:
        if not self.is_open:
            return False
        self._typing, self._refreshed = None, 0.0
        if panel := self._panel_at(x, y):
            panel.click(x, y)
        elif not self._toolbar.click(x, y):
            near = [(math.dist((x, y), at), entity) for entity, *at in self._labels.on_screen()]
            if near and min(near)[0] <= REACH:
                self.selected = min(near)[1]
        return True

    def _on_mouse_scroll(self, x: int, y: int, across: float, up: float) -> bool:
        if self.is_open and (panel := self._panel_at(x, y)):
            panel.scroll(-3 * int(math.copysign(1, up)) if up else 0)
            return True
        return False

    def _panel_at(self, x: int, y: int) -> Panel | None:
        return next((panel for panel in self._panels if panel.rect.point_in_rect((x, y))), None)


@contextmanager
def _handlers_renewed(view: arcade.View) -> Iterator[None]:
    """arcade looks up a view's handlers only as it shows it."""
    showing = view.window.current_view is view
    if showing:
        view.window.hide_view()
    yield
    if showing:
        view.window.show_view(view)


def _wrap(view: arcade.View, event: str, wrapper: Callable[..., Any]) -> None:
    """Call `wrapper(the view's own handler, *arguments)` in its place."""
    own = getattr(view, event, lambda *arguments: None)
    setattr(view, event, MethodType(lambda _, *arguments: wrapper(own, *arguments), view))


def _clock_for(view: arcade.View, world: World) -> Clock:
    """For a view that steps the world itself: pausing is holding back its `on_update`."""
    clock = Clock(world, partial(view.on_update, world.dt))
    _wrap(view, "on_update", lambda own, dt: None if clock.paused else own(dt * clock.speed))
    return clock


def _first_that_handles(ours: Callable[..., bool], theirs: Callable[..., Any], *event: Any) -> Any:
    return ours(*event) or theirs(*event)


class _QuietRewind(Rewind):
    """Looking at a game must not crash it, even if it comes to hold what cannot be saved."""

    def at_rest(self) -> None:
        with suppress(MienError):  # `back` meets the same error, and shows it
            super().at_rest()
