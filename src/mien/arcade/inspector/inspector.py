"""The live inspector: what an entity's machines are doing, and why."""

import math
import sys
import weakref
from collections.abc import Callable
from functools import cached_property, partial
from time import perf_counter
from typing import Any

import arcade
from arcade import key

from mien.arcade.clock import Clock
from mien.arcade.input.event_filters import add_filter
from mien.arcade.inspector import entity_list, panel_text, toolbar
from mien.arcade.inspector.entity_list import Choice
from mien.arcade.inspector.layout import lay_out
from mien.arcade.inspector.outlines import draw_outlines
from mien.arcade.inspector.panel import Line, Panel
from mien.arcade.inspector.picking import AnySprites, Locator
from mien.arcade.inspector.state_labels import StateLabels
from mien.entity import Entity
from mien.errors import MienError
from mien.history import Rewind
from mien.history.background import BackgroundRewind
from mien.inspect import explain
from mien.inspect.editing import set_number
from mien.inspect.explanation import pausers
from mien.inspect.recent import Recent
from mien.world import World, internals

REFRESH_SECONDS = 0.1
#: The most characters in a number that is being typed.
MAX_TYPED = 20
#: Keeps an inspector alive with its view, since `Inspector(self, world)` need not be assigned.
_KEPT_ALIVE = weakref.WeakKeyDictionary[arcade.View, "Inspector"]()


