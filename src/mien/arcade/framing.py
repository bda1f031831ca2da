"""Moving the view's camera as the world's `Camera` resource says."""

import math
from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple

import arcade

from mien.arcade.camera import FollowCamera
from mien.arcade.input.bindings import MODIFIERS, wheel_name
from mien.arcade.input.controls import Controls
from mien.arcade.input.event_filters import add_filter
from mien.arcade.input.keyboard import keyboard_of
from mien.errors import log
from mien.maths import Point
from mien.physics import Grid
from mien.scene import Camera, Focus, Position, TiledMap
from mien.terrain.grid import terrain_of
from mien.world import World, internals

#: In `ease` seconds, all but a hundredth of the way is made up.
_CATCH_UP = math.log(100)
#: For a free camera: window heights a second, and the zoom of one notch of the wheel.
PAN_SPEED, NOTCH = 1.2, 1.2
_WAYS = {"left": ("a", -1), "right": ("d", 1), "down": ("s", -1j), "up": ("w", 1j)}


class _Scene(NamedTuple):
    """What a load, a change of room or a teleport replaces."""

    #: Only a load or a rewind replaces the world's record of its rooms.
    rooms: object
    tiles: object
    grid: object
    parked: list[object]
    focuses: dict[int, Position]
    #: Which room it is, by value, so that it stays the same through a rollback.
    room: object

    @classmethod
    def of(cls, world: World) -> "_Scene":
        inner = internals(world)
        held = inner.components(inner.resources or 0)
        parked: list[object] = [(owner, *rooms) for owner, rooms in inner.rooms.batches.items()]
        focuses = {int(entity): at for entity, at, _ in world.query(Position, Focus)}
        tiles, grid = held.get(TiledMap), held.get(Grid)
        left_behind = set(inner.rooms.batches.get(inner.resources or 0, ()))
        room = tiles and tiles.name, grid and grid.rows, left_behind
        return cls(inner.rooms, tiles, grid, parked, focuses, room)

    def is_cut_from(self, old: "_Scene") -> bool:
        """A Focus that passes to another entity, as in a cutscene, is no cut."""
        both = self.focuses.keys() & old.focuses.keys()
        has_jumped = both and all(self.focuses[it] is not old.focuses[it] for it in both)
        is_same_place = (
            self.rooms is old.rooms and self.tiles is old.tiles and self.grid is old.grid
        )
        return bool(has_jumped) or not is_same_place or self.parked != old.parked


