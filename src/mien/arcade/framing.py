"""Moving the view's camera as the world's `Camera` resource says."""

import math
from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple

import arcade

from mien.arcade.camera import FollowCamera, Point
from mien.arcade.input.controls import Controls
from mien.arcade.input.event_filters import add_filter
from mien.arcade.input.keyboard import keyboard_of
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

    tiles: object
    grid: object
    parked: list[object]
    focuses: dict[int, Position]

    @classmethod
    def of(cls, world: World) -> "_Scene":
        inner = internals(world)
        held = inner.components(inner.resources or 0)
        parked: list[object] = [(owner, *rooms) for owner, rooms in inner.rooms.batches.items()]
        focuses = {int(entity): at for entity, at, _ in world.query(Position, Focus)}
        return cls(held.get(TiledMap), held.get(Grid), parked, focuses)

    def is_cut_from(self, old: "_Scene") -> bool:
        """A Focus that passes to another entity, as in a cutscene, is no cut."""
        both = self.focuses.keys() & old.focuses.keys()
        has_jumped = both and all(self.focuses[it] is not old.focuses[it] for it in both)
        is_same_place = self.tiles is old.tiles and self.grid is old.grid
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
        #: The middle of the dead zone, that of the Focuses, and the way that those last went.
        self._aim = self._middle = self._way = 0j
        self._scene: _Scene | None = None
        self._height: float | None = None
        add_filter(view.window, self._filter)

    def update(self, delta_time: float) -> None:
        self._seconds += delta_time

    def go_on(self) -> None:
        """The world has been rolled back, which is no reason to jump."""
        self._scene = self._scene and _Scene.of(self._world)

    def frame(self, focuses: Iterable[Point]) -> bool:
        """Call before each draw, with where each Focus is drawn. False if there is no Camera."""
        seconds, self._seconds = self._seconds, 0.0
        if (wanted := self._wanted()) is None:
            self._scene = None
            return False
        wanted.check()
        points = list(focuses)
        camera, world, is_first = self._camera, self._world, self._scene is None
        if camera.bounds is None and world.has(world.resources, Grid):
            terrain = terrain_of(world.resource(Grid))
            camera.bounds = terrain.width, terrain.height
        camera.fit_window()
        old, self._scene = self._scene, _Scene.of(world)
        jumps = old is None or self._scene.is_cut_from(old)
        if is_first:
            self._centre = self._target = complex(*camera.position)
        if not wanted.free:
            self._follow(wanted, points, math.inf if jumps else seconds)
        elif is_first or wanted.height != self._height:
            middle = [(camera.bounds[0] / 2, camera.bounds[1] / 2)] if camera.bounds else []
            self._follow(wanted, (points or middle) * is_first, math.inf)
        elif jumps and points:
            self._centre = complex(*points[0])
        else:
            self._pan(seconds)
        self._height = wanted.height
        self._centre = complex(*camera.within_bounds((self._centre.real, self._centre.imag)))
        camera.follow((self._centre.real, self._centre.imag))
        return True

    def _wanted(self) -> Camera | None:
        world = self._world
        return world.resource(Camera) if world.has(world.resources, Camera) else None

    def _follow(self, wanted: Camera, points: list[Point], seconds: float) -> None:
        camera, window = self._camera, self._view.window
        height = wanted.height or camera.shown_height or window.height
        xs, ys = zip(*points or [(self._centre.real, self._centre.imag)])
        low, high = complex(min(xs), min(ys)), complex(max(xs), max(ys))
        middle, spread = (low + high) / 2, high - low
        if seconds == math.inf or not points:
            self._aim, self._middle, self._way = middle, middle, 0j
        self._aim = middle + _each(_within, self._aim - middle, complex(*wanted.dead_zone) / 2)
        self._way, self._middle = _each(_sign_or, middle - self._middle, self._way), middle
        target = self._aim + _each(float.__mul__, self._way, complex(*wanted.look_ahead))
        if len(points) > 1:  # with room for all, wherever it is aiming
            spread += 2 * _each(lambda off, _: abs(off) + wanted.margin, target - middle, 0j)
            height = max(height, min(self._height_for(spread), self._furthest()))
        rate = _CATCH_UP * seconds / wanted.ease if wanted.ease else math.inf
        kept = math.exp(-rate)
        camera.zoom = window.height / (height * (camera.height / height) ** kept)
        target = complex(*camera.within_bounds((target.real, target.imag)))
        # Exact for a target that moves steadily, so it comes out the same at any frame rate.
        lag = (target - self._target) * ((1 - kept) / rate if rate else 1)
        self._centre, self._target = target - lag + (self._centre - self._target) * kept, target

    def _height_for(self, size: complex) -> float:
        width, height = self._view.window.size
        return max(size.imag, size.real * height / max(width, 1))

    def _furthest(self) -> float:
        """The height that shows the whole map."""
        return self._height_for(complex(*self._camera.bounds)) if self._camera.bounds else 1e6

    def _is_free(self, name: str) -> bool:
        return not any(name in it for each in self._players for it in each.bindings.values())

    def _pan(self, seconds: float) -> None:
        down = dict.fromkeys(keyboard_of(self._view.window).down(), 1.0)
        down |= self._players[0].gamepads.strengths()
        for way, (letter, step) in _WAYS.items():
            names = filter(self._is_free, down.keys() & {way, letter, f"pad rightstick {way}"})
            push = max(map(down.__getitem__, names), default=0)
            self._centre += step * push * PAN_SPEED * self._camera.height * min(seconds, 0.1)

    def _filter(self, pass_on: Callable[..., None], event: str, *details: Any) -> None:
        if event in ("on_mouse_scroll", "on_mouse_drag") and self._scene:
            wanted, camera, window = self._wanted(), self._camera, self._view.window
            if not (wanted and wanted.free and window.current_view is self._view):
                pass
            elif event == "on_mouse_scroll" and self._is_free("mouse wheel up"):
                off = complex(*details[:2]) - complex(*window.size) / 2
                under = self._centre + off / camera.zoom
                height = camera.height / NOTCH ** min(max(details[3], -10), 10)
                furthest = max(self._furthest(), wanted.height or window.height)
                camera.zoom = window.height / min(max(height, wanted.nearest), furthest)
                self._centre = under - off / camera.zoom
            elif event == "on_mouse_drag" and details[4] & arcade.MOUSE_BUTTON_MIDDLE:
                self._centre -= complex(*details[2:4]) / camera.zoom * self._is_free("mouse middle")
        pass_on(event, *details)


def _each(function: Callable[[float, float], float], a: complex, b: complex) -> complex:
    return complex(function(a.real, b.real), function(a.imag, b.imag))


def _within(value: float, limit: float) -> float:
    return min(max(value, -limit), limit)


def _sign_or(value: float, otherwise: float) -> float:
    return math.copysign(1, value) if abs(value) > 1e-6 else otherwise
