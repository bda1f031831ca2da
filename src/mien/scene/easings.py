"""Robert Penner's easings. Libraries of them use `math`, which differs between computers."""

from collections.abc import Callable
from functools import partial
from math import sqrt

from mien.maths import direction, power

#: Takes the part of the time that has gone, between 0 and 1, and gives the part of the way.
Easing = Callable[[float], float]


def _back(t: float, overshoot: float = 1.70158) -> float:
    return t * t * ((overshoot + 1) * t - overshoot)


def _elastic(t: float, period: float = 0.3) -> float:
    return power(2, 10 * (t - 1)) * direction(360 * (1 - t) / period)[0]


def _bounce(t: float) -> float:
    """Four parabolas, each a quarter as high as the one after it."""
    arcs = (0, 1), (1.5, 1 / 4), (2.25, 1 / 16), (2.65, 1 / 64)
    left = (1 - t) * 2.75
    middle, height = arcs[(left >= 1) + (left >= 2) + (left >= 2.5)]
    return height - (left - middle) * (left - middle)


def _out(ease_in: Easing, t: float) -> float:
    return 1 - ease_in(1 - t)


def _in_out(ease_in: Easing, t: float) -> float:
    return ease_in(2 * t) / 2 if t < 0.5 else 1 - ease_in(2 - 2 * t) / 2


_IN: dict[str, Easing] = {
    "sine": lambda t: 1 - direction(90 * t)[0],
    "quad": lambda t: t * t,
    "cubic": lambda t: t * t * t,
    "quart": lambda t: t * t * t * t,
    "quint": lambda t: t * t * t * t * t,
    "expo": lambda t: power(2, 10 * (t - 1)),
    "circ": lambda t: 1 - sqrt(1 - t * t),
    "back": _back,
    "elastic": _elastic,
    "bounce": _bounce,
}
#: In half the time, these two need other settings to look the same.
_IN_OUT = _IN | {
    "back": partial(_back, overshoot=1.70158 * 1.525),
    "elastic": partial(_elastic, period=0.5),
}
EASINGS: dict[str, Easing] = {
    "linear": lambda t: t,
    **{f"in_{name}": ease for name, ease in _IN.items()},
    **{f"out_{name}": partial(_out, ease) for name, ease in _IN.items()},
    **{f"in_out_{name}": partial(_in_out, ease) for name, ease in _IN_OUT.items()},
}