class Inspector:
    """Adds the inspector to a view, on F1: `Inspector(self, world)`.

    Give it whichever of `screens`, `camera`, `sprites` and `clock` the view has. `sprites` may be
    a dict of the game's own arcade sprites by entity. Without the game's `rewind`, it keeps one.
    With `enabled=False`, which is the default in a frozen build, it does nothing at all.
    """

    def __init__(
        self,
        view: arcade.View,
        world: World,
        *,
        screens: World | None = None,
        camera: arcade.Camera2D | None = None,
        sprites: AnySprites | None = None,
        clock: Clock | None = None,
        rewind: Rewind | None = None,
        enabled: bool | None = None,
    ) -> None:
        self._view, self._window = weakref.ref(view), view.window
        self._world, self._screens, self._rewind = world, screens, rewind
        self._camera, self._sprites = camera, sprites
        #: A view with no clock steps the world itself, so a pause withholds its `on_update`.
        self._clock = clock or Clock(world, partial(_update, self._view, world.dt))
        self._gates_updates = clock is None
        self._labels = StateLabels(world, camera, sprites)
        self._choice, self._recent = Choice(world), dict[World, Recent]()
        #: While it is open: whether the clock was paused before, and its speed.
        self._clock_before: tuple[bool, float] | None = None
        self._typing: tuple[panel_text.Field, str] | None = None
        #: Whether a number has been typed since it was opened.
        self.has_edited = False
        self._notice, self._will_draw = "", False
        self._refreshed, self._interval = 0.0, REFRESH_SECONDS
        self._is_enabled = not _is_frozen() if enabled is None else enabled
        if self._is_enabled:
            if clock:  # a clock refers to its view, which `_KEPT_ALIVE` would then never free
                clock.inspector = self
            else:
                _KEPT_ALIVE[view] = self
            add_filter(self._window, self._filter)
            if rewind is None:
                self._rewind = BackgroundRewind(world, partial(_may_be_showing, self._view))
                weakref.finalize(self, self._rewind.close)
            weakref.finalize(self, _close_all, self._recent)

    @property
    def is_open(self) -> bool:
        """Whether it is showing."""
        return self._clock_before is not None

    @property
    def selected(self) -> Entity | None:
        """The entity that the panels describe."""
        return self._choice.entity

    @selected.setter
    def selected(self, entity: Entity | None) -> None:
        self._choose(Choice(self._world, entity))

    def open(self, entity: Entity | None = None, notice: str = "") -> None:
        """Open it, on an entity if one is given, and with any notice at its top."""
        self._notice = notice or self._notice
        self._choose(Choice(self._world, entity) if entity else self._choice)
        if self._is_enabled and not self.is_open:
            self._clock_before = self._clock.paused, self._clock.speed
            self._recent.update({it: Recent(it) for it in (self._world, self._screens) if it})

    def close(self) -> None:
        """Close it, and put the clock back as it was."""
        if self._clock_before:
            self._clock.paused, self._clock.speed = self._clock_before
        _close_all(self._recent)
        self._clock_before, self._typing, self._notice = None, None, ""
        self.has_edited = False

    def draw(self) -> None:
        """It draws itself after each `on_draw` event. Call this where the window sends none."""
        if self._will_draw or not self.is_open:
            return
        locator, choice = self._locator(), self._choice
        started = perf_counter()
        if started - self._refreshed >= self._interval:
            self._refresh(locator)
            self._refreshed = perf_counter()
            # `explain` looks over the whole world, so a large one gets fewer refreshes.
            self._interval = min(max(REFRESH_SECONDS, 10 * (self._refreshed - started)), 2)
        ring = None
        if choice.entity and choice.world is self._world:
            point, size = locator.point(choice.entity), 2 * locator.radius(choice.entity)
            ring = None if point is None else arcade.XYWH(point.real, point.imag, size, size)
        layout = lay_out(self._window.width, self._window.height, ring)
        with self._window.default_camera.activate():
            draw_outlines(self._world, self._camera)
            self._labels.draw()
            if ring:
                arcade.draw_circle_outline(ring.x, ring.y, ring.width / 2, panel_text.TITLE, 2)
            for panel, room in zip(self._panels, layout.panels):
                panel.draw(room)
            self._toolbar.draw(layout.toolbar)

    def _locator(self) -> Locator:
        return Locator(self._world, self._camera, self._sprites)

    @cached_property
    def _panels(self) -> tuple[Panel, Panel]:
        return Panel(), Panel()

    @cached_property
    def _toolbar(self) -> toolbar.Toolbar:
        return toolbar.Toolbar(self._clock, self._scrub)

    def _refresh(self, locator: Locator) -> None:
        world, entity, room = self._choice
        left = panel_text.wrapped(self._notice, panel_text.BAD)
        for holder in pausers(world):
            left += panel_text.wrapped(f"Paused by {holder}", panel_text.TITLE)
        right: list[Line] = []
        parked: list[Line] = []
        processing: list[str] = []
        back = partial(self._choose, Choice(self._world))
        if room and room[1] in internals(world).rooms.batches.get(room[0], ()):
            entities, parked = entity_list.parked_room(self._choice, self._choose)
            left += [panel_text.title("PARKED ROOM", "", back), *entities]
        elif entity and world.exists(entity):
            about, recent = explain(world, entity), self._recent[world]
            force = partial(self._try, world.change_state, entity)
            left.append(panel_text.title(f"ENTITY {entity}", "click a state to force", back))
            left += panel_text.behaviour(about, recent.changes(entity), force)
            left += panel_text.ignored(recent.ignored(entity))
            right += panel_text.live(about, self._begin_typing, self._typing)
            processing, parked = about.systems, list(panel_text.parked(about))
        else:
            left += entity_list.everything(self._world, self._screens, locator.place, self._choose)
        costs = internals(world).costs or {}
        right += panel_text.systems(costs, processing)
        steps = f", step {world.steps}" if world.steps != world.tick else ""
        right += [Line(f"tick {world.tick}{steps}", panel_text.DIM), *parked]
        self._panels[0].lines, self._panels[1].lines = left, right

    def _try(self, action: Callable[..., object], *arguments: object) -> None:
        self._notice, self._refreshed = "", 0.0
        try:
            action(*arguments)
        except MienError as error:
            self._notice = str(error)

    def _choose(self, choice: Choice) -> None:
        self._choice, self._refreshed = choice, 0.0

    def _scrub(self, snapshots: int) -> None:
        if self._rewind:
            self._try(self._rewind.back if snapshots < 0 else self._rewind.forward)

    def _begin_typing(self, field: panel_text.Field) -> None:
        self._typing, self._refreshed = (field, ""), 0.0

    def _filter(self, pass_on: Callable[..., None], event: str, *details: Any) -> None:
        view = self._view()
        if view is None or self._window.current_view is not view:
            if self.is_open and self._window.current_view:
                self.close()
            return pass_on(event, *details)
        if view in _KEPT_ALIVE and any(held is _KEPT_ALIVE[view] for held in vars(view).values()):
            del _KEPT_ALIVE[view]  # the view holds it, and this entry could leak the view
        if event == "on_draw":
            try:
                self._will_draw = True
                pass_on(event)
            finally:
                self._will_draw = False
            if self._window.context:
                self.draw()
        elif event in ("on_update", "on_fixed_update") and self._gates_updates:
            if not self._clock.paused:
                pass_on(event, details[0] * self._clock.speed)
        elif not self._handle(event, *details):
            pass_on(event, *details)

    def _handle(self, event: str, *details: Any) -> bool:
        if event == "on_key_press" and details[0] == key.F1:
            if self.is_open:
                self.close()
            else:
                self.open()
        elif event == "on_key_press" and self._typing:
            self._type_key(*self._typing, details[0])
        elif event == "on_text" and self._typing:
            field, text = self._typing
            if details[0].isprintable():
                self._typing = field, (text + details[0])[:MAX_TYPED]
        elif event == "on_mouse_press" and self.is_open:
            self._click(*details[:2])
        elif event == "on_mouse_scroll" and (panel := self._panel_at(*details[:2])):
            lines = math.ceil(3 * min(abs(details[3]), 1))  # a touchpad sends parts of a notch
            panel.first -= lines if details[3] > 0 else -lines
        else:
            return False
        self._refreshed = 0.0
        return True

    def _type_key(self, field: panel_text.Field, text: str, symbol: int) -> None:
        if symbol in (key.ENTER, key.NUM_ENTER):
            self.has_edited = True
            self._try(set_number, self._choice.world, *field, text)
        if symbol in (key.ENTER, key.NUM_ENTER, key.ESCAPE):
            self._typing = None
        elif symbol == key.BACKSPACE:
            self._typing = field, text[:-1]

    def _click(self, x: int, y: int) -> None:
        self._typing = None
        if panel := self._panel_at(x, y):
            panel.click(x, y)
        elif not self._toolbar.click(x, y) and (entity := self._locator().pick(complex(x, y))):
            self.selected = entity

    def _panel_at(self, x: int, y: int) -> Panel | None:
        panels = self._panels if self.is_open else ()
        return next((panel for panel in panels if panel.rect.point_in_rect((x, y))), None)


def _is_frozen() -> bool:
    """PyInstaller, cx_Freeze and py2exe set the first, and Nuitka the second."""
    return bool(getattr(sys, "frozen", False)) or "__compiled__" in globals()


def _may_be_showing(view: Callable[[], arcade.View | None]) -> bool:
    return (found := view()) is not None and found.window.current_view in (found, None)


def _update(view: Callable[[], arcade.View | None], delta_time: float) -> None:
    if found := view():
        found.on_update(delta_time)


def _close_all(recent: dict[World, Recent]) -> None:
    while recent:
        recent.popitem()[1].close()