class Framing:
    """Points are complex numbers. `players` keep the keys and buttons that they have bound."""

    def __init__(
        self, view: arcade.View, world: World, camera: FollowCamera, players: Sequence[Controls]
    ) -> None:
        self._view, self._world, self._camera, self._players = view, world, camera, players
        self._seconds = 0.0
        #: Where the camera is, before it is snapped to pixels, and where it was last making for.
        self._centre = self._target = 0j
        #: The middle of the dead zone, and the middle of the Focuses.
        self._aim = self._middle = 0j
        #: The way that the Focuses last moved, as -1, 0 or 1 on each axis.
        self._way = 0j
        self._scene: _Scene | None = None
        #: At the last frame: whether there was a Camera, its height, and the window's size.
        self._is_active = False
        self._height: float | None = None
        self._window_size = view.window.size
        #: What this last gave the camera. Anything else there is the game's own doing.
        self._grid_bounds: Point | None = None
        self._position = camera.position
        self._has_warned = False
        #: The part of the fade that is still to go, from 1 at a change of room down to 0.
        self._fade = 0.0
        #: Whether a menu has stopped the game. A free camera then hears nothing.
        self.is_covered = False
        add_filter(view.window, self._filter)

    def update(self, delta_time: float) -> None:
        self._seconds += delta_time

    def after_rollback(self) -> None:
        """The world has been rolled back, which is no reason to jump, unless to another room."""
        if self._scene is None:
            return
        scene = _Scene.of(self._world)
        if scene.room == self._scene.room:
            self._scene = scene
        else:
            self._fade = self._fade or 1.0

    def draw_fade(self) -> None:
        """Darken all that has been drawn, for a while after a change of room."""
        if self._fade:
            window = self._view.window
            with window.default_camera.activate():
                arcade.draw_rect_filled(window.rect, (0, 0, 0, round(255 * self._fade)))

    def frame(self, focuses: Iterable[Point]) -> bool:
        """Call before each draw, with where each Focus is drawn. False if there is no Camera."""
        camera, wanted, was_active = self._camera, self._wanted(), self._is_active
        self._is_active = wanted is not None
        seconds, self._seconds = self._seconds, 0.0
        old, self._scene = self._scene, _Scene.of(self._world)
        self._warn_of_strays()
        self._bound_by_grid()
        if wanted is None:
            self._fade = 0.0
            if was_active:
                camera.fit_window()
                self._show(self._usual_height(Camera()))
            return False
        camera.fit_window()
        wanted.check()
        self._fade = max(self._fade - seconds / wanted.fade, 0) if wanted.fade else 0
        # A load or a rewind replaces `rooms`, and shows its room at once.
        if wanted.fade and old and old.rooms is self._scene.rooms and old.room != self._scene.room:
            self._fade = 1.0
        places = list(focuses)
        points = [complex(*place) for place in places]
        jumps = old is None or self._scene.is_cut_from(old)
        if old is None and not points:
            self._centre = self._target = self._start(wanted)
        elif not was_active or camera.position != self._position:
            self._centre = self._target = complex(*camera.position)
        if wanted.free:
            if not was_active or wanted.height != self._height:
                self._show(self._usual_height(wanted))
            if points and jumps:
                self._centre = points[0]
            if not self.is_covered:
                self._pan(seconds)
            self._aim = self._middle = self._target = self._centre
        else:
            has_new_focus = old is None or old.focuses.keys() != self._scene.focuses.keys()
            starts_afresh = jumps or has_new_focus or not was_active or not points
            self._follow(wanted, points, math.inf if jumps else seconds, starts_afresh)
        self._centre = self._within_bounds(self._centre)
        hero = places[0] if len(places) == 1 and not wanted.free else None
        camera.follow((self._centre.real, self._centre.imag), hero)
        self._height, self._position = wanted.height, camera.position
        self._window_size = self._view.window.size
        return True

    def _wanted(self) -> Camera | None:
        world = self._world
        return world.try_get(world.resources, Camera) if internals(world).has_any(Camera) else None

    def _warn_of_strays(self) -> None:
        screens: World | None = getattr(self._view, "screens", None)
        in_use = 1 if self._is_active else 0
        world = self._world
        is_astray = internals(world).has_any(Camera) and len(world.query(Camera)) > in_use
        if not self._has_warned and (is_astray or (screens and screens.query(Camera))):
            self._has_warned = True
            log.warning(
                "A Camera has no effect on an entity, or in screens. Make it a resource of the "
                "view's world: World(resources=[Camera()])."
            )

    def _bound_by_grid(self) -> None:
        """A Grid that is not drawn bounds a Camera too, unless a map or the game already does."""
        camera, world = self._camera, self._world
        if camera.bounds is None or camera.bounds is self._grid_bounds:
            self._grid_bounds = None
            if self._is_active and (grid := world.try_get(world.resources, Grid)):
                terrain = terrain_of(grid)
                self._grid_bounds = terrain.width, terrain.height
            camera.bounds = self._grid_bounds

    def _within_bounds(self, centre: complex) -> complex:
        return complex(*self._camera.within_bounds((centre.real, centre.imag)))

    def _usual_height(self, wanted: Camera) -> float:
        return wanted.height or self._camera.shown_height or max(self._view.window.height, 1)

    def _show(self, height: float) -> None:
        self._camera.zoom = max(self._view.window.height, 1) / height

    def _start(self, wanted: Camera) -> complex:
        """With no Focus, a free camera starts in mid-map, and another at the bottom left."""
        camera = self._camera
        if camera.position != self._position:
            return complex(*camera.position)
        if wanted.free and camera.bounds:
            return complex(*camera.bounds) / 2
        return complex(camera.width, camera.height) / 2 * self._usual_height(wanted) / camera.height

    def _follow(
        self, wanted: Camera, points: list[complex], seconds: float, starts_afresh: bool
    ) -> None:
        xs, ys = zip(*((point.real, point.imag) for point in points or [self._centre]))
        middle = complex(min(xs) + max(xs), min(ys) + max(ys)) / 2
        if starts_afresh:
            self._aim, self._middle, self._way = middle, middle, 0j
        self._aim = middle + _each(_within, self._aim - middle, complex(*wanted.dead_zone) / 2)
        self._way = _each(_sign_or, middle - self._middle, self._way)
        self._middle = middle
        target = self._aim + _each(float.__mul__, self._way, complex(*wanted.look_ahead))

        rate = _CATCH_UP * seconds / wanted.ease if wanted.ease else math.inf
        kept = math.exp(-rate)  # the part of the way that is still to go after this frame
        height = max(self._usual_height(wanted), self._to_frame(points, target, wanted.margin))
        if self._view.window.size == self._window_size:  # a resize is nothing to ease
            height *= (self._camera.height / height) ** kept
        self._show(height)

        target = self._within_bounds(target)
        # Exact for a target that moves steadily, so it comes out the same at any frame rate.
        lag = (target - self._target) * ((1 - kept) / rate if rate else 1)
        self._centre = target - lag + (self._centre - self._target) * kept
        self._target = target
        # Easing may use up half of the margin, but must not lose a player.
        self._show(max(height, self._to_frame(points, self._centre, wanted.margin / 2)))

    def _to_frame(self, points: list[complex], centre: complex, margin: float) -> float:
        """The height that has room for several points, or 0 for just one."""
        if len(points) < 2:
            return 0
        across = max(abs(point.real - centre.real) for point in points) + margin
        up = max(abs(point.imag - centre.imag) for point in points) + margin
        return min(self._height_for(2 * complex(across, up)), self._furthest())

    def _height_for(self, size: complex) -> float:
        width, height = self._view.window.size
        return max(size.imag, size.real * height / max(width, 1))

    def _furthest(self) -> float:
        """The height that shows the whole map."""
        return self._height_for(complex(*self._camera.bounds)) if self._camera.bounds else 1e6

    def _is_free(self, name: str) -> bool:
        """Whether no action is bound to a key or button, alone or in a chord that is held."""
        held = keyboard_of(self._view.window).modifiers()
        bound = (it for each in self._players for names in each.bindings.values() for it in names)
        return not any(
            last == name and all(held & MODIFIERS[it] for it in modifiers)
            for *modifiers, last in (it.split("+") for it in bound)
        )

    def _pan(self, seconds: float) -> None:
        down = dict.fromkeys(keyboard_of(self._view.window).down(), 1.0)
        down |= self._players[0].gamepads.strengths()
        for way, (letter, step) in _WAYS.items():
            names = filter(self._is_free, down.keys() & {way, letter, f"pad rightstick {way}"})
            push = max(map(down.__getitem__, names), default=0)
            self._centre += step * push * PAN_SPEED * self._camera.height * min(seconds, 0.1)

    def _filter(self, pass_on: Callable[..., None], event: str, *details: Any) -> None:
        is_showing = self._is_active and self._view.window.current_view is self._view
        is_mouse = event in ("on_mouse_scroll", "on_mouse_drag") and not self.is_covered
        if is_showing and is_mouse and (wanted := self._wanted()) and wanted.free:
            if event == "on_mouse_drag":
                _, _, across, up, buttons, _ = details
                if buttons & arcade.MOUSE_BUTTON_MIDDLE and self._is_free("mouse middle"):
                    self._centre -= complex(across, up) / self._camera.zoom
            elif self._is_free(wheel_name(details[3])):
                x, y, _, notches = details
                self._zoom(wanted, complex(x, y), notches)
        pass_on(event, *details)

    def _zoom(self, wanted: Camera, pointer: complex, notches: float) -> None:
        """What is under the pointer stays there."""
        camera, usual = self._camera, self._usual_height(wanted)
        off = pointer - complex(*self._view.window.size) / 2
        under = self._centre + off / camera.zoom
        height = camera.height / NOTCH ** _within(notches, 10)
        self._show(min(max(height, min(wanted.nearest, usual)), max(self._furthest(), usual)))
        self._centre = under - off / camera.zoom


def _each(function: Callable[[float, float], float], a: complex, b: complex) -> complex:
    return complex(function(a.real, b.real), function(a.imag, b.imag))


def _within(value: float, limit: float) -> float:
    return min(max(value, -limit), limit)


def _sign_or(value: float, otherwise: float) -> float:
    return math.copysign(1, value) if abs(value) > 1e-6 else otherwise
