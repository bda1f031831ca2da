"""Maths that gives the same numbers on every computer, which `math` does not.

`math.sin`, `math.exp`, `**` and their like come from the system's C library, and `math.hypot` and
`sum` have changed between Pythons. A last digit that differs is enough to spoil a replay. These use
only what standards fix: `+ - * /`, `sqrt`, remainders, and `decimal`. To add up, use `math.fsum`.
"""

from collections.abc import Sequence
from decimal import Context, Decimal
from functools import lru_cache
from math import copysign, factorial, fmod, pi, remainder, sqrt

__all__ = ["angle", "direction", "distance", "exp", "length", "power"]

Point = tuple[float, float]

#: Taylor series in x * x, with the last term first.
_COS = [(-1) ** n / factorial(2 * n) for n in reversed(range(9))]
_SIN = [(-1) ** n / factorial(2 * n + 1) for n in reversed(range(9))]
_ATAN = [(-1) ** n / (2 * n + 1) for n in reversed(range(12))]
_DECIMAL = Context(prec=25)


def length(dx: float, dy: float) -> float:
    """As `math.hypot`."""
    return sqrt(dx * dx + dy * dy)


def distance(a: Sequence[float], b: Sequence[float]) -> float:
    """The distance between two points, as `math.dist`."""
    dx, dy = b[0] - a[0], b[1] - a[1]
    return sqrt(dx * dx + dy * dy)


def direction(degrees: float) -> tuple[float, float]:
    """The cosine and the sine: a step of length 1. 0 is right and 90 is up, as in a `Heading`."""
    degrees = fmod(degrees, 360)
    rest = remainder(degrees, 90)
    x = rest * (pi / 180)
    cos, sin = _series(_COS, x * x), x * _series(_SIN, x * x)
    for _ in range(round((degrees - rest) / 90) % 4):
        cos, sin = 0 - sin, cos  # not -sin, which can be -0.0
    return cos, sin


def angle(dx: float, dy: float) -> float:
    """The direction of a step, in degrees from -180 to 180. 0 is right and 90 is up."""
    across, up = abs(dx), abs(dy)
    degrees = 90 - _atan(across / up) if up > across else _atan(up / (across or 1))
    return copysign(180 - degrees if dx < 0 else degrees, dy or 1)


@lru_cache(4096)
def exp(x: float) -> float:
    """As `math.exp`. It is slow for a number that it has not seen lately."""
    return float(_DECIMAL.exp(Decimal(x)))


@lru_cache(4096)
def power(base: float, exponent: float) -> float:
    """As `base ** exponent`, for a base of 0 or more. It is slow for numbers not seen lately."""
    if base < 0:
        raise ValueError(f"power() takes a base of 0 or more, not {base}.")
    if not exponent:
        return 1.0
    return float(_DECIMAL.exp(_DECIMAL.multiply(_DECIMAL.ln(Decimal(base)), Decimal(exponent))))


def _atan(slope: float) -> float:
    """In degrees, for 0 to 1. The series needs a small angle, so it gets half of what is left."""
    start, slope = (45, (slope - 1) / (slope + 1)) if slope > 0.414 else (0, slope)
    half = slope / (1 + sqrt(1 + slope * slope))
    return start + half * _series(_ATAN, half * half) * (360 / pi)


def _series(terms: list[float], x: float) -> float:
    total = 0.0
    for term in terms:
        total = total * x + term
    return total
